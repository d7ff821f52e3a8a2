package verify

import (
	"context"
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework"
)

// A witness stands between upstream's SchedulePod and a framework for one cycle, and notes every
// answer. It does not rely on anything that a runner says of itself.
type witness struct {
	framework.Framework
	state fwk.CycleState
	// follow, if set, is the witness whose batching hint this one takes, since hints expire with time.
	follow *witness

	preFilter *fwk.Status
	// narrowed is set if PreFilter chose nodes, which are then searched in a map's order.
	narrowed bool
	hint     string

	mu       sync.Mutex
	filtered []filtered
	// scored are the nodes that were kept, and scores theirs.
	scored []fwk.NodeInfo
	scores [][]fwk.PluginScore

	result scheduler.ScheduleResult
	err    error
}

type filtered struct {
	node   fwk.NodeInfo
	status *fwk.Status
}

func (w *witness) RunPreFilterPlugins(ctx context.Context, state fwk.CycleState, pod *v1.Pod) (*fwk.PreFilterResult, *fwk.Status, sets.Set[string]) {
	chosen, status, choosers := w.Framework.RunPreFilterPlugins(ctx, state, pod)
	w.preFilter, w.narrowed = status, !chosen.AllNodes()
	return chosen, status, choosers
}

func (w *witness) GetNodeHint(ctx context.Context, pod *v1.Pod, signature fwk.PodSignature, state fwk.CycleState, cycle int64) string {
	if w.follow != nil {
		return w.follow.hint
	}
	w.hint = w.Framework.GetNodeHint(ctx, pod, signature, state, cycle)
	return w.hint
}

func (w *witness) RunFilterPluginsWithNominatedPods(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	status := w.Framework.RunFilterPluginsWithNominatedPods(ctx, state, pod, node)
	// A filter that the end of the search cut short has given no answer.
	if ctx.Err() == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.filtered = append(w.filtered, filtered{node, status})
	}
	return status
}

func (w *witness) RunScorePlugins(ctx context.Context, state fwk.CycleState, pod *v1.Pod, nodes []fwk.NodeInfo) ([]fwk.NodePluginScores, *fwk.Status) {
	scores, status := w.Framework.RunScorePlugins(ctx, state, pod, nodes)
	w.scored, w.scores = slices.Clone(nodes), make([][]fwk.PluginScore, len(scores))
	for i, node := range scores {
		w.scores[i] = append(slices.Clone(node.Scores), fwk.PluginScore{Name: total, Score: node.TotalScore})
	}
	return scores, status
}

// filterEmptied filters a copy of a node with its pods taken out, on a clone of the state.
func (w *witness) filterEmptied(ctx context.Context, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	state, emptied := w.state.Clone(), node.Snapshot()
	for _, victim := range node.GetPods() {
		if err := emptied.RemovePod(klog.FromContext(ctx), victim.GetPod()); err != nil {
			return fwk.AsStatus(err)
		}
		if status := w.RunPreFilterExtensionRemovePod(ctx, state, pod, victim, emptied); !status.IsSuccess() {
			return status
		}
	}
	return w.RunFilterPlugins(ctx, state, pod, emptied)
}

// total stands among the plugins for the sum of their scores.
const total = "(total)"
