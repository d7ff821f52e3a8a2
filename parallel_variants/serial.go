package parallel_variants

import (
	"context"

	"k8s.io/client-go/util/workqueue"
)

// serial trades all parallelism for having no coordination: the caller runs the
// pieces in order. It is the mark that a parallel pool has to beat, and makes
// the filter search repeatable. Unlike upstream, PreBind plugins and evictions
// wait for one another within a call.
type serial struct{ perCall }

func newSerial(int) Pool { return serial{perCall{workers: 1}} }

func (p serial) Until(ctx context.Context, pieces int, do workqueue.DoWorkPieceFunc, operation string) {
	c := begin(ctx, p.workers, pieces, do, operation)
	defer c.end()
	c.run(span{0, pieces})
}
