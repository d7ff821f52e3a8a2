package docs_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/kubebuild/plant"
	"github.com/cyclebench/cyclebench/internal/variant"
)

// shell runs a line in dir, and returns its exit status and all that it printed.
func shell(t *testing.T, dir, line string) (int, string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-ec", line)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return command.ProcessState.ExitCode(), string(output)
}

func succeed(t *testing.T, dir, line string) string {
	t.Helper()
	status, output := shell(t, dir, line)
	if status != 0 {
		t.Fatalf("%s: exit status %d\n%s", line, status, output)
	}
	return output
}

// readersFolder has the program, the files that the manual names, and a checkout beside it.
func readersFolder(t *testing.T) string {
	checkout, dir := plant.Copy(t), filepath.Join(t.TempDir(), "work")
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CHECKOUT", checkout)
	t.Setenv("WORK", dir)
	t.Setenv("PATH", filepath.Join(dir, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	succeed(t, "..", `go build -o "$WORK/bin/" ./cmd/cyclebench`)
	succeed(t, checkout, "git init -b master; git add .; git -c user.name=test -c user.email=test@example.com commit -m Start")
	plant.Comment.In(t, checkout)
	succeed(t, dir, `ln -s "$CHECKOUT" ../kubernetes; git -C ../kubernetes diff > my-change.patch
		mkdir support-bundle; cp cluster.yaml support-bundle; cp two-profiles.yaml today.yaml; cp two-profiles.yaml scheduler.yaml`)
	return dir
}

// shrunk makes a command quick. Of two values for a flag, the later counts.
func shrunk(line string) string {
	line, _, _ = strings.Cut(line, " #")
	verb := strings.Fields(line)[1]
	more, measures := map[string]string{
		"run": "", "verify": "", "compare": " --budget 1ms --profile-samples 0", "profile": " --budget 1ms", "calibrate": " --budget 1ms --repeats 1",
		"load": " --duration 1s --rate 20",
	}[verb]
	switch line += more; {
	case !measures:
		return line
	case strings.Contains(line, "--cluster"):
		return line + " --pods 10"
	case strings.Contains(line, "--label"):
		line += " --match Replicas"
	case strings.Contains(line, " upstream"):
		return line + " --param initNodes=10 --param initPods=10 --param measurePods=10"
	}
	return line + " --param nodes=20 --param initPods=10 --param measurePods=10"
}

// The plugin author's page needs a module of its own, and has its test with the commands'.
func TestTheCommandsShownRun(t *testing.T) {
	dir := readersFolder(t)
	checkReference(t, dir, pages()["reference/README.md"])
	if commandCount := runManualCommands(t, dir, func(line string) bool { return !namesRelease(line) }); commandCount < 20 {
		t.Errorf("only %d commands were found", commandCount)
	}
}

// namesRelease reports whether line may compile another Kubernetes release, which takes minutes.
func namesRelease(line string) bool { return strings.Contains(line, "kube=v") }

// runManualCommands runs each distinct command of the manual that isSelected accepts, and returns their count.
func runManualCommands(t *testing.T, dir string, isSelected func(line string) bool) int {
	manual, seen := pages(), map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(manual)) {
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(manual[path], -1) {
			for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", "")) {
				switch line = strings.TrimPrefix(strings.TrimSpace(line), "bin/"); {
				case !isSelected(line):
				case strings.HasPrefix(line, "make "):
					succeed(t, "..", "make -n"+strings.TrimPrefix(line, "make"))
				case strings.HasPrefix(line, "cyclebench ") && !seen[shrunk(line)]:
					seen[shrunk(line)] = true
					t.Run(path, func(t *testing.T) { runShown(t, dir, shrunk(line)) })
				}
			}
		}
	}
	return len(seen)
}

func runShown(t *testing.T, dir, line string) {
	// At these sizes a gate can decide anything, and another configuration is meant to differ from stock.
	answered := regexp.MustCompile(`The gate (fails|is undecided)|decided otherwise than stock`)
	// A search would climb until it met the machine's limit; an objective that nothing meets ends it sooner.
	searches := strings.Contains(line, "--slo")
	if searches {
		line += " --slo p99=1us --rate 1"
	}
	status, output := shell(t, dir, line)
	if status != 0 && !answered.MatchString(output) && (!searches || status != 3) || regexp.MustCompile(`(?m)^(- \*\*)?(failed|skipped)`).MatchString(output) {
		t.Errorf("%s: exit status %d\n%s", line, status, output)
	}
}

func checkReference(t *testing.T, dir, reference string) {
	var names []string
	for _, key := range arm.NewParser(variant.Registry{}).Keys() {
		names = append(names, key+"=")
	}
	for _, command := range regexp.MustCompile(`(?m)^  (\w+)  +[A-Z]`).FindAllStringSubmatch(succeed(t, dir, "cyclebench help"), -1) {
		if command[1] != "help" && command[1] != "completion" {
			names = append(names, command[1])
			for _, flag := range regexp.MustCompile(`(?m)^ {6}(--[\w-]+)`).FindAllStringSubmatch(succeed(t, dir, "cyclebench help "+command[1]), -1) {
				names = append(names, flag[1]+"`")
			}
		}
	}
	for _, name := range names {
		if !strings.Contains(reference, "`"+name) {
			t.Errorf("the reference lacks %s", name)
		}
	}
}
