package result

import "time"

// A Sample is one trial of one round.
type Sample struct {
	Workload string
	Arm      string
	// Baseline tells the baseline from an arm of the same name, as in an A/A run.
	Baseline bool
	// Round counts from 1 for each workload. Samples of one round are paired.
	Round int
	Measurement
	// Latency is set for a load.
	Latency *Latency
}

// A Measurement holds the totals of one trial's measured phase.
type Measurement struct {
	Nodes         int           `json:"nodes"`
	Scheduled     int           `json:"scheduled"`
	Unschedulable int           `json:"unschedulable"`
	Elapsed       time.Duration `json:"elapsed"`
	CPU           time.Duration `json:"cpu"`
	CycleP50      time.Duration `json:"cycle_p50"`
	CycleP99      time.Duration `json:"cycle_p99"`
	Bytes         int64         `json:"bytes"`
	Allocs        int64         `json:"allocs"`
	NodesFiltered int64         `json:"nodes_filtered"`
	PluginCalls   int64         `json:"plugin_calls"`
	Collections   int64         `json:"collections"`
	// CacheLookups and CacheHits count nodes filtered or scored under the equivalence cache.
	CacheLookups int64 `json:"cache_lookups"`
	CacheHits    int64 `json:"cache_hits"`
	// PeakMemory is the process's largest resident size in bytes, set-up included.
	PeakMemory int64 `json:"peak_memory"`
}

// Pods counts the measured pods that got an answer: a node, or that none fits.
func (m Measurement) Pods() int { return m.Scheduled + m.Unschedulable }

// PodsPerSecond is the throughput.
func (m Measurement) PodsPerSecond() float64 {
	if m.Elapsed <= 0 {
		return 0
	}
	return float64(m.Pods()) / m.Elapsed.Seconds()
}

// SpeedupOver is the ratio of a pair.
func (m Measurement) SpeedupOver(baseline Measurement) float64 {
	return baseline.PerPod(max(int64(baseline.Elapsed), 1)) / m.PerPod(max(int64(m.Elapsed), 1))
}

// PerPod divides a total by the pods. A phase that measures no pods counts as one.
func (m Measurement) PerPod(total int64) float64 {
	return float64(total) / float64(max(m.Pods(), 1))
}
