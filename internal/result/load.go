package result

// A Load is what became of pods that arrived at a set rate.
type Load struct {
	// Rate is in pods a second. After a search it is the highest that held, or 0.
	Rate float64 `json:"rate"`
	// Latency runs from when a pod was due until it was bound, or else until the run ended.
	Latency         Latency `json:"latency_ms"`
	Arrivals        string  `json:"arrivals"`
	DurationSeconds float64 `json:"duration_seconds"`
	Arrived         int     `json:"arrived"`
	Unbound         int     `json:"unbound"`
	// Overloaded is set if the backlog grew instead of clearing.
	Overloaded bool       `json:"overloaded"`
	Bottleneck Bottleneck `json:"bottleneck"`
	// GeneratorLagMs is the 99th percentile of how late pods were sent.
	GeneratorLagMs float64      `json:"generator_lag_ms"`
	Distribution   []Percentile `json:"distribution"`
	Timeline       []Moment     `json:"timeline"`
	Search         *Search      `json:"slo,omitempty"`
}

// Latency is in milliseconds.
type Latency struct {
	P50 float64 `json:"p50"`
	P90 float64 `json:"p90"`
	P99 float64 `json:"p99"`
}

// Percents are those that a distribution is given at.
var Percents = []float64{1, 10, 25, 50, 75, 90, 95, 98, 99, 99.5, 99.9, 100}

// A Percentile is a point of a latency distribution.
type Percentile struct {
	Percent float64 `json:"percent"`
	Ms      float64 `json:"ms"`
}

// A Bottleneck is where pods waited.
type Bottleneck struct {
	// Name is none, scheduler, qps, apiserver, generator or capacity.
	Name     string `json:"name"`
	Evidence string `json:"evidence"`
}

// A Moment is the state of a load at the end of a short interval.
type Moment struct {
	Seconds float64 `json:"seconds"`
	// Backlog counts the pods that are due and not bound, QueueDepth those in the scheduler's queue.
	Backlog        int     `json:"backlog"`
	QueueDepth     int     `json:"queue_depth"`
	BoundPerSecond float64 `json:"bound_per_second"`
	// Latency is of the pods that were bound in the interval; nil if there were none.
	Latency *Latency `json:"latency_ms"`
	// HeapBytes is the live heap of the scheduler's process.
	HeapBytes int64 `json:"heap_bytes"`
}

// A Search is the hunt for the highest rate that meets an objective.
type Search struct {
	Objective string `json:"objective"`
	// Held is the highest rate that met it and Missed the lowest that did not; either is 0 if there was none.
	Held   float64 `json:"held"`
	Missed float64 `json:"missed"`
	Tried  []Probe `json:"tried"`
}

// A Probe is one rate that a search tried.
type Probe struct {
	Rate       float64 `json:"rate"`
	Held       bool    `json:"held"`
	LatencyMs  float64 `json:"latency_ms"`
	Overloaded bool    `json:"overloaded"`
}
