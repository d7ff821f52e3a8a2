package load

import (
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/cyclebench/cyclebench/internal/result"
)

// An Offer is what a generator needs from the trial that has set the cluster up.
type Offer struct {
	Start     time.Time `json:"start"`
	Nodes     int       `json:"nodes"`
	Templates []*v1.Pod `json:"templates"`
	// Traced has a time for each template, if they come from a trace.
	Traced []time.Duration `json:"traced,omitempty"`
	// SignatureBatch is as in a workload's step.
	SignatureBatch int `json:"signature_batch,omitempty"`
}

// A Reading is news from a load that is going on. One field is set.
type Reading struct {
	Offer     *Offer     `json:"offer,omitempty"`
	Traffic   *Traffic   `json:"traffic,omitempty"`
	Scheduler *Scheduler `json:"scheduler,omitempty"`
}

// Traffic is the generator's view. Its counts are totals since the start.
type Traffic struct {
	At      time.Duration `json:"at"`
	Due     int           `json:"due"`
	Sent    int           `json:"sent"`
	Created int           `json:"created"`
	Bound   int           `json:"bound"`
	Deleted int           `json:"deleted"`
	// Withheld is set while pods are not sent because the cluster holds the most that may wait.
	Withheld bool `json:"withheld,omitempty"`
	// Saturated is set while most of the generator's callers are waiting for an answer.
	Saturated bool `json:"saturated,omitempty"`
	// Recent is of the pods bound since the reading before, if any.
	Recent *result.Latency `json:"recent,omitempty"`
	// Distribution has every pod that is due; one that is not bound counts at its age.
	Distribution []result.Percentile `json:"distribution,omitempty"`
	// ObjectiveMs is the latency at the objective's percentile.
	ObjectiveMs float64 `json:"objective_ms,omitempty"`
	LagMs       float64 `json:"lag_ms"`
	// BoundWithin counts the bound pods under each of latencyBuckets, and Waited sums their latency.
	BoundWithin []uint64      `json:"bound_within,omitempty"`
	Waited      time.Duration `json:"waited"`
}

func (t *Traffic) backlog() int { return t.Due - t.Bound }

func (t *Traffic) percentile(percent float64) float64 {
	for _, point := range t.Distribution {
		if point.Percent == percent {
			return point.Ms
		}
	}
	return 0
}

// Scheduler is the view from the scheduler's process. Times are totals since the start.
type Scheduler struct {
	At time.Duration `json:"at"`
	// Queued pods wait for the loop, Parked ones for the cluster to change, Throttled requests for the QPS limit.
	Queued    int           `json:"queued"`
	Parked    int           `json:"parked"`
	Throttled int           `json:"throttled"`
	QPS       float32       `json:"qps"`
	Busy      time.Duration `json:"busy"`
	CPU       time.Duration `json:"cpu"`
	// ServerCPU is filled in by the process that started the API server.
	ServerCPU time.Duration `json:"-"`
	Heap      int64         `json:"heap"`
	// Metrics, if not empty, are upstream's in Prometheus' text format.
	Metrics string `json:"metrics,omitempty"`
}
