package experiment

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/stats"
	"github.com/cyclebench/cyclebench/workloads"
)

// Repeat returns a workload several times, each under a name of its own, and so with its own random numbers.
func Repeat(workload *workloads.Workload, times int) (repeats []*workloads.Workload) {
	for i := range times {
		repeat := *workload
		repeat.Name = fmt.Sprintf("%s #%d", workload.Name, i+1)
		repeats = append(repeats, &repeat)
	}
	return repeats
}

// Calibrate sums up a gated run whose arms differ from the baseline only by their handicaps.
// It returns nil if no arm got through the gate.
func Calibrate(plan Plan, run result.Run) *result.Calibration {
	c := &result.Calibration{FailOver: plan.Gate.Loss, BudgetSeconds: plan.Budget.Seconds()}
	var residuals []float64
	pairs, trials := map[string]int{}, 0
	for i, row := range run.Results {
		if row.Comparison == nil || row.Pairs < stats.MinPairs {
			continue
		}
		handicap := plan.Arms[i%len(plan.Arms)].Handicap
		count := func(total *int, holds bool) {
			if holds {
				*total++
			}
		}
		count(&c.Runs, handicap == 0)
		count(&c.FalseAlarms, handicap == 0 && row.Gate == result.Fail)
		count(&c.Passed, handicap == 0 && row.Gate == result.Pass)
		count(&c.Caught, handicap > 0 && row.Gate == result.Fail)
		truth := 1 / (1 + handicap)
		c.Intervals++
		count(&c.Covered, row.Low <= truth && truth <= row.High)
		for _, speedup := range row.Speedups {
			residuals = append(residuals, math.Log(speedup/truth))
		}
		pairs[row.Workload], trials = max(pairs[row.Workload], row.Pairs), trials+row.Pairs
	}
	if c.Runs == 0 {
		return nil
	}
	for _, baselineTrials := range pairs {
		trials += baselineTrials
	}
	mean := stat.Mean(residuals, nil)
	for i := range residuals {
		residuals[i] -= mean
	}
	// More pairs than this would only slow the simulation.
	const mostPairs = 300
	c.PairSpread, c.PairsInBudget = stat.StdDev(residuals, nil), max(int(c.BudgetSeconds/(2*run.Seconds/float64(trials))), stats.MinPairs)
	simulated := min(c.PairsInBudget, mostPairs)
	unchanged := plan.Gate.Resample(residuals, simulated, 0)
	c.ResampledFalseAlarms, c.ResampledPasses = unchanged[result.Fail], unchanged[result.Pass]
	c.SmallestCaught = plan.Gate.SmallestCaught(residuals, simulated)
	return c
}
