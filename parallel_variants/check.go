package parallel_variants

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/sourcegraph/conc/panics"
	"k8s.io/kubernetes/pkg/scheduler/metrics"
)

const (
	checkWorkers   = 4
	checkOperation = "Check"
)

// stuckAfter is long enough that a busy machine isn't taken for a deadlock.
var stuckAfter = 20 * time.Second

// A scenario is given a fresh pool of checkWorkers workers.
type scenario struct {
	name string
	run  func(Variant, Pool) error
}

var scenarios = []scenario{
	{"every piece once", checkSizes},
	{"worker limit", checkWorkerLimit},
	{"cancellation", checkCancellation},
	{"nested calls", checkNesting},
	{"concurrent calls", checkConcurrentCalls},
	{"overlap", meet},
	{"blocked pieces", checkBlockedPieces},
	{"gauge", checkGauge},
	{"comparison", checkComparable},
	{"close", checkClose},
}

// Check reports the ways in which v breaks the contract in the package comment,
// or nil if it finds none. Run it under the race detector to catch data races
// too. It registers the scheduler's metrics, and it looks for leaks in the whole
// process, so nothing else should be starting goroutines.
//
// A panic may rightly end the process, so Check tries none. This package's tests
// do, in a subprocess for each pool in [All].
func Check(v Variant) error {
	metrics.Register()
	var faults []error
	for _, s := range scenarios {
		if err := s.try(v); err != nil {
			faults = append(faults, fmt.Errorf("pool %s: %s: %w", v.Name, s.name, err))
		}
	}
	return errors.Join(faults...)
}

func (s scenario) try(v Variant) error {
	done := make(chan error, 1)
	go func() {
		pool := v.New(checkWorkers)
		err := s.run(v, pool)
		pool.Close()
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(stuckAfter):
		return fmt.Errorf("stuck for %v", stuckAfter)
	}
}

// runAll makes one call, with work as each piece's body, and checks that every
// piece had run exactly once when it returned.
func runAll(pool Pool, pieces int, work func(piece int)) error {
	runs := make([]atomic.Int32, pieces)
	var strays atomic.Int32
	pool.Until(context.Background(), pieces, func(piece int) {
		if piece < 0 || piece >= pieces {
			strays.Add(1)
			return
		}
		work(piece)
		runs[piece].Add(1)
	}, checkOperation)
	if strays.Load() > 0 {
		return fmt.Errorf("a call of %d pieces ran one out of range", pieces)
	}
	for piece := range runs {
		if n := runs[piece].Load(); n != 1 {
			return fmt.Errorf("piece %d of %d ran %d times", piece, pieces, n)
		}
	}
	return nil
}

// yield is a piece that now and then lets other workers in, even on one core.
func yield(piece int) {
	if piece%16 == 0 {
		runtime.Gosched()
	}
}

// together runs f on n goroutines and returns one of their errors.
func together(n int, f func() error) error {
	faults := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { faults[i] = f() })
	}
	group.Wait()
	return cmp.Or(faults...)
}

func checkSizes(v Variant, _ Pool) error {
	var first error
	for _, workers := range []int{1, 2, 3, 16} {
		pool := v.New(workers)
		for _, pieces := range []int{0, 1, 2, 5, 15, 16, 17, 33, 500, 5003} {
			if err := runAll(pool, pieces, yield); err != nil && first == nil {
				first = fmt.Errorf("%d workers: %w", workers, err)
			}
		}
		pool.Close()
	}
	return first
}

func checkWorkerLimit(_ Variant, pool Pool) error {
	var running atomic.Int32
	var exceeded atomic.Bool
	err := runAll(pool, 8*checkWorkers, func(int) {
		if running.Add(1) > checkWorkers {
			exceeded.Store(true)
		}
		time.Sleep(time.Millisecond)
		running.Add(-1)
	})
	if exceeded.Load() {
		return fmt.Errorf("more than %d pieces ran at once", checkWorkers)
	}
	return err
}

func checkCancellation(_ Variant, pool Pool) error {
	const pieces = 5000
	// Several points, so that one falls inside a batch of any size.
	for _, after := range []int32{0, 1, 7, 500} {
		ctx, cancel := context.WithCancel(context.Background())
		// Each other worker may have polled just before the cancellation.
		allowed := int32(checkWorkers - 1)
		if after == 0 {
			allowed = 0
			cancel()
		}
		var started, finished, late atomic.Int32
		pool.Until(ctx, pieces, func(piece int) {
			if ctx.Err() != nil {
				late.Add(1)
			}
			if started.Add(1) == after {
				cancel()
				time.Sleep(time.Millisecond)
			}
			yield(piece)
			finished.Add(1)
		}, checkOperation)
		unfinished := started.Load() - finished.Load()
		cancel()
		if unfinished != 0 {
			return errors.New("a cancelled call returned while pieces were running")
		}
		if late.Load() > allowed {
			return fmt.Errorf("%d pieces started after cancellation, want at most %d", late.Load(), allowed)
		}
	}
	return nil
}

func checkNesting(_ Variant, pool Pool) error {
	var nest func(depth int) error
	nest = func(depth int) error {
		if depth == 0 {
			return runAll(pool, 20, yield)
		}
		faults := make([]error, 2*checkWorkers)
		if err := runAll(pool, len(faults), func(piece int) { faults[piece] = nest(depth - 1) }); err != nil {
			return err
		}
		return cmp.Or(faults...)
	}
	return nest(2)
}

func checkConcurrentCalls(_ Variant, pool Pool) error {
	return together(8, func() error {
		for pieces := range 60 {
			if err := runAll(pool, pieces, yield); err != nil {
				return err
			}
		}
		return nil
	})
}

// meet makes a call whose pieces all wait for each other. It has fewer pieces
// than workers, because from there on upstream puts two in a chunk.
func meet(v Variant, pool Pool) error {
	if v.Serial {
		return runAll(pool, checkWorkers, yield)
	}
	const pieces = checkWorkers - 1
	var arrived sync.WaitGroup
	arrived.Add(pieces)
	return runAll(pool, pieces, func(int) {
		arrived.Done()
		arrived.Wait()
	})
}

// checkBlockedPieces blocks more calls than there are workers, as binding
// goroutines can, and expects another call to get its workers all the same.
func checkBlockedPieces(v Variant, pool Pool) error {
	const calls = 2 * checkWorkers
	var blocked sync.WaitGroup
	blocked.Add(calls)
	release, done := make(chan struct{}), make(chan error)
	go func() {
		done <- together(calls, func() error {
			report := sync.OnceFunc(blocked.Done)
			return runAll(pool, checkWorkers, func(int) {
				report()
				<-release
			})
		})
	}()
	blocked.Wait()
	err := cmp.Or(runAll(pool, 500, yield), meet(v, pool))
	close(release)
	return cmp.Or(err, <-done)
}

func checkGauge(_ Variant, pool Pool) error {
	var before, during, after dto.Metric
	gauge := metrics.Goroutines.WithLabelValues(checkOperation)
	var once sync.Once
	var readErr error
	if err := errors.Join(
		gauge.Write(&before),
		runAll(pool, 100, func(int) { once.Do(func() { readErr = gauge.Write(&during) }) }),
		gauge.Write(&after),
	); err != nil || readErr != nil {
		return cmp.Or(err, readErr)
	}
	base := before.GetGauge().GetValue()
	if rise := during.GetGauge().GetValue() - base; rise < 1 || rise > checkWorkers {
		return fmt.Errorf("scheduler_goroutines rose by %v in a call, want 1 to %d", rise, checkWorkers)
	}
	if left := after.GetGauge().GetValue() - base; left != 0 {
		return fmt.Errorf("scheduler_goroutines is off by %v after a call", left)
	}
	return nil
}

func checkComparable(_ Variant, pool Pool) error {
	same, equal := pool, false
	if panics.Try(func() { equal = pool == same }) != nil || !equal {
		return fmt.Errorf("a %T can't be compared with ==", pool)
	}
	return nil
}

// checkClose closes a pool while it is in use, and goes on using it.
func checkClose(v Variant, _ Pool) error {
	initialCount := runtime.NumGoroutine()
	pool := v.New(checkWorkers)
	var closing sync.WaitGroup
	startClosing := sync.OnceFunc(func() { closing.Go(pool.Close) })
	err := together(4, func() error {
		return runAll(pool, 500, func(piece int) {
			if piece == 250 {
				startClosing()
			}
			yield(piece)
		})
	})
	closing.Wait()
	pool.Close()
	return cmp.Or(err, runAll(pool, 500, yield), meet(v, pool), waitForGoroutineExit(initialCount))
}

// waitForGoroutineExit counts goroutines, because the goroutineleak profile lists only those that
// are blocked for good, and a leaked worker may be spinning. The profile supplies their stacks.
func waitForGoroutineExit(expectedCount int) error {
	deadline := time.Now().Add(stuckAfter / 10)
	for runtime.NumGoroutine() > expectedCount {
		if time.Now().After(deadline) {
			var stacks strings.Builder
			err := pprof.Lookup("goroutineleak").WriteTo(&stacks, 1)
			return errors.Join(fmt.Errorf("%d unexpected goroutines after Close\n%s", runtime.NumGoroutine()-expectedCount, &stacks), err)
		}
		time.Sleep(time.Millisecond)
	}
	return nil
}
