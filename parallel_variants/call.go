package parallel_variants

import (
	"context"
	"sync"

	"k8s.io/client-go/util/workqueue"
	basemetrics "k8s.io/component-base/metrics"
	"k8s.io/kubernetes/pkg/scheduler/metrics"
)

// perCall is embedded by the pools whose goroutines all end with the call that
// started them.
type perCall struct{ workers int }

func (perCall) Close() {}

// span is the pieces from start up to, but not including, end.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// call is one call of Until.
type call struct {
	pieces int
	// width is the most workers that the call may use, its caller included.
	width int
	do    workqueue.DoWorkPieceFunc
	stop  <-chan struct{}
	gauge basemetrics.GaugeMetric
}

// begin counts a call's workers in upstream's gauge until end is called.
func begin(ctx context.Context, workers, pieces int, do workqueue.DoWorkPieceFunc, operation string) call {
	c := call{pieces: pieces, width: min(workers, pieces), do: do, gauge: metrics.Goroutines.WithLabelValues(operation)}
	if ctx != nil { // Upstream accepts a nil context.
		c.stop = ctx.Done()
	}
	c.gauge.Add(float64(c.width))
	return c
}

func (c *call) end() { c.gauge.Add(-float64(c.width)) }

// cancelled takes no lock and writes nothing, so workers don't contend on it.
func (c *call) cancelled() bool {
	select {
	case <-c.stop:
		return true
	default:
		return false
	}
}

// run runs the pieces of s in order, and reports whether it got through them.
func (c *call) run(s span) bool {
	for piece := s.start; piece < s.end; piece++ {
		if c.cancelled() {
			return false
		}
		c.do(piece)
	}
	return true
}

// share is a worker's part of an even split. None is empty.
func (c *call) share(worker int) span {
	return span{worker * c.pieces / c.width, (worker + 1) * c.pieces / c.width}
}

// batch is how many pieces to claim at once: enough to make claiming cheap
// beside the cheapest pieces, few enough that the workers finish together. A
// small call, whose pieces may block, is claimed piece by piece.
func (c *call) batch() int {
	const largest = 32
	return max(1, min(largest, c.pieces/max(1, 2*c.width)))
}

// recruits is how many workers are summoned at a time. Go holds the goroutine
// readied last for the current core, and idle cores pause before taking it.
// Readying a second frees the first to be taken at once.
const recruits = 2

// claimFunc gives a worker its next pieces, or an empty span when it is done.
// first is set on each worker's first claim.
type claimFunc func(worker int, first bool) span

// fanOut runs the call on up to width workers and waits for them.
//
// The caller is worker 0, because it is already running on a grown stack. The
// others form a tree, in which a worker starts its children only if it finds
// work. So few start when the cores are busy, and all do when pieces block.
func (c *call) fanOut(claim claimFunc) {
	if c.pieces == 0 {
		return
	}
	t := team{call: *c, claim: claim}
	t.work(0)
	t.helpers.Wait()
}

type team struct {
	call
	claim   claimFunc
	helpers sync.WaitGroup
}

func (t *team) work(worker int) {
	s := t.claim(worker, true)
	if s.len() == 0 || t.cancelled() {
		return
	}
	eldest := recruits*worker + 1
	for child := eldest; child < min(eldest+recruits, t.width); child++ {
		t.helpers.Go(func() { t.work(child) })
	}
	for s.len() > 0 && t.run(s) {
		s = t.claim(worker, false)
	}
}
