// Package load offers a scheduler pods at times that never wait for it, and judges how it coped.
package load

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The patterns of arrival.
const (
	Steady  = "steady"
	Poisson = "poisson"
	Bursts  = "bursts"
	Ramp    = "ramp"
	Trace   = "trace"
)

// Patterns lists them, the default first.
var Patterns = []string{Steady, Poisson, Bursts, Ramp, Trace}

// The limits of a plan.
const (
	MinRate     = 1
	MaxRate     = 100_000
	MaxDuration = 24 * time.Hour
)

// A Plan says when pods arrive.
type Plan struct {
	Pattern string `json:"pattern"`
	// Rate is the mean in pods a second; a ramp ends at it.
	Rate       float64       `json:"rate"`
	Duration   time.Duration `json:"duration"`
	BurstEvery time.Duration `json:"burst_every"`
	// SpeedUp, if not 0, sets a trace's pace in place of Rate.
	SpeedUp float64 `json:"speed_up,omitempty"`
	Seed    uint64  `json:"seed"`
	// Objective, if not nil, ends the load as soon as it cannot be met.
	Objective *Objective `json:"objective,omitempty"`
	// LiveMetrics has upstream's metrics sent every second, and not only at the end.
	LiveMetrics bool `json:"live_metrics,omitempty"`
}

// Interval is the time between readings. It keeps their number bounded.
func (p Plan) Interval() time.Duration { return max(50*time.Millisecond, p.Duration/120) }

// grace is how long the last pods get to be bound. Under an objective, it is enough to miss that.
func (p Plan) grace() time.Duration {
	if p.Objective == nil {
		return time.Second
	}
	return max(time.Second, p.Objective.Limit+p.Objective.Limit/10)
}

// arrivals yields when each pod is due, and which of the templates it is made from.
// traced has a time for each template.
func (p Plan) arrivals(templates int, traced []time.Duration) iter.Seq2[time.Duration, int] {
	return func(yield func(time.Duration, int) bool) {
		next := p.schedule(templates, traced)
		for i := 0; ; i++ {
			seconds, template := next(i)
			if seconds >= p.Duration.Seconds() || !yield(time.Duration(seconds*float64(time.Second)), template) {
				return
			}
		}
	}
}

// schedule returns a function to call with 0, 1, 2 and so on.
func (p Plan) schedule(templates int, traced []time.Duration) func(i int) (seconds float64, template int) {
	if p.Pattern == Trace {
		return p.replay(traced)
	}
	random, clock := rand.New(rand.NewPCG(p.Seed, 0)), 0.0
	return func(i int) (float64, int) {
		switch steady := float64(i) / p.Rate; p.Pattern {
		case Poisson:
			clock += random.ExpFloat64() / p.Rate
		case Bursts:
			clock = math.Floor(steady/p.BurstEvery.Seconds()) * p.BurstEvery.Seconds()
		case Ramp:
			clock = math.Sqrt(2 * p.Duration.Seconds() * steady)
		default:
			clock = steady
		}
		return clock, i % templates
	}
}

// replay starts a trace again when it runs out. Without a speed-up of its own, it takes as many of
// the trace's pods as the rate calls for, and fits them to the duration.
func (p Plan) replay(traced []time.Duration) func(int) (float64, int) {
	order := make([]int, len(traced))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return int(traced[a] - traced[b]) })
	lap := float64(len(order)) / TraceRate(traced)
	own := func(i int) float64 {
		return float64(i/len(order))*lap + (traced[order[i%len(order)]] - traced[order[0]]).Seconds()
	}
	pods, speedUp := math.MaxInt, p.SpeedUp
	if speedUp == 0 {
		pods = max(int(math.Round(p.Rate*p.Duration.Seconds())), 1)
		// The last pod comes one mean gap before the end.
		speedUp = max(own(pods-1)*float64(pods)/float64(max(pods-1, 1)), 1e-9) / p.Duration.Seconds()
	}
	return func(i int) (float64, int) {
		if i >= pods {
			return math.Inf(1), 0
		}
		return own(i) / speedUp, order[i%len(order)]
	}
}

// TraceRate is a trace's own mean rate, or 0 if it spans no time.
func TraceRate(traced []time.Duration) float64 {
	if len(traced) == 0 || slices.Min(traced) == slices.Max(traced) {
		return 0
	}
	return float64(len(traced)-1) / (slices.Max(traced) - slices.Min(traced)).Seconds()
}

// An Objective is a limit on a percentile of latency.
type Objective struct {
	Percent float64       `json:"percent"`
	Limit   time.Duration `json:"limit"`
}

// ParseObjective reads text such as "p99=1s".
func ParseObjective(text string) (*Objective, error) {
	name, value, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "=")
	digits, named := strings.CutPrefix(name, "p")
	percent, percentErr := strconv.ParseFloat(digits, 64)
	limit, limitErr := time.ParseDuration(value)
	if inRange := percent > 0 && percent < 100; !named || percentErr != nil || limitErr != nil || !inRange || limit <= 0 || limit > time.Hour {
		return nil, fmt.Errorf("takes a percentile and a latency of up to an hour, such as p99=1s or p99.9=250ms, not %q", text)
	}
	return &Objective{percent, limit}, nil
}

func (o Objective) String() string { return fmt.Sprintf("p%g=%v", o.Percent, o.Limit) }
