//go:build kube137

package kube

import (
	"iter"

	schedulingv1beta1 "k8s.io/api/scheduling/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"
	schedulercache "k8s.io/kubernetes/pkg/scheduler/backend/cache"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"
)

func CopyGroupStatus(to, from runtime.Object) {
	if group, ok := to.(*schedulingv1beta1.PodGroup); ok {
		group.Status = from.(*schedulingv1beta1.PodGroup).Status
	}
}

func Pods(queued Queued) iter.Seq[*framework.QueuedPodInfo] { return queued.ForEachPodInfo }

func ListShadowOptions(snapshot *schedulercache.Snapshot, _ fwk.Handle) []frameworkruntime.Option {
	return []frameworkruntime.Option{frameworkruntime.WithSnapshotSharedLister(snapshot), frameworkruntime.WithMutableSnapshotLister(snapshot)}
}

func ShareGroupState(to *framework.CycleState, from fwk.CycleState) {
	to.SetPodGroupSchedulingCycle(from.GetPodGroupSchedulingCycle())
	to.SetPlacementCycleState(from.GetPlacementCycleState())
}
