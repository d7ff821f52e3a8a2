package dump

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// The openb trace's GPUs become an extended resource, in thousandths so that pods can share one.
const (
	gpuResource   v1.ResourceName = "example.com/gpu-milli"
	gpuModelLabel                 = "example.com/gpu-model"
	milli, mebi                   = 1000, 1 << 20
)

// ReadNodeTrace reads the node list of Alibaba's openb trace.
func ReadNodeTrace(path string) (*Dump, error) {
	nodes, err := readTrace(path, []string{"sn", "cpu_milli", "memory_mib", "gpu"}, func(r *row) Typed {
		const podsPerNode = 110
		room := r.resources(r.number("gpu") * milli)
		room[v1.ResourcePods] = *resource.NewQuantity(podsPerNode, resource.DecimalSI)
		labels := map[string]string{v1.LabelHostname: r.cell("sn")}
		if model := r.cell("model"); model != "" {
			labels[gpuModelLabel] = model
		}
		return &v1.Node{
			APIVersion: "v1", Kind: "Node",
			Name: r.cell("sn"), Labels: labels,
			Status: v1.NodeStatus{Capacity: room, Allocatable: room},
		}
	})
	return &Dump{Objects: nodes}, err
}

// ReadPodTrace reads the pod list of Alibaba's openb trace, in the order of its rows.
func ReadPodTrace(path string) ([]Object, error) {
	return readTrace(path, []string{"name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli"}, func(r *row) Typed {
		gpus := r.number("num_gpu") * milli
		if gpus == milli {
			gpus = r.number("gpu_milli")
		}
		pod := &v1.Pod{
			APIVersion: "v1", Kind: "Pod",
			Name: r.cell("name"),
			Spec: v1.PodSpec{Containers: []v1.Container{{Name: "main", Image: "trace", Resources: v1.ResourceRequirements{Requests: r.resources(gpus)}}}},
		}
		// A server wants an extended resource's limit to equal its request.
		if resources := &pod.Spec.Containers[0].Resources; gpus > 0 {
			resources.Limits = v1.ResourceList{gpuResource: resources.Requests[gpuResource]}
		}
		if models := r.cell("gpu_spec"); models != "" {
			pod.Spec.Affinity = &v1.Affinity{NodeAffinity: &v1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &v1.NodeSelector{
				NodeSelectorTerms: []v1.NodeSelectorTerm{{MatchExpressions: []v1.NodeSelectorRequirement{
					{Key: gpuModelLabel, Operator: v1.NodeSelectorOpIn, Values: strings.Split(models, "|")},
				}}},
			}}}
		}
		return pod
	})
}

// A row keeps its first fault, so that it can be read without a check at each cell.
type row struct {
	path    string
	line    int
	columns []string
	cells   []string
	err     error
}

func (r *row) fail(format string, arguments ...any) {
	if r.err == nil {
		r.err = yamlfile.Errorf(r.path, r.line, format, arguments...)
	}
}

func (r *row) cell(column string) string {
	if i := slices.Index(r.columns, column); i >= 0 && i < len(r.cells) {
		return strings.TrimSpace(r.cells[i])
	}
	return ""
}

// wholeNumber allows the ".0" of a spreadsheet, but not three digits after a mark: "32.000" could be 32 or 32000.
var wholeNumber = regexp.MustCompile(`^(\d{1,12})(?:[.,]00?)?$`)

func (r *row) number(column string) int64 {
	found := wholeNumber.FindStringSubmatch(r.cell(column))
	if found == nil {
		r.fail("%s: expected a whole number, 0 or more, without separators; found %.40q", column, r.cell(column))
		return 0
	}
	number, _ := strconv.ParseInt(found[1], 10, 64)
	return number
}

func (r *row) resources(gpuMilli int64) v1.ResourceList {
	list := v1.ResourceList{
		v1.ResourceCPU:    *resource.NewMilliQuantity(r.number("cpu_milli"), resource.DecimalSI),
		v1.ResourceMemory: *resource.NewQuantity(r.number("memory_mib")*mebi, resource.BinarySI),
	}
	if gpuMilli > 0 {
		list[gpuResource] = *resource.NewQuantity(gpuMilli, resource.DecimalSI)
	}
	return list
}

// totalRow matches the name of a spreadsheet's last row, which sums the others.
var totalRow = regexp.MustCompile(`(?i)^(grand |sub)?(totals?|sum):?$`)

// readTrace takes the first of the required columns for the name.
func readTrace(path string, required []string, build func(*row) Typed) (objects []Object, err error) {
	text, err := yamlfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	// Excel for Mac ends lines with a bare CR.
	records, columns := findHeader(bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), required)
	if records == nil {
		return nil, yamlfile.Errorf(path, 1, "expected a header with the columns %s", strings.Join(required, ", "))
	}
	firstAt := map[string]int{}
	for {
		cells, err := records.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, yamlfile.Errorf(path, fault.StartLine, "%w", fault.Err)
		}
		if strings.TrimSpace(strings.Join(cells, "")) == "" || slices.Equal(columnNames(cells), columns) {
			continue
		}
		r := &row{path: path, columns: columns, cells: cells}
		r.line, _ = records.FieldPos(0)
		name := r.cell(required[0])
		switch {
		case totalRow.MatchString(name):
			continue
		case len(cells) > len(columns) && strings.TrimSpace(strings.Join(cells[len(columns):], "")) != "":
			r.fail("%d cells, but the header has %d", len(cells), len(columns))
		case name == "":
			r.fail("%s is empty", required[0])
		case firstAt[name] > 0:
			r.fail("%s %.40q is on line %d too", required[0], name, firstAt[name])
		}
		firstAt[name] = r.line
		object, err := Trim(build(r))
		if err := errors.Join(r.err, err); err != nil {
			return nil, err
		}
		// Only a replay needs the time, so only a replay minds its absence.
		const longest = 1 << 32
		if seconds := r.number("creation_time"); r.err == nil && seconds < longest {
			object.Created = new(time.Duration(seconds) * time.Second)
		}
		objects = append(objects, object)
	}
	if len(objects) == 0 {
		return nil, yamlfile.Errorf(path, 1, "the trace has no rows")
	}
	return objects, nil
}

// findHeader looks past any title for the header, with each separator that spreadsheets write.
func findHeader(text []byte, required []string) (*csv.Reader, []string) {
	const longestTitle = 50
	for _, separator := range ",;\t|" {
		records := csv.NewReader(bytes.NewReader(text))
		records.Comma, records.FieldsPerRecord, records.Comment = separator, -1, '#'
		for range longestTitle {
			// A row that does not parse is not the header.
			cells, _ := records.Read()
			columns := columnNames(cells)
			if !slices.ContainsFunc(required, func(name string) bool { return !slices.Contains(columns, name) }) {
				return records, columns
			}
		}
	}
	return nil, nil
}

func columnNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(cell), "-", " ")), "_")
	}
	return names
}

// IsTrace tells a CSV file from a dump by its name.
func IsTrace(path string) bool {
	name := strings.ToLower(path)
	return strings.HasSuffix(name, ".csv") || strings.HasSuffix(name, ".tsv")
}
