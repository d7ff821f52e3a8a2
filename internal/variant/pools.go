//go:build !nopools

package variant

import (
	"github.com/cyclebench/cyclebench/internal/seam"
	"github.com/cyclebench/cyclebench/parallel_variants"
)

func init() { builtinLoaders = append(builtinLoaders, loadPools) }

func loadPools(registry *Registry) {
	for _, variant := range parallel_variants.All {
		registry.Pools = append(registry.Pools, Variant{Name: variant.Name, Install: func(target Target) error {
			pool := variant.New(target.WorkerCount)
			target.OnStop(pool.Close)
			return seam.SwapPool(target.Scheduler, pool)
		}})
	}
}
