package cli_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/trial/trialtest"
)

func TestUpstreamsIntegrationWorkloadsRun(t *testing.T) {
	// Two more are labelled for performance too, and take minutes.
	run, folder := measure(t, 0, "run", "upstream", "--label", "integration-test,-performance")
	if len(run.Results) != 99 {
		t.Errorf("%d workloads", len(run.Results))
	}
	skipReasons := map[string]string{
		"NodeDeclaredFeaturesEnabled":               "Go hooks",
		"GangTopologyAwareSchedulingMultiPlacement": "the plugin NodePoolPlacement",
	}
	for _, row := range run.Results {
		testCase, _, _ := strings.Cut(row.Workload, "/")
		if expectedReason, isSkipped := skipReasons[testCase]; isSkipped {
			if row.Status != result.Skipped || !strings.Contains(row.Reason, expectedReason) {
				t.Errorf("%+v", row)
			}
			continue
		}
		if testCase == "PreemptionNotPossible" {
			// Every device is held by a pod of the measured pods' own priority.
			if row.Status != result.OK || row.Scheduled != 0 || row.Unschedulable != 2 {
				t.Errorf("%+v %+v", row, row.Figures)
			}
			continue
		}
		want := 0
		for _, step := range trialtest.Load(t, "upstream", row.Workload, nil).Steps {
			if step.Pods != nil && step.Pods.Measured {
				want += step.Pods.Count
			}
		}
		if row.Status != result.OK || row.Unschedulable > 0 || row.Scheduled == 0 || want > 0 && row.Scheduled != want {
			t.Errorf("%s is %s %s with %+v, want %d pods", row.Workload, row.Status, row.Reason, row.Figures, want)
		}
	}
	dashboards, _ := filepath.Glob(filepath.Join(folder, "BenchmarkPerfScheduling_*.json"))
	if len(dashboards) != 1 || !strings.Contains(read(t, dashboards[0]), `"BenchmarkPerfScheduling/SchedulingBasic/5Nodes/namespace-2"`) {
		t.Errorf("DataItems: %v", dashboards)
	}
}

func TestSamplesRunOrNameTheirCause(t *testing.T) {
	samples := os.Getenv("CYCLEBENCH_SAMPLES")
	if samples == "" {
		t.Skip("CYCLEBENCH_SAMPLES is not set")
	}
	t.Chdir(samples)
	const small = "builtin --match ^Replicas/100N --param measurePods=10 "
	for args, want := range map[string]string{
		"perf-wasm/config/performance-config.yaml --match Default --param initPods=1 --param measurePods=9":                               `"scheduled": 9`,
		"perf-wasm/config/performance-config.yaml --match WasmOnly":                                                                       "the plugin wasm",
		"perf-k8s-1.28/config/performance-config.yaml --match ^SchedulingMigratedInTreePVs/500N --param initPods=1 --param measurePods=9": `"scheduled": 9`,
		"perf-k8s-1.28/config/performance-config.yaml --match ResourceClaim":                                                              "createResource",
		"perf-legacy-2020/config/performance-config.yaml":                                                                                 "2020 layout",
		small + "--config cfg-aws-mostallocated/configmap.yaml":                                                                           `"profile": "custom-scheduler-eks"`,
		small + "--config cfg-gardener-2profiles/component-config-bin-packing.yaml --arm profile=bin-packing-scheduler":                   `"profile": "bin-packing-scheduler"`,
		small + "--config cfg-vgpu-extender/scheduler-config.yaml":                                                                        "--extender-mock",
		small + "--config cfg-vgpu-extender/scheduler-config.yaml --extender-mock 0s":                                                     `"scheduled": 10`,
		small + "--config cfg-scheduler-plugins/coscheduling/scheduler-config.yaml":                                                       "the plugin Coscheduling",
		small + "--config cfg-scheduler-plugins/trimaran/scheduler-config.yaml":                                                           "the plugin TargetLoadPacking",
		"--cluster dump-sbctl --param nodes=30 --pods 20":                                                                                 `"nodes": 30`,
		"--cluster dump-sbctl/table/pods_restic_only.json":                                                                                "found a Table",
		"--cluster dump-simulator/export.json":                                                                                            "no nodes",
		"--cluster trace-openb/openb_node_list_all_node.csv --pod trace-openb/openb_pod_list_default.csv --pods 20":                       `"nodes": 1523`,
	} {
		status, stdout, stderr := execute(t, append(strings.Fields("run --format json "+args), "--out", t.TempDir())...)
		if status == 1 || !strings.Contains(stdout+stderr, want) {
			t.Errorf("%s: exit status %d, want %q in\n%s%s", args, status, want, stdout, stderr)
		}
	}
}

func TestArmsThatDoNotFitTogetherRunInGroups(t *testing.T) {
	one, _ := measure(t, 0, tiny("run")...)
	// Room for two trials but not three, with their headroom.
	memory := strconv.Itoa(int(one.Results[0].PeakMemoryBytes * 1.5 * 2.35))
	run, folder := measure(t, 0, tiny("compare", "--vary", "gogc=100,101", "--memory", memory, "--budget", "1ms", "--profile-samples", "0")...)
	if rounds := strings.Count(read(t, folder, "samples.txt"), "samples=2"); rounds != 12 || run.Results[1].Pairs != 6 || run.Results[1].Method != "turns" {
		t.Errorf("%d rounds of two; %+v", rounds, run.Results[1].Comparison)
	}
}

func TestThresholdsAndOwnProfilesAreReported(t *testing.T) {
	file := write(t, "perf.yaml", `
- name: Case
  workloadTemplate:
  - {opcode: createNodes, count: 5}
  - {opcode: startCollectingProfile, type: CPU, filePath: ../escaped.prof}
  - {opcode: createPods, count: 10, collectMetrics: true, steadyState: true, duration: 300ms}
  - {opcode: sleep, duration: 1ms}
  - {opcode: stopCollectingProfile, type: CPU}
  workloads: [{name: Steady, threshold: 1e9}]
`)
	run, folder := measure(t, 0, "run", file)
	row := run.Results[0]
	if row.Scheduled <= 10 || row.Threshold.Met || row.Threshold.Limit != 1e9 || *row.Threshold.Value <= 0 {
		t.Errorf("%+v %+v", row.Figures, row.Threshold)
	}
	if read(t, folder, row.Profiles, "cpu.pprof") == "" || !filepath.IsLocal(row.Profiles) {
		t.Errorf("profiles in %q", row.Profiles)
	}
}

func TestVerifyFindsAConfigThatScoresDifferently(t *testing.T) {
	packing := write(t, "packing.yaml", configHeader+`
profiles:
- pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}]
`)
	run, _ := measure(t, 1, tiny("verify", "--arm", "tuned,parallelism=1", "--arm", "config="+packing)...)
	if tuned := run.Results[0]; tuned.Cycles != 100 || tuned.Mismatches != 0 || tuned.Costs != nil {
		t.Errorf("%+v", tuned.Verification)
	}
	found := run.Results[1].Findings[0]
	if found.Kind != "score" || found.Plugin != "NodeResourcesFit" || found.Pod == "" || found.Node == "" || found.Arm == found.Stock {
		t.Errorf("%+v", found)
	}
	if status, _, stderr := execute(t, "verify", "--arm", "gate=OpportunisticBatching:false"); status != 2 || !strings.Contains(stderr, "shadow itself") {
		t.Errorf("exit status %d: %s", status, stderr)
	}
}

func TestTunedVerifiesOnEveryBuiltInWorkload(t *testing.T) {
	run, _ := measure(t, 0, "verify", "builtin", "--label", "small", "--param", "measurePods=45", "--param", "initPods=5")
	for _, row := range run.Results {
		if row.Status != result.OK || row.Cycles < 45 {
			t.Errorf("%+v %+v", row, row.Verification)
		}
	}
}

func TestVerifyFindsAnArmThatFiltersNothing(t *testing.T) {
	careless := write(t, "careless.yaml", configHeader+`profiles: [{plugins: {filter: {disabled: [{name: "*"}]}}}]`)
	run, _ := measure(t, 1, "verify", "builtin", "--match", "FitNowhere/100N", "--param", "initPods=0", "--param", "measurePods=2", "--arm", "config="+careless)
	if found := run.Results[0].Findings[0]; found.Kind != "filter" || found.Arm != "passes" {
		t.Errorf("%+v", found)
	}
}

func TestAWorkloadWithoutPodsGetsNoRatio(t *testing.T) {
	run, _ := measure(t, 3, "compare", "--arm", "stock", "--param", "nodes=5", "--param", "initPods=0", "--param", "measurePods=0")
	if row := run.Results[0]; row.Status != result.Skipped || row.Comparison != nil {
		t.Errorf("%+v", row)
	}
}
