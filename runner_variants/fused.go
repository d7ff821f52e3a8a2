package runner_variants

import (
	"context"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/metrics"
)

// fused trades upstream's per-node bookkeeping for buffers that last from cycle to cycle. For each
// node upstream makes a logger and a context, takes two read locks, looks every plugin up in the
// skip set, adds to a counter that all workers share, and allocates two score lists. fused does
// each of those once a cycle, or not at all. It also asks only once where nodes are alike to a plugin.
//
// It changes two things that can be seen from outside. Plugins' loggers are not named for the
// plugin and node. In the cycles that upstream samples, calls are timed on the first few nodes
// only; upstream times them all, and then drops all but a thousand a second.
type fused struct {
	framework.Framework
	runner             *Runner
	filtering, scoring point

	// The rest belongs to the current cycle.
	state fwk.CycleState
	pod   *v1.Pod
	// nodes is the snapshot's list, or nil if PreFilter chose among them. A node's slot is its index here.
	nodes []fwk.NodeInfo
	// table is nil if this pod's results are not cached.
	table  *table
	signed bool
	search search
	scores scores
}

func (r *Runner) fuse() {
	if r.fused == nil {
		r.fused = &fused{Framework: r.parts.Framework, runner: r}
		r.fused.filtering = newPoint(r.parts, metrics.Filter, r.parts.BareFilters)
		r.fused.scoring = newPoint(r.parts, metrics.Score, r.parts.BareScorers)
	}
}

func (f *fused) RunPreFilterPlugins(ctx context.Context, state fwk.CycleState, pod *v1.Pod) (*fwk.PreFilterResult, *fwk.Status, sets.Set[string]) {
	chosen, status, choosers := f.Framework.RunPreFilterPlugins(ctx, state, pod)
	f.state, f.pod, f.nodes, f.table, f.signed = state, pod, nil, nil, false
	f.search.passed = f.search.passed[:0]
	if chosen.AllNodes() {
		// Without the list, the search is upstream's.
		f.nodes, _ = f.SnapshotSharedLister().NodeInfos().List()
	}
	return chosen, status, choosers
}

func (f *fused) GetNodeHint(ctx context.Context, pod *v1.Pod, signature fwk.PodSignature, state fwk.CycleState, cycle int64) string {
	f.signed = signature != nil
	return f.Framework.GetNodeHint(ctx, pod, signature, state, cycle)
}

// timedNodes is how many nodes of a sampled cycle have their calls timed.
const timedNodes = 8

func (f *fused) isTimed(position int) bool {
	return position < timedNodes && f.state.ShouldRecordPluginMetrics()
}

func (f *fused) observe(extensionPoint string, plugin fwk.Plugin, status *fwk.Status, start time.Time) {
	f.runner.parts.Recorder.ObservePluginDurationAsync(extensionPoint, plugin.Name(), status.Code().String(), metrics.SinceInSeconds(start))
}
