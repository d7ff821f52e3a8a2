//go:build !nostores

package variant

import (
	"github.com/cyclebench/cyclebench/cyclestate_variants"
	"github.com/cyclebench/cyclebench/internal/seam"
)

func init() { builtinLoaders = append(builtinLoaders, loadStores) }

func loadStores(registry *Registry) {
	for _, store := range cyclestate_variants.All {
		registry.Stores = append(registry.Stores, Variant{Name: store.Name, Install: func(target Target) error {
			return seam.SwapStore(target.Scheduler, store.New, target.Fail)
		}})
	}
}
