package runner_variants

import (
	"context"
	"fmt"
	"runtime"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/metrics"
)

// A search filters nodes ahead of upstream's loop, a wave at a time, and then lets that loop take
// the answers in order on one goroutine. So its shared counter is never contended, and it keeps
// the nodes that it would with one worker.
type search struct {
	statuses []*fwk.Status
	// offered is the node whose answer is ready for upstream's loop.
	offered fwk.NodeInfo
	answer  *fwk.Status
	// passed has the slots of the nodes that passed, in order.
	passed []int
	// enough is how many passes ended the last search that ended early.
	enough int
	// nominated has the nodes with nominated pods, as of the start of the search.
	nominated sets.Set[string]
}

type searchPool struct{ *fused }

// Parallelizer is called by SchedulePod for the search alone.
func (f *fused) Parallelizer() fwk.Parallelizer { return searchPool{f} }

// fewestWanted is the least that upstream looks for in a cluster that has as many.
const fewestWanted = 100

func (f searchPool) Until(ctx context.Context, pieces int, check workqueue.DoWorkPieceFunc, operation string) {
	pool := f.Framework.Parallelizer()
	if pieces != len(f.nodes) || pieces <= 1 {
		pool.Until(ctx, pieces, check, operation)
		return
	}
	s := &f.search
	s.nominated = f.runner.parts.NominatedNodes()
	f.filtering.skip(f.state.GetSkipFilterPlugins())
	f.table = f.runner.cache.tableFor(f.fused)
	// With the logger outermost, a plugin that asks for it finds it at once.
	pluginCtx, first := klog.NewContext(ctx, klog.FromContext(ctx)), *f.runner.parts.NextStart
	f.filtering.alike = f.filterLikeness()
	for i := range f.filtering.alike.of(f.nodes[first%pieces]).all() {
		f.filtering.counters[i].Inc()
		if f.callFilter(pluginCtx, f.runner.parts.BareFilters[i], f.nodes[first%pieces], f.isTimed(0)) == nil {
			f.filtering.alike.answered |= only(i)
		}
	}
	if s.enough == 0 {
		s.enough = fewestWanted + 1
	}
	for done, wave := 0, 0; done < pieces; done += wave {
		// A wave no larger than the passes still wanted cannot go too far. While none pass, waves double.
		if wanted := max(s.enough-len(s.passed), 1); wave > 0 && !anyPassed(s.statuses) {
			wave = max(wanted, 2*wave)
		} else if len(s.passed) >= s.enough {
			wave = fewestWanted
		} else {
			wave = wanted
		}
		wave = min(wave, pieces-done)
		s.statuses = resized(s.statuses, wave)
		start := (first + done) % pieces
		f.filtering.run(ctx, pool, wave, func(from int, ran []pluginSet) {
			if slot := wrap(start+from, pieces); f.table == nil {
				prefetch(f.nodes[slot:min(slot+len(ran), pieces)])
			}
			for i := range ran {
				s.statuses[from+i], ran[i] = f.filter(pluginCtx, wrap(start+from+i, pieces), f.isTimed(done+from+i))
			}
		})
		f.runner.cache.tally(f.table.filters(), f.filtering.ran)
		for i, status := range s.statuses {
			slot := wrap(start+i, pieces)
			s.offered, s.answer = f.nodes[slot], status
			check(done + i)
			if s.offered = nil; status == nil {
				s.passed = append(s.passed, slot)
			}
			if ctx.Err() != nil {
				s.enough = len(s.passed)
				return
			}
		}
	}
}

// prefetch reads what plugins are about to. Each node's parts are separate cache misses, which
// the processor overlaps in a loop this tight, and would take one at a time among plugin calls.
func prefetch(nodes []fwk.NodeInfo) {
	var sum int64
	for _, node := range nodes {
		if info, ok := node.(*framework.NodeInfo); ok && info.Node() != nil {
			sum += info.Allocatable.MilliCPU + info.Requested.MilliCPU + info.NonZeroRequested.MilliCPU + info.Generation +
				int64(len(info.Node().Name)+len(info.Node().Spec.Taints))
		}
	}
	runtime.KeepAlive(sum)
}

func anyPassed(statuses []*fwk.Status) bool {
	for _, status := range statuses {
		if status == nil {
			return true
		}
	}
	return false
}

// wrap is index%length for an index below twice the length, without the division.
func wrap(index, length int) int {
	if index >= length {
		return index - length
	}
	return index
}

func (f *fused) RunFilterPluginsWithNominatedPods(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	if node == f.search.offered {
		return f.search.answer
	}
	return f.Framework.RunFilterPluginsWithNominatedPods(ctx, state, pod, node)
}

// filter returns nil for a node that passes, and the plugins whose calls are still to be counted.
func (f *fused) filter(ctx context.Context, slot int, timed bool) (_ *fwk.Status, ran pluginSet) {
	node := f.nodes[slot]
	if len(f.search.nominated) > 0 && f.search.nominated.Has(node.Node().Name) {
		if status := f.Framework.RunFilterPluginsWithNominatedPods(ctx, f.state, f.pod, node); !status.IsSuccess() {
			return status, bypassed
		}
		return nil, bypassed
	}
	toRun, known := f.filtering.active, f.table.entry(slot, node)
	if known != nil {
		toRun &^= known.passed
	}
	alike := f.filtering.alike.covers(node, toRun)
	if toRun &^= alike; known != nil {
		known.passed |= alike & f.table.cachedFilters
	}
	for ; toRun != 0; toRun &= toRun - 1 {
		i := toRun.first()
		if known != nil && known.rejection != nil && known.rejectedBy == i {
			return known.rejection, ran
		}
		ran |= only(i)
		status := f.callFilter(ctx, f.runner.parts.BareFilters[i], node, timed)
		if known != nil && f.table.cachedFilters.has(i) {
			known.record(i, status, f.runner.exhaustive)
		}
		if status != nil {
			return status, ran
		}
	}
	return nil, ran
}

func (f *fused) callFilter(ctx context.Context, plugin fwk.FilterPlugin, node fwk.NodeInfo, timed bool) *fwk.Status {
	var start time.Time
	if timed {
		start = time.Now()
	}
	status := plugin.Filter(ctx, f.state, f.pod, node)
	if timed {
		f.observe(metrics.Filter, plugin, status, start)
	}
	switch {
	case status.IsSuccess():
		return nil
	case !status.IsRejected():
		status = fwk.AsStatus(fmt.Errorf("the filter %s: %w", plugin.Name(), status.AsError()))
	}
	return status.WithPlugin(plugin.Name())
}
