package bench_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"k8s.io/kubernetes/pkg/scheduler/framework/parallelize"
	"k8s.io/kubernetes/pkg/scheduler/metrics"

	"github.com/cyclebench/cyclebench/parallel_variants"
)

// pieceCost is an amount of arithmetic. Its name is the time it takes at about
// 3 GHz: the amount is fixed, not calibrated, so that every run does the same work.
type pieceCost struct {
	name  string
	steps int
}

var (
	cheapPiece  = pieceCost{"10ns", 8}
	usualPiece  = pieceCost{"1us", 750}
	costlyPiece = pieceCost{"10us", 7500}
)

// poolCall is the shape of one call of Until.
type poolCall struct {
	pieces int
	cost   pieceCost
	// skewed makes the first sixteenth of the pieces 16 times as costly.
	skewed bool
	// stopAfter, unless zero, cancels the call once so many pieces have run.
	stopAfter int
}

// The calls that the scheduler makes for one pod on 5,000 nodes.
var (
	filterCall    = poolCall{pieces: 5000, cost: usualPiece, stopAfter: 500}
	scoreCall     = poolCall{pieces: 500, cost: usualPiece}
	normalizeCall = poolCall{pieces: 5, cost: usualPiece}
	weighCall     = poolCall{pieces: 500, cost: cheapPiece}
)

func (c poolCall) String() string {
	skew, stop := "none", "never"
	if c.skewed {
		skew = "front"
	}
	if c.stopAfter > 0 {
		stop = fmt.Sprint(c.stopAfter)
	}
	return fmt.Sprintf("pieces=%d/cost=%s/skew=%s/stop=%s", c.pieces, c.cost.name, skew, stop)
}

// run leaves each piece's result in results, so that the compiler keeps the work.
func (c poolCall) run(ctx context.Context, pool parallel_variants.Pool, results []uint64) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var ran atomic.Int64
	pool.Until(ctx, c.pieces, func(piece int) {
		steps := c.cost.steps
		if c.skewed && piece < c.pieces/16 {
			steps *= 16
		}
		x := uint64(piece)
		for range steps {
			x = x*x + 1
		}
		results[piece] = x
		if c.stopAfter > 0 && ran.Add(1) == int64(c.stopAfter) {
			cancel()
		}
	}, metrics.Filter)
}

// benchPools times calls, made in order as one operation, on each pool.
func benchPools(b *testing.B, calls ...poolCall) {
	metrics.Register()
	most := 0
	for _, call := range calls {
		most = max(most, call.pieces)
	}
	for _, variant := range parallel_variants.All {
		b.Run("pool="+variant.Name, func(b *testing.B) {
			pool := variant.New(parallelize.DefaultParallelism)
			defer pool.Close()
			ctx, results := b.Context(), make([]uint64, most)
			b.ReportAllocs()
			for b.Loop() {
				for _, call := range calls {
					call.run(ctx, pool, results)
				}
			}
		})
	}
}

// BenchmarkPool times one call of Until.
func BenchmarkPool(b *testing.B) {
	for _, call := range []poolCall{
		{pieces: 1, cost: usualPiece},
		normalizeCall,
		weighCall,
		scoreCall,
		{pieces: 500, cost: usualPiece, skewed: true},
		{pieces: 500, cost: costlyPiece},
		{pieces: 5000, cost: usualPiece},
		filterCall,
	} {
		b.Run(call.String(), func(b *testing.B) { benchPools(b, call) })
	}
}

// BenchmarkPoolCycle times the four calls that one pod makes.
func BenchmarkPoolCycle(b *testing.B) {
	benchPools(b, filterCall, scoreCall, normalizeCall, weighCall)
}
