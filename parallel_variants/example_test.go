package parallel_variants_test

import (
	"context"
	"fmt"

	"k8s.io/client-go/util/workqueue"
	"k8s.io/kubernetes/pkg/scheduler/metrics"

	"github.com/cyclebench/cyclebench/parallel_variants"
)

// Each piece writes to its own slot, so the pieces need no lock.
func Example() {
	metrics.Register()
	pool := parallel_variants.All[0].New(16)
	defer pool.Close()

	scores := make([]int, 5)
	pool.Until(context.Background(), len(scores), func(node int) { scores[node] = 10 * node }, metrics.Score)
	fmt.Println(scores)
	// Output: [0 10 20 30 40]
}

// careless ignores cancellation.
type careless struct{ parallel_variants.Pool }

func (c careless) Until(ctx context.Context, pieces int, do workqueue.DoWorkPieceFunc, operation string) {
	c.Pool.Until(context.WithoutCancel(ctx), pieces, do, operation)
}

func ExampleCheck() {
	fmt.Println(parallel_variants.Check(parallel_variants.Variant{
		Name: "careless",
		New:  func(workers int) parallel_variants.Pool { return careless{parallel_variants.All[0].New(workers)} },
	}))
	// Output: pool careless: cancellation: 5000 pieces started after cancellation, want at most 0
}
