package trial

import (
	"context"
	"fmt"
	"runtime/metrics"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
)

const (
	lookEvery = 50 * time.Millisecond
	// afterRejection and beforeAttempt are how long pods that the scheduler has put aside may
	// wait for an event: tried ones, and those that a controller may yet release.
	afterRejection = 250 * time.Millisecond
	beforeAttempt  = 3 * time.Second
	longestWait    = 10 * time.Minute
)

func allPlaced(t tally) bool { return t.pending() == 0 }

func allTried(t tally) bool { return t.untried == 0 }

// waitUntil waits for a condition on the awaited pods. It reports false if those that are left
// will not get any further; the meter then goes back to when the last of them did.
func (t *trial) waitUntil(ctx context.Context, condition func(tally) bool) (met bool, err error) {
	defer t.pods.watchFor(nil)
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	var stalledAt *checkpoint
	for {
		if condition(t.pods.watchFor(condition)) {
			return true, nil
		}
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-t.pods.woken:
			continue
		case <-ticker.C:
		}
		now := t.pods.watchFor(condition)
		idle := time.Since(now.lastProgress)
		if idle < lookEvery || condition(now) {
			continue
		}
		if stalledAt == nil || !stalledAt.time.Equal(now.lastProgress) {
			stalledAt = t.meter.checkpoint(now.lastProgress)
		}
		if idle > longestWait {
			return false, fmt.Errorf("%d pods have made no progress for %v", now.pending(), longestWait)
		}
		if stranded := t.strandedPreemptors(now); len(stranded) > 0 {
			t.meter.rewind(stalledAt)
			t.pods.startWaiting()
			t.cluster.SchedulingQueue.Activate(klog.FromContext(ctx), stranded)
		} else if t.isHopeless(now, idle) {
			t.meter.rewind(stalledAt)
			return false, t.schedulerError()
		}
	}
}

func (t *trial) isHopeless(now tally, idle time.Duration) bool {
	const margin = 2 * time.Second
	longestBackoff := time.Duration(t.cluster.config.PodMaxBackoffSeconds) * time.Second
	switch {
	case idle < afterRejection || t.gate.holding.Load():
		return false
	case allTried(now) && idle > longestBackoff+margin:
		// Events keep bringing them back, to no avail. One slow attempt is not yet that.
		return now.in[underway] == 0 || now.retries >= now.pending()
	case now.in[underway] > 0 || !allTried(now) && idle < beforeAttempt:
		return false
	case t.inBackground.Load() > 0 && idle < longestBackoff+margin:
		return false
	}
	// A busy process may have events on their way to the queue.
	return isIdle() && t.isSilent() && !t.hasProspects()
}

// strandedPreemptors finds, once each, pods that wait for victims which are gone already. Upstream
// parks such a pod until its five-minute flush; an engine without latency makes that race common.
func (t *trial) strandedPreemptors(now tally) map[string]*v1.Pod {
	if now.in[rejected] != now.pending() || !t.isSilent() {
		return nil
	}
	parked := map[types.NamespacedName]*v1.Pod{}
	for _, pod := range t.nominatedPods() {
		node, err := t.cluster.Cache.GetNode(pod.Status.NominatedNodeName)
		if err == nil && !slices.ContainsFunc(node.Pods, func(other fwk.PodInfo) bool { return other.GetPod().DeletionTimestamp != nil }) {
			parked[idOf(pod)] = pod
		}
	}
	stranded := map[string]*v1.Pod{}
	t.pods.each(func(pod *podRecord) {
		if queued := parked[pod.id]; queued != nil && pod.awaited && !pod.woken {
			pod.woken, stranded[pod.id.String()] = true, queued
		}
	})
	return stranded
}

func (t *trial) nominatedPods() []*v1.Pod {
	return slices.DeleteFunc(t.cluster.SchedulingQueue.UnschedulablePods(), func(pod *v1.Pod) bool { return pod.Status.NominatedNodeName == "" })
}

// hasProspects reports whether an awaited pod is due for an attempt, or is waiting for its victims.
func (t *trial) hasProspects() bool {
	queue := t.cluster.SchedulingQueue
	due := sets.New[types.NamespacedName]()
	for _, pod := range slices.Concat(queue.PodsInActiveQ(), queue.PodsInBackoffQ(), queue.InFlightPods(), t.nominatedPods()) {
		due.Insert(idOf(pod))
	}
	found := false
	t.pods.each(func(pod *podRecord) { found = found || pod.awaited && due.Has(pod.id) })
	return found
}

// schedulerError tells a fault, which fails the trial, from pods that fit nowhere, which are a result.
func (t *trial) schedulerError() (err error) {
	t.pods.each(func(pod *podRecord) {
		if err == nil && pod.awaited && pod.state != gone && pod.failure != nil && pod.failure.fault != nil {
			err = fmt.Errorf("the scheduler failed on a pod: %w", pod.failure.fault)
		}
	})
	return err
}

// quiesce waits until the informers have got every event, and handed it on.
func (t *trial) quiesce(ctx context.Context) {
	const eventDelay = 25 * time.Millisecond
	t.awaitIdle(ctx, eventDelay)
}

// awaitIdle waits until the process has nothing else to run, and has not heard from a server for
// so long. It gives up on a process that is never idle.
func (t *trial) awaitIdle(ctx context.Context, silence time.Duration) {
	const patience, idleLooks = 2 * time.Second, 2
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	idle := 0
	_ = poll(ctx, func() bool {
		if idle++; !isIdle() || t.engine.Silence() < silence {
			idle = 0
		}
		return idle == idleLooks
	})
}

// isIdle reports whether the caller is the only goroutine with anything to do.
func isIdle() bool {
	goroutines := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(goroutines)
	return goroutines[0].Value.Uint64()+goroutines[1].Value.Uint64() <= 1
}
