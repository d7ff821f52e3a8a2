package load

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/cyclebench/cyclebench/internal/result"
)

// A Record collects one load's readings as they come, so that a failure loses none. It is safe for concurrent use.
type Record struct {
	Plan
	Workload, Arm string
	// Remote is set if the API server is a process of its own. Cores are what all processes share.
	Remote bool
	Cores  int

	mu        sync.Mutex
	nodes     int
	traffic   []*Traffic
	scheduler []*Scheduler
	metrics   string
}

// Add takes a reading over.
func (r *Record) Add(reading Reading) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case reading.Offer != nil:
		r.nodes = reading.Offer.Nodes
	case reading.Traffic != nil:
		r.traffic = append(r.traffic, reading.Traffic)
	default:
		if reading.Scheduler.Metrics != "" {
			r.metrics, reading.Scheduler.Metrics = reading.Scheduler.Metrics, ""
		}
		// Live metrics may come more often than the timeline needs.
		if n := len(r.scheduler); n >= 2 && r.scheduler[n-1].At-r.scheduler[n-2].At < r.Interval()/2 {
			r.scheduler = r.scheduler[:n-1]
		}
		r.scheduler = append(r.scheduler, reading.Scheduler)
	}
}

// schedulerAt returns the reading nearest to a time.
func (r *Record) schedulerAt(at time.Duration) *Scheduler {
	if len(r.scheduler) == 0 {
		return &Scheduler{}
	}
	return slices.MinFunc(r.scheduler, func(a, b *Scheduler) int { return int((a.At - at).Abs() - (b.At - at).Abs()) })
}

// A Summary is what a load showed.
type Summary struct {
	result.Load
	Nodes, Bound, Unschedulable int
	// BoundPerSecond is over the time in which pods arrived.
	BoundPerSecond float64
	// Probe is set under an objective.
	Probe    result.Probe
	Warnings []string
}

// Summarize returns nil if no pod has been due yet.
func (r *Record) Summarize() *Summary {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.traffic) == 0 || r.traffic[len(r.traffic)-1].Due == 0 {
		return nil
	}
	last, arriving := r.traffic[len(r.traffic)-1], r.whileArriving()
	end := arriving[len(arriving)-1]
	s := &Summary{
		Nodes: r.nodes, Bound: last.Bound, Unschedulable: min(r.schedulerAt(last.At).Parked, last.backlog()),
		BoundPerSecond: float64(end.Bound) / end.At.Seconds(),
		Rate:           r.Rate, Arrivals: r.Pattern, DurationSeconds: min(end.At, r.Duration).Seconds(), Arrived: last.Due, Unbound: last.backlog(),
		Latency:        result.Latency{P50: last.percentile(50), P90: last.percentile(90), P99: last.percentile(99)},
		GeneratorLagMs: last.LagMs, Distribution: last.Distribution, Timeline: r.timeline(), Overloaded: r.isOverloaded(),
	}
	const slowMs, lateMs = 500, 100
	strained := s.Overloaded || s.Latency.P99 > slowMs
	if r.Objective != nil {
		strained = s.Overloaded || last.ObjectiveMs > float64(r.Objective.Limit)/float64(time.Millisecond)
		s.Probe = result.Probe{Rate: r.Rate, Held: !strained, LatencyMs: last.ObjectiveMs, Overloaded: s.Overloaded}
	}
	s.Bottleneck = r.bottleneck(strained)
	if unsent := last.Due - last.Sent; last.LagMs > lateMs || !last.Withheld && float64(unsent) > r.Rate*lateMs/1000 {
		why := ""
		if r.Remote && slices.ContainsFunc(r.traffic, func(t *Traffic) bool { return t.Saturated }) {
			why = ", with its calls waiting for the API server"
		}
		s.Warnings = append(s.Warnings, fmt.Sprintf("the generator fell behind%s: a hundredth of the pods were sent %.0f ms late or more, and %d not at all; latency includes that", why, last.LagMs, unsent))
	}
	if r.SpeedUp > 0 {
		s.Rate = float64(end.Due) / s.DurationSeconds
	}
	if staying := end.Bound - end.Deleted; float64(staying) > max(r.Rate, 100) {
		s.Warnings = append(s.Warnings, fmt.Sprintf("deletions fell behind, so the cluster ended %d pods fuller than it began", staying))
	}
	return s
}

// whileArriving leaves out the readings of the grace.
func (r *Record) whileArriving() []*Traffic {
	if i := slices.IndexFunc(r.traffic, func(t *Traffic) bool { return t.At >= r.Duration }); i >= 0 {
		return r.traffic[:i+1]
	}
	return r.traffic
}

// isOverloaded looks for pods left over after the grace, or a backlog whose lows rise. Lows, because
// a burst or a stall that clears is no overload.
func (r *Record) isOverloaded() bool {
	const leftOver, growth, noise = 0.01, 0.02, 5
	last, arriving := r.traffic[len(r.traffic)-1], r.whileArriving()
	if last.At >= r.Duration+r.grace() && float64(last.backlog()) > leftOver*float64(last.Due) {
		return true
	}
	low := func(readings []*Traffic) float64 {
		return float64(slices.MinFunc(readings, func(a, b *Traffic) int { return a.backlog() - b.backlog() }).backlog())
	}
	// The last stretch must span a burst and the lull after it.
	stretch := len(arriving) / 4
	if r.Pattern == Bursts {
		stretch = max(stretch, int(r.BurstEvery/r.Interval())+1)
	}
	if stretch < 1 || 2*stretch > len(arriving) {
		return false
	}
	earlier, later := arriving[len(arriving)/2-stretch:len(arriving)/2], arriving[len(arriving)-stretch:]
	return low(later)-low(earlier) > math.Max(growth*float64(last.Due-earlier[len(earlier)-1].Due), noise)
}

func (r *Record) timeline() []result.Moment {
	moments, before := make([]result.Moment, len(r.traffic)), &Traffic{}
	for i, now := range r.traffic {
		scheduler := r.schedulerAt(now.At)
		moments[i] = result.Moment{
			Seconds: now.At.Round(time.Millisecond).Seconds(), Backlog: now.backlog(), QueueDepth: scheduler.Queued + scheduler.Parked,
			BoundPerSecond: math.Round(float64(now.Bound-before.Bound) / max(now.At-before.At, time.Millisecond).Seconds()),
			Latency:        now.Recent, HeapBytes: scheduler.Heap,
		}
		before = now
	}
	return moments
}
