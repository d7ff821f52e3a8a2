//go:build kube137

package cyclestate_variants

import fwk "k8s.io/kube-scheduler/framework"

// groupMethods are the methods of [State] for pod groups, which differ in every release.
type groupMethods interface {
	fwk.PodGroupCycleState
	fwk.PlacementCycleState
	SetPodGroupSchedulingCycle(fwk.PodGroupCycleState)
	SetPlacementCycleState(fwk.PlacementCycleState)
}

// groupState implements groupMethods. A state belongs to a pod or to a pod group, never both, so
// one field answers both placement getters.
type groupState struct {
	podGroup  fwk.PodGroupCycleState
	placement fwk.PlacementCycleState
}

func (g *groupState) GetPodGroupSchedulingCycle() fwk.PodGroupCycleState      { return g.podGroup }
func (g *groupState) SetPodGroupSchedulingCycle(state fwk.PodGroupCycleState) { g.podGroup = state }
func (g *groupState) GetPlacementCycleState() fwk.PlacementCycleState         { return g.placement }
func (g *groupState) GetParentPlacementCycleState() fwk.PlacementCycleState   { return g.placement }
func (g *groupState) SetPlacementCycleState(state fwk.PlacementCycleState)    { g.placement = state }

// parentLinks are the accessors that [Check] compares with upstream's.
var parentLinks = []parentLink{
	newParentLink("GetPodGroupSchedulingCycle", State.GetPodGroupSchedulingCycle, State.SetPodGroupSchedulingCycle),
	newParentLink("GetPlacementCycleState", State.GetPlacementCycleState, State.SetPlacementCycleState),
	newParentLink("GetParentPlacementCycleState", State.GetParentPlacementCycleState, State.SetPlacementCycleState),
}
