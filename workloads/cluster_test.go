package workloads_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	v1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/cyclebench/cyclebench/workloads"
)

func saved(t *testing.T, files map[string]string) (folder string) {
	t.Helper()
	folder = t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func savedAs(t *testing.T, name, content string) string {
	return filepath.Join(saved(t, map[string]string{name: content}), name)
}

// itemsOf gives each step's objects: the cluster, what runs on it, and the measured pods.
func itemsOf(t *testing.T, cluster workloads.Cluster) (steps [3][]string) {
	t.Helper()
	workload, err := workloads.FromCluster(cluster)
	if err != nil {
		t.Fatal(err)
	}
	for i, items := range [][]json.RawMessage{workload.Steps[0].Create.Items, workload.Steps[1].Create.Items, workload.Steps[2].Pods.Items} {
		for _, item := range items {
			steps[i] = append(steps[i], string(item))
		}
	}
	return steps
}

func dumpedPod(name, owner, node, phase string) string {
	return fmt.Sprintf(`"metadata":{"name":%q,"namespace":"shop","ownerReferences":[{"kind":%q}]},
"spec":{"nodeName":%q,"containers":[{"name":"app","env":[{"name":"A","value":"private"}]}]},"status":{"phase":%q}`, name, owner, node, phase)
}

var (
	dumpedNodes = []string{`"metadata":{"name":"a"}`, `"metadata":{"name":"b"}`}
	dumpedPods  = []string{
		dumpedPod("web", "ReplicaSet", "a", "Running"), dumpedPod("agent", "DaemonSet", "a", "Running"), dumpedPod("etcd", "Node", "b", "Running"),
		dumpedPod("done", "Job", "b", "Succeeded"), dumpedPod("waiting", "ReplicaSet", "", "Pending"),
	}
)

func joined(kind string, fields []string) string {
	if kind != "" {
		kind = `"kind":"` + kind + `",`
	}
	return "{" + kind + strings.Join(fields, "},{"+kind) + "}"
}

func asYAML(text string) string {
	converted, err := yaml.JSONToYAML([]byte(text))
	if err != nil {
		panic(err)
	}
	return string(converted)
}

func dumpedList() string {
	return `{"items":[` + joined("Node", dumpedNodes) + "," + joined("Pod", dumpedPods) + `,{"kind":"Secret","data":5},{"apiVersion":"longhorn.io/v1","kind":"Node","metadata":{"name":"c"}}],"kind":"List"}`
}

func TestEveryFormOfDumpGivesTheSameWorkload(t *testing.T) {
	want := itemsOf(t, workloads.Cluster{Path: savedAs(t, "dump", dumpedList()), Pods: 10})
	if all := fmt.Sprint(want); len(want[0]) != 2 || len(want[1]) != 3 || len(want[2]) != 2 || strings.Contains(all, "private") || strings.Contains(all, "done") {
		t.Fatal(all)
	}
	nodes, pods := `{"kind":"NodeList","items":[`+joined("", dumpedNodes)+"]}", `{"kind":"PodList","items":[`+joined("", dumpedPods)+"]}"
	const logs = "\n==== START logs for container app of pod shop/web ====\n{ not: [json\n==== END logs for container app of pod shop/web ====\n"
	list := asYAML(dumpedList())
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(list, "\n", "\r\n"))
	export := `{"nodes":[` + joined("", dumpedNodes) + `],"pods":[` + joined("", dumpedPods) + `],"pvs":null,"schedulerConfig":{}}`
	for name, path := range map[string]string{
		"YAML":                savedAs(t, "dump", list),
		"PowerShell":          savedAs(t, "dump", utf16),
		"comments":            savedAs(t, "dump", "\ufeff# cluster\n"+strings.ReplaceAll(list, "\n- ", "\n# next\n\n- ")),
		"indented":            savedAs(t, "dump", strings.Replace(strings.ReplaceAll(strings.TrimSuffix(list, "kind: List\n"), "\n", "\n  "), "items", "kind: List\nitems", 1)),
		"anchors":             savedAs(t, "dump", strings.Replace(strings.ReplaceAll(list, "namespace: shop", "namespace: *ns"), "*ns", "&ns shop", 1)),
		"documents":           savedAs(t, "dump", "---\n"+asYAML(nodes)+"---\n"+asYAML(pods)+"---\n"),
		"cluster-info":        savedAs(t, "dump", nodes+"\n"+`{"kind":"EventList","items":[]}`+pods+logs+logs),
		"cluster-info YAML":   savedAs(t, "dump", asYAML(nodes)+logs+"---\n"+asYAML(pods)),
		"simulator":           savedAs(t, "dump", export),
		"simulator YAML":      savedAs(t, "dump", asYAML(export)),
		"cluster-info folder": saved(t, map[string]string{"nodes.json": nodes, "shop/pods.json": pods, "shop/web/logs.txt": "x", "notes.json": "{}"}),
		"support bundle": saved(t, map[string]string{
			"bundle/cluster-resources/nodes.json": "[" + joined("", dumpedNodes) + "]", "bundle/cluster-resources/pods/shop.json": pods,
			"bundle/cluster-resources/pods/shop.yaml": asYAML(pods), "bundle/cluster-resources/pods-errors.json": `["denied"]`,
			"bundle/cluster-resources/auth-cani-list/services.json": "[{}]",
		}),
	} {
		if diff := cmp.Diff(want, itemsOf(t, workloads.Cluster{Path: path, Pods: 10})); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAClusterGrowsWithItsPods(t *testing.T) {
	got := itemsOf(t, workloads.Cluster{Path: savedAs(t, "dump", dumpedList()), Pods: 1, Params: map[string]string{"nodes": "5"}})
	last := got[1][len(got[1])-1]
	if len(got[0]) != 5 || len(got[1]) != 8 || !strings.Contains(got[0][4], `hostname":"a-copy-2"`) || !strings.Contains(last, `"nodeName":"a-copy-2"`) {
		t.Error(got)
	}
}

func TestPodsComeFromEveryKindOfController(t *testing.T) {
	const template = "template: {metadata: {labels: {app: web}}, spec: {priorityClassName: system-node-critical, containers: [{name: web}]}}"
	for kind, spec := range map[string]string{
		"Deployment": template, "StatefulSet": template + ", volumeClaimTemplates: [{metadata: {name: data}}]",
		"DaemonSet": template, "Job": template, "CronJob": "jobTemplate: {spec: {" + template + "}}",
	} {
		manifest := savedAs(t, "pod.yaml", "kind: ConfigMap\n---\n{kind: "+kind+", metadata: {name: web}, spec: {"+spec+"}}")
		got := itemsOf(t, workloads.Cluster{PodPath: manifest, Pods: 3, Params: map[string]string{"nodes": "2"}})
		var pod v1.Pod
		if err := json.Unmarshal([]byte(got[2][len(got[2])-1]), &pod); err != nil {
			t.Fatal(err)
		}
		if pod.GenerateName != "web-" || pod.Labels["app"] != "web" || *pod.Spec.Priority < 2e9 || len(pod.Spec.Volumes) > 0 ||
			(kind == "Deployment") != (pod.Labels["pod-template-hash"] != "") {
			t.Errorf("%s: %+v", kind, pod)
		}
		spreads, pinned := kind == "Deployment" || kind == "StatefulSet", kind == "DaemonSet"
		if spreads != (len(got[0]) == 3) || pinned != (len(got[2]) == 3 && strings.Contains(got[2][1], "node-copy-1")) {
			t.Errorf("%s: %v", kind, got)
		}
	}
}

const (
	nodeTrace = "sn,cpu_milli,memory_mib,gpu,model\nplain,32000,1024,0,\nfast,8000,2048,2,T4\n"
	podTrace  = "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec\npart,1000,10,1,460,T4\nboth,1000,10,2,1000,\n"
)

func TestEverySpellingOfATraceGivesTheSameWorkload(t *testing.T) {
	read := func(respell func(string) string) [3][]string {
		return itemsOf(t, workloads.Cluster{Path: savedAs(t, "n.csv", respell(nodeTrace)), PodPath: savedAs(t, "p.CSV", respell(podTrace)), Pods: 5})
	}
	want := read(strings.Clone)
	if !strings.Contains(want[0][1], `gpu-milli":"2k"`) || !strings.Contains(want[2][0], `gpu-milli":"460"`) || !strings.Contains(want[2][1], `gpu-milli":"2k"`) {
		t.Fatal(want)
	}
	for name, respell := range map[string]func(string) string{
		"semicolons": strings.NewReplacer(",", ";").Replace,
		"tabs":       strings.NewReplacer(",", "\t", "\n", "\r\n").Replace,
		"headers":    strings.NewReplacer("cpu_milli", " CPU Milli", "sn,", "SN,").Replace,
		"blank rows": strings.NewReplacer("\n", "\n\n,,,,\n").Replace,
		"total":      func(text string) string { return strings.ReplaceAll(text+"Total,9,9,9,9\n", "\n", "\r") },
		"decimals":   strings.NewReplacer("000,", "000.0,").Replace,
		"title":      func(text string) string { return "\ufeffCluster \"trace\", 2023\n\n" + text },
	} {
		if diff := cmp.Diff(want, read(respell)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestClusterFaultsNameTheirPlace(t *testing.T) {
	dump := savedAs(t, "dump", dumpedList())
	bomb := "items:\n- &a0 [x,x,x,x,x,x,x,x,x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("- &a%d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for want, cluster := range map[string]workloads.Cluster{
		"d.yaml:5: invalid Node":       {Path: savedAs(t, "d.yaml", "kind: List\nitems:\n- kind: Node\n  metadata: {name: a}\n- kind: Node\n  spec: {taints: 3}\n")},
		"d.json:2: invalid JSON":       {Path: savedAs(t, "d.json", "{\"items\": [\n{\"kind\": \"No")},
		"d.txt:1: expected Kubernetes": {Path: savedAs(t, "d.txt", "NAME STATUS\na Ready\n")},
		"found a Table":                {Path: savedAs(t, "t.json", `{"kind":"Table","rows":[]}`)},
		"no nodes":                     {Path: savedAs(t, "p.json", joined("Pod", dumpedPods[:1]))},
		"no pods to copy":              {Path: savedAs(t, "n.csv", nodeTrace)},
		"past the limit":               {Path: savedAs(t, "bomb.yaml", "kind: List\n"+strings.Replace(bomb, "&a0 [x,x,x,x,x,x,x,x,x]", "&a0 {kind: Thing}", 1))},
		"n.csv:2: cpu_milli":           {Path: savedAs(t, "n.csv", strings.Replace(nodeTrace, "32000", "32.000", 1))},
		"n.csv:3: sn":                  {Path: savedAs(t, "n.csv", strings.Replace(nodeTrace, "fast", "plain", 1))},
		"n.csv:1: expected a header":   {Path: savedAs(t, "n.csv", podTrace)},
		"p.yaml:3:":                    {Path: dump, PodPath: savedAs(t, "p.yaml", "kind: Pod\nspec:\n  contaners: []\n")},
		"cut short":                    {Path: savedAs(t, "d.yaml", strings.TrimSuffix(asYAML(dumpedList()), "kind: List\n"))},
		"all.json:1: invalid JSON":     {Path: saved(t, map[string]string{"nodes.json": dumpedList(), "all.json": `{"items": [`})},
		`unknown kind "Deploymnet"`:    {Path: dump, PodPath: savedAs(t, "p.yaml", "kind: Deploymnet\n")},
		"p.yaml:6: spec.containers[0].resources.requests[cpu]": {Path: dump, PodPath: savedAs(t, "p.yaml", "kind: Job\nspec:\n template:\n  spec:\n   containers:\n   - resources: {requests: {cpu: -2}}\n")},
		"limit of 100,000":   {Path: dump, Params: map[string]string{"nodes": "1000000000"}},
		"limit of 1,000,000": {Path: dump, Pods: 999_999},
	} {
		cluster.Pods = max(cluster.Pods, 1)
		if _, err := workloads.FromCluster(cluster); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
