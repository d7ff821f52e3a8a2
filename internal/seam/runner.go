//go:build !norunners

package seam

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/cyclebench/cyclebench/runner_variants"
)

// SwapRunner has SchedulePod filter and score through the named runners. It must come after
// SwapPool and before SwapStore. What goes wrong once pods are being scheduled goes to fail.
func SwapRunner(sched *scheduler.Scheduler, names []string, fail func(error)) ([]*runner_variants.Runner, error) {
	var all []*runner_variants.Runner
	byFramework := map[framework.Framework]*runner_variants.Runner{}
	for profile, f := range sched.Profiles {
		parts, err := partsOf(sched, f)
		if err == nil {
			byFramework[f], err = runner_variants.New(parts, names)
		}
		if err != nil {
			return nil, fmt.Errorf("swapping the runner of profile %s: %w", profile, err)
		}
		all = append(all, byFramework[f])
	}
	schedulePod := sched.SchedulePod
	sched.SchedulePod = func(ctx context.Context, f framework.Framework, state fwk.CycleState, pod *framework.QueuedPodInfo) (scheduler.ScheduleResult, error) {
		if runner := byFramework[f]; runner != nil {
			f = runner.Framework(state, pod.Pod)
		} else {
			fail(errors.New("the runner swap took no effect: the scheduler uses another framework"))
		}
		return schedulePod(ctx, f, state, pod)
	}
	return all, nil
}

func partsOf(sched *scheduler.Scheduler, f framework.Framework) (parts runner_variants.Parts, err error) {
	parts.Framework = f
	var scorers []fwk.ScorePlugin
	var startErr, nominatorErr error
	parts.NextStart, startErr = NextStart(sched)
	parts.NominatedNodes, nominatorErr = nominatedNodes(sched)
	if err := errors.Join(startErr, nominatorErr,
		read(f, "preFilterPlugins", &parts.PreFilters), read(f, "filterPlugins", &parts.Filters), read(f, "scorePlugins", &scorers),
		read(f, "scorePluginWeight", &parts.Weights), read(f, "metricsRecorder", &parts.Recorder),
	); err != nil {
		return parts, err
	}
	if parts.BareFilters, err = uncounted(parts.Filters, "FilterPlugin"); err != nil {
		return parts, err
	}
	parts.BareScorers, err = uncounted(scorers, "ScorePlugin")
	return parts, err
}

// uncounted takes each plugin out of the counter that upstream wraps around it.
func uncounted[Plugin any](counted []Plugin, embedded string) ([]Plugin, error) {
	bare := make([]Plugin, len(counted))
	for i, wrapper := range counted {
		plugin, err := field[Plugin](wrapper, embedded)
		if err != nil {
			return nil, err
		}
		bare[i] = *plugin
	}
	return bare, nil
}

// nominatedNodes asks once for all nodes what upstream asks, under two locks, for each.
func nominatedNodes(sched *scheduler.Scheduler) (func() sets.Set[string], error) {
	lock, lockErr := field[sync.RWMutex](sched.SchedulingQueue, "nLock")
	nominated, err := field[map[types.UID]string](sched.SchedulingQueue, "nominatedPodToNode")
	nodes := sets.New[string]()
	return func() sets.Set[string] {
		clear(nodes)
		lock.RLock()
		defer lock.RUnlock()
		for _, node := range *nominated {
			nodes.Insert(node)
		}
		return nodes
	}, errors.Join(lockErr, err)
}
