package parallel_variants

import (
	"context"
	"slices"
	"sync"

	"k8s.io/client-go/util/workqueue"
)

// persistent trades idle goroutines, a lock that all calls share and the need
// for Close for workers that are already there, with grown stacks. Pieces go
// out in ascending batches, as in atomicPool.
//
// The caller runs pieces and waits only for the workers that came to help, so a
// short call ends without ever yielding its core, and a nested one can't
// deadlock. When no worker is parked the pool starts another, so blocked pieces
// take none from other calls; the surplus exits when it runs out of work.
//
// Idle workers park at once. Spinning would save some wake-ups, but with the
// cores that the collector and the binding goroutines need.
type persistent struct {
	workers int
	running sync.WaitGroup

	mu   sync.Mutex
	wake sync.Cond
	jobs []*job
	// parked workers wait on wake. Summoned ones were woken or started, and have
	// yet to look at jobs. While any job wants help, at least one is summoned.
	parked, summoned int
	closed           bool
}

// job is a call that workers may join.
type job struct {
	call
	// seats is how many more workers may join. The pool's lock guards it.
	seats   int
	helpers sync.WaitGroup
	// Claiming a batch must not evict the fields that are read for every piece.
	_    [64]byte
	next cursor
}

func newPersistent(workers int) Pool {
	p := &persistent{workers: workers}
	p.wake.L = &p.mu
	return p
}

func (p *persistent) Until(ctx context.Context, pieces int, do workqueue.DoWorkPieceFunc, operation string) {
	c := begin(ctx, p.workers, pieces, do, operation)
	defer c.end()
	if c.width <= 1 {
		c.run(span{0, pieces})
		return
	}
	j := &job{call: c, seats: c.width - 1, next: cursor{pieces: pieces, batch: c.batch()}}
	if !p.post(j) {
		j.fanOutFrom(&j.next)
		return
	}
	func() {
		defer p.withdraw(j) // Even after a panic, or the pool would hold j for good.
		j.drain()
	}()
	j.helpers.Wait()
}

func (p *persistent) Close() {
	p.mu.Lock()
	p.closed = true
	p.summoned += p.parked
	p.parked = 0
	p.wake.Broadcast()
	p.mu.Unlock()
	p.running.Wait()
}

// post offers j to the workers, and reports false if the pool is closed.
func (p *persistent) post(j *job) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return false
	}
	p.jobs = append(p.jobs, j)
	p.summon()
	return true
}

// withdraw lets no more workers join j.
func (p *persistent) withdraw(j *job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.Index(p.jobs, j)
	p.jobs = slices.Delete(p.jobs, i, i+1)
}

// summon has workers come and look at the jobs. Those still on their way for an
// earlier call count, so a run of short calls wakes few. It needs the lock.
func (p *persistent) summon() {
	for ; p.summoned < recruits; p.summoned++ {
		if p.parked > 0 {
			p.parked--
			p.wake.Signal()
		} else {
			p.running.Go(p.work)
		}
	}
}

// wanting returns the oldest job that could use another worker, or nil. It
// needs the lock.
func (p *persistent) wanting() *job {
	for _, j := range p.jobs {
		if j.seats > 0 && !j.next.exhausted() && !j.cancelled() {
			return j
		}
	}
	return nil
}

func (p *persistent) work() {
	p.mu.Lock()
	for {
		p.summoned--
		for j := p.wanting(); j != nil; j = p.wanting() {
			j.seats--
			j.helpers.Add(1)
			// This worker may be about to block, so it passes the summons on.
			if p.wanting() != nil {
				p.summon()
			}
			p.mu.Unlock()
			j.help()
			p.mu.Lock()
		}
		if p.closed || p.parked >= p.workers {
			p.mu.Unlock()
			return
		}
		p.parked++
		p.wake.Wait()
	}
}

func (j *job) help() {
	defer j.helpers.Done() // Even if a piece ends its goroutine, as t.Fatal does.
	j.drain()
}

func (j *job) drain() {
	for {
		if s := j.next.claim(); s.len() == 0 || !j.run(s) {
			return
		}
	}
}
