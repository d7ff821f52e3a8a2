// Package scripts_test runs the shell steps of the workflows and of the Dockerfile. It stands in
// for the actions that they use with local git repositories and directories.
package scripts_test

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/cyclebench/cyclebench"
)

type workflow struct {
	Env  map[string]string
	Jobs map[string]struct {
		Env       map[string]string
		Container struct{ Image string }
		Steps     []workflowStep
	}
}

type workflowStep struct {
	Name, Uses, Run, If string
	With, Env           map[string]string
	WorkingDirectory    string `yaml:"working-directory"`
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mustSucceed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// readWorkflow takes a path from the top of the repository.
func readWorkflow(t *testing.T, path string) (parsed workflow) {
	mustSucceed(t, yaml.Unmarshal(must(os.ReadFile(filepath.Join("..", path))), &parsed))
	return parsed
}

func runGit(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// commitAll commits every file in dir to a branch, which starts at the current commit if there is one.
func commitAll(t *testing.T, dir, branch string) {
	runGit(t, dir, "init", "--quiet")
	runGit(t, dir, "checkout", "--quiet", "-B", branch)
	runGit(t, dir, "add", "--all")
	runGit(t, dir, "commit", "--quiet", "--allow-empty", "-m", "Change "+branch)
}

// newHarnessRepository returns a repository whose branch main has this checkout's source and scripts.
func newHarnessRepository(t *testing.T) string {
	dir := t.TempDir()
	mustSucceed(t, os.CopyFS(dir, cyclebench.Source))
	mustSucceed(t, os.CopyFS(filepath.Join(dir, "scripts"), os.DirFS(".")))
	for _, name := range []string{"Makefile", ".gitignore"} {
		mustSucceed(t, os.WriteFile(filepath.Join(dir, name), must(os.ReadFile(filepath.Join("..", name))), 0o644))
	}
	commitAll(t, dir, "main")
	return dir
}

func replaceInFile(t *testing.T, path, old, replacement string) {
	t.Helper()
	text := string(must(os.ReadFile(path)))
	if !strings.Contains(text, old) {
		t.Fatalf("%s does not contain %q", path, old)
	}
	mustSucceed(t, os.WriteFile(path, []byte(strings.Replace(text, old, replacement, 1)), 0o644))
}

// A workflowRun is the state that the jobs of one run share.
type workflowRun struct {
	workflow
	// repositories are local paths by owner/name. The workflow's own has the key "".
	repositories map[string]string
	// expressions has the value of each ${{ }} that the jobs use.
	expressions map[string]string
	// env overrides the workflow's variables.
	env map[string]string
	// artifacts are directories by name.
	artifacts map[string]string
}

type jobResult struct {
	// failedSteps has the name, or else the script, of each step that failed.
	failedSteps  []string
	summary, log string
}

var expressionPattern = regexp.MustCompile(`\$\{\{ *(.*?) *\}\}`)

func (r *workflowRun) expand(t *testing.T, text string) string {
	return expressionPattern.ReplaceAllStringFunc(text, func(match string) string {
		value, isKnown := r.expressions[expressionPattern.FindStringSubmatch(match)[1]]
		if !isKnown {
			t.Fatalf("the test has no value for %s", match)
		}
		return value
	})
}

func (r *workflowRun) runJob(t *testing.T, name string) (result jobResult) {
	job, workspace, summaryPath := r.Jobs[name], t.TempDir(), filepath.Join(t.TempDir(), "summary")
	if len(job.Steps) == 0 {
		t.Fatalf("the workflow has no job %q", name)
	}
	mustSucceed(t, os.WriteFile(summaryPath, nil, 0o600))
	for _, step := range job.Steps {
		if len(result.failedSteps) > 0 && !strings.HasPrefix(step.If, "always()") {
			continue
		}
		if step.Uses != "" {
			r.runAction(t, workspace, step)
			continue
		}
		// GitHub's default shell has no pipefail.
		command := exec.CommandContext(t.Context(), "bash", "-ec", r.expand(t, step.Run))
		command.Dir = filepath.Join(workspace, step.WorkingDirectory)
		command.Env = append(command.Environ(), "GITHUB_STEP_SUMMARY="+summaryPath, "MAKEFLAGS=")
		for _, variables := range []map[string]string{r.Env, job.Env, step.Env, r.env} {
			for key, value := range variables {
				command.Env = append(command.Env, key+"="+r.expand(t, value))
			}
		}
		output, err := command.CombinedOutput()
		result.log += string(output)
		if err != nil {
			result.failedSteps = append(result.failedSteps, cmp.Or(step.Name, step.Run))
		}
	}
	result.summary = string(must(os.ReadFile(summaryPath)))
	return result
}

func (r *workflowRun) runAction(t *testing.T, workspace string, step workflowStep) {
	inputs := maps.Clone(step.With)
	for key, value := range inputs {
		inputs[key] = r.expand(t, value)
	}
	dir := filepath.Join(workspace, inputs["path"])
	switch action, _, _ := strings.Cut(step.Uses, "@"); action {
	case "actions/setup-go":
	case "actions/checkout":
		mustSucceed(t, os.MkdirAll(dir, 0o755))
		runGit(t, dir, "init", "--quiet")
		runGit(t, dir, "remote", "add", "origin", "file://"+r.repositories[inputs["repository"]])
		fetch := []string{"fetch", "--quiet", "origin", cmp.Or(inputs["ref"], "HEAD")}
		if depth := cmp.Or(inputs["fetch-depth"], "1"); depth == "0" {
			runGit(t, dir, "fetch", "--quiet", "origin")
		} else {
			fetch = append(fetch, "--depth", depth)
		}
		runGit(t, dir, fetch...)
		runGit(t, dir, "checkout", "--quiet", "FETCH_HEAD")
	case "actions/upload-artifact":
		if _, err := os.Stat(dir); err == nil && r.artifacts != nil {
			r.artifacts[inputs["name"]] = dir
		}
	case "actions/download-artifact":
		names := listMatchingKeys(r.artifacts, inputs["pattern"])
		for _, name := range names {
			// The action gives an artifact a directory of its own only if there are several.
			target := dir
			if len(names) > 1 && inputs["merge-multiple"] != "true" {
				target = filepath.Join(dir, name)
			}
			mustSucceed(t, os.CopyFS(target, os.DirFS(r.artifacts[name])))
		}
	default:
		t.Fatalf("the test has no stand-in for %s", step.Uses)
	}
}

func listMatchingKeys(artifacts map[string]string, pattern string) (names []string) {
	for name := range artifacts {
		if must(filepath.Match(pattern, name)) {
			names = append(names, name)
		}
	}
	return names
}
