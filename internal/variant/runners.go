//go:build !norunners

package variant

import (
	"github.com/cyclebench/cyclebench/internal/seam"
	"github.com/cyclebench/cyclebench/runner_variants"
)

func init() { builtinLoaders = append(builtinLoaders, loadRunners) }

func loadRunners(registry *Registry) {
	for _, runner := range runner_variants.All {
		registry.RunnerNames = append(registry.RunnerNames, runner.Name)
	}
	registry.installRunners = func(target Target, names []string) (caches []CacheCounter, err error) {
		runners, err := seam.SwapRunner(target.Scheduler, names, target.Fail)
		for _, runner := range runners {
			caches = append(caches, runner)
		}
		return caches, err
	}
}
