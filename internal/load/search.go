package load

import (
	"math"

	"github.com/cyclebench/cyclebench/internal/result"
)

// bracket is how close the rates that held and missed must come.
const bracket = 1.05

// NextRate adds a load to a search, and returns the rate to try next, or 0 if the search is over.
func NextRate(search *result.Search, last *Summary) float64 {
	search.Tried = append(search.Tried, last.Probe)
	if last.Probe.Held {
		search.Held = last.Rate
	} else {
		search.Missed = last.Rate
	}
	var next float64
	switch held, missed := search.Held, search.Missed; {
	case missed == 0:
		next = min(2*held, MaxRate)
	case held == 0 && last.BoundPerSecond > 0 && last.BoundPerSecond < 0.9*missed:
		// What an overloaded scheduler got through is close to what it can hold.
		next = max(0.9*last.BoundPerSecond, MinRate)
	case held == 0:
		next = max(missed/2, MinRate)
	case missed <= held*bracket:
		return 0
	default:
		// A rate that held after such a miss is near the limit, however far off the miss was.
		next = min(math.Sqrt(held*missed), held*(1+0.1*float64(len(search.Tried))))
	}
	if next = roundRate(next); next == search.Held || next == search.Missed {
		return 0
	}
	return next
}

// roundRate keeps three significant digits.
func roundRate(rate float64) float64 {
	if rate < 100 {
		return math.Round(rate*10) / 10
	}
	step := math.Pow(10, math.Floor(math.Log10(rate))-2)
	return math.Round(rate/step) * step
}
