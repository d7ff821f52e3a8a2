// Package result defines what a run finds: a sample for each trial and a row for each arm.
package result

import "time"

// Format is the version of run.json and of the run folder around it.
const Format = 1

// A Kind is the command that made a run.
type Kind string

// The kinds that are told apart.
const (
	KindCompare   Kind = "compare"
	KindCalibrate Kind = "calibrate"
	KindVerify    Kind = "verify"
	KindProfile   Kind = "profile"
	KindLoad      Kind = "load"
	KindDiff      Kind = "diff"
	KindHistory   Kind = "history"
)

// IsPaired reports whether its arms are measured in rounds, beside a baseline.
func (k Kind) IsPaired() bool { return k == KindCompare || k == KindCalibrate }

// A Run is the object in run.json.
type Run struct {
	Format  int   `json:"format"`
	Results []Row `json:"results"`
	Kind    Kind  `json:"kind"`
	// Command repeats the run; it is quoted for a POSIX shell.
	Command string    `json:"command"`
	Seed    uint64    `json:"seed"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// Complete is false while the run is going, and after an interruption.
	Complete bool     `json:"complete"`
	Engine   string   `json:"engine"`
	Machine  Machine  `json:"machine"`
	Versions Versions `json:"versions"`
	// Baselines has the baseline's own figures for each compared workload.
	Baselines []Row `json:"baselines,omitempty"`
	// Inputs sums up the flags that change what a workload of a given name is.
	Inputs string `json:"inputs,omitempty"`
	// FailOver is the loss that the gate was set to catch, such as 0.03; 0 without a gate.
	FailOver    float64      `json:"fail_over,omitempty"`
	Shard       *Shard       `json:"shard,omitempty"`
	Calibration *Calibration `json:"calibration,omitempty"`
	// Redrawn is set if the figures are copies of those in other run folders.
	Redrawn bool `json:"redrawn,omitempty"`
	// Notes are said once for the whole run.
	Notes []string `json:"notes,omitempty"`
}

// Machine is where a run was measured.
type Machine struct {
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	CPU   string `json:"cpu"`
	Cores int    `json:"cores"`
}

// Versions is what a run was built from.
type Versions struct {
	Cyclebench string `json:"cyclebench"`
	Kubernetes string `json:"kubernetes"`
	Go         string `json:"go"`
}

// Status says whether a row has figures.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Skipped Status = "skipped"
	Failed  Status = "failed"
)

// A Row is one arm on one workload. The fields of a nil part are left out of the JSON.
type Row struct {
	Workload string `json:"workload"`
	Arm      string `json:"arm"`
	Status   Status `json:"status"`
	Reason   string `json:"reason"`
	*Figures
	*Comparison
	*Verification
	*Load
	*Difference
	*Trend
	*Breakdown
	// Traffic is the plugins' use of CycleState.
	Traffic []Traffic `json:"state_traffic,omitempty"`
	// CycleDistribution is of the last trial's scheduling cycles.
	CycleDistribution []Percentile `json:"cycle_distribution,omitempty"`
	// Without names the plugins that the arm lacks, if it is otherwise its baseline.
	Without []string `json:"without,omitempty"`
	// Profile names the scheduler profile of the measured pods, where a configuration was given.
	Profile string `json:"profile,omitempty"`
	// Rejections say why pods were unschedulable, the commonest reason first.
	Rejections []Rejection `json:"rejections,omitempty"`
	Threshold  *Threshold  `json:"threshold,omitempty"`
	// Warnings travel with the figures into every format.
	Warnings []string `json:"warnings,omitempty"`
	// Profiles is the arm's folder of profiles and flame graphs, relative to the run folder.
	Profiles   string `json:"profiles,omitempty"`
	CPUSamples int    `json:"cpu_samples,omitempty"`
}

// Figures describe one trial: the counts are the last trial's, the rest are medians.
type Figures struct {
	Nodes         int `json:"nodes"`
	Scheduled     int `json:"scheduled"`
	Unschedulable int `json:"unschedulable"`
	// Costs are nil for a trial with a shadow.
	*Costs
}

// Costs are a trial's speed and what it took.
type Costs struct {
	PodsPerSecond       float64 `json:"pods_per_second"`
	CycleP50Ms          float64 `json:"cycle_p50_ms"`
	CycleP99Ms          float64 `json:"cycle_p99_ms"`
	CPUMsPerPod         float64 `json:"cpu_ms_per_pod"`
	BytesPerPod         float64 `json:"bytes_per_pod"`
	AllocsPerPod        float64 `json:"allocs_per_pod"`
	NodesFilteredPerPod float64 `json:"nodes_filtered_per_pod"`
	PluginCallsPerPod   float64 `json:"plugin_calls_per_pod"`
	Collections         float64 `json:"collections"`
	PeakMemoryBytes     float64 `json:"peak_memory_bytes"`
	// CacheHitRate is set for an arm with the equivalence cache.
	CacheHitRate *float64 `json:"cache_hit_rate,omitempty"`
}

// Verdict is the answer for one arm.
type Verdict string

// The verdicts.
const (
	Faster Verdict = "faster"
	Slower Verdict = "slower"
	Same   Verdict = "same"
	Unsure Verdict = "unsure"
)

// A Comparison sets an arm against the baseline.
type Comparison struct {
	// Interval is nil with fewer than two pairs.
	*Interval
	Verdict Verdict `json:"verdict"`
	Pairs   int     `json:"pairs"`
	// Speedups are the pairs' own.
	Speedups []float64 `json:"pair_speedups,omitempty"`
	// Gate is empty without one.
	Gate Decision `json:"gate,omitempty"`
	// Method is "turns", "whole trials" or "unpaired"; MethodReason says why turns were not taken.
	Method       string `json:"method"`
	MethodReason string `json:"method_reason,omitempty"`
}

// An Interval is the arm's throughput over the baseline's, with its 95% bounds.
type Interval struct {
	Speedup float64 `json:"speedup"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
}

// A Rejection is one reason that nodes gave in unschedulable pods' last attempts.
type Rejection struct {
	Plugin string `json:"plugin"`
	Reason string `json:"reason"`
	Pods   int    `json:"pods"`
	// Nodes is the most that gave this reason to any one pod.
	Nodes int `json:"nodes"`
}

// A Threshold is a workload's absolute limit beside the last trial's figure. It decides nothing,
// since it was set for other hardware.
type Threshold struct {
	Metric string  `json:"metric"`
	Bucket string  `json:"bucket"`
	Limit  float64 `json:"limit"`
	// Value is nil if the trial has no such figure.
	Value *float64 `json:"value"`
	Met   bool     `json:"met"`
}

// A DataItem is one metric of one measured phase, in the form that perf-dash reads.
type DataItem struct {
	Data   map[string]float64 `json:"data"`
	Unit   string             `json:"unit"`
	Labels map[string]string  `json:"labels"`
}

// A Verification says how an arm's decisions compared with its shadow's.
type Verification struct {
	Cycles int `json:"cycles"`
	// Mismatches counts the cycles in which the two differed. Findings describe the first few.
	Mismatches int       `json:"mismatches"`
	Findings   []Finding `json:"findings"`
}

// A Finding is a misuse of CycleState, or a mismatch between an arm and its shadow.
type Finding struct {
	// Kind is one of the audit's or, for a mismatch, filter, kept, score or choice.
	Kind   string `json:"kind"`
	Plugin string `json:"plugin"`
	// Key is the CycleState key at fault, which a mismatch does not have.
	Key  string `json:"key"`
	Pod  string `json:"pod"`
	Node string `json:"node"`
	// Source is the file and line of a misuse, and Detail explains it.
	Source string `json:"source,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Arm and Stock are the two answers of a mismatch.
	Arm   string `json:"arm"`
	Stock string `json:"stock"`
}
