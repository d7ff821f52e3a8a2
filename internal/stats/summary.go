package stats

import (
	"time"

	"golang.org/x/perf/benchmath"

	"github.com/cyclebench/cyclebench/internal/result"
)

// Summarize gives the last trial's counts, and the medians of the rest as benchstat takes them.
func Summarize(measurements []result.Measurement) result.Figures {
	if len(measurements) == 0 {
		return result.Figures{}
	}
	type trial = result.Measurement
	median := func(figure func(trial) float64) float64 {
		values := make([]float64, len(measurements))
		for i, m := range measurements {
			values[i] = figure(m)
		}
		sample := benchmath.NewSample(values, &benchmath.DefaultThresholds)
		return benchmath.AssumeNothing.Summary(sample, 1-alpha).Center
	}
	const ms = float64(time.Millisecond)
	last := measurements[len(measurements)-1]
	costs := &result.Costs{
		PodsPerSecond:       median(trial.PodsPerSecond),
		CycleP50Ms:          median(func(m trial) float64 { return float64(m.CycleP50) / ms }),
		CycleP99Ms:          median(func(m trial) float64 { return float64(m.CycleP99) / ms }),
		CPUMsPerPod:         median(func(m trial) float64 { return m.PerPod(int64(m.CPU)) / ms }),
		BytesPerPod:         median(func(m trial) float64 { return m.PerPod(m.Bytes) }),
		AllocsPerPod:        median(func(m trial) float64 { return m.PerPod(m.Allocs) }),
		NodesFilteredPerPod: median(func(m trial) float64 { return m.PerPod(m.NodesFiltered) }),
		PluginCallsPerPod:   median(func(m trial) float64 { return m.PerPod(m.PluginCalls) }),
		Collections:         median(func(m trial) float64 { return float64(m.Collections) }),
		PeakMemoryBytes:     median(func(m trial) float64 { return float64(m.PeakMemory) }),
	}
	if last.CacheLookups > 0 {
		costs.CacheHitRate = new(median(func(m trial) float64 { return float64(m.CacheHits) / float64(max(m.CacheLookups, 1)) }))
	}
	return result.Figures{Nodes: last.Nodes, Scheduled: last.Scheduled, Unschedulable: last.Unschedulable, Costs: costs}
}
