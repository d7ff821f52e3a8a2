package bench_test

import (
	"fmt"
	"testing"

	"github.com/cyclebench/cyclebench/bench"
	"github.com/cyclebench/cyclebench/cyclestate_variants"
	"github.com/cyclebench/cyclebench/parallel_variants"
	"github.com/cyclebench/cyclebench/runner_variants"
)

func BenchmarkSchedulerStore(b *testing.B) {
	for _, store := range cyclestate_variants.All {
		benchmarkArm(b, "store="+store.Name, "store="+store.Name)
	}
}

func BenchmarkSchedulerPool(b *testing.B) {
	for _, pool := range parallel_variants.All {
		benchmarkArm(b, "pool="+pool.Name, "pool="+pool.Name)
	}
}

func benchmarkArm(b *testing.B, name, arm string) {
	for _, nodes := range []int{100, 5000} {
		b.Run(fmt.Sprintf("nodes=%d/%s", nodes, name), func(b *testing.B) {
			bench.Run(b, bench.WithWorkload("builtin", fmt.Sprintf("Replicas/%dNodes", nodes)), bench.WithArm(arm))
		})
	}
}

func BenchmarkSchedulerRunner(b *testing.B) {
	benchmarkArm(b, "runner=none", "stock")
	for _, runner := range runner_variants.All {
		benchmarkArm(b, "runner="+runner.Name, "runner="+runner.Name)
	}
	benchmarkArm(b, "runner=tuned", "tuned")
}

func BenchmarkSchedulerSize(b *testing.B) {
	for _, nodes := range []string{"100", "5000", "50000"} {
		b.Run("nodes="+nodes, func(b *testing.B) {
			bench.Run(b, bench.WithWorkload("builtin", "MixedNodes/100Nodes"), bench.WithParam("nodes", nodes))
		})
	}
}
