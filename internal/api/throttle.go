package api

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// A Throttle is a client's QPS limit, which can be changed while the client is in use.
// Its zero value has no limit.
type Throttle struct {
	limit   atomic.Pointer[limit]
	waiting atomic.Int64
	// follower, if not nil, gets a limit of its own of the same size.
	follower *Throttle
}

type limit struct {
	*rate.Limiter
	// lifted ends the waits under a limit that has been replaced.
	lifted context.Context
	lift   context.CancelFunc
	// from, if not nil, is when the limit comes into force.
	from atomic.Pointer[time.Time]
}

// inForce returns nil while requests go freely.
func (t *Throttle) inForce() *limit {
	current := t.limit.Load()
	if current != nil {
		if from := current.from.Load(); from != nil && time.Now().Before(*from) {
			return nil
		}
	}
	return current
}

// Limit sets the limit. A qps of 0 or less lifts it.
func (t *Throttle) Limit(qps float32, burst int) {
	var next *limit
	if qps > 0 {
		next = &limit{Limiter: rate.NewLimiter(rate.Limit(qps), max(burst, 1))}
		next.lifted, next.lift = context.WithCancel(context.Background())
	}
	if earlier := t.limit.Swap(next); earlier != nil {
		earlier.lift()
	}
	if t.follower != nil {
		t.follower.Limit(qps, burst)
	}
}

// Drain leaves nothing of the burst at the given time. Until then requests go freely, since one
// that reached the limiter would have it refill from that moment.
func (t *Throttle) Drain(at time.Time) {
	if current := t.limit.Load(); current != nil {
		current.from.Store(&at)
		// AllowN would spend nothing if a single token were missing.
		current.ReserveN(at, current.Burst())
	}
}

// Waiting counts the requests that are being held back.
func (t *Throttle) Waiting() int { return int(t.waiting.Load()) }

// Accept returns once a request may go.
func (t *Throttle) Accept() {
	if current := t.inForce(); current != nil {
		t.waiting.Add(1)
		defer t.waiting.Add(-1)
		// It fails only if the limit is lifted.
		_ = current.Wait(current.lifted)
	}
}

// Wait is Accept, as client-go calls it.
func (t *Throttle) Wait(ctx context.Context) error {
	t.Accept()
	return ctx.Err()
}

// TryAccept reports whether a request may go at once.
func (t *Throttle) TryAccept() bool {
	current := t.inForce()
	return current == nil || current.Allow()
}

// QPS is the limit, or 0.
func (t *Throttle) QPS() float32 {
	if current := t.limit.Load(); current != nil {
		return float32(current.Limit())
	}
	return 0
}

// Stop lifts the limit.
func (t *Throttle) Stop() { t.Limit(0, 0) }
