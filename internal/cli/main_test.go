package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/cli"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/variant"
)

// The test binary doubles as the program, and so as its workers.
const asProgram, withFaults = "CYCLEBENCH_TEST_PROGRAM", "CYCLEBENCH_TEST_FAULTS"

// withPlugin names one of testPlugins for the program and its workers to link.
const withPlugin = "CYCLEBENCH_TEST_PLUGIN"

var testPlugins = map[string]frameworkruntime.Registry{
	"Stall": {"Stall": newStall}, "Slow": {"Slow": newSlow}, "Widgets": {"Widgets": newWidgets},
	"Heavy": {"Heavy": newHeavy("Heavy")}, hostile: {hostile: newHeavy(hostile)},
	"misusers": misusers("mutated", "write-in-parallel", "aliased-clone", "stale", "collision", "collision-too", "careful", "reader"),
}

func linked() frameworkruntime.Registry { return testPlugins[os.Getenv(withPlugin)] }

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		plugins := frameworkruntime.Registry{}
		if os.Getenv(withFaults) != "" {
			plugins["Faulty"] = func(context.Context, runtime.Object, fwk.Handle) (fwk.Plugin, error) { return faulty{}, nil }
		}
		maps.Copy(plugins, linked())
		cli.Main(plugins, variant.NewBuiltinRegistry())
	}
	if err := os.Setenv(asProgram, "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// faulty crashes with one store and hangs with another.
type faulty struct{}

func (faulty) Name() string { return "Faulty" }

func (faulty) Filter(_ context.Context, state fwk.CycleState, _ *v1.Pod, _ fwk.NodeInfo) *fwk.Status {
	fmt.Print("plugins may print")
	switch store := strings.ToLower(fmt.Sprintf("%T", state)); {
	case strings.Contains(store, "flat"):
		panic("planted fault")
	case strings.Contains(store, "sharded"):
		select {}
	}
	return nil
}

// tiny makes the default workload quick.
func tiny(args ...string) []string {
	return append(args, "--param", "nodes=20", "--param", "initPods=60", "--param", "measurePods=40")
}

func execute(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, log bytes.Buffer
	status = cli.Run(t.Context(), linked(), variant.NewBuiltinRegistry(), args, &out, &log)
	return status, out.String(), log.String()
}

// measure runs a command that makes a run folder, and returns its JSON and that folder.
func measure(t *testing.T, wantStatus int, args ...string) (result.Run, string) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "run")
	status, stdout, stderr := execute(t, append(args, "--format", "json", "--out", folder)...)
	if status != wantStatus {
		t.Fatalf("exit status %d, want %d\n%s%s", status, wantStatus, stdout, stderr)
	}
	return decode(t, stdout), folder
}

func decode(t *testing.T, text string) (run result.Run) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &run); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return run
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
