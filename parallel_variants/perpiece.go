package parallel_variants

import (
	"context"
	"sync"

	"k8s.io/client-go/util/workqueue"
)

// perPiece trades a channel send and receive for every piece for the finest
// balance between workers. It is the scheduler's design of 2018, and keeps that
// design's costs: it queues every piece, however early the call is cancelled,
// and starts all its workers while the caller waits.
type perPiece struct{ perCall }

func newPerPiece(workers int) Pool { return perPiece{perCall{workers}} }

func (p perPiece) Until(ctx context.Context, pieces int, do workqueue.DoWorkPieceFunc, operation string) {
	c := begin(ctx, p.workers, pieces, do, operation)
	defer c.end()

	queue := make(chan int, pieces)
	for piece := range pieces {
		queue <- piece
	}
	close(queue)

	var workers sync.WaitGroup
	for range c.width {
		workers.Go(func() {
			for piece := range queue {
				if c.cancelled() {
					return
				}
				do(piece)
			}
		})
	}
	workers.Wait()
}
