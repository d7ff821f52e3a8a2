//go:build !kube136 && !kube137

package runner_variants_test

import (
	"context"
	"sync/atomic"
	"testing"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/trial"
	tt "github.com/cyclebench/cyclebench/internal/trial/trialtest"
)

// A requestAdder adds CPU to the requests of pods with a label, which is no part of a pod's class in the cache.
type requestAdder struct{ assumedCount atomic.Int64 }

func (*requestAdder) Name() string { return "RequestAdder" }

func (p *requestAdder) Filter(_ context.Context, state fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	if pod.Labels["heavy"] != "" {
		extra := v1.ExtraNodeAllocatableResource{Requests: v1.ResourceList{v1.ResourceCPU: resource.MustParse("2")}}
		framework.GetOrCreateExtraNodeAllocatableResourcesState(state).Set(node.Node().Name, p.Name(), []v1.ExtraNodeAllocatableResource{extra})
	}
	return nil
}

func (p *requestAdder) Reserve(_ context.Context, _ fwk.CycleState, assumed *v1.Pod, _ string) *fwk.Status {
	p.assumedCount.Add(int64(len(assumed.Status.ExtraNodeAllocatableResources)))
	return nil
}

func (*requestAdder) Unreserve(context.Context, fwk.CycleState, *v1.Pod, string) {}

func TestTuned_CountsRequestsThatAFilterAdds(t *testing.T) {
	plugin, heavy := &requestAdder{}, tt.Pod("100m")
	heavy.Labels["heavy"] = "yes"
	plugins := frameworkruntime.Registry{plugin.Name(): func(context.Context, runtime.Object, fwk.Handle) (fwk.Plugin, error) { return plugin, nil }}
	workload := tt.Workload(tt.Nodes(20), tt.SetUp(4, tt.Pod("100m")), tt.Measure(3, heavy))
	workload.Gates = map[string]bool{"DRANodeAllocatableResources": true}
	outcome := run(t, trial.Spec{Workload: workload, Settings: arm.Settings{Tuned: true}, Shadow: &arm.Settings{}}, plugins)
	if outcome.Verification.Mismatches > 0 || plugin.assumedCount.Load() != 3 {
		t.Errorf("%d of 3 pods were assumed with their extra requests; %+v", plugin.assumedCount.Load(), outcome.Verification)
	}
}
