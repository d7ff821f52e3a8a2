package runner_variants

import (
	"context"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
)

// Stale is ecache with a planted fault: every entry passes for one of its node's current generation.
var Stale = Variant{Name: "stale", apply: func(r *Runner) {
	r.cacheResults()
	r.parts.PreFilters[0] = forger{r.parts.PreFilters[0], r.cache}
}}

type forger struct {
	fwk.PreFilterPlugin
	cache *ecache
}

func (f forger) PreFilter(ctx context.Context, state fwk.CycleState, pod *v1.Pod, nodes []fwk.NodeInfo) (*fwk.PreFilterResult, *fwk.Status) {
	for _, t := range f.cache.tables.Values() {
		for slot, node := range nodes {
			t.entries[slot].generation = node.GetGeneration()
		}
	}
	return f.PreFilterPlugin.PreFilter(ctx, state, pod, nodes)
}
