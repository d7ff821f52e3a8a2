package workloads

import (
	"slices"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// A testCase is a list of ops and the variants that give values to their parameters.
type testCase struct {
	suite      *suite
	name       string
	labels     []string
	gates      map[string]bool
	config     fileRef
	defaultPod fileRef
	histograms map[string]map[string][]string
	selector   *Threshold
	ops        []op
	variants   []*variant
	// uses has the parameters that the ops refer to.
	uses  map[string]bool
	notes []string
	skips []string
}

// A variant is what scheduler_perf calls a workload.
type variant struct {
	name      string
	labels    []string
	gates     map[string]bool
	params    []yamlfile.Node
	threshold float64
	selector  *Threshold
	// upstreamMinor is the N of Kubernetes 1.N for one of its own workloads, and 0 for any other.
	upstreamMinor int
}

var (
	textList = yamlfile.List(yamlfile.Node.Text)
	textMap  = yamlfile.Map(yamlfile.Node.Text)
	gateMap  = yamlfile.Map(yamlfile.Node.Bool)
)

// entries parses the suite's file.
func (s *suite) entries() ([]Entry, error) {
	text, err := s.read(s.path)
	if err != nil {
		return nil, err
	}
	root, err := parseCases(s.path, text)
	if err != nil {
		return nil, err
	}
	cases, err := namedList(root, s.readCase)
	if err != nil {
		return nil, err
	}
	skipHooked(cases)
	var entries []Entry
	for _, c := range cases {
		for _, v := range c.variants {
			labels := appendNew(appendNew(nil, c.labels...), v.labels...)
			entries = append(entries, Entry{Name: c.name + "/" + v.name, Labels: labels, testCase: c, variant: v})
		}
	}
	return entries, nil
}

// namedList reads a list of at least one map, no two with the same name.
func namedList[T any](n yamlfile.Node, read func(yamlfile.Node) (T, error)) ([]T, error) {
	lines := map[string]int{}
	return nonEmpty(func(item yamlfile.Node) (T, error) {
		value, err := read(item)
		if err != nil {
			return value, err
		}
		at := item.Field("name")
		name, _ := at.Text()
		if line, taken := lines[name]; taken {
			return value, at.Errorf("expected a unique name, but line %d has %q too", line, name)
		}
		lines[name] = at.Line()
		return value, nil
	})(n)
}

// nonEmpty makes a reader of lists with at least one item.
func nonEmpty[T any](read func(yamlfile.Node) (T, error)) func(yamlfile.Node) ([]T, error) {
	return func(n yamlfile.Node) ([]T, error) {
		values, err := yamlfile.List(read)(n)
		if err == nil && len(values) == 0 {
			err = n.Errorf("expected at least one item, found an empty list")
		}
		return values, err
	}
}

func (s *suite) readCase(n yamlfile.Node) (*testCase, error) {
	c := &testCase{suite: s, uses: map[string]bool{}}
	err := n.Decode(yamlfile.Fields{
		"name":                           yamlfile.Into(&c.name, word),
		"labels":                         yamlfile.Into(&c.labels, textList),
		"featureGates":                   yamlfile.Into(&c.gates, gateMap),
		"schedulerConfigPath":            yamlfile.Into(&c.config, s.fileRef),
		"defaultPodTemplatePath":         yamlfile.Into(&c.defaultPod, s.fileRef),
		"metricsCollectorConfig":         yamlfile.Into(&c.histograms, c.readHistograms),
		"defaultThresholdMetricSelector": yamlfile.Into(&c.selector, c.readSelector),
		"workloadTemplate":               yamlfile.Into(&c.ops, nonEmpty(c.readOp)),
		"workloads": func(list yamlfile.Node) (err error) {
			c.variants, err = namedList(list, c.readVariant)
			return err
		},
	}, "name", "workloadTemplate", "workloads")
	if err != nil {
		return nil, err
	}
	return c, checkMeasuring(n, c.ops)
}

func (c *testCase) readVariant(n yamlfile.Node) (*variant, error) {
	v := &variant{}
	return v, n.Decode(yamlfile.Fields{
		"name":                    yamlfile.Into(&v.name, word),
		"labels":                  yamlfile.Into(&v.labels, textList),
		"featureGates":            yamlfile.Into(&v.gates, gateMap),
		"params":                  yamlfile.Into(&v.params, yamlfile.Node.Entries),
		"threshold":               yamlfile.Into(&v.threshold, c.suite.readThreshold),
		"thresholdMetricSelector": yamlfile.Into(&v.selector, c.readSelector),
	}, "name")
}

// appendNew appends those of more that list does not have yet.
func appendNew(list []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
