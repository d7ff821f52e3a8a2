// Package stats turns paired trials into ratios, intervals and verdicts.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// MinPairs is the fewest pairs that can end a comparison or earn a verdict.
const MinPairs = 6

const (
	alpha = 0.05
	// tail is the probability left beyond each bound. It is less than alpha/2 because stopping
	// as soon as the interval is narrow favours samples that understate the noise.
	tail = 0.02
)

// A Ratio is an arm's throughput over the baseline's.
type Ratio struct {
	// Speedup is the geometric mean over the pairs, and Low and High its 95% interval.
	// With fewer than two pairs there is no interval, and both repeat Speedup.
	Speedup, Low, High float64
	// P is the two-sided p-value for no difference, scaled to be under 0.05 exactly when the
	// interval excludes 1. It is 1 where there is no interval.
	P     float64
	Pairs int
}

// An Estimate is of the logarithm of a ratio.
type Estimate struct {
	Mean, StdErr float64
	// Freedom is 0 where there is no spread to go by.
	Freedom float64
	Pairs   int
}

// FromPairs estimates from the natural logarithm of each pair's ratio. A pair without a finite
// one, where a trial had no throughput, is not counted.
func FromPairs(logRatios []float64) Estimate {
	finite := slices.DeleteFunc(slices.Clone(logRatios), func(x float64) bool {
		return math.IsNaN(x) || math.IsInf(x, 0)
	})
	e, n := Estimate{Pairs: len(finite)}, float64(len(finite))
	if n >= 1 {
		e.Mean = stat.Mean(finite, nil)
	}
	if n >= 2 {
		e.StdErr, e.Freedom = stat.StdErr(stat.StdDev(finite, nil), n), n-1
	}
	return e
}

// FromSides estimates from the logarithms of two unpaired samples, by Welch's method.
func FromSides(baseline, arm []float64) Estimate {
	a, b := FromPairs(baseline), FromPairs(arm)
	e := Estimate{Mean: b.Mean - a.Mean, Pairs: min(a.Pairs, b.Pairs)}
	if e.Pairs >= 2 {
		e.StdErr, e.Freedom = math.Hypot(a.StdErr, b.StdErr), a.Freedom+b.Freedom
		if e.StdErr > 0 {
			e.Freedom = 1 / (math.Pow(a.StdErr/e.StdErr, 4)/a.Freedom + math.Pow(b.StdErr/e.StdErr, 4)/b.Freedom)
		}
	}
	return e
}

// under is the one-sided p-value for the truth being under a value: small if the estimate is far above it.
func (e Estimate) under(value float64) float64 {
	// Equal samples differ by rounding alone.
	const leastError = 1e-9
	if e.Freedom == 0 {
		return 0.5
	}
	return distuv.StudentsT{Sigma: 1, Nu: e.Freedom}.Survival((e.Mean - value) / max(e.StdErr, leastError))
}

// Ratio gives the estimate its interval.
func (e Estimate) Ratio() Ratio {
	margin, p := 0.0, e.under(0)
	if e.Freedom > 0 {
		margin = distuv.StudentsT{Sigma: 1, Nu: e.Freedom}.Quantile(1-tail) * e.StdErr
	}
	return Ratio{
		Speedup: math.Exp(e.Mean),
		Low:     math.Exp(e.Mean - margin),
		High:    math.Exp(e.Mean + margin),
		P:       min(1, min(p, 1-p)*alpha/tail),
		Pairs:   e.Pairs,
	}
}

// Paired is the ratio that [FromPairs] estimates.
func Paired(logRatios []float64) Ratio { return FromPairs(logRatios).Ratio() }

// HalfWidth is half the interval's width as a share of Speedup.
func (r Ratio) HalfWidth() float64 {
	if r.Speedup == 0 {
		return 0
	}
	return (r.High - r.Low) / 2 / r.Speedup
}

// Reached reports whether there are enough pairs, and the half-width is within precision.
func (r Ratio) Reached(precision float64) bool {
	return r.Pairs >= MinPairs && r.HalfWidth() <= precision
}
