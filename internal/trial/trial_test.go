package trial_test

import (
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	v1 "k8s.io/api/core/v1"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/flame"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/trial"
	tt "github.com/cyclebench/cyclebench/internal/trial/trialtest"
	"github.com/cyclebench/cyclebench/internal/variant"
	"github.com/cyclebench/cyclebench/workloads"
)

func run(t *testing.T, spec trial.Spec, hooks trial.Hooks) trial.Outcome {
	t.Helper()
	hooks.Variants = variant.NewBuiltinRegistry()
	outcome, err := trial.Run(t.Context(), spec, hooks)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func runSteps(t *testing.T, steps ...workloads.Step) trial.Outcome {
	t.Helper()
	return run(t, trial.Spec{Workload: tt.Workload(steps...)}, trial.Hooks{})
}

func TestOnlyMeasuredPodsAreCounted(t *testing.T) {
	ahead := tt.SetUp(40, tt.Pod("10m"))
	ahead.Pods.NoWait = true
	got := runSteps(t, tt.Nodes(20), tt.SetUp(30, tt.Pod("10m")), ahead, tt.Measure(25, tt.Pod("10m")))
	if got.Nodes != 20 || got.Scheduled != 25 || got.Unschedulable != 0 || got.NodesFiltered != 25*20 {
		t.Errorf("counts: %+v", got.Measurement)
	}
	if got.PluginCalls < 2*got.NodesFiltered || got.PluginCalls%25 != 0 || got.Allocs < got.NodesFiltered || got.Bytes == 0 || got.CPU == 0 || got.PeakMemory == 0 {
		t.Errorf("costs: %+v", got.Measurement)
	}
	if got.CycleP50 <= 0 || got.CycleP99 < got.CycleP50 || got.CycleP99 > got.Elapsed {
		t.Errorf("times: %+v", got.Measurement)
	}
}

func TestNothingIsScheduledBetweenTurns(t *testing.T) {
	probe := newProbe()
	var turns, before, between int
	var progress float64
	hooks := trial.Hooks{
		Plugins:   probe.registry(),
		AfterTurn: func() { before = probe.reservations() },
		AwaitTurn: func(now float64) time.Duration {
			time.Sleep(2 * time.Millisecond)
			between += probe.reservations() - before
			if turns++; now < progress || now >= 1 {
				t.Errorf("progress went from %v to %v", progress, now)
			}
			progress = now
			return time.Nanosecond
		},
	}
	// A collection would lengthen a turn.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	got := run(t, trial.Spec{Workload: tt.Workload(tt.Nodes(20), tt.Measure(30, tt.Pod("10m"))), InTurns: true}, hooks)
	if got.Scheduled != 30 || turns != 30 || between != 0 {
		t.Errorf("%d pods in %d turns, %d between them", got.Scheduled, turns, between)
	}
}

func TestTurnsEndWithTheCollectorAtRest(t *testing.T) {
	collections := func() int64 {
		var stats debug.GCStats
		debug.ReadGCStats(&stats)
		return stats.NumGC
	}
	var turns, cutInTwo int64
	hooks := trial.Hooks{AwaitTurn: func(float64) time.Duration {
		before := collections()
		// Switching the collector off waits for a collection that is under way.
		debug.SetGCPercent(debug.SetGCPercent(-1))
		turns, cutInTwo = turns+1, cutInTwo+collections()-before
		return time.Nanosecond
	}}
	workload := tt.Workload(tt.Nodes(1000), tt.Measure(200, tt.Pod("10m")))
	got := run(t, trial.Spec{Workload: workload, Settings: arm.Settings{GOGC: 25}, InTurns: true}, hooks)
	// A few start while the last pod of a turn is being bound.
	if t.Logf("%d of %d collections were cut, in %d turns", cutInTwo, got.Collections, turns); turns < 5 || got.Collections < 5 || cutInTwo > got.Collections/3 {
		t.Fail()
	}
}

func TestPodsThatFitNowhereAreAResult(t *testing.T) {
	workload := tt.Workload(tt.Nodes(3), tt.Measure(10, tt.Pod("3")))
	got := run(t, trial.Spec{Workload: workload}, trial.Hooks{})
	if got.Scheduled != 3 || got.Unschedulable != 7 || !strings.Contains(strings.Join(got.Warnings, ""), "measures rejection") {
		t.Errorf("%+v", got)
	}
	hooks := trial.Hooks{AwaitTurn: func(float64) time.Duration { return time.Second }}
	if inTurns := run(t, trial.Spec{Workload: workload, InTurns: true}, hooks); !strings.Contains(inTurns.NoTurns, "back-off") {
		t.Errorf("turns were taken in spite of back-off: %+v", inTurns)
	}
}

func TestPodsThatNeverReachTheSchedulerGiveNoThroughput(t *testing.T) {
	gated, placed := tt.Pod("1"), tt.Pod("1")
	gated.Spec.SchedulingGates, placed.Spec.NodeName = []v1.PodSchedulingGate{{Name: "example.com/wait"}}, "somewhere"
	for _, pod := range []*v1.Pod{gated, placed} {
		if got := runSteps(t, tt.Nodes(3), tt.Measure(5, pod)); !strings.Contains(got.Skip, "no measured pod") {
			t.Errorf("%+v", got)
		}
	}
}

func TestPlacementSparesAllButTheWarmUp(t *testing.T) {
	// The set-up leaves room for exactly 10 of the 12 measured pods.
	spec := trial.Spec{Workload: tt.Workload(tt.Nodes(20), tt.SetUp(70, tt.Pod("1")), tt.Measure(12, tt.Pod("1"))), Pilot: true}
	spec.Placement, spec.Pilot = run(t, spec, trial.Hooks{}).Placement, false
	probe := newProbe()
	got := run(t, spec, trial.Hooks{Plugins: probe.registry()})
	if len(spec.Placement[1]) != 20 || probe.reservations() != 50+10 || got.Scheduled != 10 {
		t.Errorf("%d placed, %d reserved, %d scheduled", len(spec.Placement[1]), probe.reservations(), got.Scheduled)
	}
}

func TestHandicapSpinsOnTheClock(t *testing.T) {
	var began time.Time
	probe := newProbe()
	hooks := trial.Hooks{Plugins: probe.registry(), BeforeTurn: func() { began = time.Now() }}
	got := run(t, trial.Spec{Workload: tt.Workload(tt.Nodes(50), tt.Measure(100, tt.Pod("10m"))), Settings: arm.Settings{Handicap: 1}}, hooks)
	if worked := probe.lastReservation().Sub(began); got.Elapsed < worked*3/2 {
		t.Errorf("%v of work and a 100%% handicap took %v", worked, got.Elapsed)
	}
}

func TestProfilesCoverTheMeasuredPhaseAlone(t *testing.T) {
	got := run(t, trial.Spec{Workload: tt.Workload(tt.Nodes(1000), tt.Measure(100, tt.Pod("10m"))), Profile: true}, trial.Hooks{})
	profiles, err := flame.Parse(got.Profiles)
	if err != nil || len(profiles) != 4 {
		t.Fatalf("%d profiles, %v", len(profiles), err)
	}
	functions := map[bool]string{}
	for _, sample := range profiles[flame.Allocs].Sample {
		for _, location := range sample.Location {
			for _, line := range location.Line {
				functions[sample.Value[0] > 0] += line.Function.Name + "\n"
			}
		}
	}
	if !strings.Contains(functions[true], "RunScorePlugins") || strings.Contains(functions[true], "createNodes") {
		t.Errorf("allocations in:\n%s", functions[true])
	}
}

func TestRejectionsAreCountedByPluginAndNodes(t *testing.T) {
	choosy := tt.Pod("5")
	choosy.Spec.NodeSelector = map[string]string{v1.LabelTopologyZone: "east"}
	want := []result.Rejection{
		{Plugin: "NodeResourcesFit", Reason: "Insufficient cpu", Pods: 4, Nodes: 3},
		{Plugin: "NodeAffinity", Reason: "node(s) didn't match Pod's node affinity/selector", Pods: 4, Nodes: 2},
	}
	if diff := cmp.Diff(want, runSteps(t, tt.Nodes(5), tt.Measure(4, choosy)).Rejections); diff != "" {
		t.Error(diff)
	}
}

func TestDataItemsLeaveOutTheSetUp(t *testing.T) {
	got := runSteps(t, tt.Nodes(5), tt.SetUp(3, tt.Pod("5")), tt.Measure(20, tt.Pod("10m")))
	figures := map[string]float64{}
	for _, item := range got.DataItems {
		figures[item.Labels["Metric"]+item.Labels["result"]] = item.Data["Average"]
	}
	_, hasSetUp := figures["scheduler_scheduling_attempt_duration_secondsunschedulable"]
	if hasSetUp || figures["scheduler_scheduling_attempt_duration_secondsscheduled"] <= 0 || figures["SchedulingThroughput"] != got.PodsPerSecond() {
		t.Error(figures)
	}
}

func TestTheNominatedWorkloadFiltersEachNodeTwice(t *testing.T) {
	probe := newProbe()
	workload := tt.Load(t, "builtin", "Nominated/100Nodes", map[string]string{"nodes": "10", "initPods": "0", "measurePods": "3"})
	run(t, trial.Spec{Workload: workload}, trial.Hooks{Plugins: probe.registry()})
	probe.mu.Lock()
	defer probe.mu.Unlock()
	if probe.counts["AddPod"] != 30 || probe.counts["Filter"] != 60 {
		t.Error(probe.counts)
	}
}
