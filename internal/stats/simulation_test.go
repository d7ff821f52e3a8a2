package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cyclebench/cyclebench/internal/result"
)

const (
	precision   = 0.02
	simulations = 2000
)

// simulate runs a comparison under the stopping rule. noise is a pair's standard deviation;
// as in a real round, all arms share one trial of the baseline.
func simulate(random *rand.Rand, noise float64, speedups ...float64) []Ratio {
	const budget = 44
	trial := func() float64 { return random.NormFloat64() * noise / math.Sqrt2 }
	logs := make([][]float64, len(speedups))
	ratios := make([]Ratio, len(speedups))
	for range budget {
		baseline, done := trial(), true
		for i, speedup := range speedups {
			logs[i] = append(logs[i], math.Log(speedup)+trial()-baseline)
			ratios[i] = Paired(logs[i])
			done = done && ratios[i].Reached(precision)
		}
		if done {
			break
		}
	}
	return ratios
}

// share is how often a seeded experiment comes out true.
func share(experiment func(*rand.Rand) bool) float64 {
	random, count := rand.New(rand.NewPCG(1, 2)), 0
	for range simulations {
		if experiment(random) {
			count++
		}
	}
	return float64(count) / simulations
}

func TestCoverageUnderTheStoppingRule(t *testing.T) {
	for _, noise := range []float64{0.01, 0.023, 0.034, 0.08} {
		coverage := share(func(random *rand.Rand) bool {
			r := simulate(random, noise, 1)[0]
			covered := r.Low <= 1 && 1 <= r.High
			if covered == (r.P < alpha) {
				t.Fatalf("P and the interval disagree: %+v", r)
			}
			return covered
		})
		t.Logf("noise %g: coverage %.3f", noise, coverage)
		if coverage < 0.93 || coverage > 0.975 {
			t.Errorf("noise %g: coverage is not about 95%%", noise)
		}
	}
}

func TestFalseVerdictsAcrossArms(t *testing.T) {
	rate := share(func(random *rand.Rand) bool {
		verdicts := Verdicts(simulate(random, 0.03, 1, 1, 1, 1, 1), precision)
		return slices.Contains(verdicts, result.Faster) || slices.Contains(verdicts, result.Slower)
	})
	t.Logf("false verdicts in %.3f of comparisons", rate)
	if rate > 0.055 {
		t.Error("want at most about 5%")
	}
}

func TestFivePercentLossIsFound(t *testing.T) {
	power := share(func(random *rand.Rand) bool {
		return Verdicts(simulate(random, 0.034, 0.95, 1, 1), precision)[0] == result.Slower
	})
	t.Logf("found in %.3f of comparisons", power)
	if power < 0.98 {
		t.Error("want at least 98%")
	}
}
