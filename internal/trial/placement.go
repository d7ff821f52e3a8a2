package trial

import (
	"slices"

	"github.com/cyclebench/cyclebench/workloads"
)

// A Placement gives, by step, the node of each unmeasured pod. A step's later pods may have none.
type Placement map[int][]string

// warmUpPods are left out of a placement, so that every trial schedules some before the clock starts.
const warmUpPods = 50

// placement returns where the set-up's pods are, or nil if loading them there would not
// reproduce the set-up: anything failed, or anything but plain creation went on.
func (t *trial) placement(setUp []workloads.Step) Placement {
	failures, _ := t.pods.history()
	if failures > 0 || t.hasClaims || slices.ContainsFunc(setUp, needsReplay) {
		return nil
	}
	placement, last, allBound := Placement{}, 0, true
	t.pods.each(func(pod *podRecord) {
		if pod.fromPodsStep {
			placement[pod.step] = append(placement[pod.step], pod.node)
			last, allBound = pod.step, allBound && pod.state == bound
		}
	})
	if !allBound {
		return nil
	}
	placement[last] = placement[last][:max(len(placement[last])-warmUpPods, 0)]
	return placement
}

func needsReplay(step workloads.Step) bool {
	plainPods := step.Pods != nil && step.Pods.Claim == nil && step.Pods.SteadyFor == 0
	return !plainPods && step.Create == nil && step.Nodes == nil && step.Barrier == nil
}
