package workloads_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cyclebench/cyclebench/workloads"
)

// items returns stand-ins for objects, each "apiVersion kind name", as briefly compares them.
func items(summaries ...string) (raw []json.RawMessage) {
	for _, summary := range summaries {
		raw = append(raw, json.RawMessage(summary))
	}
	return raw
}

var briefly = cmp.Transformer("summary", func(raw json.RawMessage) string {
	var o metav1.PartialObjectMetadata
	if json.Unmarshal(raw, &o) != nil {
		return string(raw)
	}
	return o.APIVersion + " " + o.Kind + " " + o.Name + o.GenerateName
})

func TestEveryOpcode(t *testing.T) {
	files{
		"w.yaml": oneCase("two: 2.9, wait: 3s, steady: yes",
			"opcode: createPodSets, countParam: $two, namespacePrefix: set, createPodsOp: {count: 3, podTemplatePath: pod, skipWaitToCompletion: true}",
			"opcode: createNodes, count: 2, labelNodePrepareStrategy: {labelKey: k, labelValues: [a, b]}",
			"opcode: createNodes, count: 1, nodeAllocatableStrategy: {csiNodeAllocatable: {d: {count: 39}, e: null}, migratedPlugins: [p]}",
			"opcode: createNamespaces, prefix: set, count: 3",
			"opcode: createPods, count: 2, countMultiplierParam: $two, steadyStateParam: $steady, durationParam: $wait, signatureBatchSize: 2,"+
				" podTemplatePath: pod, persistentVolumeTemplatePath: thing, persistentVolumeClaimTemplatePath: thing",
			"opcode: churn, mode: recreate, number: 4, templatePaths: [service]",
			"opcode: startCollectingMetrics, name: m, namespaces: [a], labelSelector: {k: v}",
			"opcode: startCollectingProfile, type: CPU, filePath: cpu.out",
			"opcode: barrier, namespaces: [set-1], stageRequirement: Attempted",
			"opcode: stopCollectingProfile, type: CPU",
			"opcode: stopCollectingMetrics",
			"opcode: sleep, durationParam: $wait",
			"opcode: createAny, namespace: a, templatePath: service",
			"opcode: updateAny, namespace: a, templatePath: service, count: 2, updatePerSecond: 5, subresources: [s]",
			"opcode: createPodGroups, namespace: a, templatePath: group, count: 2",
			"opcode: createResourceClaims, namespace: a, templatePath: thing, count: 2",
			"opcode: allocResourceClaims, namespace: a",
			"opcode: deletePods, namespace: a, deletePodsPerSecond: 7, skipWaitToCompletion: true"),
		"pod":     "apiVersion: nonsense\n# {{.Count}}\n" + somePod,
		"thing":   "metadata: {generateName: t-}",
		"service": "apiVersion: v1\nkind: Service\nmetadata: {name: s}",
		"group":   "apiVersion: scheduling.k8s.io/v1alpha3\nmetadata: {name: g{{.Index}} }",
	}.enter(t)
	objects := func(count int, summaries ...string) workloads.Objects {
		return workloads.Objects{Count: count, Items: items(summaries...)}
	}
	const group = "scheduling.k8s.io/v1beta1 PodGroup "
	want := []workloads.Step{
		{Pods: &workloads.Pods{Objects: objects(1, "v1 Pod pod-"), Namespace: "namespace-0", Measured: true}},
		{Pods: &workloads.Pods{Objects: objects(3, "v1 Pod p-"), Namespace: "set-0", SignatureBatch: 1, NoWait: true}},
		{Pods: &workloads.Pods{Objects: objects(3, "v1 Pod p-"), Namespace: "set-1", SignatureBatch: 1, NoWait: true}},
		{Nodes: &workloads.Nodes{Objects: objects(2, "v1 Node node-3-"), Label: &workloads.NodeLabel{Key: "k", Values: []string{"a", "b"}}}},
		{Nodes: &workloads.Nodes{Objects: objects(1, "v1 Node node-4-"), CSI: &workloads.NodeCSI{
			VolumeLimits: map[string]*int32{"d": new(int32(39)), "e": nil}, MigratedPlugins: []string{"p"},
		}}},
		{Create: &workloads.Create{Objects: objects(1, "v1 Namespace set-2")}},
		{Pods: &workloads.Pods{
			Objects: objects(4, "v1 Pod p-"), Namespace: "namespace-6", SignatureBatch: 2, SteadyFor: 3 * time.Second,
			Volume: items("v1 PersistentVolume t-")[0], Claim: items("v1 PersistentVolumeClaim t-")[0],
		}},
		{Churn: &workloads.Churn{Items: items("v1 Service s"), Namespace: "namespace-7", Interval: time.Second / 2, Number: 4, Recreate: true}},
		{StartMeasuring: &workloads.StartMeasuring{Name: "m", Namespaces: []string{"a"}, Labels: map[string]string{"k": "v"}}},
		{StartProfile: "cpu.out"},
		{Barrier: &workloads.Barrier{Namespaces: []string{"set-1"}, Attempted: true}},
		{StopProfile: true},
		{StopMeasuring: true},
		{Sleep: new(3 * time.Second)},
		{Create: &workloads.Create{Objects: objects(1, "v1 Service s"), Namespace: "a"}},
		{Update: &workloads.Update{Objects: objects(2, "v1 Service s"), Namespace: "a", PerSecond: 5, Subresources: []string{"s"}}},
		{Create: &workloads.Create{Objects: objects(2, group+"g0", group+"g1"), Namespace: "a"}},
		{Create: &workloads.Create{Objects: objects(2, "resource.k8s.io/v1 ResourceClaim t-"), Namespace: "a"}},
		{AllocateClaims: &workloads.AllocateClaims{Namespace: "a"}},
		{DeletePods: &workloads.DeletePods{Namespace: "a", PerSecond: 7, Background: true}},
	}
	got := mustLoad(t, "w.yaml", nil)[0]
	if diff := cmp.Diff(want, got.Steps, briefly, cmpopts.IgnoreFields(workloads.Step{}, "Origin")); diff != "" {
		t.Error(diff)
	}
	if origin := got.Steps[3].Origin; origin != "w.yaml:6" {
		t.Errorf("the first nodes come from %s", origin)
	}
	data, err := json.Marshal(got)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(got, decode[*workloads.Workload](t, data)); diff != "" {
		t.Errorf("after a round trip through JSON:\n%s", diff)
	}
}

func TestTemplateValues(t *testing.T) {
	for action, want := range map[string]string{
		"AddInt 1.5 1.5 .Count":                "4",
		"SubtractInt .given 1":                 "6",
		`MultiplyInt "2" 3 .fallback`:          "30",
		"DivideInt .given 2":                   "3",
		"DivideFloat .given 2 | AddFloat 1":    "4.5",
		"SubtractFloat 1 (MultiplyFloat .5 3)": "-0.5",
		"Mod .given 4":                         "3",
		"Int 2.9":                              "2",
		"JSON .literal":                        `{"a":[true,"<"]}`,
		"or .absent .overridden":               "mine",
		`printf "%T" .given`:                   "float64",
	} {
		t.Run(action, func(t *testing.T) {
			files{
				"w.yaml": oneCase("seven: 7", `opcode: createPods, count: 1, podTemplatePath: pod, templateParams: `+
					`{given: $seven|1, fallback: $five|5, overridden: $word|theirs, literal: {a: [on, <]}}`),
				"pod": "metadata: {name: '{{" + action + "}}'}\n" + containers,
			}.enter(t)
			w := mustLoad(t, "w.yaml", map[string]string{"word": "mine"})[0]
			if got := decode[corev1.Pod](t, w.Steps[1].Pods.Items[0]).Name; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestCaseSettings(t *testing.T) {
	files{"dra/device_taints/c.yaml": "text\r\n", "dra/device_taints/w.yaml": `
- name: C
  featureGates: {A: true, B: true}
  schedulerConfigPath: c.yaml
  metricsCollectorConfig: {metrics: {m: [{label: l, values: [v]}]}}
  defaultThresholdMetricSelector: {name: m, dataBucket: Perc99, expectLower: true}
  workloadTemplate: [{opcode: createPods, collectMetrics: true}]
  workloads: [{name: W, featureGates: {B: false}, threshold: {dra: 1, dra_devicetaints: 2}}]
`}.enter(t)
	want := &workloads.Workload{
		Name:            "C/W",
		Gates:           map[string]bool{"A": true, "B": false},
		SchedulerConfig: &workloads.File{Path: "dra/device_taints/c.yaml", Text: "text\n"},
		Histograms:      map[string]map[string][]string{"m": {"l": {"v"}}},
		Threshold:       &workloads.Threshold{Value: 2, Metric: "m", Bucket: "Perc99", ExpectLower: true},
	}
	got := mustLoad(t, "dra/device_taints/w.yaml", nil)[0]
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(workloads.Workload{}, "Steps")); diff != "" {
		t.Error(diff)
	}
}

func TestOlderSpellingsAndPaths(t *testing.T) {
	const nodes = "opcode: createNodes, count: 1, nodeTemplatePath: config/node, labelNodePrepareStrategy: {labelKey: k, labelValue: v}"
	files{"config/w.yaml": oneCase("", nodes, nodes), "config/node": "metadata: {generateName: old-}"}.enter(t)
	t.Chdir("config")
	w := mustLoad(t, "w.yaml", nil)[0]
	if len(w.Notes) != 1 || !cmp.Equal(w.Steps[1].Nodes.Label.Values, []string{"v"}) {
		t.Errorf("got notes %q and label %v", w.Notes, w.Steps[1].Nodes.Label)
	}
}

func TestSkips(t *testing.T) {
	// The pods come first and have a field that is gone too, which must not hide the skip.
	create := oneCase("", "opcode: createPods, count: 1, podTemplatePath: pod", "opcode: createAny, templatePath: t")
	for want, f := range map[string]files{
		"opcode createResourceClass": {"w.yaml": oneCase("a: 1", "opcode: createResourceClass, countParam: $a")},
		"Go hooks":                   {"w.yaml": oneCase("numNodeDeclaredFeatures: 1")},
		"v1alpha2 ResourceClass, which Kubernetes 1.38 does not": {"w.yaml": create, "t": "{apiVersion: resource.k8s.io/v1alpha2, kind: ResourceClass}"},
		"v1beta1 CronJob, which Kubernetes 1.38 does not":        {"w.yaml": create, "t": "{apiVersion: batch/v1beta1, kind: CronJob}"},
		"Widget, which takes a CustomResourceDefinition":         {"w.yaml": create, "t": "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}"},
	} {
		t.Run(want, func(t *testing.T) {
			f["pod"] = somePod + "gone: 1"
			f.enter(t)
			if w := mustLoad(t, "w.yaml", nil)[0]; !strings.Contains(w.Skip, want) || w.Steps != nil {
				t.Errorf("got skip %q and %d steps", w.Skip, len(w.Steps))
			}
		})
	}
}

func TestBadOverrides(t *testing.T) {
	for param, want := range map[string]string{
		"node=1":    "--param node: no such parameter; the selected workloads have initPods, measurePods, nodes",
		"nodes=few": `--param nodes=few: expected a number, 0 or more, found "few"`,
		"nodes=":    "found nothing",
		"nodes=[":   "invalid YAML",
		"nodes=1e9": "over the limit of 100,000",
	} {
		name, value, _ := strings.Cut(param, "=")
		if _, err := load(t, "builtin", map[string]string{name: value}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", param, err, want)
		}
	}
}

func TestSelect(t *testing.T) {
	entries := mustOpen(t, "builtin")
	for _, test := range []struct {
		match  string
		labels []string
		want   string
	}{
		{"^Rep", nil, "Replicas/100Nodes Replicas/1000Nodes Replicas/5000Nodes"},
		{"Affinity", []string{"+large"}, "Affinity/5000Nodes AntiAffinity/5000Nodes"},
		{"^Rep", []string{"-small,", "-large"}, "Replicas/1000Nodes"},
		{"^Replica/5000Nodes$", nil, "the nearest are Replicas/5000Nodes, "},
		{"topologyspread", nil, "the nearest are TopologySpread/100Nodes, "},
		{"", []string{"small,large"}, "the labels in use are large, medium, small"},
	} {
		selected, err := workloads.Select(entries, regexp.MustCompile(test.match), test.labels)
		var names []string
		for _, e := range selected {
			names = append(names, e.Name)
		}
		if strings.Join(names, " ") != test.want && (err == nil || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%q %q: got %q, %v; want %s", test.match, test.labels, names, err, test.want)
		}
	}
}
