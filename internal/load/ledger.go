package load

import (
	"slices"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/cyclebench/cyclebench/internal/result"
)

// latencyBuckets run from a millisecond to two minutes.
var latencyBuckets = prometheus.ExponentialBuckets(0.001, 2, 18)

// A ledger follows the pods that are due and not yet bound, and keeps only sums of the rest.
type ledger struct {
	start time.Time

	mu      sync.Mutex
	traffic Traffic
	// pending has when each pod was due, by its number.
	pending          map[int]time.Duration
	all, recent, lag histogram
	// late counts the bound pods that took longer than limit.
	late  int
	limit time.Duration
}

func newLedger(start time.Time, limit time.Duration) *ledger {
	return &ledger{
		start: start, limit: limit, pending: map[int]time.Duration{}, all: newHistogram(), recent: newHistogram(), lag: newHistogram(),
		traffic: Traffic{BoundWithin: make([]uint64, len(latencyBuckets))},
	}
}

func (l *ledger) edit(change func(*Traffic)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.traffic)
}

func (l *ledger) due(pod int, at time.Duration) {
	l.edit(func(t *Traffic) { t.Due, l.pending[pod] = t.Due+1, at })
}

// sent records how late a pod goes, unless pods have been withheld, which is not the generator's doing.
func (l *ledger) sent(due time.Duration) {
	l.edit(func(t *Traffic) {
		// The pods that were withheld are the oldest, so it is over once the last one due has gone.
		if t.Sent++; t.Withheld {
			t.Withheld = t.Sent < t.Due
		} else {
			l.lag.record(time.Since(l.start) - due)
		}
	})
}

// bound reports whether the pod was pending.
func (l *ledger) bound(pod int) (wasPending bool) {
	l.edit(func(t *Traffic) {
		var due time.Duration
		if due, wasPending = l.pending[pod]; !wasPending {
			return
		}
		delete(l.pending, pod)
		took := time.Since(l.start) - due
		l.all.record(took)
		l.recent.record(took)
		if t.Bound, t.Waited = t.Bound+1, t.Waited+took; took > l.limit {
			l.late++
		}
		for i := len(latencyBuckets) - 1; i >= 0 && took.Seconds() <= latencyBuckets[i]; i-- {
			t.BoundWithin[i]++
		}
	})
	return wasPending
}

// read also counts the pods that are past the limit, bound or not.
func (l *ledger) read(objective *Objective) (now *Traffic, late int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now, late = new(l.traffic), l.late
	now.At, now.BoundWithin, now.LagMs = time.Since(l.start), slices.Clone(now.BoundWithin), l.lag.ms(99)
	if l.recent.TotalCount() > 0 {
		now.Recent = &result.Latency{P50: l.recent.ms(50), P90: l.recent.ms(90), P99: l.recent.ms(99)}
	}
	// The emptied histogram serves for a moment as the sum of bound and pending pods.
	every := l.recent
	every.Reset()
	defer every.Reset()
	every.Merge(l.all.Histogram)
	for _, due := range l.pending {
		if every.record(now.At - due); now.At-due > l.limit {
			late++
		}
	}
	for _, percent := range result.Percents {
		now.Distribution = append(now.Distribution, result.Percentile{Percent: percent, Ms: every.ms(percent)})
	}
	if objective != nil {
		now.ObjectiveMs = every.ms(objective.Percent)
	}
	return now, late
}

// A histogram counts microseconds.
type histogram struct{ *hdrhistogram.Histogram }

func newHistogram() histogram {
	const significantDigits = 3
	return histogram{hdrhistogram.New(1, 2*MaxDuration.Microseconds(), significantDigits)}
}

func (h histogram) record(took time.Duration) {
	// No load lasts long enough for a value to be out of range.
	_ = h.RecordValue(max(took.Microseconds(), 1))
}

func (h histogram) ms(percent float64) float64 { return float64(h.ValueAtPercentile(percent)) / 1000 }
