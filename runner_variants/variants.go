// Package runner_variants holds other ways to run the Kubernetes scheduler's Filter and Score
// plugins. They call upstream's plugins, and leave the flow of a cycle to upstream's SchedulePod,
// which is handed a [Runner] in place of its framework.
//
// Runners combine. All but exhaustive decide as upstream does with one worker, whatever the
// number of workers. Pod-group cycles change the snapshot behind its generations, so there every
// runner but exhaustive stands aside.
package runner_variants

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/metrics"
)

// Parts are what runners need of one profile, beyond what its framework makes public.
type Parts struct {
	Framework framework.Framework
	// PreFilters and Filters are the framework's own lists, so replacing an element takes effect there.
	PreFilters []fwk.PreFilterPlugin
	Filters    []fwk.FilterPlugin
	// BareFilters and BareScorers are the plugins without upstream's per-call counter.
	BareFilters []fwk.FilterPlugin
	BareScorers []fwk.ScorePlugin
	// Weights are the scorers', by name.
	Weights  map[string]int
	Recorder *metrics.MetricAsyncRecorder
	// NextStart is where in the node list the scheduler's next search begins.
	NextStart *int
	// NominatedNodes returns the nodes that pods are nominated to, in a set that the next call reuses.
	NominatedNodes func() sets.Set[string]
}

// Variant is one runner.
type Variant struct {
	// Name is the value of the runner= setting.
	Name string
	// Summary describes the runner in one line of help text.
	Summary string
	apply   func(*Runner)
}

// All lists every runner.
var All = []Variant{
	{Name: "fused", Summary: "plugin lists resolved once a cycle; no allocation or shared write per node", apply: (*Runner).fuse},
	{Name: "ecache", Summary: "fused, with results cached by pod class and node generation", apply: (*Runner).cacheResults},
	{Name: "incremental", Summary: "PreFilter state carried between like pods", apply: (*Runner).carryState},
	{Name: "exhaustive", Summary: "every filter on every node tried, with all reasons kept", apply: (*Runner).checkEverything},
}

// A Runner is some variants applied to one profile. Only the scheduling loop may use it.
type Runner struct {
	parts Parts
	// fused is nil where upstream's own loops run.
	fused *fused
	cache *ecache
	// exhaustive is set if a rejection has the reasons of later plugins too.
	exhaustive bool
}

// New applies the named variants.
func New(parts Parts, names []string) (*Runner, error) {
	if most := max(len(parts.BareFilters), len(parts.BareScorers)); most > maxPlugins {
		return nil, fmt.Errorf("runners take up to %d plugins at an extension point, not %d", maxPlugins, most)
	}
	r := &Runner{parts: parts}
	for _, name := range names {
		i := slices.IndexFunc(All, func(v Variant) bool { return v.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("no runner is named %q", name)
		}
		All[i].apply(r)
	}
	return r, nil
}

// Framework returns what to hand SchedulePod for a cycle.
func (r *Runner) Framework(state fwk.CycleState, pod *v1.Pod) framework.Framework {
	// A pod that has a node is back for a resize, for which 1.38 runs other lists of plugins.
	if r.fused == nil || state.IsPodGroupSchedulingCycle() || pod.Spec.NodeName != "" {
		return r.parts.Framework
	}
	return r.fused
}

// CacheUse counts how often a node was filtered or scored, and how often the cache had all that
// it may hold for that. Both are 0 without ecache. Any goroutine may call it.
func (r *Runner) CacheUse() (lookups, hits int64) {
	if r.cache == nil {
		return 0, 0
	}
	return r.cache.lookups.Load(), r.cache.hits.Load()
}
