//go:build knownanswers

package cli_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/cyclebench/cyclebench/internal/kubebuild/plant"
	"github.com/cyclebench/cyclebench/internal/result"
)

func outline(run result.Run) string {
	row := run.Results[0]
	return fmt.Sprintf("%.3f (%.3f to %.3f) from %d pairs in %.0f s; a pair's spread %.1f%%, stock at %.0f pods/s",
		row.Speedup, row.Low, row.High, row.Pairs, run.Seconds, 100*stat.StdDev(row.Speedups, nil)/row.Speedup, run.Baselines[0].PodsPerSecond)
}

func TestKnownAnswerTheGateOnTwentySeeds(t *testing.T) {
	statuses := map[string]map[int]int{"stock": {}, "handicap=5%": {}}
	for range 20 {
		for name, count := range statuses {
			status, stdout, _ := execute(t, "compare", "upstream", "--match", "^SchedulingBasic/5000Nodes$", "--arm", name,
				"--fail-over", "3%", "--budget", "60s", "--profile-samples", "0", "--format", "json", "--out", filepath.Join(t.TempDir(), "run"))
			run := decode(t, stdout)
			count[status]++
			t.Logf("%s: exit status %d, %s", name, status, outline(run))
		}
	}
	if t.Log(statuses); statuses["stock"][1] > 1 || statuses["stock"][0] < 17 || statuses["handicap=5%"][1] < 19 {
		t.Error("want at most 1 false alarm, 17 passes and 19 caught")
	}
}

func TestKnownAnswerThePlantedPluginComesFirst(t *testing.T) {
	source := plant.Copy(t)
	plant.CopyForEachNode.In(t, source)
	run, _ := measure(t, 0, "profile", "builtin", "--match", "^TopologySpread/5000Nodes$", "--arm", "kube="+source, "--budget", "30s")
	row := run.Results[0]
	if t.Logf("%+v\n%+v", row.Changes[:3], row.Moved[:3]); row.Changes[0].Plugin != "PodTopologySpread" || row.Moved[0].Function != "podtopologyspread.(*PodTopologySpread).Filter" {
		t.Error("want the plugin and its Filter first")
	}
}

func TestKnownAnswerAGuidedBuildIsAnotherBinary(t *testing.T) {
	run, _ := measure(t, 0, "compare", "--arm", "pgo=auto", "--profile-samples", "0")
	if t.Logf("%+v", run.Results[0].Interval); slices.Contains(run.Notes, "pgo=auto compiles to the same code as the baseline") {
		t.Error(run.Notes)
	}
}

func TestKnownAnswerPlantedRegressions(t *testing.T) {
	for _, c := range []struct {
		name, workload string
		fault          plant.Fault
		status         int
	}{
		{"lock", "Replicas", plant.GlobalLock, 1}, {"metric", "Replicas", plant.MetricForEachNode, 1},
		{"copy", "TopologySpread", plant.CopyForEachNode, 1}, {"comment", "Replicas", plant.Comment, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := plant.Copy(t)
			c.fault.In(t, source)
			run, _ := measure(t, c.status, "compare", "builtin", "--match", "^"+c.workload+"/5000Nodes$", "--arm", "kube="+source, "--fail-over", "3%", "--profile-samples", "0")
			t.Logf("%s, %s", run.Results[0].Gate, outline(run))
		})
	}
}
