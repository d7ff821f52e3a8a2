package parallel_variants

import (
	"context"
	"sync/atomic"

	"k8s.io/client-go/util/workqueue"
)

// atomicPool trades one contended counter for needing no queue: workers claim
// batches by adding to it, so a call costs the same to set up at any size.
// Batches go out in ascending order, as upstream's chunks do.
type atomicPool struct{ perCall }

func newAtomic(workers int) Pool { return atomicPool{perCall{workers}} }

func (p atomicPool) Until(ctx context.Context, pieces int, do workqueue.DoWorkPieceFunc, operation string) {
	c := begin(ctx, p.workers, pieces, do, operation)
	defer c.end()
	c.fanOutFrom(&cursor{pieces: pieces, batch: c.batch()})
}

// fanOutFrom is fanOut with every worker claiming from next.
func (c *call) fanOutFrom(next *cursor) {
	c.fanOut(func(int, bool) span { return next.claim() })
}

// cursor hands out a call's pieces in batches.
type cursor struct {
	pieces, batch int
	claimed       atomic.Int64
}

func (c *cursor) claim() span {
	end := int(c.claimed.Add(int64(c.batch)))
	return span{min(end-c.batch, c.pieces), min(end, c.pieces)}
}

func (c *cursor) exhausted() bool { return c.claimed.Load() >= int64(c.pieces) }
