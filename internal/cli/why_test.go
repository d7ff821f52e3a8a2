package cli_test

import (
	"context"
	"crypto/sha256"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"
)

// heavy spends its time in a library, which must be put down to it.
type heavy struct{ name string }

func newHeavy(name string) func(context.Context, runtime.Object, fwk.Handle) (fwk.Plugin, error) {
	return func(context.Context, runtime.Object, fwk.Handle) (fwk.Plugin, error) { return &heavy{name}, nil }
}

func (h *heavy) Name() string { return h.name }

func (*heavy) Score(context.Context, fwk.CycleState, *v1.Pod, fwk.NodeInfo) (int64, *fwk.Status) {
	return int64(sha256.Sum256(make([]byte, 1<<20))[0] % 2), nil
}

func (*heavy) ScoreExtensions() fwk.ScoreExtensions { return nil }

func TestTheSlowPluginComesFirstInTheDifference(t *testing.T) {
	t.Setenv(withPlugin, "Heavy")
	run, folder := measure(t, 0, tiny("profile", "--arm", "without=Heavy", "--budget", "1ms", "--trace")...)
	row := run.Results[0]
	if plugin, function := row.Changes[0], row.Moved[0]; plugin.Point != "Score" || plugin.Plugin != "Heavy" || plugin.ArmMs != 0 || function.Function != "cli_test.(*heavy).Score" {
		t.Errorf("%+v\n%+v", row.Changes, row.Moved)
	}
	var shares float64
	for _, part := range run.Baselines[0].Parts {
		shares += part.Share
	}
	if math.Abs(shares-1) > 1e-9 || !strings.HasPrefix(read(t, folder, row.Profiles, "trace.out"), "go 1.") {
		t.Errorf("the shares sum to %v, or the trace is none", shares)
	}
	difference, err := profile.ParseData([]byte(read(t, folder, row.Profiles, "cpu-diff.pprof")))
	if err != nil {
		t.Fatal(err)
	}
	var labelled int64
	for _, sample := range difference.Sample {
		if sample.HasLabel("plugin", "Heavy") && sample.HasLabel("extension_point", "Score") {
			labelled += sample.Value[1]
		}
	}
	if math.Abs(float64(-labelled)/1e6/row.Changes[0].BaselineMs-1) > 0.01 {
		t.Errorf("the labelled samples have %d ns a pod, the table %v ms", labelled, row.Changes[0].BaselineMs)
	}
	if again, copied := measure(t, 0, "report", folder); read(t, copied, again.Results[0].Profiles, "cpu-diff.html") == "" {
		t.Error("the copy has no difference")
	}
}

func TestAPluginThatIsNeverCalledGetsAWarning(t *testing.T) {
	t.Setenv(withPlugin, "Heavy")
	run, _ := measure(t, 0, tiny("run", "--arm", "stock", "--arm", "without=Heavy", "--arm", "config="+write(t, "config.yaml", configHeader))...)
	for i, row := range run.Results {
		if slices.ContainsFunc(row.Warnings, func(w string) bool { return strings.Contains(w, "Heavy was never called") }) != (i == 2) {
			t.Errorf("%s: %q", row.Arm, row.Warnings)
		}
	}
	if status, _, stderr := execute(t, tiny("run", "--arm", "without=Hevy")...); status != 2 || !strings.Contains(stderr, "the nearest is Heavy") {
		t.Errorf("exit status %d, %s", status, stderr)
	}
}

// The commands are those of the page for plugin authors, in a module outside the checkout.
func TestAPluginsAuthorGetsItsCostAndItsAudit(t *testing.T) {
	checkout, err := filepath.Abs("../..")
	module := t.TempDir()
	if err == nil {
		err = os.CopyFS(module, os.DirFS(filepath.Join(checkout, "examples", "plugin")))
	}
	if err != nil {
		t.Fatal(err)
	}
	script := "rm go.mod go.sum\n"
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(read(t, checkout, "docs", "plugins.md"), -1) {
		script += block[1]
	}
	script = strings.NewReplacer("../cyclebench", `"$1"`, "-bench .", "-bench With$ -benchtime 10x").Replace(script)
	script = regexp.MustCompile(`(?m)^\./cyclebench (\w+)`).ReplaceAllString(script, "./cyclebench ${1} "+strings.Join(tiny(), " "))
	script = regexp.MustCompile(`cyclebench (compare|profile)`).ReplaceAllString(script, "$0 --budget 1ms")
	command := exec.CommandContext(t.Context(), "sh", "-ec", script, "sh", checkout)
	command.Dir = module
	output, err := command.CombinedOutput()
	for _, want := range []string{"Headroom costs", "Nothing is amiss", "CycleState traffic", "BenchmarkWith"} {
		if err != nil || !strings.Contains(string(output), want) || strings.Contains(string(output), "never called") {
			t.Fatalf("want %q: %v\n%s", want, err, output)
		}
	}
}
