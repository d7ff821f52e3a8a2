package trial

import (
	"context"
	"fmt"
	"path"

	v1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/util/retry"
	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/structured"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/dynamicresources"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/feature"

	"github.com/cyclebench/cyclebench/internal/kube"
	"github.com/cyclebench/cyclebench/workloads"
)

// startClaimController runs upstream's controller, which makes pods' claims from templates and frees them again.
func (t *trial) startClaimController(ctx context.Context) error {
	controller, err := kube.NewClaimController(ctx, t.engine.Client(), t.cluster.informers)
	if err != nil {
		return err
	}
	const workers = 5
	var running wait.Group
	running.Start(func() { controller.Run(ctx, workers) })
	t.cluster.onStop(running.Wait)
	return nil
}

// createResourceSlices publishes a driver's devices on each node whose name matches.
func (t *trial) createResourceSlices(ctx context.Context, step *workloads.ResourceDriver) error {
	calls := t.newBatch()
	for _, nodeName := range t.nodeNames {
		// The pattern was checked when the workload was read.
		if matches, _ := path.Match(step.NodePattern, nodeName); !matches {
			continue
		}
		if err := t.create(ctx, calls, step.NewResourceSlice(nodeName)); err != nil {
			return err
		}
	}
	if err := calls.wait(); err != nil {
		return err
	}
	return t.catchUp(ctx)
}

// allocateClaims gives each pending claim devices on a random node, with upstream's allocator.
func (t *trial) allocateClaims(ctx context.Context, step *workloads.AllocateClaims) error {
	client := t.engine.Client().ResourceV1()
	claims, err := client.ResourceClaims(step.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	nodes, err := t.cluster.informers.Core().V1().Nodes().Lister().List(labels.Everything())
	if err != nil {
		return err
	}
	manager := t.cluster.Profiles[t.cluster.profile].SharedDRAManager()
	devices, err := manager.ResourceSlices().ListWithDeviceTaintRules()
	if err != nil {
		return err
	}
	gates := feature.NewSchedulerFeaturesFromGates(utilfeature.DefaultFeatureGate)
	const cachedExpressions = 10
	expressions := cel.NewCache(cachedExpressions, cel.Features{EnableConsumableCapacity: gates.EnableDRAConsumableCapacity, EnableListTypeAttributes: gates.EnableDRAListTypeAttributes})
	for _, claim := range claims.Items {
		if t.Activity.Add(1); claim.Status.Allocation != nil {
			continue
		}
		// It fails when a claim's event arrives as it reads, so upstream tries again too.
		var taken *structured.AllocatedState
		if err := retry.OnError(retry.DefaultBackoff, func(error) bool { return true }, func() (err error) {
			taken, err = manager.ResourceClaims().GatherAllocatedState()
			return err
		}); err != nil {
			return err
		}
		allocator, err := structured.NewAllocator(ctx, dynamicresources.AllocatorFeatures(gates), *taken, manager.DeviceClasses(), devices, expressions)
		if err != nil {
			return err
		}
		if claim.Status.Allocation, err = t.allocateAnywhere(ctx, allocator, nodes, &claim); err != nil {
			return err
		}
		allocated, err := client.ResourceClaims(claim.Namespace).UpdateStatus(ctx, &claim, metav1.UpdateOptions{})
		if err != nil {
			return err
		}
		// This fails only if the informer got there first.
		_ = manager.ResourceClaims().AssumeClaimAfterAPICall(allocated)
		// The record of taken devices may still be catching up on another goroutine.
		t.awaitIdle(ctx, 0)
	}
	t.quiesce(ctx)
	return nil
}

func (t *trial) allocateAnywhere(ctx context.Context, allocator structured.Allocator, nodes []*v1.Node, claim *resourcev1.ResourceClaim) (*resourcev1.AllocationResult, error) {
	for _, i := range t.random.Perm(len(nodes)) {
		found, err := allocator.Allocate(ctx, nodes[i], []*resourcev1.ResourceClaim{claim})
		if err != nil {
			return nil, err
		}
		if found != nil {
			return &found[0], nil
		}
	}
	return nil, fmt.Errorf("no node has devices left for the claim %s", claim.Name)
}
