package schedconfig_test

import (
	"errors"
	"strings"
	"testing"

	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/features"

	"github.com/cyclebench/cyclebench/internal/schedconfig"
	"github.com/cyclebench/cyclebench/workloads"
)

const header = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"

func decode(text string) (parallelism int32, notes []string, err error) {
	parsed, err := schedconfig.Parse(workloads.File{Path: "c.yaml", Text: text})
	if err != nil {
		return 0, nil, err
	}
	decoded, err := parsed.Decode(nil)
	if err != nil {
		return 0, nil, err
	}
	return decoded.Parallelism, parsed.Notes, nil
}

func inConfigMap(text string) string {
	return "kind: ServiceAccount\n---\nkind: ConfigMap\ndata:\n  other: x\n  config.yaml: |\n    " + strings.ReplaceAll(text, "\n", "\n    ")
}

func TestEveryFormGivesTheSameConfig(t *testing.T) {
	const body = "parallelism: 7\n"
	for text, wantNotes := range map[string]int{
		header + body: 0,
		header + body + "profiles: [{plugins: {filter: {enabled: [{name: EBSLimits, weight: 0}, {name: GCEPDLimits}, {name: NodeName}, {name: CinderLimits}]}}}]": 1,
		inConfigMap(header + body): 0,
		strings.Replace(header, "v1", "v1beta2", 1) + body + "healthzBindAddress: 0.0.0.0:10251\n": 2,
	} {
		if parallelism, notes, err := decode(text); parallelism != 7 || len(notes) != wantNotes {
			t.Errorf("%d, %q, %v from\n%s", parallelism, notes, err, text)
		}
	}
}

func TestFaultsHaveTheirLine(t *testing.T) {
	plugin := func(name string) string {
		return header + "profiles:\n- plugins:\n    score: {enabled: [{name: " + name + "}]}\n"
	}
	args := func(args string) string {
		return header + "profiles:\n- pluginConfig:\n  - name: NodeResourcesFit\n    args:\n      " + args + "\n"
	}
	for text, want := range map[string]string{
		header + "\nparalelism: 3\n":                 `c.yaml:4: unknown field "paralelism"`,
		inConfigMap(header + "\nparalelism: 3\n"):    "c.yaml:10: unknown field",
		header + "parallelism: many\n":               "c.yaml:3:",
		header + "percentageOfNodesToScore: 101\n":   "c.yaml:3: percentageOfNodesToScore",
		args("scoringStratgy: {}"):                   "c.yaml:7:",
		args("scoringStrategy: {type: Fullest}"):     "c.yaml:7:",
		plugin("Mine"):                               "bench.WithPlugin",
		plugin("NodeAfinity"):                        `did you mean "NodeAffinity"`,
		plugin("SelectorSpread"):                     "has been removed",
		strings.Replace(header, "v1", "v1alpha2", 1): "c.yaml:1:",
		"kind: Pod\n":                                "expected kind",
		header + "---\n" + header:                    "a second",
	} {
		if _, _, err := decode(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q from\n%s", err, want, text)
		}
	}
	if _, _, err := decode(plugin("Mine")); !errors.As(err, new(schedconfig.Unusable)) {
		t.Errorf("a plugin that is not linked is no fault of the file: %v", err)
	}
}

func TestGates(t *testing.T) {
	gates, notes, err := schedconfig.TranslateGates(map[string]bool{"CSIMigration": true, "GenericWorkload": true})
	if len(gates) != 1 || len(notes) != 1 || err != nil {
		t.Fatal(gates, notes, err)
	}
	restore, err := schedconfig.SetGates(gates)
	during := utilfeature.DefaultFeatureGate.Enabled(features.GenericWorkload)
	if restore(); err != nil || !during || utilfeature.DefaultFeatureGate.Enabled(features.GenericWorkload) {
		t.Errorf("on while set: %v; %v", during, err)
	}
	if _, _, err := schedconfig.TranslateGates(map[string]bool{"NodeDeclaredFeatures": false}); err != nil {
		t.Errorf("upstream's files turn this locked gate off: %v", err)
	}
	for gate, want := range map[string]string{"SchedulerQueueingHints": "removed", "GenricWorkload": "GenericWorkload"} {
		if _, _, err := schedconfig.TranslateGates(map[string]bool{gate: false}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", gate, err)
		}
	}
}
