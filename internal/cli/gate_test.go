package cli_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/runfolder"
)

func rowNames(run result.Run) (names []string) {
	for _, row := range slices.Concat(run.Results, run.Baselines) {
		names = append(names, fmt.Sprint(row.Workload, row.Arm, row.Status, row.Nodes, row.Scheduled))
	}
	return names
}

func TestShardsMergeIntoTheRowsOfTheWhole(t *testing.T) {
	args := tiny("run", "builtin", "--match", "^(Replicas|DistinctPods)/1000?Nodes$", "--arm", "stock", "--arm", "store=flat")
	whole, unsharded := measure(t, 0, args...)
	var shards []string
	for i := range 3 {
		_, folder := measure(t, 0, append(args, "--shard", fmt.Sprintf("%d/3", i))...)
		shards = append(shards, folder)
	}
	merged, folder := measure(t, 0, "report", shards[2], shards[0], shards[1])
	if !slices.Equal(rowNames(merged), rowNames(whole)) || len(whole.Results) != 8 || strings.Count(read(t, folder, "samples.txt"), "\nBenchmark") != 8 {
		t.Errorf("merged %q\nwhole %q", rowNames(merged), rowNames(whole))
	}
	_, other := measure(t, 0, tiny("run", "--shard", "1/3")...)
	for _, c := range []struct {
		runs   []string
		status int
		want   string
	}{
		{[]string{shards[0], shards[2]}, 3, "shard 1/3 is missing"}, {append(shards, shards[1]), 2, "shard 1/3 is doubled"},
		{[]string{shards[0], other}, 2, "differ in their workloads"}, {[]string{shards[0], unsharded}, 2, "not a shard"},
	} {
		if status, _, stderr := execute(t, slices.Concat([]string{"report", "--out", t.TempDir()}, c.runs)...); status != c.status || !strings.Contains(stderr, c.want) {
			t.Errorf("want %q: exit status %d, %s", c.want, status, stderr)
		}
	}
}

func TestTheGateDecidesAndACutOffRunNeverPasses(t *testing.T) {
	gate := func(status int, args ...string) (result.Run, string) {
		return measure(t, status, tiny(append([]string{"compare", "--profile-samples", "0", "--budget", "10m"}, args...)...)...)
	}
	if failed, _ := gate(1, "--arm", "handicap=100%", "--fail-over", "3%"); failed.Results[0].Gate != result.Fail {
		t.Errorf("%+v", failed.Results[0].Comparison)
	}
	skipped := write(t, "old.yaml", "[{name: Old, workloads: [{name: One}], workloadTemplate: [{opcode: createResourceClass}, {opcode: createPods, count: 1, collectMetrics: true}]}]")
	measure(t, 3, "compare", skipped, "--arm", "stock", "--fail-over", "3%")

	passed, folder := gate(0, "--arm", "stock", "--fail-over", "80%")
	if again, _ := measure(t, 0, "report", folder); again.Results[0].Speedup != passed.Results[0].Speedup || passed.Results[0].Gate != result.Pass {
		t.Errorf("%+v, then %+v", passed.Results[0].Comparison, again.Results[0].Comparison)
	}
	samples, pairs := read(t, folder, "samples.txt"), passed.Results[0].Pairs
	if err := os.WriteFile(filepath.Join(folder, "samples.txt"), []byte(samples[:len(samples)-60]), 0o600); err != nil {
		t.Fatal(err)
	}
	cut, _ := measure(t, 3, "report", folder)
	if row := cut.Results[0]; cut.Complete || row.Pairs != pairs-1 || math.Abs(row.Speedups[0]/passed.Results[0].Speedups[0]-1) > 1e-6 {
		t.Errorf("of %d pairs: %+v", pairs, row.Comparison)
	}
	if err := os.Truncate(filepath.Join(folder, "run.json"), 100); err != nil {
		t.Fatal(err)
	}
	if torn, _ := measure(t, 3, "report", folder); torn.Complete || torn.Results[0].Speedup != cut.Results[0].Speedup {
		t.Errorf("%+v", torn.Results[0].Comparison)
	}
}

func TestCalibrateCountsItsRuns(t *testing.T) {
	run, _ := measure(t, 0, tiny("calibrate", "--repeats", "1", "--budget", "1ms")...)
	if c := run.Calibration; c.Runs != 1 || c.Intervals != 2 || c.PairSpread <= 0 || c.SmallestCaught < 0.02 || c.PairsInBudget != 6 {
		t.Errorf("%+v", c)
	}
}

func TestHistoryNamesTheRunWhereAShiftBegan(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	for night := range 30 {
		speedup, machine := 2*(1+0.005*random.NormFloat64()), 1000.0
		if night >= 10 {
			machine = 500
		}
		if night >= 20 {
			speedup *= 0.95
		}
		// Named against the order of time.
		folder, err := runfolder.Create(filepath.Join(dir, fmt.Sprint("night-", 100-night)), "compare")
		if err == nil {
			err = folder.Save(result.Run{Kind: "compare", Complete: true, Started: time.Date(2027, 1, 1+night, 0, 0, 0, 0, time.UTC), Results: []result.Row{{
				Workload: "A/B", Arm: "tuned", Status: result.OK, Figures: &result.Figures{Costs: &result.Costs{PodsPerSecond: machine * speedup}},
				Comparison: &result.Comparison{Pairs: 6, Interval: &result.Interval{Speedup: speedup, Low: speedup - 0.02, High: speedup + 0.02}},
			}}})
		}
		if err := errors.Join(err, os.Remove(filepath.Join(folder.Path(), "samples.txt"))); err != nil {
			t.Fatal(err)
		}
	}
	if status, _, stderr := execute(t, "report", filepath.Join(dir, "night-90"), "--out", filepath.Join(dir, "copy")); status != 0 {
		t.Fatal(stderr)
	}
	history, _ := measure(t, 0, "history", dir)
	if row := history.Results[0]; len(row.Points) != 30 || len(row.Shifts) != 1 || row.Shifts[0].Run != "night-80" {
		t.Errorf("%d points, %+v", len(row.Points), row.Shifts)
	}
	if status, _, stderr := execute(t, "history", t.TempDir()); status != 2 || !strings.Contains(stderr, "no run folder") {
		t.Errorf("exit status %d, %s", status, stderr)
	}
}
