package trial

import (
	"fmt"
	"math/rand"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/cyclebench/cyclebench/internal/arm"
)

// applyRuntime sets the arm's Go runtime settings, and returns what undoes that.
func applyRuntime(settings arm.Settings) (restore func()) {
	var procs, gogc int
	if settings.Procs > 0 {
		procs = runtime.GOMAXPROCS(settings.Procs)
	}
	if settings.GOGC > 0 {
		gogc = debug.SetGCPercent(settings.GOGC)
	}
	return func() {
		if settings.Procs > 0 {
			runtime.GOMAXPROCS(procs)
		}
		if settings.GOGC > 0 {
			debug.SetGCPercent(gogc)
		}
	}
}

// SeedableRandom is the GODEBUG setting without which a trial cannot seed upstream's random choices.
const SeedableRandom = "randseednop=0"

// seedUpstream fixes which tenth of the cycles get their plugins timed. Those cost much more than
// the rest, so left to chance, their number is a large part of the spread between trials.
func seedUpstream(seed int64) {
	rand.Seed(seed) //nolint:staticcheck // Upstream draws from the global source.
}

// CheckRandomSeeding returns an error if seedUpstream would have no effect. No other goroutine may
// be drawing from math/rand's global source.
func CheckRandomSeeding() error {
	// A source that is left with a fixed seed would repeat itself in every set-up.
	seed := rand.Int63()
	seedUpstream(seed)
	if rand.Int63() != rand.New(rand.NewSource(seed)).Int63() {
		return fmt.Errorf("in %s, rand.Seed does not seed math/rand's global source under GODEBUG=%s, so paired trials would not time the same cycles",
			runtime.Version(), SeedableRandom)
	}
	return nil
}

// runtimeMetricKinds has the runtime metrics that a trial reads.
var runtimeMetricKinds = map[string]metrics.ValueKind{
	"/gc/cycles/total:gc-cycles":            metrics.KindUint64,
	"/gc/heap/goal:bytes":                   metrics.KindUint64,
	"/gc/heap/live:bytes":                   metrics.KindUint64,
	"/memory/classes/heap/objects:bytes":    metrics.KindUint64,
	"/memory/classes/heap/unused:bytes":     metrics.KindUint64,
	"/sched/goroutines/runnable:goroutines": metrics.KindUint64,
	"/sched/goroutines/running:goroutines":  metrics.KindUint64,
	"/sched/pauses/total/gc:seconds":        metrics.KindFloat64Histogram,
}

// checkRuntime returns an error if this version of Go breaks what a trial assumes of its runtime.
var checkRuntime = sync.OnceValue(func() error {
	if err := checkMetricKinds(runtimeMetricKinds); err != nil {
		return err
	}
	return checkPausesPerGC(func() collectorCounts {
		runtime.GC()
		return readCollector()
	})
})

func checkMetricKinds(expected map[string]metrics.ValueKind) error {
	for name, kind := range expected {
		sample := []metrics.Sample{{Name: name}}
		metrics.Read(sample)
		if sample[0].Value.Kind() != kind {
			return fmt.Errorf("%s has removed the runtime metric %s, or changed its type", runtime.Version(), name)
		}
	}
	return nil
}

// checkPausesPerGC tests the assumption of collectorWatch, that a GC cycle pauses the program twice.
// A rare cycle needs a third pause, so one conforming cycle in several is enough.
func checkPausesPerGC(runGC func() collectorCounts) error {
	const attemptCount = 10
	before := runGC()
	for range attemptCount {
		after := runGC()
		if after.finished > before.finished && after.pauses-before.pauses == 2*(after.finished-before.finished) {
			return nil
		}
		before = after
	}
	return fmt.Errorf("in %s, a GC cycle does not pause the program exactly twice, so a turn could end during one and bias the ratio", runtime.Version())
}
