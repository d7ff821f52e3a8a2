// Package audit watches how plugins use CycleState: what they read and write, and whether that is
// safe. It hands each plugin a view of the state that knows whose it is.
package audit

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/seam"
)

// The kinds of finding.
const (
	Mutated         = "mutated"
	WriteInParallel = "write-in-parallel"
	AliasedClone    = "aliased-clone"
	Stale           = "stale"
	Collision       = "collision"
)

// An Audit needs a scheduler with one worker: a race that it is looking for must not crash it first.
type Audit struct {
	// mu guards the audit, and every record of it.
	mu       sync.Mutex
	cycles   int
	open     map[types.UID]*cycle
	previous *cycle
	findings map[findingOf]result.Finding
	// unsolved has the keys that one of several readers has mutated, until it is known which.
	unsolved map[fwk.StateKey]result.Finding
	solved   map[fwk.StateKey]bool
	// readAt has the first place where a plugin read a key at an extension point.
	readAt map[readOf]string
	uses   map[useOf]*use
	// counting is set during measured phases, but for the audit's own calls.
	counting bool
}

type (
	findingOf struct{ kind, plugin, key string }
	readOf    struct {
		useOf
		point string
	}
	useOf struct {
		plugin string
		key    fwk.StateKey
	}
)

type use struct {
	reads, misses, writes, deletes, clones int
	// cloneTimes are of the first few values that the plugin wrote.
	cloneTimes []time.Duration
}

// Attach must come before any swap that wraps a framework.
func Attach(sched *scheduler.Scheduler) (*Audit, error) {
	a := &Audit{
		unsolved: map[fwk.StateKey]result.Finding{}, solved: map[fwk.StateKey]bool{},
		open: map[types.UID]*cycle{}, findings: map[findingOf]result.Finding{}, readAt: map[readOf]string{}, uses: map[useOf]*use{},
	}
	for _, f := range sched.Profiles {
		lists, err := seam.PluginLists(f)
		if err != nil {
			return nil, err
		}
		a.wrap(lists)
	}
	schedulePod, handleFailure := sched.SchedulePod, sched.FailureHandler
	sched.SchedulePod = func(ctx context.Context, f framework.Framework, state fwk.CycleState, pod *framework.QueuedPodInfo) (scheduler.ScheduleResult, error) {
		r := a.begin(state, pod.Pod)
		found, err := schedulePod(ctx, f, state, pod)
		a.afterSearch(ctx, f, state, r, pod.Pod, found.SuggestedHost)
		return found, err
	}
	sched.FailureHandler = func(ctx context.Context, f framework.Framework, pod *framework.QueuedPodInfo, status *fwk.Status, nominating *fwk.NominatingInfo, start time.Time) {
		a.end(pod.Pod)
		handleFailure(ctx, f, pod, status, nominating, start)
	}
	return a, nil
}

// A cycle is one attempt at a pod, to the end of its binding.
type cycle struct {
	pod   string
	ended bool
}

func (a *Audit) begin(state fwk.CycleState, pod *v1.Pod) *record {
	// A plugin that keeps the last cycle's state is then caught every time, not only when a binding is quick.
	const patience = 5 * time.Millisecond
	for start := time.Now(); !state.IsPodGroupSchedulingCycle() && !a.hasPreviousEnded() && time.Since(start) < patience; {
		runtime.Gosched()
	}
	r := a.recordOf(state)
	a.mu.Lock()
	defer a.mu.Unlock()
	r.cycle.pod = klog.KObj(pod).String()
	a.cycles, a.open[pod.UID], a.previous = a.cycles+1, r.cycle, r.cycle
	return r
}

func (a *Audit) hasPreviousEnded() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.previous == nil || a.previous.ended
}

func (a *Audit) end(pod *v1.Pod) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if c := a.open[pod.UID]; c != nil {
		c.ended = true
		delete(a.open, pod.UID)
	}
}

// afterSearch does to some cycles what preemption would, since few workloads have any.
func (a *Audit) afterSearch(ctx context.Context, f framework.Framework, state fwk.CycleState, r *record, pod *v1.Pod, chosen string) {
	const firstCycles, thenEvery = 20, 25
	a.mu.Lock()
	r.endPhase(state)
	due, wasCounting := a.cycles <= firstCycles || a.cycles%thenEvery == 0, a.counting
	a.mu.Unlock()
	a.timeClones(state, r)
	node, err := f.SnapshotSharedLister().NodeInfos().Get(chosen)
	if !due || err != nil || state.GetSkipFilterPlugins() == nil {
		return
	}
	twin := pod.DeepCopy()
	twin.Name, twin.UID, twin.Spec.NodeName = pod.Name+"-twin", pod.UID+"-twin", chosen
	info, err := framework.NewPodInfo(twin)
	if err != nil {
		return
	}
	a.Count(false)
	defer a.Count(wasCounting)
	clone, node := state.Clone(), node.Snapshot()
	// What the plugins answer does not matter, only what they touch.
	node.AddPodInfo(info)
	f.RunPreFilterExtensionAddPod(ctx, clone, pod, info, node)
	_ = node.RemovePod(klog.FromContext(ctx), twin)
	f.RunPreFilterExtensionRemovePod(ctx, clone, pod, info, node)
}

func (a *Audit) timeClones(state fwk.CycleState, r *record) {
	const samples, repeats = 25, 8
	a.mu.Lock()
	writers := maps.Clone(r.writers)
	maps.DeleteFunc(writers, func(key fwk.StateKey, w write) bool { return len(a.use(w.plugin, key).cloneTimes) >= samples })
	a.mu.Unlock()
	for key, w := range writers {
		if value, err := state.Read(key); err == nil {
			start := time.Now()
			for range repeats {
				value.Clone()
			}
			took := time.Since(start) / repeats
			a.mu.Lock()
			u := a.use(w.plugin, key)
			u.cloneTimes = append(u.cloneTimes, took)
			a.mu.Unlock()
		}
	}
}

// Count turns the counting of traffic on or off. Faults are looked for throughout.
func (a *Audit) Count(on bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.counting = on
}

// use needs the lock. While nothing is counted, it returns a use that is thrown away.
func (a *Audit) use(plugin string, key fwk.StateKey) *use {
	// A key for each pod or node would otherwise make the table as long as the run.
	const mostKeys = 200
	of := useOf{plugin, key}
	if a.uses[of] == nil && len(a.uses) >= mostKeys {
		of.key = "(other keys)"
	}
	if !a.counting {
		return &use{}
	} else if a.uses[of] == nil {
		a.uses[of] = &use{}
	}
	return a.uses[of]
}

// find needs the lock. It keeps the first of each kind for a plugin and key.
func (a *Audit) find(kind, plugin string, key fwk.StateKey, c *cycle, source, detail string) {
	const most = 50
	if of := (findingOf{kind, plugin, string(key)}); a.findings[of].Kind == "" && len(a.findings) < most {
		a.findings[of] = result.Finding{Kind: kind, Plugin: plugin, Key: string(key), Pod: c.pod, Source: source, Detail: detail}
	}
}

// Result divides the traffic among so many pods.
func (a *Audit) Result(pods int) *result.Audit {
	a.mu.Lock()
	defer a.mu.Unlock()
	found := &result.Audit{Cycles: a.cycles}
	found.Findings = slices.AppendSeq(slices.Collect(maps.Values(a.findings)), maps.Values(a.unsolved))
	slices.SortFunc(found.Findings, func(x, y result.Finding) int {
		return cmp.Or(cmp.Compare(x.Plugin, y.Plugin), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Key, y.Key))
	})
	each := func(total int) float64 { return float64(total) / float64(max(pods, 1)) }
	for of, u := range a.uses {
		traffic := result.Traffic{
			Key: string(of.key), Plugin: of.plugin,
			Reads: each(u.reads), Misses: each(u.misses), Writes: each(u.writes), Deletes: each(u.deletes), Clones: each(u.clones),
		}
		if slices.Sort(u.cloneTimes); len(u.cloneTimes) > 0 {
			traffic.CloneNs = new(float64(u.cloneTimes[len(u.cloneTimes)/2]))
		}
		found.Traffic = append(found.Traffic, traffic)
	}
	slices.SortFunc(found.Traffic, func(x, y result.Traffic) int {
		return cmp.Or(cmp.Compare(y.Reads, x.Reads), cmp.Compare(x.Key, y.Key), cmp.Compare(x.Plugin, y.Plugin))
	})
	return found
}
