package trial

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	fwk "k8s.io/kube-scheduler/framework"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/cyclebench/cyclebench/internal/kube"
)

type podState int

const (
	// The zero value is a pod that is still waiting for its first attempt.
	_ podState = iota
	// underway lasts from a pod's cycle until it is bound or turned down.
	underway
	rejected
	bound
	// gone is a pod that was deleted before it was bound.
	gone
	podStates
)

// A podRecord follows one pod that the workload created.
type podRecord struct {
	id     types.NamespacedName
	labels map[string]string
	// step is the index of the Pods step that made the pod, if fromPodsStep is set.
	step         int
	fromPodsStep bool
	state        podState
	node         string
	// tried is set by a failed attempt, or by scheduling gates that forbid one.
	tried bool
	// reached is set once the scheduler has taken the pod from its queue.
	reached bool
	// failure is the last attempt's.
	failure  *failure
	measured bool
	awaited  bool
	// earlier marks a pod from before the measuring began, which counts only if it is bound.
	earlier bool
	// woken is set once the pod has been found stranded.
	woken bool
	// unawaited marks a pod that a later barrier is to wait for.
	unawaited bool
	// tell, if not nil, has room for the pod's name, which it gets once the pod is bound.
	tell chan<- types.NamespacedName
}

// A tally counts the awaited pods.
type tally struct {
	total   int
	in      [podStates]int
	untried int
	// lastProgress is when one was last bound, deleted, or tried for the first time.
	lastProgress time.Time
	// retries counts the failed attempts since then.
	retries int
}

func (t *tally) add(pod *podRecord, sign int) {
	t.total += sign
	t.in[pod.state] += sign
	if !pod.tried && pod.state < bound {
		t.untried += sign
	}
}

func (t tally) pending() int { return t.total - t.in[bound] - t.in[gone] }

// A tracker knows where every pod has got to. It does constant work for each event, and wakes
// the waiting step only when its condition holds, so that it costs the measured phase little.
type tracker struct {
	activity *atomic.Int64
	meter    *meter
	woken    chan struct{}

	mu      sync.Mutex
	byName  map[types.NamespacedName]*podRecord
	all     []*podRecord
	awaited []*podRecord
	tally   tally
	until   func(tally) bool
	// failures and signed count failed attempts and signed pods, measured or not.
	failures, signed int
}

func newTracker(c *cluster, meter *meter, activity *atomic.Int64) (*tracker, error) {
	t := &tracker{activity: activity, meter: meter, woken: make(chan struct{}, 1), byName: map[types.NamespacedName]*podRecord{}}
	handleFailure := c.FailureHandler
	c.FailureHandler = func(ctx context.Context, f framework.Framework, pod *framework.QueuedPodInfo, status *fwk.Status, nominating *fwk.NominatingInfo, start time.Time) {
		id := idOf(pod.Pod)
		// Recorded first: once the pod is back in the queue, its next attempt may begin.
		t.failed(id, status)
		handleFailure(ctx, f, pod, status, nominating, start)
	}
	_, err := c.informers.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { t.observe(object.(*v1.Pod)) },
		UpdateFunc: func(_, object any) { t.observe(object.(*v1.Pod)) },
		DeleteFunc: func(object any) {
			if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
				t.deleted(name.AsNamespacedName())
			}
		},
	})
	return t, err
}

func idOf(pod *v1.Pod) types.NamespacedName {
	return types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name}
}

// follow must come before the pod's creation, or its first events would be missed.
func (t *tracker) follow(pod *podRecord) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.byName[pod.id] = pod
	t.all = append(t.all, pod)
}

// change applies edit to a pod that is still to be bound, and keeps the tally right.
func (t *tracker) change(id types.NamespacedName, edit func(*podRecord)) {
	t.activity.Add(1)
	t.mu.Lock()
	defer t.mu.Unlock()
	pod := t.byName[id]
	if pod == nil {
		return
	}
	before := *pod
	edit(pod)
	if pod.state >= bound {
		delete(t.byName, id)
	}
	if !pod.awaited {
		return
	}
	t.tally.add(&before, -1)
	t.tally.add(pod, +1)
	if pod.state >= bound || pod.tried != before.tried {
		t.tally.lastProgress, t.tally.retries = time.Now(), 0
	} else if pod.failure != before.failure {
		t.tally.retries++
	}
	if t.until != nil && t.until(t.tally) {
		t.wake()
	}
}

func (t *tracker) wake() {
	select {
	case t.woken <- struct{}{}:
	default:
	}
}

func (t *tracker) observe(seen *v1.Pod) {
	t.change(idOf(seen), func(pod *podRecord) {
		switch {
		case seen.Spec.NodeName != "":
			pod.state, pod.node, pod.failure = bound, seen.Spec.NodeName, nil
			if pod.measured && pod.reached {
				t.meter.recordBinding()
			}
			if pod.tell != nil {
				pod.tell <- pod.id
			}
		case seen.DeletionTimestamp != nil:
			pod.state = gone
		default:
			if _, condition := podutil.GetPodCondition(&seen.Status, v1.PodScheduled); condition != nil {
				pod.tried = true
			}
		}
	})
}

func (t *tracker) deleted(id types.NamespacedName) {
	t.change(id, func(pod *podRecord) { pod.state = gone })
}

func (t *tracker) popped(entity kube.Queued) {
	for queued := range kube.Pods(entity) {
		t.change(idOf(queued.Pod), func(pod *podRecord) {
			pod.state, pod.reached = underway, true
			if queued.PodSignature != nil {
				t.signed++
			}
		})
	}
}

func (t *tracker) failed(id types.NamespacedName, status *fwk.Status) {
	summary := summarize(status)
	t.change(id, func(pod *podRecord) {
		pod.state, pod.tried, pod.reached, pod.failure = rejected, true, true, summary
		t.failures++
	})
}

func (t *tracker) isMeasured(entity kube.Queued) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for queued := range kube.Pods(entity) {
		if pod := t.byName[idOf(queued.Pod)]; pod != nil && pod.measured {
			return true
		}
	}
	return false
}

// await makes the tally count these pods.
func (t *tracker) await(pods []*podRecord) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, pod := range t.awaited {
		pod.awaited = false
	}
	t.awaited, t.tally = pods, tally{lastProgress: time.Now()}
	for _, pod := range pods {
		pod.awaited = true
		t.tally.add(pod, +1)
	}
}

// watchFor has the tracker signal woken once the condition holds, and returns the tally now.
func (t *tracker) watchFor(condition func(tally) bool) tally {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.until = condition
	return t.tally
}

// each visits every pod under the tracker's lock.
func (t *tracker) each(visit func(*podRecord)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, pod := range t.all {
		visit(pod)
	}
}

func (t *tracker) history() (failures, signed int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failures, t.signed
}

// startWaiting keeps the time between turns from counting as time without progress.
func (t *tracker) startWaiting() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tally.lastProgress = time.Now()
}
