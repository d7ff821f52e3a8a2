package runner_variants

import (
	"context"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
)

// A carrier trades a record of the pods that come and go for PreFilter's walk over every pod in
// the cluster, as predicate metadata once did. It keeps the state that a plugin computed for one
// pod, brings it up to date through the plugin's own AddPod and RemovePod, and gives a Clone of
// it to the next pod of that class. Where that would not be exact, the plugin runs as usual.
type carrier struct {
	fwk.PreFilterPlugin
	rules     carryRules
	journal   *journal
	nominated func() sets.Set[string]
	states    *simplelru.LRU[class, *carried]
}

// carryRules are what one plugin needs for its carried state to equal a computed one.
type carryRules interface {
	// wants is a quick test of whether the pod gives the plugin enough work to be worth carrying.
	wants(pod *v1.Pod) bool
	// classify covers all that the state depends on, other than the pods in the cluster and the nodes' labels.
	classify(pod *v1.Pod, j *journal) (class, bool)
	// counts reports whether PreFilter would take account of this pod.
	counts(existing *v1.Pod) bool
	// repair follows the changes that were applied. It reports false if the state is beyond repair.
	repair(c *carried, applied []change, apply func(change) bool, j *journal) bool
}

type carried struct {
	// pod is the first of the class, to which the state refers.
	pod   *v1.Pod
	state fwk.CycleState
	// upTo is the journal's position that the state reflects.
	upTo position
	// domains has the slot of one node in each topology domain, once that is needed.
	domains []int
}

const maxCarried = 128

func (r *Runner) carryState() {
	j := &journal{}
	rules := map[string]carryRules{
		names.InterPodAffinity:  affinityRules{r.parts.Framework.SharedInformerFactory().Core().V1().Namespaces().Lister()},
		names.PodTopologySpread: spreadRules{},
	}
	for i, plugin := range r.parts.PreFilters {
		if own := rules[plugin.Name()]; own != nil {
			r.parts.PreFilters[i] = &carrier{plugin, own, j, r.parts.NominatedNodes, newLRU[*carried](maxCarried)}
		}
	}
}

func (c *carrier) PreFilter(ctx context.Context, state fwk.CycleState, pod *v1.Pod, nodes []fwk.NodeInfo) (*fwk.PreFilterResult, *fwk.Status) {
	// A nominated pod's terms may tell apart pods that no running pod's do.
	if !c.rules.wants(pod) || state.IsPodGroupSchedulingCycle() || hasRun(pod) || len(c.nominated()) > 0 {
		return c.PreFilterPlugin.PreFilter(ctx, state, pod, nodes)
	}
	c.journal.catchUp(state, nodes)
	id, ok := c.rules.classify(pod, c.journal)
	if !ok {
		return c.PreFilterPlugin.PreFilter(ctx, state, pod, nodes)
	}
	key := fwk.StateKey("PreFilter" + c.Name())
	kept, seen := c.states.Get(id)
	if kept != nil && c.update(ctx, kept, nodes) {
		if data, err := kept.state.Read(key); err == nil {
			state.Write(key, data.Clone())
			return nil, nil
		}
	}

	chosen, status := c.PreFilterPlugin.PreFilter(ctx, state, pod, nodes)
	// A class's state is kept from its second pod on, so that pods which all differ pay for no clone.
	kept = nil
	if data, err := state.Read(key); seen && err == nil && status.IsSuccess() && chosen.AllNodes() {
		kept = &carried{pod: pod, state: framework.NewCycleState(), upTo: c.journal.end()}
		kept.state.Write(key, data.Clone())
	}
	c.states.Add(id, kept)
	return chosen, status
}

func (c *carrier) update(ctx context.Context, kept *carried, nodes []fwk.NodeInfo) bool {
	changes, ok := c.journal.since(kept.upTo)
	if !ok {
		return false
	}
	extensions := c.PreFilterExtensions()
	apply := func(made change) bool {
		if made.added {
			return extensions.AddPod(ctx, kept.state, kept.pod, made.pod, nodes[made.slot]).IsSuccess()
		}
		return extensions.RemovePod(ctx, kept.state, kept.pod, made.pod, nodes[made.slot]).IsSuccess()
	}
	for _, made := range changes {
		if c.rules.counts(made.pod.GetPod()) && !apply(made) {
			return false
		}
	}
	kept.upTo = c.journal.end()
	return c.rules.repair(kept, changes, apply, c.journal)
}
