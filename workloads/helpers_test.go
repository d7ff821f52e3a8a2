package workloads_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/cyclebench/cyclebench/workloads"
)

// files are contents by path. The cases are in w.yaml.
type files map[string]string

// enter writes the files to a new folder and makes that the working directory.
func (f files) enter(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range f {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func load(t *testing.T, source string, params map[string]string) ([]*workloads.Workload, error) {
	t.Helper()
	entries, err := workloads.Open(t.Context(), source)
	if err != nil {
		return nil, err
	}
	return workloads.Resolve(entries, params)
}

func mustLoad(t *testing.T, source string, params map[string]string) []*workloads.Workload {
	t.Helper()
	all, err := load(t, source, params)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func mustOpen(t *testing.T, source string) []workloads.Entry {
	t.Helper()
	entries, err := workloads.Open(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

// oneCase returns a file with params on line 2 and, from line 5 on, ops after one that measures.
func oneCase(params string, ops ...string) string {
	text := "- name: C\n  workloads: [{name: W, params: {" + params + "}}]\n  workloadTemplate:\n" +
		"  - {opcode: createPods, count: 1, collectMetrics: true}\n"
	for _, op := range ops {
		text += "  - {" + op + "}\n"
	}
	return text
}

const (
	containers = "spec: {containers: [{name: c}]}\n"
	somePod    = "metadata: {generateName: p-}\n" + containers
)

func decode[T any](t *testing.T, data json.RawMessage) T {
	t.Helper()
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// sizes returns a workload's nodes, unmeasured pods and measured pods.
func sizes(w *workloads.Workload) (counts [3]int) {
	for _, step := range w.Steps {
		switch {
		case step.Nodes != nil:
			counts[0] += step.Nodes.Count
		case step.Pods != nil && step.Pods.Measured:
			counts[2] += step.Pods.Count
		case step.Pods != nil:
			counts[1] += step.Pods.Count
		}
	}
	return counts
}
