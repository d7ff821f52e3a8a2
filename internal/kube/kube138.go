//go:build !kube136 && !kube137

package kube

import (
	"iter"

	schedulingv1beta1 "k8s.io/api/scheduling/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	schedulercache "k8s.io/kubernetes/pkg/scheduler/backend/cache"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	_ "github.com/cyclebench/cyclebench/internal/kube/release" // Checks the build tags.
)

// AlgorithmPath prefixes the names of the private fields of Scheduler that SchedulePod uses.
const AlgorithmPath = "algorithm."

// AssumedPodStateKey is the CycleState key that the scheduler itself reads when it assumes a pod.
var AssumedPodStateKey = framework.ExtraNodeAllocatableResourcesStateKey

// ListSchedulerOptions returns the options for those settings of a configuration that not every release has.
func ListSchedulerOptions(configuration *config.KubeSchedulerConfiguration) []scheduler.Option {
	return []scheduler.Option{scheduler.WithPercentageOfPlacementsToScore(configuration.PercentageOfPlacementsToScore)}
}

// CopyGroupStatus copies the status, if the two objects are pod groups.
func CopyGroupStatus(to, from runtime.Object) {
	switch group := to.(type) {
	case *schedulingv1beta1.PodGroup:
		group.Status = from.(*schedulingv1beta1.PodGroup).Status
	case *schedulingv1beta1.CompositePodGroup:
		group.Status = from.(*schedulingv1beta1.CompositePodGroup).Status
	}
}

// Pods yields the pods that were taken from the queue.
func Pods(queued Queued) iter.Seq[*framework.QueuedPodInfo] { return queued.ForEachPodInfo() }

// ListShadowOptions returns the options with which a second framework sees the cluster through
// snapshot, and through the release-specific managers of the running framework.
func ListShadowOptions(snapshot *schedulercache.Snapshot, running fwk.Handle) []frameworkruntime.Option {
	return []frameworkruntime.Option{
		frameworkruntime.WithSnapshotSharedLister(snapshot),
		frameworkruntime.WithMutableSnapshotLister(snapshot),
		frameworkruntime.WithSharedPodGroupHierarchyTracker(running.SharedPodGroupHierarchyTracker()),
		frameworkruntime.WithPreemptionManager(func(fwk.Handle) fwk.PreemptionManager { return running.PreemptionManager() }),
	}
}

// ShareGroupState puts the state to in the same pod-group cycle and placement as the state from.
func ShareGroupState(to *framework.CycleState, from fwk.CycleState) {
	to.SetPodGroupCycleState(from.GetPodGroupCycleState())
	to.SetPlacementCycleState(from.GetPlacementCycleState())
}

// GetPodValidationOptions returns the options with which a server validates a new pod.
func GetPodValidationOptions(pod *core.Pod) validation.PodValidationOptions {
	return validation.GetValidationOptionsFromPodSpecAndMeta(&pod.Spec, nil, &pod.ObjectMeta, nil)
}

// ShareBatchingMode disables batching in the first framework while it is disabled in the second.
// Only 1.38 disables it during a cycle, and then searches fewer nodes.
func ShareBatchingMode(to, from framework.Framework) {
	to.SetBatchingDisabled(from.IsBatchingDisabled())
}
