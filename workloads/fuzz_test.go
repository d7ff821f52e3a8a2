package workloads_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/cyclebench/cyclebench/workloads"
)

// FuzzLoad checks that any pair of files loads, or is refused in one line with a place.
func FuzzLoad(f *testing.F) {
	f.Add(plainFiles["w.yaml"], plainFiles["pod"])
	f.Add(anchored.Replace(plainFiles["w.yaml"]), `{{range $i := 2}}{{if $i}}a: {{JSON $}}{{end}}{{end}}`)
	place := regexp.MustCompile(`^[^\n]+:[1-9]\d*: [^\n]+$`)
	f.Fuzz(func(t *testing.T, cases, pod string) {
		files{"w.yaml": cases, "pod": pod}.enter(t)
		if _, err := load(t, "w.yaml", nil); err != nil && !place.MatchString(err.Error()) {
			t.Errorf("got error %q", err)
		}
	})
}

// FuzzCluster checks that a trace or a dump gives a workload with no negative amount in it, or is refused in one line.
func FuzzCluster(f *testing.F) {
	const nodes, pods = "sn,cpu_milli,memory_mib,gpu,model\nn,32000,999999999999,2,A\n", "title\r\nname;cpu_milli;memory_mib;num_gpu;gpu_milli;gpu_spec;creation_time\r\np;100;64;1;500;A|B;7\r\n"
	f.Add(true, nodes, pods)
	f.Add(false, "kind: List\nitems:\n- kind: Node\n  metadata: {name: a}\n- kind: Pod\n  metadata: {name: p}\n  spec: {nodeName: a, containers: [{name: c}]}\n", pods)
	f.Add(false, `{"kind": "NodeList", "items": [{"metadata": {"name": "a"}}]}`+"\nlog\n", pods)
	negative := regexp.MustCompile(`"(cpu|memory|example.com/gpu-milli)":"-`)
	f.Fuzz(func(t *testing.T, isTrace bool, nodes, pods string) {
		name := map[bool]string{true: "nodes.csv", false: "dump.yaml"}[isTrace]
		files{name: nodes, "pods.csv": pods}.enter(t)
		workload, err := workloads.FromCluster(workloads.Cluster{Path: name, PodPath: "pods.csv", Pods: 3})
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Errorf("got error %q", err)
			}
			return
		}
		if sent, err := json.Marshal(workload); err != nil || isTrace && negative.Match(sent) {
			t.Errorf("%s: %v", sent, err)
		}
	})
}
