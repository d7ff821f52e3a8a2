//go:build !nopools

package seam

import (
	"fmt"

	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/parallelize"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
)

// SwapPool puts pool wherever the scheduler holds one: in each framework, and in each plugin
// that took a copy when it was built. It must come before the swaps that wrap frameworks.
func SwapPool(sched *scheduler.Scheduler, pool fwk.Parallelizer) error {
	for profile, f := range sched.Profiles {
		if err := swapFrameworkPool(f, pool); err != nil {
			return fmt.Errorf("swapping the pool of profile %s: %w", profile, err)
		}
	}
	return nil
}

func swapFrameworkPool(f framework.Framework, pool fwk.Parallelizer) error {
	own, err := field[fwk.Parallelizer](f, "parallelizer")
	if err != nil {
		return err
	}
	*own = pool
	if f.Parallelizer() != pool {
		return fmt.Errorf("the framework still hands out a %T", f.Parallelizer())
	}
	plugins, err := field[map[string]fwk.Plugin](f, "pluginsMap")
	if err != nil {
		return err
	}
	for name, plugin := range *plugins {
		copies := fieldsOfType[fwk.Parallelizer](plugin)
		for _, held := range copies {
			*held = pool
		}
		knownToHoldOne := name == names.InterPodAffinity || name == names.PodTopologySpread
		if knownToHoldOne && len(copies) == 0 || len(fieldsOfType[parallelize.Parallelizer](plugin)) > 0 {
			return fmt.Errorf("plugin %s holds its pool in a way that cannot be swapped", name)
		}
	}
	return nil
}
