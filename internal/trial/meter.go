package trial

import (
	"context"
	"errors"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/prometheus/client_golang/prometheus"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	schedulermetrics "k8s.io/kubernetes/pkg/scheduler/metrics"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/variant"
)

// The process's running totals.
const (
	cpuNanoseconds = iota
	allocatedBytes
	allocations
	collections
	pluginCalls
	nodesFiltered
	cacheLookups
	cacheHits
	counterCount
)

type counters [counterCount]int64

// A meter adds up the measured phases. Within a phase, its clock runs only during turns.
type meter struct {
	nodes  atomic.Int64
	caches []variant.CacheCounter
	// phaseStart is nil between phases.
	phaseStart *counters
	totals     counters

	mu sync.Mutex
	// turnStart is zero between turns.
	turnStart time.Time
	elapsed   time.Duration
	// busy is the part of it that went on cycles.
	busy time.Duration
	// cycles needs a finer scale than upstream's histograms, whose first bucket is 1 ms.
	cycles  *hdrhistogram.Histogram
	history history
}

// A history is how the current phase went over time.
type history struct {
	// offset is the time of the phases before.
	offset        time.Duration
	boundBySecond []float64
	heapMB        []float64
}

// intoPhase needs the lock, and a running turn.
func (m *meter) intoPhase() time.Duration {
	return m.elapsed - m.history.offset + time.Since(m.turnStart)
}

func (m *meter) recordBinding() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.turnStart.IsZero() {
		return
	}
	second := int(m.intoPhase().Seconds())
	for len(m.history.boundBySecond) <= second {
		m.history.boundBySecond = append(m.history.boundBySecond, 0)
	}
	m.history.boundBySecond[second]++
}

// sampleHeap needs the lock. Called after every cycle, it reads twice a second, as scheduler_perf does.
func (m *meter) sampleHeap() {
	if m.intoPhase() >= time.Duration(len(m.history.heapMB))*time.Second/2 {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/unused:bytes"}}
		metrics.Read(heap)
		m.history.heapMB = append(m.history.heapMB, float64(heap[0].Value.Uint64()+heap[1].Value.Uint64())/(1<<20))
	}
}

// takeHistory returns the phase that has just ended, and its length.
func (m *meter) takeHistory() (history, time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	ended := m.history
	m.history = history{offset: m.elapsed}
	return ended, m.elapsed - ended.offset
}

func newMeter() *meter {
	const significantDigits = 3
	return &meter{cycles: hdrhistogram.New(1, int64(time.Hour), significantDigits)}
}

func (m *meter) countNodes(sched *scheduler.Scheduler) {
	schedulePod := sched.SchedulePod
	sched.SchedulePod = func(ctx context.Context, f framework.Framework, state fwk.CycleState, pod *framework.QueuedPodInfo) (scheduler.ScheduleResult, error) {
		found, err := schedulePod(ctx, f, state, pod)
		m.nodes.Add(int64(found.EvaluatedNodes))
		if noFit, ok := errors.AsType[*framework.FitError](err); ok && noFit.Diagnosis.NodeToStatus != nil {
			m.nodes.Add(int64(noFit.Diagnosis.NodeToStatus.Len()))
		}
		return found, err
	}
}

func (m *meter) read() *counters {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	now := &counters{
		cpuNanoseconds: int64(cpuTime()),
		allocatedBytes: int64(memory.TotalAlloc),
		allocations:    int64(memory.Mallocs),
		collections:    int64(memory.NumGC),
		pluginCalls:    countPluginCalls(),
		nodesFiltered:  m.nodes.Load(),
	}
	for _, cache := range m.caches {
		lookups, hits := cache.CacheUse()
		now[cacheLookups] += lookups
		now[cacheHits] += hits
	}
	return now
}

func countPluginCalls() (calls int64) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(schedulermetrics.PluginEvaluationTotal.CounterVec)
	// One counter vector, on its own, cannot be inconsistent.
	families, _ := registry.Gather()
	for _, family := range families {
		for _, series := range family.GetMetric() {
			calls += int64(series.GetCounter().GetValue())
		}
	}
	return calls
}

func (m *meter) startPhase() { m.phaseStart = m.read() }

func (m *meter) endPhase() {
	m.add(m.read())
	m.phaseStart = nil
}

func (m *meter) add(end *counters) {
	for i := range m.totals {
		m.totals[i] += end[i] - m.phaseStart[i]
	}
}

func (m *meter) startTurn() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turnStart = time.Now()
}

// endTurn first spins for the handicap's share of the phase so far.
func (m *meter) endTurn(handicap float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if handicap > 0 {
		spinUntil(time.Now().Add(time.Duration(handicap * float64(m.intoPhase()))))
	}
	m.elapsed += time.Since(m.turnStart)
	m.turnStart = time.Time{}
}

func spinUntil(end time.Time) {
	for time.Now().Before(end) {
		continue
	}
}

func (m *meter) recordCycle(start time.Time) {
	took := time.Since(start)
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.turnStart.IsZero() {
		// A cycle of over an hour is not recorded; the trial has been given up long before.
		_ = m.cycles.RecordValue(int64(took))
		m.busy += took
		m.sampleHeap()
	}
}

func (m *meter) busyTime() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.busy
}

// A checkpoint is a moment that the meter can go back to.
type checkpoint struct {
	time     time.Time
	counters *counters
}

func (m *meter) checkpoint(at time.Time) *checkpoint {
	if m.phaseStart == nil {
		return &checkpoint{time: at}
	}
	return &checkpoint{at, m.read()}
}

// rewind leaves out what has happened since the checkpoint: a wait that led to nothing.
func (m *meter) rewind(to *checkpoint) {
	if to.counters == nil {
		return
	}
	m.add(to.counters)
	m.startPhase()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turnStart = time.Now().Add(-max(to.time.Sub(m.turnStart), 0))
}

func (m *meter) cycleDistribution() (distribution []result.Percentile) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, percent := range result.Percents {
		distribution = append(distribution, result.Percentile{Percent: percent, Ms: float64(m.cycles.ValueAtPercentile(percent)) / 1e6})
	}
	return distribution
}

// fill sets a measurement's times and costs.
func (m *meter) fill(into *result.Measurement) {
	m.mu.Lock()
	defer m.mu.Unlock()
	into.Elapsed, into.CPU = m.elapsed, time.Duration(m.totals[cpuNanoseconds])
	into.CycleP50, into.CycleP99 = time.Duration(m.cycles.ValueAtPercentile(50)), time.Duration(m.cycles.ValueAtPercentile(99))
	into.Bytes, into.Allocs, into.Collections = m.totals[allocatedBytes], m.totals[allocations], m.totals[collections]
	into.NodesFiltered, into.PluginCalls = m.totals[nodesFiltered], m.totals[pluginCalls]
	into.CacheLookups, into.CacheHits = m.totals[cacheLookups], m.totals[cacheHits]
}
