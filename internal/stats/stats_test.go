package stats

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cyclebench/cyclebench/internal/result"
)

var approx = cmpopts.EquateApprox(0, 1e-4)

func TestPaired(t *testing.T) {
	half := math.Log(0.5)
	// With one degree of freedom t is Cauchy's distribution, which has closed forms.
	margin := 0.01 * math.Tan(0.48*math.Pi)
	for name, test := range map[string]struct {
		logs []float64
		want Ratio
	}{
		"no pairs":        {nil, Ratio{1, 1, 1, 1, 0}},
		"one pair":        {[]float64{half}, Ratio{0.5, 0.5, 0.5, 1, 1}},
		"two pairs":       {[]float64{0, 0.02}, Ratio{math.Exp(0.01), math.Exp(0.01 - margin), math.Exp(0.01 + margin), 0.625, 2}},
		"identical arms":  {[]float64{0, 0, 0}, Ratio{1, 1, 1, 1, 3}},
		"a constant loss": {[]float64{half, half}, Ratio{0.5, 0.5, 0.5, 0, 2}},
		"no throughput":   {[]float64{math.NaN(), math.Inf(-1), half}, Ratio{0.5, 0.5, 0.5, 1, 1}},
	} {
		if diff := cmp.Diff(test.want, Paired(test.logs), approx); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestVerdicts(t *testing.T) {
	ratio := func(speedup, halfWidth, p float64, pairs int) Ratio {
		return Ratio{speedup, speedup * (1 - halfWidth), speedup * (1 + halfWidth), p, pairs}
	}
	got := Verdicts([]Ratio{
		ratio(1.02, 0.019, 0.04, 9), // significant alone, but not after correction
		ratio(0.9, 0.05, 0.0095, 9), // passes 0.05/5, but not Bonferroni's 0.05/6
		ratio(4, 0.01, 0.001, 9),
		ratio(1, 0.03, 0.9, 9),
		ratio(2, 0.001, 0, MinPairs-1),
		ratio(4, 0.019, 0.5, MinPairs),
	}, 0.02)
	want := []result.Verdict{result.Same, result.Slower, result.Faster, result.Unsure, result.Unsure, result.Same}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSummarize(t *testing.T) {
	trial := func(k int64) result.Measurement {
		ms := time.Duration(k) * time.Millisecond
		return result.Measurement{
			Nodes: 50, Scheduled: 8, Unschedulable: 2,
			Elapsed: 10 * ms, CPU: 30 * ms, CycleP50: ms, CycleP99: 2 * ms,
			Bytes: 40 * k, Allocs: 50 * k, NodesFiltered: 60 * k, PluginCalls: 70 * k, Collections: 8 * k, PeakMemory: 9 * k,
		}
	}
	want := result.Figures{
		Nodes: 50, Scheduled: 8, Unschedulable: 2, Costs: &result.Costs{PodsPerSecond: 500, CycleP50Ms: 2, CycleP99Ms: 4, CPUMsPerPod: 6,
			BytesPerPod: 8, AllocsPerPod: 10, NodesFilteredPerPod: 12, PluginCallsPerPod: 14, Collections: 16, PeakMemoryBytes: 18},
	}
	for _, trials := range [][]result.Measurement{{trial(2)}, {trial(100), trial(2), trial(1)}} {
		if diff := cmp.Diff(want, Summarize(trials), approx); diff != "" {
			t.Errorf("%d trials (-want +got):\n%s", len(trials), diff)
		}
	}
	if got := Summarize(nil); got != (result.Figures{}) {
		t.Errorf("no trials gave %+v", got)
	}
}
