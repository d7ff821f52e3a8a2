//go:build !nostores

package seam

import (
	"context"
	"errors"
	"time"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/cyclebench/cyclebench/cyclestate_variants"
	"github.com/cyclebench/cyclebench/internal/kube"
)

// SwapStore hands plugins a state from newState at every extension point of a pod's cycle.
// What goes wrong once pods are being scheduled goes to fail.
func SwapStore(sched *scheduler.Scheduler, newState func() cyclestate_variants.State, fail func(error)) error {
	for profile, f := range sched.Profiles {
		sched.Profiles[profile] = &storeFramework{f}
	}
	schedulePod := sched.SchedulePod
	sched.SchedulePod = func(ctx context.Context, f framework.Framework, original fwk.CycleState, pod *framework.QueuedPodInfo) (scheduler.ScheduleResult, error) {
		wrapped, ok := f.(*storeFramework)
		if !ok {
			fail(errors.New("the store swap took no effect: the scheduler uses another framework"))
			return schedulePod(ctx, f, original, pod)
		}
		if original.IsPodGroupSchedulingCycle() {
			fail(Unsupported("pod-group cycles pass upstream's own CycleState type around, so the store cannot be swapped"))
			return schedulePod(ctx, wrapped.Framework, original, pod)
		}
		state := newState()
		state.SetRecordPluginMetrics(original.ShouldRecordPluginMetrics())
		if toActivate, err := original.Read(framework.PodsToActivateKey); err == nil {
			state.Write(framework.PodsToActivateKey, toActivate)
		}
		original.Write(swappedKey, swapped{state})

		// The inner framework, so that nothing is wrapped around the per-node path.
		result, err := schedulePod(ctx, wrapped.Framework, state, pod)
		if err == nil && state.GetSkipFilterPlugins() == nil {
			fail(errors.New("the store swap took no effect: PreFilter ran on another state"))
		}
		if data, err := state.Read(kube.AssumedPodStateKey); err == nil {
			original.Write(kube.AssumedPodStateKey, data)
		}
		return result, err
	}
	return nil
}

// The scheduler passes its own state to the later extension points, so ours rides in it.
const swappedKey fwk.StateKey = "cyclebench/swapped"

type swapped struct{ state fwk.CycleState }

func (s swapped) Clone() fwk.StateData { return swapped{s.state.Clone()} }

func unwrap(original fwk.CycleState) fwk.CycleState {
	if data, err := original.Read(swappedKey); err == nil {
		return data.(swapped).state
	}
	return original
}

// storeFramework covers the extension points after SchedulePod.
type storeFramework struct{ framework.Framework }

func (f *storeFramework) RunPostFilterPlugins(ctx context.Context, state fwk.CycleState, pod *v1.Pod, rejected fwk.NodeToStatusReader) (*fwk.PostFilterResult, *fwk.Status) {
	return f.Framework.RunPostFilterPlugins(ctx, unwrap(state), pod, rejected)
}

func (f *storeFramework) RunReservePluginsReserve(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) *fwk.Status {
	return f.Framework.RunReservePluginsReserve(ctx, unwrap(state), pod, node)
}

func (f *storeFramework) RunReservePluginsUnreserve(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) {
	f.Framework.RunReservePluginsUnreserve(ctx, unwrap(state), pod, node)
}

func (f *storeFramework) RunPermitPlugins(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) (map[string]time.Duration, *fwk.Status) {
	return f.Framework.RunPermitPlugins(ctx, unwrap(state), pod, node)
}

func (f *storeFramework) RunPreBindPreFlights(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) *fwk.Status {
	return f.Framework.RunPreBindPreFlights(ctx, unwrap(state), pod, node)
}

func (f *storeFramework) RunPreBindPlugins(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) *fwk.Status {
	return f.Framework.RunPreBindPlugins(ctx, unwrap(state), pod, node)
}

func (f *storeFramework) RunBindPlugins(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) *fwk.Status {
	return f.Framework.RunBindPlugins(ctx, unwrap(state), pod, node)
}

func (f *storeFramework) RunPostBindPlugins(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) {
	f.Framework.RunPostBindPlugins(ctx, unwrap(state), pod, node)
}

// nominationPreparer is the extension point that Kubernetes 1.38 adds to framework.Framework.
type nominationPreparer interface {
	RunNominationExtensionsPrepareNomination(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) (done func())
}

// RunNominationExtensionsPrepareNomination is called only on a release whose framework has it.
func (f *storeFramework) RunNominationExtensionsPrepareNomination(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) (done func()) {
	return f.Framework.(nominationPreparer).RunNominationExtensionsPrepareNomination(ctx, unwrap(state), pod, node)
}
