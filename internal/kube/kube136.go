//go:build kube136

package kube

import (
	"context"
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/controller/resourceclaim"
	"k8s.io/kubernetes/pkg/features"
	"k8s.io/kubernetes/pkg/scheduler"
	schedulercache "k8s.io/kubernetes/pkg/scheduler/backend/cache"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"
)

type Queued = *framework.QueuedPodInfo

// CopyGroupStatus copies nothing. This release's pod groups are in a package that the linked one
// lacks, and importing it would break go mod tidy, which reads every file whatever its tags.
func CopyGroupStatus(_, _ runtime.Object) {}

func Pop(sched *scheduler.Scheduler) *func(klog.Logger) (Queued, error) { return &sched.NextPod }

func Pods(queued Queued) iter.Seq[*framework.QueuedPodInfo] { return slices.Values([]Queued{queued}) }

func NewInformers(client kubernetes.Interface) informers.SharedInformerFactory {
	return scheduler.NewInformerFactory(client, 0)
}

func NewClaimController(ctx context.Context, client kubernetes.Interface, from informers.SharedInformerFactory) (*resourceclaim.Controller, error) {
	on := utilfeature.DefaultFeatureGate.Enabled
	enabled := resourceclaim.Features{
		AdminAccess: on(features.DRAAdminAccess), PrioritizedList: on(features.DRAPrioritizedList), WorkloadResourceClaims: on(features.DRAWorkloadResourceClaims),
	}
	return resourceclaim.NewController(klog.FromContext(ctx), enabled, client, from.Core().V1().Pods(),
		from.Scheduling().V1alpha2().PodGroups(), from.Resource().V1().ResourceClaims(), from.Resource().V1().ResourceClaimTemplates())
}

func ListShadowOptions(snapshot *schedulercache.Snapshot, _ fwk.Handle) []frameworkruntime.Option {
	return []frameworkruntime.Option{frameworkruntime.WithSnapshotSharedLister(snapshot)}
}

func ShareGroupState(to *framework.CycleState, from fwk.CycleState) {
	to.SetPodGroupSchedulingCycle(from.GetPodGroupSchedulingCycle())
}

// DefaultNewPod has nothing to add: in this release those defaults are the scheme's.
func DefaultNewPod(*core.Pod) {}
