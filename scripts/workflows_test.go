//go:build workflows || knownanswers

package scripts_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cyclebench/cyclebench/internal/kubebuild/plant"
)

const (
	smallWorkload        = "--match ^Replicas/5000Nodes$ --param nodes=20 --param initPods=10 --param measurePods=10"
	harnessRepositoryVar = "vars.CYCLEBENCH_REPOSITORY || 'cyclebench/cyclebench'"
)

var (
	gateDecision   = regexp.MustCompile(`The gate (passes|fails|is undecided)`)
	unfinishedRows = regexp.MustCompile(`(?m)^- \*\*(failed|skipped)`)
)

// expectGateRan allows gateStep to fail, since at these sizes the gate can decide anything.
func expectGateRan(t *testing.T, result jobResult, gateStep string) {
	t.Helper()
	hasOtherFailure := slices.ContainsFunc(result.failedSteps, func(step string) bool { return step != gateStep })
	if hasOtherFailure || !gateDecision.MatchString(result.summary) || unfinishedRows.MatchString(result.summary) {
		t.Fatalf("failed steps %q\n%s\n%s", result.failedSteps, result.summary, result.log)
	}
}

// runPullRequestGate runs the gate on a pull request that replaces old in one file.
func runPullRequestGate(t *testing.T, args, path, old, replacement string) jobResult {
	repository := newHarnessRepository(t)
	replaceInFile(t, filepath.Join(repository, path), old, replacement)
	commitAll(t, repository, "change")
	run := workflowRun{
		workflow:     readWorkflow(t, ".github/workflows/pull-request.yml"),
		repositories: map[string]string{"": repository},
		expressions:  map[string]string{"github.base_ref": "main"},
		env:          map[string]string{"ARGS": args},
	}
	return run.runJob(t, "tuned")
}

// runnerStatement is executed once in each cycle of tuned.
const runnerFile, runnerStatement = "runner_variants/fused.go", "f.search.passed = f.search.passed[:0]"

func TestPullRequestGate_RunsEachSidesOwnRunner(t *testing.T) {
	result := runPullRequestGate(t, smallWorkload, runnerFile, runnerStatement, `if pod != nil { panic("injected") }`)
	if !slices.Equal(result.failedSteps, []string{"Gate"}) || !strings.Contains(result.summary, "panic: injected") || strings.Contains(result.summary, "the baseline:") {
		t.Errorf("expected only the pull request's side to fail; failed steps %q\n%s\n%s", result.failedSteps, result.summary, result.log)
	}
}

func TestPullRequestGate_SkipsWhenProtocolsDiffer(t *testing.T) {
	result := runPullRequestGate(t, smallWorkload, "internal/worker/protocol.go", "protocolVersion = ", "protocolVersion = 1000 + ")
	if len(result.failedSteps) > 0 || !strings.Contains(result.summary, "The gate is skipped") {
		t.Errorf("failed steps %q\n%s\n%s", result.failedSteps, result.summary, result.log)
	}
}

// newKubernetesRepository has a branch master, and on top of it a pull request with the number 1.
func newKubernetesRepository(t *testing.T) string {
	repository := plant.Copy(t)
	commitAll(t, repository, "master")
	plant.Comment.In(t, repository)
	commitAll(t, repository, "change")
	runGit(t, repository, "update-ref", "refs/pull/1/merge", "HEAD")
	return repository
}

func TestKubernetesGates_CompareAPullRequestWithItsTarget(t *testing.T) {
	harness, kubernetes := newHarnessRepository(t), newKubernetesRepository(t)
	for _, test := range []struct{ path, job, ownRepository string }{
		{".github/workflows/pull-request.yml", "kubernetes", harness},
		{"examples/workflows/kubernetes-fork.yml", "gate", kubernetes},
	} {
		run := workflowRun{
			workflow:     readWorkflow(t, test.path),
			repositories: map[string]string{"": test.ownRepository, "kubernetes/kubernetes": kubernetes, "harness": harness},
			expressions:  map[string]string{"inputs.pull": "1", harnessRepositoryVar: "harness"},
			env:          map[string]string{"WORKLOADS": "builtin --budget 1ms --profile-samples 0 " + smallWorkload},
		}
		expectGateRan(t, run.runJob(t, test.job), "Gate")
	}
}

func TestPluginGate_RunsEachSidesOwnPlugin(t *testing.T) {
	repository := t.TempDir()
	mustSucceed(t, os.CopyFS(repository, os.DirFS("../examples/plugin")))
	replaceInFile(t, filepath.Join(repository, "go.mod"), "=> ../..", "=> ../cyclebench")
	// The error is in the target branch, so verify passes and only the baseline can fail.
	mainPath := filepath.Join(repository, "cmd/cyclebench/main.go")
	replaceInFile(t, mainPath, "plugin.New)", "nil)")
	commitAll(t, repository, "main")
	replaceInFile(t, mainPath, "nil)", "plugin.New)")
	commitAll(t, repository, "change")
	run := workflowRun{
		workflow:     readWorkflow(t, "examples/workflows/plugin.yml"),
		repositories: map[string]string{"": repository, "harness": newHarnessRepository(t)},
		expressions:  map[string]string{harnessRepositoryVar: "harness"},
		env:          map[string]string{"WORKLOADS": "builtin " + smallWorkload},
	}
	result := run.runJob(t, "gate")
	if !slices.Equal(result.failedSteps, []string{"Gate"}) || !strings.Contains(result.summary, "Nothing is amiss") || !strings.Contains(result.summary, "the baseline: the trial crashed") {
		t.Errorf("failed steps %q\n%s\n%s", result.failedSteps, result.summary, result.log)
	}
}

func TestNightly_MeasuresMasterAndKeepsEveryRun(t *testing.T) {
	harness, kubernetes := newHarnessRepository(t), newKubernetesRepository(t)
	run := workflowRun{
		workflow:     readWorkflow(t, ".github/workflows/nightly.yml"),
		repositories: map[string]string{"": harness, "kubernetes/kubernetes": kubernetes},
		expressions: map[string]string{
			"needs.master.outputs.commit": runGit(t, kubernetes, "rev-parse", "master"), "matrix.shard": "0", "strategy.job-total": "1",
		},
		env:       map[string]string{"ARGS": "--budget 1ms " + smallWorkload, "WORKLOADS": "builtin " + smallWorkload},
		artifacts: map[string]string{},
	}
	countSavedRuns := func() int {
		return strings.Count(runGit(t, harness, "ls-tree", "-r", "--name-only", "benchmark-history"), "run.json")
	}
	const partCount, mergeStep = 4, "Merge the shards, and look for shifts"
	measured := run.runJob(t, "measure")
	for runCount := 1; runCount <= 2; runCount++ {
		report := run.runJob(t, "report")
		report.log += measured.log
		expectGateRan(t, report, mergeStep)
		if !strings.Contains(report.summary, "kube=kubernetes") || !strings.Contains(report.summary, "kube="+run.Env["KUBE_BASE"]) {
			t.Errorf("expected master against the pinned release in\n%s", report.summary)
		}
		if saved := countSavedRuns(); saved != runCount*partCount {
			t.Errorf("after workflow run %d the history has %d runs, expected %d", runCount, saved, runCount*partCount)
		}
	}

	clear(run.artifacts)
	if report := run.runJob(t, "report"); !slices.Equal(report.failedSteps, []string{mergeStep}) || countSavedRuns() != 2*partCount {
		t.Errorf("a run without shards: failed steps %q, and %d runs are left\n%s", report.failedSteps, countSavedRuns(), report.log)
	}
	if verified := run.runJob(t, "variants-on-master"); len(verified.failedSteps) > 0 || !strings.Contains(verified.summary, "Nothing is amiss") {
		t.Errorf("failed steps %q\n%s\n%s", verified.failedSteps, verified.summary, verified.log)
	}
}

func TestDockerfile_BuildsFromItsContext(t *testing.T) {
	context := t.TempDir()
	ignored := strings.Fields(string(must(os.ReadFile("../.dockerignore"))))
	for _, entry := range must(os.ReadDir("..")) {
		if !slices.Contains(ignored, entry.Name()) {
			mustSucceed(t, exec.Command("cp", "-R", filepath.Join("..", entry.Name()), context).Run())
		}
	}
	// The steps before COPY need root, and the base image.
	_, afterCopy, _ := strings.Cut(string(must(os.ReadFile("../deploy/Dockerfile"))), "\nCOPY ")
	script := ""
	for _, match := range regexp.MustCompile(`(?m)^RUN (.*)`).FindAllStringSubmatch(afterCopy, -1) {
		script += fmt.Sprintln(match[1])
	}
	command := exec.Command("sh", "-ec", script+"bin/cyclebench version\nmake -n nightly")
	command.Dir = context
	if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), "scripts/nightly.sh") {
		t.Errorf("%v\n%s", err, output)
	}
}
