package result

import "slices"

// A Decision is the gate's.
type Decision string

// The decisions.
const (
	Pass      Decision = "pass"
	Fail      Decision = "fail"
	Undecided Decision = "undecided"
)

// Gate is the decision on the whole run, or empty without a gate. Only a complete run in which
// every gated row passed, and none was skipped, passes.
func (r Run) Gate() Decision {
	has := func(decision Decision) bool {
		return slices.ContainsFunc(r.Results, func(row Row) bool { return row.Comparison != nil && row.Gate == decision })
	}
	switch {
	case r.FailOver == 0:
		return ""
	case has(Fail):
		return Fail
	case r.Redrawn && r.Shard != nil && r.Shard.Missing() != nil:
		return Undecided
	case !r.Complete || has(Undecided) || slices.ContainsFunc(r.Results, func(row Row) bool { return row.Status != OK }):
		return Undecided
	}
	return Pass
}

// MostShards limits the parts of one run.
const MostShards = 10_000

// A Shard says which parts of a larger run this one is.
type Shard struct {
	// Indexes has one element, unless shards have been merged.
	Indexes []int `json:"indexes"`
	Count   int   `json:"count"`
	// Workloads and Arms are those of the whole, the baseline first.
	Workloads []string `json:"workloads"`
	Arms      []string `json:"arms"`
	// Builds names the compiled code of each of those arms, if the run made builds.
	Builds []string `json:"builds,omitempty"`
}

// Missing lists the shards that are not here.
func (s Shard) Missing() (indexes []int) {
	for i := range s.Count {
		if !slices.Contains(s.Indexes, i) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// A Calibration says how the gate does on a machine.
type Calibration struct {
	FailOver float64 `json:"fail_over"`
	// Runs is how often stock and the handicapped arm each went through the gate.
	Runs        int `json:"runs"`
	FalseAlarms int `json:"false_alarms"`
	Passed      int `json:"passed"`
	Caught      int `json:"caught"`
	// Covered of the Intervals contain the known answer.
	Intervals int `json:"intervals"`
	Covered   int `json:"covered"`
	// PairSpread is a pair's standard deviation.
	PairSpread    float64 `json:"pair_spread"`
	BudgetSeconds float64 `json:"budget_seconds"`
	PairsInBudget int     `json:"pairs_in_budget"`
	// The rest come from running the gate on the measured pairs, drawn at random. SmallestCaught is
	// the least loss that fails 95% of those runs.
	ResampledFalseAlarms float64 `json:"resampled_false_alarms"`
	ResampledPasses      float64 `json:"resampled_passes"`
	SmallestCaught       float64 `json:"smallest_caught"`
}
