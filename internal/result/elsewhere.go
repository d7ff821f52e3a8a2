package result

import "time"

// A Difference is one figure of one benchmark in two result files.
type Difference struct {
	Unit string `json:"unit"`
	// Old and New are geometric means.
	Old float64 `json:"old"`
	New float64 `json:"new"`
}

// A Trend is an arm's ratio to one baseline, run after run.
type Trend struct {
	// Baseline names the baseline, its Kubernetes and the engine.
	Baseline string  `json:"baseline"`
	Points   []Point `json:"points"`
	Shifts   []Shift `json:"shifts"`
}

// A Point is one run of a trend.
type Point struct {
	// Run is its folder, within the history's.
	Run     string    `json:"run"`
	Started time.Time `json:"started"`
	Interval
}

// A Shift is a lasting change in a trend.
type Shift struct {
	// Run is the first at the new level, and Index its place among the points.
	Run     string    `json:"run"`
	Index   int       `json:"index"`
	Started time.Time `json:"started"`
	Before  float64   `json:"before"`
	After   float64   `json:"after"`
	// Also says what else changed with that run, such as the machine.
	Also string `json:"also,omitempty"`
}
