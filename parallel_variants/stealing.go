package parallel_variants

import (
	"context"
	"sync"

	"k8s.io/client-go/util/workqueue"
)

// stealing trades a queue for each worker, and a search when it runs dry, for
// balance without a shared counter. Workers start with static's even shares,
// and an idle one takes the back half of another's.
//
// Like static, it changes which nodes are scored: the filter search keeps the
// first nodes that pass, and they come from several stretches of the list, not
// from its front. Here the stretches also depend on who steals when. Pods can
// land on other nodes than they would upstream.
type stealing struct{ perCall }

func newStealing(workers int) Pool { return stealing{perCall{workers}} }

func (p stealing) Until(ctx context.Context, pieces int, do workqueue.DoWorkPieceFunc, operation string) {
	c := begin(ctx, p.workers, pieces, do, operation)
	defer c.end()

	queues, batch := make([]deque, c.width), c.batch()
	for worker := range queues {
		queues[worker].left = c.share(worker)
	}
	c.fanOut(func(worker int, _ bool) span {
		own := &queues[worker]
		claimed := own.take(batch)
		for i := 1; claimed.len() == 0 && i < len(queues); i++ {
			if loot := queues[(worker+i)%len(queues)].steal(); loot.len() > 0 {
				own.refill(loot)
				claimed = own.take(batch)
			}
		}
		return claimed
	})
}

// deque is the pieces that one worker has yet to claim. It is padded to a
// 64-byte cache line, so that neighbours' locks don't contend.
type deque struct {
	mu   sync.Mutex
	left span
	// attended is set once the owner is running.
	attended bool
	_        [39]byte
}

// take gives the owner up to n pieces from the front.
func (d *deque) take(n int) span {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.attended = true
	taken := span{d.left.start, min(d.left.start+n, d.left.end)}
	d.left.start = taken.end
	return taken
}

// steal gives a thief the back half, or everything if the owner isn't running:
// with fewer cores than workers, most owners never start.
func (d *deque) steal() span {
	d.mu.Lock()
	defer d.mu.Unlock()
	loot := d.left
	if d.attended {
		loot.start += loot.len() / 2
	}
	d.left.end = loot.start
	return loot
}

func (d *deque) refill(loot span) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.left = loot
}
