//go:build kube136

package cyclestate_variants

import fwk "k8s.io/kube-scheduler/framework"

type groupMethods interface {
	fwk.PodGroupCycleState
	SetPodGroupSchedulingCycle(fwk.PodGroupCycleState)
}

type groupState struct{ podGroup fwk.PodGroupCycleState }

func (g *groupState) GetPodGroupSchedulingCycle() fwk.PodGroupCycleState      { return g.podGroup }
func (g *groupState) SetPodGroupSchedulingCycle(state fwk.PodGroupCycleState) { g.podGroup = state }

var parentLinks = []parentLink{
	newParentLink("GetPodGroupSchedulingCycle", State.GetPodGroupSchedulingCycle, State.SetPodGroupSchedulingCycle),
}
