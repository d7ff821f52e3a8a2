//go:build releases

package cli_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cyclebench/cyclebench/internal/kubebuild/plant"
	"github.com/cyclebench/cyclebench/internal/result"
)

// The supported releases that are not linked.
const olderRelease, newerRelease = "v1.36.8", "v1.37.4"

// allVariants gives every command of these tests the same build of a release.
const allVariants = "tuned,parallelism=2"

func TestRelease_VerifiesTunedOnItsOwnWorkloads(t *testing.T) {
	for _, test := range []struct {
		release, workload string
		podCount          int
	}{
		// It uses createResourceDriver, and a kind that is in beta there.
		{olderRelease, "DeviceTaintToleration/fast", 10},
		{newerRelease, "SchedulingPodAffinity/5Nodes", 10},
	} {
		run, _ := measure(t, 0, "verify", "upstream", "--match", "^"+test.workload+"$", "--base", "kube="+test.release)
		if row := run.Results[0]; row.Status != result.OK || row.Scheduled < test.podCount || row.Cycles == 0 || run.Versions.Kubernetes != test.release {
			t.Errorf("%s, reported as %s: %+v", test.release, run.Versions.Kubernetes, row)
		}
	}
}

func TestRelease_IsSkippedOnAServerThatCannotSetItsGates(t *testing.T) {
	privateTemp(t)
	// The workload turns SchedulerQueueingHints off, which takes emulating 1.33.
	args := []string{"run", "upstream", "--match", "^SchedulingBasic/5Nodes$", "--base", "kube=" + olderRelease, "--arm", "stock", "--arm", allVariants}
	if run, _ := measure(t, 0, args...); run.Results[0].Scheduled == 0 {
		t.Errorf("on memory: %+v", run.Results[0])
	}
	if run, _ := measure(t, 3, append(args, "--engine", "apiserver")...); !strings.Contains(run.Results[0].Reason, "the API server of Kubernetes 1.38") {
		t.Errorf("on apiserver: %+v", run.Results[0])
	}
}

func TestRelease_IsSkippedOnAManifestFieldThatItLacks(t *testing.T) {
	manifest := write(t, "pod.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c}], podNetwork: Default}}")
	args := []string{"run", "--pod", manifest, "--pods", "3", "--param", "nodes=5", "--arm", allVariants}
	if run, _ := measure(t, 0, args...); run.Results[0].Scheduled != 3 {
		t.Errorf("on the linked release: %+v", run.Results[0])
	}
	if run, _ := measure(t, 3, append(args, "--base", "kube="+newerRelease)...); !strings.Contains(run.Results[0].Reason, "spec.podNetwork") {
		t.Errorf("on %s: %+v", newerRelease, run.Results[0])
	}
}

func TestRelease_NamesTheBuildTagThatItNeeds(t *testing.T) {
	command := exec.Command("go", "run", "../withkube", olderRelease, "go", "build", "-tags=", "../kube")
	if output, err := command.CombinedOutput(); err == nil || !strings.Contains(string(output), "-tags kube136 for 1.36") {
		t.Errorf("%v: %s", err, output)
	}
}

func TestRelease_LoadMergesTheMetricsOfTwoReleases(t *testing.T) {
	privateTemp(t)
	run, runDir := measure(t, 0, tiny("load", "--rate", "20", "--duration", "1s", "--engine", "apiserver",
		"--arm", allVariants+",kube="+olderRelease, "--arm", allVariants+",kube="+newerRelease)...)
	for _, row := range run.Results {
		if row.Status != result.OK || !strings.Contains(read(t, runDir, "metrics.prom"), `scheduler_pending_pods{arm="`+row.Arm+`"`) {
			t.Errorf("no metrics for %+v", row)
		}
	}
}

func TestRelease_RunsEveryFeature(t *testing.T) {
	// Both kinds of skip need Go code that is in upstream's test files.
	expectedSkip := regexp.MustCompile(`depends on Go hooks|the plugin NodePoolPlacement`)
	for _, release := range []string{olderRelease, newerRelease, "v1.38.0"} {
		t.Run(release, func(t *testing.T) {
			base := "--base=kube=" + release
			measure(t, 0, "verify", "builtin", "--label", "small", base)
			if run, _ := measure(t, 0, "compare", base, "--arm", "tuned", "--budget", "1s", "--profile-samples", "0"); run.Results[0].Scheduled != 1000 {
				t.Errorf("tuned on the default workload: %+v", run.Results[0])
			}
			// With a store, the workloads with pod groups would be skipped.
			run, _ := measure(t, 0, "verify", "upstream", "--label", "integration-test,-performance", base, "--arm", "pool=persistent,runner=ecache+incremental")
			skipCount := 0
			for _, row := range run.Results {
				if row.Status == result.OK {
					continue
				}
				skipCount++
				t.Logf("skipped %s: %s", row.Workload, row.Reason)
				if !expectedSkip.MatchString(row.Reason) {
					t.Errorf("%s should have run", row.Workload)
				}
			}
			t.Logf("%d of %d integration-test workloads ran", len(run.Results)-skipCount, len(run.Results))
		})
	}
}

func TestRelease_LinksSchedulerPlugins(t *testing.T) {
	outputDir := t.TempDir()
	command := exec.CommandContext(t.Context(), "../../scripts/scheduler-plugins.sh")
	command.Env = append(command.Environ(), "OUT="+outputDir, "ARGS=--budget 1s")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for name := range strings.FieldsSeq("NodeResourcesAllocatable PodState Coscheduling CapacityScheduling") {
		row := decode(t, read(t, filepath.Join(outputDir, "plugin-"+name, "run.json"))).Results[0]
		if row.Scheduled != 1000 || len(row.Without) != 1 || len(row.Warnings) > 0 {
			t.Errorf("%s: %+v", name, row)
		}
	}
}

func TestRelease_ThatBreaksTheVariantsStillRunsWithoutThem(t *testing.T) {
	checkout := plant.Copy(t)
	// Stores and runners use the first two names. The third is a private field that verify needs.
	rename := exec.Command("sh", "-c", `grep -rlE "$0" pkg/scheduler | xargs perl -pi -e "s/($0)/\${1}Renamed/g"`,
		"SetSkipAllPostFilterPlugins|ObservePluginDurationAsync|nextStartNodeIndex")
	rename.Dir = checkout
	if output, err := rename.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	base := "--base=kube=" + checkout
	if run, _ := measure(t, 0, tiny("run", base)...); run.Results[0].Scheduled != 40 {
		t.Errorf("without variants: %+v", run.Results[0])
	}
	if run, _ := measure(t, 1, tiny("verify", base, "--arm", "parallelism=1")...); !strings.Contains(run.Results[0].Reason, "no private field algorithm.nextStartNodeIndex") {
		t.Errorf("verify: %+v", run.Results[0])
	}
	for setting, expected := range map[string]string{"store=flat": "SetSkipAllPostFilterPlugins", "runner=fused": "ObservePluginDurationAsync"} {
		if status, _, stderr := execute(t, tiny("run", base, "--arm", setting)...); status != 2 || !strings.Contains(stderr, expected) {
			t.Errorf("%s: exit status %d, %s", setting, status, stderr)
		}
	}
}
