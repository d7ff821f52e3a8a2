//go:build !kube136 && !kube137

package cyclestate_variants

import fwk "k8s.io/kube-scheduler/framework"

// groupMethods leaves out fwk.PodGroupCycleState, which in this release holds a state for each
// placement. A store is only ever a pod's state.
type groupMethods interface {
	fwk.PlacementCycleState
	GetParentPlacementCycleState() fwk.PlacementCycleState
	SetPodGroupCycleState(fwk.PodGroupCycleState)
	SetPlacementCycleState(fwk.PlacementCycleState)
}

type groupState struct {
	podGroup  fwk.PodGroupCycleState
	placement fwk.PlacementCycleState
}

func (g *groupState) GetPodGroupCycleState() fwk.PodGroupCycleState         { return g.podGroup }
func (g *groupState) SetPodGroupCycleState(state fwk.PodGroupCycleState)    { g.podGroup = state }
func (g *groupState) GetPlacementCycleState() fwk.PlacementCycleState       { return g.placement }
func (g *groupState) GetParentPlacementCycleState() fwk.PlacementCycleState { return g.placement }
func (g *groupState) SetPlacementCycleState(state fwk.PlacementCycleState)  { g.placement = state }

var parentLinks = []parentLink{
	newParentLink("GetPodGroupCycleState", State.GetPodGroupCycleState, State.SetPodGroupCycleState),
	newParentLink("GetPlacementCycleState", State.GetPlacementCycleState, State.SetPlacementCycleState),
	newParentLink("GetParentPlacementCycleState", State.GetParentPlacementCycleState, State.SetPlacementCycleState),
}
