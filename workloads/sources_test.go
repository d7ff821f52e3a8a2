package workloads_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/cyclebench/cyclebench/workloads"
)

func TestBuiltins(t *testing.T) {
	all := mustLoad(t, "builtin", nil)
	if len(all) != 39 || !slices.ContainsFunc(all, func(w *workloads.Workload) bool { return w.Name == workloads.Default }) {
		t.Fatalf("got %d workloads, want 39 with %s among them", len(all), workloads.Default)
	}
	// The first five cases differ only in their pods.
	for _, w := range all[:15] {
		if got := sizes(w); w.Skip != "" || got[1] < 100 || got[2] != 1000 {
			t.Errorf("%s: got sizes %v and skip %q", w.Name, got, w.Skip)
		}
		requests := map[[2]int64]bool{}
		for _, step := range w.Steps[1:] {
			for _, item := range step.Pods.Items {
				asked := decode[corev1.Pod](t, item).Spec.Containers[0].Resources.Requests
				requests[[2]int64{asked.Cpu().MilliValue(), asked.Memory().Value()}] = true
			}
		}
		want := 1
		if strings.HasPrefix(w.Name, "DistinctPods/") {
			want = sizes(w)[1] + sizes(w)[2]
		}
		if len(requests) != want {
			t.Errorf("%s has %d different requests, want %d", w.Name, len(requests), want)
		}
	}
}

func TestUpstream(t *testing.T) {
	entries := mustOpen(t, "upstream")
	small, err := workloads.Select(entries, nil, []string{"integration-test"})
	if err != nil || len(entries) != 388 || len(small) != 101 {
		t.Fatalf("got %d workloads, %d for integration tests, %v", len(entries), len(small), err)
	}
	all, err := workloads.Resolve(small, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range all {
		if hooked := strings.HasPrefix(w.Name, "NodeDeclaredFeatures"); hooked != (w.Skip != "") || hooked != (w.Steps == nil) {
			t.Errorf("%s: got skip %q and %d steps", w.Name, w.Skip, len(w.Steps))
		}
	}
}

func TestUpstreamsOwnSlipIsASkip(t *testing.T) {
	entries, err := workloads.Select(mustOpen(t, "upstream"), regexp.MustCompile("^SchedulingWithResourceClaimTemplate/empty_100nodes$"), nil)
	if err != nil {
		t.Fatal(err)
	}
	if all, err := workloads.Resolve(entries, nil); err != nil || !strings.Contains(all[0].Skip, "$measurePods") {
		t.Errorf("got %v, %v", all, err)
	}
	if all, err := workloads.Resolve(entries, map[string]string{"measurePods": "1"}); err != nil || all[0].Skip != "" {
		t.Errorf("with the parameter, got %v, %v", all, err)
	}
}

// sample returns the entry file of a real project's suite.
func sample(t *testing.T, name string) string {
	t.Helper()
	dir := os.Getenv("CYCLEBENCH_SAMPLES")
	if dir == "" {
		t.Skip("CYCLEBENCH_SAMPLES is not set")
	}
	return filepath.Join(dir, name, "config", "performance-config.yaml")
}

func TestSampleOutOfTree(t *testing.T) {
	all := mustLoad(t, sample(t, "perf-wasm"), nil)
	configs := 0
	for _, w := range all {
		if got := sizes(w); got != [3]int{500, 500, 1000} {
			t.Errorf("%s: got sizes %v", w.Name, got)
		}
		if w.SchedulerConfig != nil {
			configs++
		}
	}
	if len(all) != 5 || configs != 4 {
		t.Errorf("got %d workloads and %d configs, want 5 and 4", len(all), configs)
	}
}

func TestSampleOlderRelease(t *testing.T) {
	all := mustLoad(t, sample(t, "perf-k8s-1.28"), nil)
	cases := map[string]bool{}
	got := map[string][3]int{}
	for _, w := range all {
		name, _, _ := strings.Cut(w.Name, "/")
		cases[name], got[w.Name] = true, sizes(w)
		if removed := name == "SchedulingWithResourceClaimTemplate"; removed != strings.Contains(w.Skip, "createResourceClass") || removed != (w.Steps == nil) {
			t.Errorf("%s: got skip %q", w.Name, w.Skip)
		}
	}
	if len(all) != 46 || len(cases) != 23 {
		t.Errorf("got %d workloads in %d cases, want 46 in 23", len(all), len(cases))
	}
	for name, want := range map[string][3]int{"SchedulingBasic/500Nodes": {500, 500, 1000}, "SchedulingBasic/5000Nodes": {5000, 1000, 1000}} {
		if got[name] != want {
			t.Errorf("%s: got sizes %v, want %v", name, got[name], want)
		}
	}
}

func TestSampleBeforeOpcodes(t *testing.T) {
	if _, err := load(t, sample(t, "perf-legacy-2020"), nil); err == nil || !strings.Contains(err.Error(), ".yaml:1: this is the 2020 layout") {
		t.Errorf("got %v", err)
	}
}
