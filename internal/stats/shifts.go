package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// shortestLevel is the fewest runs that make a level, so that one bad night is no shift.
	shortestLevel = 3
	// shiftAlpha is for one split at one look. It is set by simulation, so that a flat series that is
	// looked at after each of calibratedRuns alarms at any of those looks less than one time in twenty.
	shiftAlpha     = 8e-5
	calibratedRuns = 60
	// leastNoise keeps a series without noise from alarming at a rounding error.
	leastNoise = 0.001
)

// WithoutOutliers replaces each value that is far from the median of the five around it by that
// median. One or two bad runs then neither hide a shift nor pass for one, and a step stays sharp.
func WithoutOutliers(series []float64) []float64 {
	const window, farOff = 2*shortestLevel - 1, 6
	cleaned := slices.Clone(series)
	if len(series) <= window {
		return cleaned
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	steps := make([]float64, len(series)-1)
	for i := range steps {
		steps[i] = math.Abs(series[i+1] - series[i])
	}
	// For normal noise, the median step is about its standard deviation.
	noise := max(median(steps), leastNoise)
	for i, value := range series {
		start := min(max(i-window/2, 0), len(series)-window)
		if around := median(series[start : start+window]); math.Abs(value-around) > farOff*noise {
			cleaned[i] = around
		}
	}
	return cleaned
}

// Shifts returns the indexes at which a series of log-ratios begins a new level, in order.
func Shifts(series []float64) []int {
	at := findShift(series)
	if at == 0 {
		return nil
	}
	shifts := append(Shifts(series[:at]), at)
	for _, later := range Shifts(series[at:]) {
		shifts = append(shifts, at+later)
	}
	return slices.Clip(shifts)
}

// findShift returns 0 if there is none.
func findShift(series []float64) int {
	// A longer series has more splits, and has had more looks.
	limit := shiftAlpha * math.Pow(min(calibratedRuns/float64(len(series)), 1), 2)
	if at, p := bestSplit(series); p < limit {
		return at
	}
	// A shift that was undone later shows in a beginning of the series, but not in the whole.
	const hindsight = 100
	best, least := 0, limit/hindsight
	for end := 2 * shortestLevel; end < len(series); end++ {
		if at, p := bestSplit(series[:end]); p < least {
			best, least = at, p
		}
	}
	return best
}

// bestSplit finds where two levels fit best, and the p-value of their difference as if that place had been given.
func bestSplit(series []float64) (at int, p float64) {
	n := float64(len(series))
	var total, squares, before, most float64
	for _, x := range series {
		total, squares = total+x, squares+x*x
	}
	for i, x := range series {
		if left := float64(i); i >= shortestLevel && len(series)-i >= shortestLevel {
			step := (total-before)/(n-left) - before/left
			if explained := step * step * left * (n - left) / n; explained > most {
				at, most = i, explained
			}
		}
		before += x
	}
	if at == 0 {
		return 0, 1
	}
	variance := max((squares-total*total/n-most)/(n-2), leastNoise*leastNoise)
	return at, 2 * distuv.StudentsT{Sigma: 1, Nu: n - 2}.Survival(math.Sqrt(most/variance))
}
