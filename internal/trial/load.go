package trial

import (
	"context"
	"runtime/metrics"
	"strings"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	compbasemetrics "k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"
	"k8s.io/component-base/metrics/testutil"
	schedulermetrics "k8s.io/kubernetes/pkg/scheduler/metrics"

	"github.com/cyclebench/cyclebench/internal/load"
	"github.com/cyclebench/cyclebench/internal/seam"
	"github.com/cyclebench/cyclebench/workloads"
)

// checkLoad says why a workload's first measured pods cannot be the pods of a load.
func checkLoad(workload *workloads.Workload, plan *load.Plan) error {
	switch step := workload.FirstMeasured(); {
	case step == nil:
		return seam.Unsupported("load takes its pods from a createPods with collectMetrics, and the workload has none")
	case step.Count == 0:
		return seam.Unsupported("the workload measures no pods")
	case step.Claim != nil:
		return seam.Unsupported("each measured pod needs a volume of its own, which load does not make")
	case plan.Pattern == load.Trace && load.TraceRate(step.Traced) == 0:
		return seam.Unsupported("its pods have no times of their own")
	}
	return nil
}

// takeLoad measures the scheduler while pods like the step's arrive, and ends the trial.
func (t *trial) takeLoad(ctx context.Context, step *workloads.Pods) error {
	offer, err := t.offer(ctx, step)
	if err != nil {
		return err
	}
	t.quiesce(ctx)
	if err := t.startPhase("load"); err != nil {
		return err
	}
	if connection := t.cluster.config.ClientConnection; t.Settings.Config != nil {
		t.engine.Throttle().Limit(connection.QPS, int(connection.Burst))
	}
	// The generator needs a moment to start its watch.
	offer.Start = time.Now().Add(250 * time.Millisecond)
	// A rate above the limit would have spent the burst long ago, so a short load must not live off it.
	if throttle := t.engine.Throttle(); t.Load.Pattern != load.Ramp && t.Load.Rate > float64(throttle.QPS()) {
		throttle.Drain(offer.Start)
	}
	t.Observe(load.Reading{Offer: &offer})

	loaded, stop := context.WithCancel(ctx)
	var reading sync.WaitGroup
	reading.Go(func() { t.readScheduler(loaded, offer.Start) })
	if t.Server == nil {
		err = load.Generate(ctx, t.engine, *t.Load, offer, t.Observe)
	} else {
		select {
		case <-t.LoadOver:
		case <-ctx.Done():
		}
	}
	stop()
	reading.Wait()
	if err != nil {
		return err
	}
	t.meter.endPhase()
	t.meter.fill(&t.outcome.Measurement)
	t.noteProfiles()
	t.warnOfIdlePlugins()
	return errEndedEarly
}

func (t *trial) offer(ctx context.Context, step *workloads.Pods) (load.Offer, error) {
	offer := load.Offer{Nodes: len(t.nodeNames), Traced: step.Traced, SignatureBatch: step.SignatureBatch}
	source := newSource[*v1.Pod](step.Objects, step.Namespace)
	for i := range step.Items {
		pod, err := source.make(i)
		if err != nil {
			return offer, err
		}
		if pod.Spec.NodeName != "" || len(pod.Spec.SchedulingGates) > 0 || pod.Spec.SchedulingGroup != nil {
			return offer, seam.Unsupported("the measured pods name a node, or wait for a gate or a group, so they cannot come and go one by one")
		}
		if err := t.admit(ctx, pod); err != nil {
			return offer, err
		}
		t.route(pod, true)
		offer.Templates = append(offer.Templates, pod)
	}
	return offer, nil
}

// readScheduler runs the meter's clock from start, and reports until ctx is over, and once more then.
func (t *trial) readScheduler(ctx context.Context, start time.Time) {
	// Pods of the set-up that fit nowhere are no part of the load.
	parked := func() int { return gauge(schedulermetrics.UnschedulablePods()) + gauge(schedulermetrics.GatedPods()) }
	parkedBefore := parked()
	// Either sleep ends early only with ctx, which the loop looks at.
	_ = sleep(ctx, time.Until(start))
	cpuBefore, gathered := cpuTime(), time.Time{}
	t.meter.startTurn()
	defer t.meter.endTurn(0)
	interval := t.Load.Interval()
	if t.Load.LiveMetrics {
		interval = min(interval, time.Second)
	}
	for over := false; !over; {
		over = t.rest(ctx, interval-time.Since(start)%interval) != nil
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(heap)
		now := &load.Scheduler{
			At: time.Since(start), CPU: cpuTime() - cpuBefore, Busy: t.meter.busyTime(), Heap: int64(heap[0].Value.Uint64()),
			Queued: gauge(schedulermetrics.ActivePods()) + gauge(schedulermetrics.BackoffPods()), Parked: max(parked()-parkedBefore, 0),
			Throttled: t.engine.Throttle().Waiting(), QPS: t.engine.Throttle().QPS(),
		}
		if over || t.Load.LiveMetrics && time.Since(gathered) > 900*time.Millisecond {
			var text strings.Builder
			if err := load.WriteText(&text, legacyregistry.DefaultGatherer, "scheduler_"); err != nil {
				t.fail(err)
			}
			now.Metrics, gathered = text.String(), time.Now()
		}
		t.Observe(load.Reading{Scheduler: now})
		// The memory engine stores no events, so nothing needs to remember them.
		if t.Server == nil {
			if err := seam.ForgetEvents(t.cluster.broadcaster); err != nil {
				t.fail(err)
			}
		}
	}
}

func gauge(metric compbasemetrics.GaugeMetric) int {
	// A gauge can always be read.
	value, _ := testutil.GetGaugeMetricValue(metric)
	return int(value)
}
