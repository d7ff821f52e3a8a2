package runner_variants

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
)

// A journal lists the pods that have come to and gone from the snapshot's nodes, which it finds by
// comparing generations. Anything else that bears on carried state starts a new epoch.
type journal struct {
	// cycle is the state of the last cycle to catch up, so that a second plugin need not.
	cycle fwk.CycleState
	// generations is apart from nodes so that the scan of it is dense.
	generations []int64
	nodes       []seenNode
	// repelling has every label key that a running pod's required anti-affinity has selected on.
	repelling sets.Set[string]

	epoch int
	// changes are the latest of the epoch, after the dropped ones.
	dropped int
	changes []change
}

type seenNode struct {
	node *v1.Node
	pods []fwk.PodInfo
}

type change struct {
	pod   fwk.PodInfo
	slot  int
	added bool
}

type position struct{ epoch, index int }

// maxChanges is about where replaying costs as much as starting over.
const maxChanges = 4096

func (j *journal) end() position { return position{j.epoch, j.dropped + len(j.changes)} }

func (j *journal) since(p position) ([]change, bool) {
	if p.epoch != j.epoch || p.index < j.dropped {
		return nil, false
	}
	return j.changes[p.index-j.dropped:], true
}

func (j *journal) catchUp(cycle fwk.CycleState, nodes []fwk.NodeInfo) {
	if cycle == j.cycle {
		return
	}
	j.cycle = cycle
	continuous := len(nodes) == len(j.nodes)
	if !continuous {
		j.generations, j.nodes = make([]int64, len(nodes)), make([]seenNode, len(nodes))
	}
	for slot, node := range nodes {
		if generation := node.GetGeneration(); generation != j.generations[slot] {
			j.generations[slot] = generation
			continuous = j.compare(slot, node) && continuous
		}
	}
	switch {
	case !continuous:
		j.epoch, j.dropped, j.changes = j.epoch+1, 0, nil
	case len(j.changes) > maxChanges:
		stale := len(j.changes) - maxChanges/2
		j.dropped, j.changes = j.dropped+stale, slices.Clone(j.changes[stale:])
	}
}

// compare reports whether the slot changed in its pods alone.
func (j *journal) compare(slot int, now fwk.NodeInfo) (continuous bool) {
	before := j.nodes[slot]
	j.nodes[slot] = seenNode{now.Node(), slices.Clone(now.GetPods())}
	continuous = before.node == now.Node() ||
		before.node != nil && before.node.Name == now.Node().Name && maps.Equal(before.node.Labels, now.Node().Labels)
	// A pod that changes gets a new PodInfo, so it shows as one that went and one that came.
	for _, pod := range before.pods {
		if !slices.Contains(now.GetPods(), pod) {
			j.changes = append(j.changes, change{pod, slot, false})
		}
	}
	for _, pod := range now.GetPods() {
		if !slices.Contains(before.pods, pod) {
			j.changes = append(j.changes, change{pod, slot, true})
			continuous = !j.learnKeys(pod) && continuous
		}
	}
	return continuous
}

// learnKeys reports whether the pod selects on a new key, which splits the classes so far.
func (j *journal) learnKeys(pod fwk.PodInfo) (learnt bool) {
	for _, term := range pod.GetRequiredAntiAffinityTerms() {
		requirements, _ := term.Selector.Requirements()
		for _, requirement := range requirements {
			if !j.repelling.Has(requirement.Key()) {
				j.repelling, learnt = j.repelling.Union(sets.New(requirement.Key())), true
			}
		}
	}
	return learnt
}
