package stats

import (
	"math"
	"math/rand/v2"
	"sort"

	"github.com/cyclebench/cyclebench/internal/result"
)

// gateAlpha is the chance of a false alarm that the early looks share, and that the last look has again.
const gateAlpha = 0.005

// A Gate decides whether an arm has lost too much.
type Gate struct {
	// Loss is the share of the baseline's throughput that must not be lost.
	Loss float64
	// Comparisons counts every workload and arm that can fail the run.
	Comparisons int
}

// Early is the decision while there is budget left, of which looks are planned in all.
func (g Gate) Early(e Estimate, looks int) result.Decision {
	limit := math.Log(1 - g.Loss)
	switch {
	case e.Pairs < MinPairs:
	case e.under(limit) < gateAlpha/2:
		return result.Pass
	case e.Mean < limit && 1-e.under(0) < gateAlpha/float64(g.Comparisons*max(looks, 1)):
		return result.Fail
	}
	return result.Undecided
}

// Final is the decision when there will be no more samples.
func (g Gate) Final(e Estimate) result.Decision {
	switch {
	case e.Pairs < MinPairs:
	case e.Ratio().Low > 1-g.Loss:
		return result.Pass
	case 1-e.under(0) < gateAlpha/float64(g.Comparisons):
		return result.Fail
	}
	return result.Undecided
}

// Simulate returns the share of each decision among runs that may take so many pairs from draw.
func (g Gate) Simulate(runs, pairs int, draw func() float64) map[result.Decision]float64 {
	shares := map[result.Decision]float64{}
	for range runs {
		var logRatios []float64
		decision := result.Undecided
		for decision == result.Undecided && len(logRatios) < pairs {
			logRatios = append(logRatios, draw())
			decision = g.Early(FromPairs(logRatios), pairs-MinPairs+1)
		}
		if decision == result.Undecided {
			decision = g.Final(FromPairs(logRatios))
		}
		shares[decision] += 1 / float64(runs)
	}
	return shares
}

// Resample simulates an arm that has a true loss, and whose pairs stray from it as the residuals do.
func (g Gate) Resample(residuals []float64, pairs int, loss float64) map[result.Decision]float64 {
	const runs = 1000
	random := rand.New(rand.NewPCG(1, 1))
	return g.Simulate(runs, pairs, func() float64 { return math.Log(1-loss) + residuals[random.IntN(len(residuals))] })
}

// SmallestCaught is the least loss, to a tenth of a percent, that fails 95% of resampled runs.
func (g Gate) SmallestCaught(residuals []float64, pairs int) float64 {
	const steps = 1000
	return float64(sort.Search(steps, func(i int) bool { return g.Resample(residuals, pairs, float64(i)/steps)[result.Fail] >= 0.95 })) / steps
}
