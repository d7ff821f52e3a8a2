package parallel_variants

import (
	"context"

	"k8s.io/client-go/util/workqueue"
)

// static trades balance for workers that share nothing: each runs one even,
// contiguous share, so the call lasts as long as its slowest share.
//
// It changes which nodes are scored. The filter search keeps the first nodes
// that pass, which upstream draws from the front of the list and this pool from
// the front of whichever shares run. The next search still starts further on by
// the number of nodes tried, so it may try some again while others wait longer
// for a turn. Pods can land on other nodes than they would upstream.
type static struct{ perCall }

func newStatic(workers int) Pool { return static{perCall{workers}} }

func (p static) Until(ctx context.Context, pieces int, do workqueue.DoWorkPieceFunc, operation string) {
	c := begin(ctx, p.workers, pieces, do, operation)
	defer c.end()
	c.fanOut(func(worker int, first bool) span {
		if !first {
			return span{}
		}
		return c.share(worker)
	})
}
