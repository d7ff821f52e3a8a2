package runner_variants

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
)

// An exhaustiveFilter trades time for knowledge, as the scheduler's alwaysCheckAllPredicates once
// did: when it rejects a node, it asks the later filters too. The status keeps its own code and
// plugin, so decisions do not change, and gains their reasons, each after its plugin's name.
type exhaustiveFilter struct {
	fwk.FilterPlugin
	later []fwk.FilterPlugin
}

func (r *Runner) checkEverything() {
	r.exhaustive = true
	// These still count their own calls, and ask nobody else.
	counted := slices.Clone(r.parts.Filters)
	for i := range counted {
		r.parts.Filters[i] = exhaustiveFilter{counted[i], counted[i+1:]}
		r.parts.BareFilters[i] = exhaustiveFilter{r.parts.BareFilters[i], counted[i+1:]}
	}
}

func (f exhaustiveFilter) Filter(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	first := f.FilterPlugin.Filter(ctx, state, pod, node)
	if !first.IsRejected() {
		return first
	}
	reasons := slices.Clip(first.Reasons())
	for _, plugin := range f.later {
		// DynamicResources notes the claims that it rejects, and its PostFilter would then deallocate them.
		if state.GetSkipFilterPlugins().Has(plugin.Name()) || plugin.Name() == names.DynamicResources {
			continue
		}
		if status := plugin.Filter(ctx, state, pod, node); !status.IsSuccess() {
			for _, reason := range status.Reasons() {
				reasons = append(reasons, plugin.Name()+": "+reason)
			}
		}
	}
	return fwk.NewStatus(first.Code(), reasons...)
}
