package workloads

import (
	"maps"
	"slices"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// An op is one item of a workloadTemplate.
type op struct {
	at   yamlfile.Node
	code string
	// measured is set if the op starts and stops measuring by itself.
	measured bool
	plan     planFunc
}

// A planFunc adds an op's steps to a workload.
type planFunc func(*builder) error

// An opReader is what an opcode's function has to read its op with.
type opReader struct {
	*testCase
	op *op
	// fields are those that the op may have, so far.
	fields yamlfile.Fields
}

// The opcodes that come in pairs.
const (
	startMetrics = "startCollectingMetrics"
	stopMetrics  = "stopCollectingMetrics"
	startProfile = "startCollectingProfile"
	stopProfile  = "stopCollectingProfile"
)

// opcodes has, for each opcode, the function that reads its fields and says how to plan it.
var opcodes = map[string]func(opReader) (planFunc, error){
	"allocResourceClaims":      readAllocClaims,
	"barrier":                  readBarrier,
	"churn":                    readChurn,
	"createAny":                readCreateAny,
	"createCompositePodGroups": readCreateCompositePodGroups,
	"createNamespaces":         readCreateNamespaces,
	"createNodes":              readCreateNodes,
	"createPodGroups":          readCreatePodGroups,
	"createPodSets":            readCreatePodSets,
	"createPods":               readCreatePods,
	"createResourceClaims":     readCreateClaims,
	"createResourceDriver":     readCreateResourceDriver,
	"deletePods":               readDeletePods,
	"sleep":                    readSleep,
	"updateAny":                readUpdateAny,
	startMetrics:               readStartMetrics,
	stopMetrics:                readStopMetrics,
	startProfile:               readStartProfile,
	stopProfile:                readStopProfile,
}

func (c *testCase) readOp(n yamlfile.Node) (op, error) {
	o := op{at: n}
	entries, err := n.Entries()
	if err != nil {
		return o, err
	}
	code := n.Field("opcode")
	if code.IsNull() {
		var keys []string
		for _, entry := range entries {
			keys = append(keys, entry.Name())
		}
		return o, n.Errorf(`expected the field "opcode", found only %q`, keys)
	}
	if o.code, err = code.Text(); err != nil {
		return o, err
	}
	if slices.Contains(removedOpcodes, o.code) {
		c.skip("needs the opcode %s, which Kubernetes has removed", o.code)
		return o, nil
	}
	read, ok := opcodes[o.code]
	if !ok {
		return o, code.Errorf("unknown opcode %.40q; %s", o.code, yamlfile.Hint(o.code, slices.Collect(maps.Keys(opcodes))))
	}
	o.plan, err = read(c.opReader(&o))
	return o, err
}

func (c *testCase) opReader(o *op) opReader {
	return opReader{testCase: c, op: o, fields: yamlfile.Fields{"opcode": func(yamlfile.Node) error { return nil }}}
}

// decode reads the op, given the rest of its fields.
func (r opReader) decode(more yamlfile.Fields, required ...string) error {
	maps.Copy(r.fields, more)
	return r.op.at.Decode(r.fields, required...)
}

// count adds the fields count and countParam.
func (r opReader) count() *setting[amount] {
	return r.newSetting("count", readAmount)
}

// file adds a field that names a file of objects.
func (r opReader) file(field string, s shape) *source {
	from := &source{shape: s}
	r.fields[field] = yamlfile.Into(&from.ref, r.suite.fileRef)
	return from
}

// template is file, with the field templateParams.
func (r opReader) template(field string, s shape) *source {
	from := r.file(field, s)
	r.fields["templateParams"] = yamlfile.Into(&from.params, r.readTemplateParams)
	return from
}

// checkMeasuring checks that a case measures something, and that what starts also stops, without
// overlap.
func checkMeasuring(testCase yamlfile.Node, ops []op) error {
	for _, pair := range [][2]string{{startMetrics, stopMetrics}, {startProfile, stopProfile}} {
		start, stop := pair[0], pair[1]
		var open *op
		for _, o := range ops {
			switch {
			case open != nil && (o.code == start || o.measured && start == startMetrics):
				return o.at.Errorf("this overlaps the %s of line %d; expected %s first", start, open.at.Line(), stop)
			case o.code == start:
				open = &o
			case o.code == stop && open == nil:
				return o.at.Errorf("expected %s before %s", start, stop)
			case o.code == stop:
				open = nil
			}
		}
		if open != nil {
			return open.at.Errorf("%s is never stopped; expected %s after it", start, stop)
		}
	}
	if !slices.ContainsFunc(ops, func(o op) bool { return o.measured || o.code == startMetrics }) {
		return testCase.Errorf("the case measures nothing; expected an op with collectMetrics: true, or %s", startMetrics)
	}
	return nil
}
