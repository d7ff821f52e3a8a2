package workloads_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cyclebench/cyclebench/workloads"
)

const (
	compositeOp       = "opcode: createCompositePodGroups, namespace: ns, templatePath: tree, rootCount: 2, childrenPodGroupsPerCPG: 5"
	compositeTemplate = `metadata: {name: "l{{.Level}}-{{.Index}}-of-{{.ChildrenCount}}{{if gt .Level 1}}-under-l{{.ParentLevel}}-{{.ParentIndex}}{{end}}"}`
)

func TestCreateCompositePodGroups_MakesEachLevelAndDerivesParameters(t *testing.T) {
	files{
		"w.yaml": oneCase("fanOut: 3", compositeOp+", depth: 3, childrenCompositePodGroupsPerCPGParam: $fanOut",
			"opcode: createPodGroups, namespace: ns, templatePath: leaf, countParam: $podGroupsCount, templateParams: {level: $parentLevel}"),
		"tree": compositeTemplate,
		"leaf": `metadata: {name: "g{{.Index}}-under-l{{.level}}"}`,
	}.enter(t)
	steps := mustLoad(t, "w.yaml", nil)[0].Steps
	var names []string
	for _, item := range steps[1].Create.Items {
		names = append(names, decode[metav1.PartialObjectMetadata](t, item).Name)
	}
	expected := []string{"l1-0-of-3", "l1-1-of-3"}
	for i := range 6 {
		expected = append(expected, fmt.Sprintf("l2-%d-of-5-under-l1-%d", i, i/3))
	}
	if !slices.Equal(names, expected) || steps[1].Create.Count != len(expected) {
		t.Errorf("%d groups named %q, expected %q", steps[1].Create.Count, names, expected)
	}
	if leaves := steps[2].Create; leaves.Count != 30 || decode[metav1.PartialObjectMetadata](t, leaves.Items[29]).Name != "g29-under-l2" {
		t.Errorf("%d pod groups, the first of which is %s", leaves.Count, leaves.Items[0])
	}
}

func TestReleaseSpecificOps_RefuseBadValues(t *testing.T) {
	const driverOp = "opcode: createResourceDriver, driverName: d"
	for expected, text := range map[string]string{
		"a depth from 2 to 5":           oneCase("", compositeOp+", depth: 6"),
		"at depth 2":                    oneCase("", compositeOp+", depth: 2, childrenCompositePodGroupsPerCPG: 2"),
		"PerCPG to be 1 or more":        oneCase("", compositeOp+", depth: 3"),
		"over the limit":                oneCase("", compositeOp+", depth: 5, childrenCompositePodGroupsPerCPG: 2000000000"),
		"computes $parentLevel":         oneCase("parentLevel: 1", compositeOp+", depth: 2"),
		"the default of $stage":         oneCase("", "opcode: barrier, stageRequirement: $stage|Soon"),
		"Scheduled or Attempted":        oneCase("stage: Soon", "opcode: barrier, stageRequirement: $stage"),
		"$stage is not among":           oneCase("", "opcode: barrier, stageRequirement: $stage"),
		"a pattern of node names":       oneCase("", driverOp+", nodes: '['"),
		"the most devices in a Resourc": oneCase("", driverOp+", nodes: '*', maxClaimsPerNode: 129"),
	} {
		files{"w.yaml": text, "tree": compositeTemplate}.enter(t)
		if _, err := load(t, "w.yaml", nil); err == nil || !strings.Contains(err.Error(), expected) || !strings.HasPrefix(err.Error(), "w.yaml:") {
			t.Errorf("got %v, expected an error at a line with %q", err, expected)
		}
	}
}

func TestBarrier_TakesItsStageFromAParameterOrTheDefault(t *testing.T) {
	for _, test := range []struct {
		params, stage string
		isAttempted   bool
	}{
		{"", "Attempted", true}, {"", "$stage|Attempted", true}, {"", "$stage|", false},
		{"stage: Scheduled", "$stage|Attempted", false}, {"stage: Attempted", "$stage", true},
	} {
		files{"w.yaml": oneCase(test.params, "opcode: barrier, stageRequirement: "+test.stage)}.enter(t)
		if got := mustLoad(t, "w.yaml", nil)[0].Steps[1].Barrier.Attempted; got != test.isAttempted {
			t.Errorf("%+v: Attempted is %v", test, got)
		}
	}
}

func TestOpenKubernetes_FollowsThatReleasesSchedulerPerf(t *testing.T) {
	const dir = "test/integration/scheduler_perf/misc/"
	files{dir + "pod.yaml": somePod, dir + "performance-config.yaml": `
- name: C
  workloadTemplate: [{opcode: createPods, count: 2, podTemplatePath: pod.yaml, collectMetrics: true}]
  workloads: [{name: Plain}, {name: Batched, featureGates: {OpportunisticBatching: true}}]`}.enter(t)
	for _, test := range []struct {
		minor, signatureBatch int
		plainGates            map[string]bool
	}{{36, 0, map[string]bool{"OpportunisticBatching": false}}, {37, 1, nil}, {38, 1, nil}} {
		entries, err := workloads.OpenKubernetes(".", test.minor)
		if err != nil {
			t.Fatal(err)
		}
		resolved, err := workloads.Resolve(entries, nil)
		if err != nil {
			t.Fatal(err)
		}
		plain, batched := resolved[0], resolved[1]
		if plain.Steps[0].Pods.SignatureBatch != test.signatureBatch || !maps.Equal(plain.Gates, test.plainGates) || !batched.Gates["OpportunisticBatching"] {
			t.Errorf("1.%d: signature batch %d, gates %v and %v", test.minor, plain.Steps[0].Pods.SignatureBatch, plain.Gates, batched.Gates)
		}
	}
}
