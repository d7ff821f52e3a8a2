package cli_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/cyclebench/cyclebench/internal/kubebuild/plant"
)

func TestEachBuildRunsItsOwnCode(t *testing.T) {
	checkout := plant.Copy(t)
	git := func(args ...string) string {
		output, err := exec.Command("git", append([]string{"-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return string(output)
	}
	git("init")
	git("add", ".")
	git("commit", "-m", "Start")
	plant.Fault{File: plant.Comment.File, Method: "Filter", Statement: `if $2 != nil { panic("planted") }`}.In(t, checkout)
	patch, before := write(t, "change.patch", git("diff")), git("status", "--porcelain", "--ignored")

	run, _ := measure(t, 1, tiny("compare", "--budget", "1ms", "--profile-samples", "0", "--shard", "0/1", "--arm", "kube="+checkout, "--arm", "patch="+patch, "--arm", "kube="+checkout+"@HEAD")...)
	for i, row := range run.Results {
		if strings.Contains(row.Reason, "panic: planted") != (i < 2) {
			t.Errorf("%s: %s %s", row.Arm, row.Status, row.Reason)
		}
	}
	if !slices.Contains(run.Notes, run.Results[2].Arm+" compiles to the same code as the baseline") || git("status", "--porcelain", "--ignored") != before {
		t.Errorf("%q; the checkout has %s", run.Notes, git("status", "--porcelain", "--ignored"))
	}
	if builds := run.Shard.Builds; len(builds) != 4 || builds[0] != builds[3] || builds[0] == builds[1] {
		t.Errorf("want the baseline's build and then each arm's, got %q", builds)
	}

	plant.Fault{File: plant.Comment.File, Method: "Filter", Statement: "noSuchName();"}.In(t, checkout)
	for setting, want := range map[string]string{
		"kube=" + checkout: "undefined: noSuchName", "kube=" + checkout + "@nowhere": "no commit", "kube=" + t.TempDir(): "checkout",
		"kube=v1.35.0": "not supported", "kube=1.37": "whole release", "kube=missing": "no directory", "patch=missing": "must name a file",
		"harness=missing": "no directory", "harness=.@": "a ref after", "kube=" + checkout + "@": "a ref after",
		"harness=" + checkout:                  "does not have the go.mod of",
		"kube=" + checkout + ",patch=" + patch: "does not apply",
	} {
		if status, _, stderr := execute(t, tiny("compare", "--arm", setting)...); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit status %d, %s", setting, status, stderr)
		}
	}
}
