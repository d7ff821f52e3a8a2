package trial

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/scheduler"

	"github.com/cyclebench/cyclebench/internal/kube"
)

// A gate stands between the queue and the scheduling loop. When it is shut, the loop takes the
// next measured pod from the queue and holds it; other pods pass. It also times the cycles.
type gate struct {
	mu sync.Mutex
	// shutsAt is zero for a gate that stays open.
	shutsAt time.Time
	// inTurn keeps it open past that time until the collector is at rest.
	inTurn    bool
	collector collectorWatch
	holding   atomic.Bool
	// heldSince is when the loop was last held.
	heldSince time.Time
	release   chan struct{}
	// cycleStart belongs to the scheduling loop.
	cycleStart time.Time
}

func newGate(ctx context.Context, sched *scheduler.Scheduler, pods *tracker, meter *meter) *gate {
	g := &gate{release: make(chan struct{}, 1)}
	pop := *kube.Pop(sched)
	*kube.Pop(sched) = func(logger klog.Logger) (kube.Queued, error) {
		if !g.cycleStart.IsZero() {
			meter.recordCycle(g.cycleStart)
			g.cycleStart = time.Time{}
		}
		entity, err := pop(logger)
		if err != nil || entity == nil {
			return entity, err
		}
		if pods.isMeasured(entity) && g.hold() {
			pods.wake()
			select {
			case <-g.release:
			case <-ctx.Done():
				return nil, nil
			}
		}
		pods.popped(entity)
		g.cycleStart = time.Now()
		return entity, nil
	}
	return g
}

func (g *gate) hold() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	shut := !g.shutsAt.IsZero() && !time.Now().Before(g.shutsAt)
	if shut && g.inTurn {
		shut = !g.collector.mustWait(readCollector())
	}
	if shut {
		g.heldSince = time.Now()
	}
	g.holding.Store(shut)
	return shut
}

// heldFor is 0 unless the loop is being held.
func (g *gate) heldFor() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.holding.Load() {
		return 0
	}
	return time.Since(g.heldSince)
}

func (g *gate) shut() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.shutsAt, g.inTurn = time.Now(), false
}

// open lets pods through for a turn or, given 0, for good.
func (g *gate) open(turn time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.shutsAt, g.inTurn = time.Time{}, turn > 0
	if g.inTurn {
		g.shutsAt = time.Now().Add(turn)
	}
	if g.holding.Swap(false) {
		g.release <- struct{}{}
	}
}
