package scripts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/cyclebench/cyclebench"
)

func TestHistoryBranch_AnUnreachableRemoteIsNotAMissingBranch(t *testing.T) {
	repository := t.TempDir()
	commitAll(t, repository, "main")
	runGit(t, repository, "remote", "add", "origin", filepath.Join(repository, "missing"))
	for _, verb := range []string{"restore", "save"} {
		command := exec.Command(must(filepath.Abs("history-branch.sh")), verb)
		command.Dir = repository
		if output, err := command.CombinedOutput(); err == nil {
			t.Errorf("%s succeeded: %s", verb, output)
		}
	}
}

func TestWorkflowsAndImage_UseTheGoOfGoMod(t *testing.T) {
	expected := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(cyclebench.GoMod)[1]
	versionPattern := regexp.MustCompile(`(?:go-version: "?|golang:|You need Go )([\w.]*\w)`)
	paths := slices.Concat(must(filepath.Glob("../.github/workflows/*.yml")), must(filepath.Glob("../examples/workflows/*.yml")), []string{"../deploy/Dockerfile", "../README.md"})
	for _, path := range paths {
		matches := versionPattern.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1)
		if len(matches) == 0 || slices.ContainsFunc(matches, func(match []string) bool { return match[1] != expected }) {
			t.Errorf("%s has %q, expected Go %s", path, matches, expected)
		}
	}
}
