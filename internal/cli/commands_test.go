package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cyclebench/cyclebench/internal/result"
)

func TestCompareFillsTheRunFolder(t *testing.T) {
	run, folder := measure(t, 0, tiny("compare", "--arm", "store=flat,pool=atomic", "--budget", "1ms", "--seed", "7")...)
	if len(run.Results) != 1 || !run.Complete || run.Seed != 7 || run.Machine.Cores == 0 {
		t.Fatalf("%+v", run)
	}
	row := run.Results[0]
	if row.Arm != "store=flat,pool=atomic" || row.Status != result.OK || row.Nodes != 20 || row.Scheduled != 40 {
		t.Errorf("%+v %+v", row, row.Figures)
	}
	if row.Pairs != 6 || row.Method != "turns" || row.Low >= row.Speedup || row.Speedup >= row.High {
		t.Errorf("%+v %+v", row.Comparison, row.Interval)
	}
	if samples := strings.Count(read(t, folder, "samples.txt"), "\nBenchmark"); samples != 12 {
		t.Errorf("%d samples", samples)
	}
	for file, want := range map[string]string{
		"run.json": `"speedup"`, "benchstat.txt": "vs base", "report.html": "store=flat", filepath.Join(row.Profiles, "cpu.html"): "<html",
	} {
		if !strings.Contains(read(t, folder, file), want) {
			t.Errorf("%s lacks %s", file, want)
		}
	}
	if status, _, _ := execute(t, tiny("run", "--out", folder)...); status != 2 || decode(t, read(t, folder, "run.json")).Seed != 7 {
		t.Errorf("a second run into the folder exited %d", status)
	}
}

func TestAFailedArmLeavesTheOthersRunning(t *testing.T) {
	t.Setenv(withFaults, "1")
	run, _ := measure(t, 1, tiny("compare", "--vary", "store=flat,sharded,rwmutex", "--budget", "1ms", "--stall-timeout", "6s", "--profile-samples", "0")...)
	for i, want := range []string{"panic: planted fault", "stuck"} {
		if row := run.Results[i]; row.Status != result.Failed || !strings.Contains(row.Reason, want) || !strings.Contains(row.Reason, "faulty.Filter") {
			t.Errorf("%s is %s: %s", row.Arm, row.Status, row.Reason)
		}
	}
	if row := run.Results[2]; row.Status != result.OK || row.Pairs != 6 {
		t.Errorf("%+v", row)
	}
}

func TestBadUsageGetsOneMessageAndNoFolder(t *testing.T) {
	broken := write(t, "broken.yaml", "- name: A\n  workloadTemplate:\n  - opcode: createNodes\n    cuont: 5\n")
	aboveARun := filepath.Dir(filepath.Dir(write(t, "run.json", "{}")))
	t.Chdir(t.TempDir())
	for args, want := range map[string]string{
		"compair":                     "compare",
		"compare --arm store=map":     "syncmap, rwmutex, sharded, flat",
		"help compair":                "compare",
		"compare --vary colour":       "the keys are",
		"compare --base pool=x":       "--base",
		"compare --format xml":        "table, json",
		"compare --engine disk":       "memory",
		"compare --precision 2":       "such as 5%",
		"compare --budget soon":       "--budget",
		"compare --match Replicsa":    "Replicas",
		"compare --match (":           "--match",
		"run --param nodez=5":         "nodes",
		"run --param nodes=200000":    "100,000",
		"run upstream":                "--match or --label",
		"report " + aboveARun:         "holds some",
		"run absent.yaml":             "absent.yaml",
		"run " + broken:               "broken.yaml:4",
		"list builtin --label absent": "small",
	} {
		status, stdout, stderr := execute(t, strings.Fields(args)...)
		if status != 2 || stdout != "" || !strings.Contains(stderr, want) || strings.Count(stderr, "cyclebench:") != 1 {
			t.Errorf("%s: exit status %d, output %q, message %q; want %q", args, status, stdout, stderr, want)
		}
	}
	if made, _ := os.ReadDir("."); len(made) > 0 {
		t.Errorf("made %v", made)
	}
}

func TestListGivesNamesAlone(t *testing.T) {
	_, stdout, _ := execute(t, "list", "upstream", "--format", "json")
	if rows := decode(t, stdout).Results; len(rows) != 388 || strings.Contains(stdout, `"status"`) {
		t.Errorf("%d workloads: %.200s", len(rows), stdout)
	}
}

func TestBuiltInWorkloadsRun(t *testing.T) {
	run, _ := measure(t, 0, "run", "builtin", "--match", "^(Replicas|DistinctPods|TopologySpread|Affinity|AntiAffinity)/100Nodes", "--param", "measurePods=20")
	for _, row := range run.Results {
		if row.Status != result.OK || row.Scheduled != 20 || row.Comparison != nil || len(run.Results) != 5 {
			t.Errorf("%+v %+v", row, row.Figures)
		}
	}
}
