package trial

import (
	"bytes"
	"cmp"
	"context"
	"runtime/trace"
	"time"

	"k8s.io/klog/v2"

	"github.com/cyclebench/cyclebench/workloads"
)

// slowBinding is far longer than a binding takes unless a plugin sleeps or polls.
const slowBinding = 250 * time.Millisecond

// A phase is a measured part of the workload.
type phase struct {
	name       string
	histograms map[string]*series
}

// lineUp waits until the pods are queued behind the shut gate, and starts their phase.
func (t *trial) lineUp(ctx context.Context, pods []*podRecord) error {
	t.pods.await(pods)
	if _, err := t.waitUntil(ctx, func(now tally) bool { return t.gate.holding.Load() || allPlaced(now) }); err != nil {
		return err
	}
	t.quiesce(ctx)
	if t.gate.holding.Load() {
		// The first snapshot of a cluster is part of its set-up. The loop is held, so this cannot race.
		if err := t.cluster.Cache.UpdateSnapshot(klog.FromContext(ctx), t.cluster.snapshot); err != nil {
			return err
		}
	}
	name := ""
	if len(pods) > 0 {
		name = pods[0].id.Namespace
	}
	return t.startPhase(name)
}

// measurePods times pods until each is bound or fits nowhere, in turns or in one go.
func (t *trial) measurePods(ctx context.Context, pods []*podRecord) error {
	if err := t.lineUp(ctx, pods); err != nil {
		return err
	}
	turnIsOver := func(now tally) bool {
		return allPlaced(now) || t.gate.holding.Load() && now.in[underway] == 0
	}
	for {
		t.startTurn()
		met, err := t.waitUntil(ctx, turnIsOver)
		if err != nil {
			return err
		}
		// Once may be the machine.
		if t.gate.heldFor() > slowBinding {
			t.slowTurns++
		}
		if t.slowTurns > 1 {
			t.outcome.NoTurns = "binding waits on timers, which would stall the end of every turn"
		}
		now := t.pods.watchFor(nil)
		last := !met || allPlaced(now)
		t.endTurn(last)
		t.outcome.NoTurns = cmp.Or(t.outcome.NoTurns, t.reasonAgainstTurns())
		if t.outcome.NoTurns != "" && t.InTurns {
			return errEndedEarly
		}
		if last {
			break
		}
		t.awaitTurn(1 - float64(now.pending())/float64(now.total))
	}
	t.countPhase(false)
	t.gate.open(0)
	return t.endPhase()
}

// measureDuring times work, and counts the measured pods that are bound meanwhile.
func (t *trial) measureDuring(ctx context.Context, first []*podRecord, work func() error) error {
	if err := t.lineUp(ctx, first); err != nil {
		return err
	}
	t.startTurn()
	if err := work(); err != nil {
		return err
	}
	return t.stopMeasuring()
}

func (t *trial) startMeasuring(ctx context.Context, step *workloads.StartMeasuring) error {
	t.quiesce(ctx)
	if err := t.startPhase(step.Name); err != nil {
		return err
	}
	window := &podFilter{step.Namespaces, step.Labels}
	t.startTurn()
	t.window.Store(window)
	t.pods.each(func(pod *podRecord) { pod.measured, pod.earlier = pod.state < bound && window.matches(pod), true })
	return nil
}

func (t *trial) stopMeasuring() error {
	t.window.Store(nil)
	t.outcome.Timed = true
	t.countPhase(true)
	t.endTurn(true)
	return t.endPhase()
}

func (t *trial) startPhase(name string) (err error) {
	t.phase.name = name
	if t.phase.histograms, err = gatherHistograms(t.Workload.Histograms); err != nil {
		return err
	}
	// Before the last of the set-up, so that the first turn starts as warm as a whole trial does.
	t.awaitTurn(0)
	if t.Profile {
		if t.profiler == nil {
			t.profiler = newProfiler()
		}
		err = t.profiler.start()
	} else {
		t.gate.collector = enterCollectorCycle(t.random.Float64())
	}
	if t.audit != nil {
		t.audit.Count(true)
	}
	if t.Trace && t.outcome.Trace == nil {
		t.tracing = &bytes.Buffer{}
		err = trace.Start(t.tracing)
	}
	seedUpstream(t.random.Int64())
	t.meter.startPhase()
	return err
}

func (t *trial) endPhase() error {
	t.meter.endPhase()
	if t.stopTrace(); t.audit != nil {
		t.audit.Count(false)
	}
	if t.Profile {
		if err := t.profiler.stop(); err != nil {
			return err
		}
	}
	histograms, err := gatherHistograms(t.Workload.Histograms)
	history, elapsed := t.meter.takeHistory()
	for _, item := range append(history.items(elapsed), histogramItems(t.phase.histograms, histograms)...) {
		item.Labels["Name"] = "BenchmarkPerfScheduling/" + t.Workload.Name + "/" + t.phase.name
		t.outcome.DataItems = append(t.outcome.DataItems, item)
	}
	return err
}

func (t *trial) awaitTurn(progress float64) {
	if t.InTurns {
		t.turn = t.AwaitTurn(progress)
	}
}

func (t *trial) startTurn() {
	if t.BeforeTurn != nil {
		t.BeforeTurn()
	}
	t.pods.startWaiting()
	t.meter.startTurn()
	t.gate.open(t.turn)
}

// endTurn leaves the whole handicap to a phase's last turn. In an earlier one, the collector would
// work through it and win part of it back.
func (t *trial) endTurn(last bool) {
	var handicap float64
	if last {
		handicap = t.Settings.Handicap
	}
	t.meter.endTurn(handicap)
	if t.AfterTurn != nil {
		t.AfterTurn()
	}
}

// reasonAgainstTurns names anything that runs on a timer, which goes on while a process is stopped.
func (t *trial) reasonAgainstTurns() string {
	for _, step := range t.Workload.Steps {
		switch {
		case step.Churn != nil, step.Sleep != nil, step.StartMeasuring != nil,
			step.DeletePods != nil && step.DeletePods.Background,
			step.Pods != nil && step.Pods.SteadyFor > 0:
			return "the workload is driven by time"
		}
	}
	switch failures, signed := t.pods.history(); {
	case len(t.cluster.extenders) > 0:
		return "an extender's latency is driven by time"
	case failures > 0:
		return "attempts fail, and their back-off is driven by time"
	case signed > 0:
		return "pods are signed for batching, and a batch expires with time"
	}
	return ""
}
