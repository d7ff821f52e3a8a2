package stats

import (
	"cmp"
	"math"
	"slices"

	"github.com/cyclebench/cyclebench/internal/result"
)

// Comparison describes the ratio, with no verdict yet.
func (r Ratio) Comparison() *result.Comparison {
	c := &result.Comparison{Verdict: result.Unsure, Pairs: r.Pairs}
	if r.Pairs > 1 {
		c.Interval = &result.Interval{Speedup: r.Speedup, Low: r.Low, High: r.High}
	}
	return c
}

// Compare describes pairs by their log-ratios, with no verdict yet.
func Compare(logRatios []float64) (*result.Comparison, Ratio) {
	ratio := Paired(logRatios)
	c := ratio.Comparison()
	for _, logRatio := range logRatios {
		c.Speedups = append(c.Speedups, math.Exp(logRatio))
	}
	return c, ratio
}

// Verdicts judges the arms of one comparison together: faster or slower where the difference
// survives Holm's correction, same where it doesn't and precision was reached, else unsure.
func Verdicts(ratios []Ratio, precision float64) []result.Verdict {
	verdicts := make([]result.Verdict, len(ratios))
	var candidates []int
	for i, r := range ratios {
		verdicts[i] = result.Unsure
		if r.Reached(precision) {
			verdicts[i] = result.Same
		}
		if r.Pairs >= MinPairs {
			candidates = append(candidates, i)
		}
	}
	slices.SortFunc(candidates, func(a, b int) int { return cmp.Compare(ratios[a].P, ratios[b].P) })
	for rank, i := range candidates {
		if ratios[i].P >= alpha/float64(len(ratios)-rank) {
			break
		}
		verdicts[i] = result.Slower
		if ratios[i].Speedup > 1 {
			verdicts[i] = result.Faster
		}
	}
	return verdicts
}
