package parallel_variants

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/sourcegraph/conc/panics"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/kubernetes/pkg/scheduler/metrics"
)

func TestMain(m *testing.M) {
	metrics.Register()
	if name, ok := os.LookupEnv(panicEnv); ok {
		panicIn(name)
		return
	}
	m.Run()
}

func forEachPool(t *testing.T, test func(*testing.T, Variant)) {
	for _, v := range All {
		t.Run(v.Name, func(t *testing.T) { test(t, v) })
	}
}

func TestPoolsConform(t *testing.T) {
	forEachPool(t, func(t *testing.T, v Variant) {
		if err := Check(v); err != nil {
			t.Error(err)
		}
	})
}

func TestNilContext(t *testing.T) {
	forEachPool(t, func(t *testing.T, v Variant) {
		pool := v.New(checkWorkers)
		defer pool.Close()
		var none context.Context
		var ran atomic.Int32
		pool.Until(none, 10, func(int) { ran.Add(1) }, checkOperation)
		if ran.Load() != 10 {
			t.Errorf("%d pieces ran, want 10", ran.Load())
		}
	})
}

func TestDequeFillsACacheLine(t *testing.T) {
	if unsafe.Sizeof(0) != 8 {
		t.Skip("the padding is sized for 64-bit machines")
	}
	if size := unsafe.Sizeof(deque{}); size != 64 {
		t.Errorf("a deque takes %d bytes, want 64", size)
	}
}

func TestStealingRelievesABlockedWorker(t *testing.T) {
	// Piece 0 waits for the last piece of its own share, which only a thief can run.
	const pieces, lastOfShare = 400, 400/checkWorkers - 1
	stolen := make(chan struct{})
	err := runAll(newStealing(checkWorkers), pieces, func(piece int) {
		switch piece {
		case lastOfShare:
			close(stolen)
		case 0:
			select {
			case <-stolen:
			case <-time.After(stuckAfter):
				t.Error("nobody stole from the blocked worker")
			}
		}
	})
	if err != nil {
		t.Error(err)
	}
}

func TestPersistentKeepsWorkersButShedsTheSurplus(t *testing.T) {
	pool := newPersistent(checkWorkers).(*persistent)
	defer pool.Close()
	const calls, pieces = 8, checkWorkers
	var arrived sync.WaitGroup
	arrived.Add(calls * pieces)
	if err := together(calls, func() error {
		return runAll(pool, pieces, func(int) { arrived.Done(); arrived.Wait() })
	}); err != nil {
		t.Fatal(err)
	}
	parked := 0
	for deadline := time.Now().Add(stuckAfter); parked < checkWorkers && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		pool.mu.Lock()
		parked = pool.parked
		pool.mu.Unlock()
	}
	if parked != checkWorkers {
		t.Errorf("%d workers are parked, want %d", parked, checkWorkers)
	}
}

// untilFunc is a broken Until, built on a sound pool.
type untilFunc func(ctx context.Context, sound Pool, pieces int, do workqueue.DoWorkPieceFunc, operation string)

type brokenPool struct {
	Pool
	until untilFunc
}

func (p *brokenPool) Until(ctx context.Context, pieces int, do workqueue.DoWorkPieceFunc, operation string) {
	p.until(ctx, p.Pool, pieces, do, operation)
}

func broken(until untilFunc) Variant {
	return Variant{Name: "broken", New: func(workers int) Pool { return &brokenPool{newAtomic(workers), until} }}
}

func oneCallAtATime() Variant {
	var mu sync.Mutex
	return broken(func(ctx context.Context, sound Pool, n int, do workqueue.DoWorkPieceFunc, op string) {
		mu.Lock()
		defer mu.Unlock()
		sound.Until(ctx, n, do, op)
	})
}

type unclosable struct{ Pool }

func (unclosable) Close() {}

type incomparable struct {
	Pool
	_ []int
}

func TestScenariosFindFaults(t *testing.T) {
	type do = workqueue.DoWorkPieceFunc
	tests := []struct {
		name, scenario, want string
		variant              Variant
	}{
		{"drops a piece", "every piece once", "ran 0 times", broken(func(ctx context.Context, sound Pool, n int, f do, op string) {
			sound.Until(ctx, max(0, n-1), f, op)
		})},
		{"repeats pieces", "concurrent calls", "ran 2 times", broken(func(ctx context.Context, sound Pool, n int, f do, op string) {
			sound.Until(ctx, n, func(piece int) { f(piece); f(piece) }, op)
		})},
		{"runs a piece of none", "every piece once", "out of range", broken(func(ctx context.Context, sound Pool, n int, f do, op string) {
			sound.Until(ctx, max(1, n), f, op)
		})},
		{"polls only at the start", "cancellation", "after cancellation", broken(func(ctx context.Context, sound Pool, n int, f do, op string) {
			if ctx.Err() == nil {
				sound.Until(context.WithoutCancel(ctx), n, f, op)
			}
		})},
		{"mislabels the gauge", "gauge", "rose by 0", broken(func(ctx context.Context, sound Pool, n int, f do, _ string) {
			sound.Until(ctx, n, f, "Other")
		})},
		{"has too many workers", "worker limit", "at once", Variant{New: func(n int) Pool { return newPerPiece(8 * n) }}},
		{"is secretly serial", "overlap", "stuck", Variant{New: newSerial}},
		{"can't nest", "nested calls", "stuck", oneCallAtATime()},
		{"starves calls", "blocked pieces", "stuck", oneCallAtATime()},
		{"holds a slice", "comparison", "can't be compared", Variant{New: func(n int) Pool { return incomparable{Pool: newAtomic(n)} }}},
		{"leaks workers", "close", "unexpected goroutines", Variant{New: func(n int) Pool { return unclosable{newPersistent(n)} }}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if test.want == "stuck" {
				defer func(d time.Duration) { stuckAfter = d }(stuckAfter)
				stuckAfter = 100 * time.Millisecond
			}
			i := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == test.scenario })
			if err := scenarios[i].try(test.variant); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want an error with %q", err, test.want)
			}
		})
	}
}

const (
	// panicEnv names the pool in which a subprocess of the test is to panic.
	panicEnv     = "PARALLEL_VARIANTS_PANIC_IN"
	panicMessage = "piece gave up"
)

var swallowing = broken(func(ctx context.Context, sound Pool, n int, do workqueue.DoWorkPieceFunc, op string) {
	sound.Until(ctx, n, func(piece int) { _ = panics.Try(func() { do(piece) }) }, op)
})

// panicIn panics in a piece that runs beside piece 0, and so on a worker in the
// pools whose caller takes piece 0.
func panicIn(name string) {
	v := swallowing
	if i := slices.IndexFunc(All, func(v Variant) bool { return v.Name == name }); i >= 0 {
		v = All[i]
	}
	reached := make(chan struct{})
	v.New(checkWorkers).Until(context.Background(), 2, func(piece int) {
		if piece == 1 {
			close(reached)
			panic(panicMessage)
		}
		if !v.Serial {
			<-reached
		}
	}, checkOperation)
	if v.Name != swallowing.Name {
		// A worker can release the caller before its panic ends the process.
		time.Sleep(stuckAfter)
	}
}

func diesOfPanic(t *testing.T, v Variant) (died bool, output []byte) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self)
	// The race detector otherwise waits a second before a clean exit.
	cmd.Env = append(os.Environ(), panicEnv+"="+v.Name, "GORACE=atexit_sleep_ms=0")
	output, err = cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return err != nil && strings.Contains(string(output), "panic: "+panicMessage), output
}

func TestNoPanicIsSwallowed(t *testing.T) {
	forEachPool(t, func(t *testing.T, v Variant) {
		if died, output := diesOfPanic(t, v); !died {
			t.Errorf("the process did not die of the piece's panic:\n%s", output)
		}
	})
	if died, output := diesOfPanic(t, swallowing); died {
		t.Errorf("a pool that swallows panics passed:\n%s", output)
	}
}
