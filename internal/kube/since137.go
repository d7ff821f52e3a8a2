//go:build !kube136

package kube

import (
	"context"

	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/api/pod"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/controller/resourceclaim"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework"
)

// Queued is what the scheduling loop takes from its queue: a pod, or a group of them.
type Queued = framework.QueuedEntityInfo

// Pop returns the address of the function with which the loop takes from its queue.
func Pop(sched *scheduler.Scheduler) *func(klog.Logger) (Queued, error) { return &sched.NextEntity }

// NewInformers returns the scheduler's informers.
func NewInformers(client kubernetes.Interface) informers.SharedInformerFactory {
	return scheduler.NewInformerFactory(client, 0, nil)
}

// NewClaimController returns the controller that makes pods' claims from templates.
func NewClaimController(ctx context.Context, client kubernetes.Interface, from informers.SharedInformerFactory) (*resourceclaim.Controller, error) {
	return resourceclaim.NewController(klog.FromContext(ctx), client, from.Core().V1().Pods(),
		from.Scheduling().V1beta1().PodGroups(), from.Resource().V1().ResourceClaims(), from.Resource().V1().ResourceClaimTemplates())
}

// DefaultNewPod sets the defaults that a server gives only a pod that is being created.
func DefaultNewPod(created *core.Pod) { pod.DefaultPodLevelResources(created) }
