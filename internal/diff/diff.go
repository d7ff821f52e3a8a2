// Package diff compares benchmark results that were made elsewhere, and so are not paired.
package diff

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/stats"
)

// Options say what to compare, and how to judge it.
type Options struct {
	// Units, if not nil, chooses the figures to compare and gate.
	Units     *regexp.Regexp
	Precision float64
	// FailOver is 0 for no gate.
	FailOver float64
}

// A line is a row that is being worked out.
type line struct {
	result.Row
	estimate stats.Estimate
	gated    bool
}

// Compare gives a row for each figure that both sides have. Its speedup is above 1 where the new
// side is better, whichever way the unit runs.
func Compare(old, current *Side, options Options) (result.Run, error) {
	run := result.Run{Format: result.Format, Kind: result.KindDiff, FailOver: options.FailOver, Complete: !old.cutOff && !current.cutOff}
	run.Notes = slices.Compact(slices.Concat(old.notes, current.notes, matchCores(old, current)))
	var lines, compared []*line
	var aimless []string
	for _, name := range old.names {
		for _, unit := range old.units[name] {
			if options.Units != nil && !options.Units.MatchString(unit) {
				continue
			} else if old.direction(unit) == 0 {
				aimless = append(aimless, unit)
				continue
			}
			l := compareFigure(figure{name, unit}, old, current)
			if l.gated = options.Units != nil || old.headline(name) == "" || old.headline(name) == unit; l.Status == result.OK {
				compared = append(compared, l)
			}
			if l.Status == result.OK || l.gated {
				lines = append(lines, l)
			}
		}
	}
	if len(compared) == 0 {
		return run, fmt.Errorf("%s and %s have no figure in common that can be compared: the first has %s, and the second %s", old.path, current.path, old.sample(), current.sample())
	}
	judge(compared, options)
	for _, l := range lines {
		run.Results = append(run.Results, l.Row)
	}
	if slices.ContainsFunc(compared, func(l *line) bool { return l.Pairs < stats.MinPairs }) {
		run.Notes = append(run.Notes, fmt.Sprintf("a verdict takes %d samples a side, as from go test -count 10", stats.MinPairs))
	}
	if slices.Sort(aimless); len(aimless) > 0 {
		run.Notes = append(run.Notes, "left out, as it is not known whether more is better: "+strings.Join(slices.Compact(aimless), ", "))
	}
	if added := slices.DeleteFunc(slices.Clone(current.names), func(name string) bool { return old.units[name] != nil }); len(added) > 0 {
		run.Notes = append(run.Notes, fmt.Sprintf("only in %s: %s", current.path, strings.Join(added, ", ")))
	}
	return run, nil
}

func compareFigure(key figure, old, current *Side) *line {
	before, after, direction := old.values[key], current.values[key], old.direction(key.unit)
	l := &line{Workload: key.name, Arm: "new", Status: result.Skipped, Difference: &result.Difference{Unit: key.unit}}
	isZero := func(values []float64) bool { return slices.Min(values) == 0 && slices.Max(values) == 0 }
	switch {
	case len(after) == 0:
		l.Reason = key.unit + " is not in " + current.path
		return l
	case slices.Min(before) <= 0 && !isZero(before), slices.Min(after) <= 0 && !isZero(after):
		l.Reason = key.unit + " has some values of 0 or less, so there is no ratio"
		return l
	}
	l.Status, l.estimate = result.OK, stats.FromSides(logs(before, direction), logs(after, direction))
	ratio := l.estimate.Ratio()
	// One sample a side still has a ratio, though no interval around it.
	l.Comparison = &result.Comparison{Pairs: ratio.Pairs, Method: "unpaired", Interval: &result.Interval{Speedup: ratio.Speedup, Low: ratio.Low, High: ratio.High}}
	if isZero(before) != isZero(after) {
		// From none to some, as of allocations, has a verdict but no ratio.
		l.Interval = nil
	}
	l.Old, l.New = stat.GeometricMean(before, nil), stat.GeometricMean(after, nil)
	return l
}

func judge(lines []*line, options Options) {
	ratios, gate := make([]stats.Ratio, len(lines)), stats.Gate{Loss: options.FailOver}
	for i, l := range lines {
		if ratios[i] = l.estimate.Ratio(); l.gated {
			gate.Comparisons++
		}
	}
	for i, verdict := range stats.Verdicts(ratios, options.Precision) {
		if lines[i].Verdict = verdict; lines[i].gated && gate.Loss > 0 {
			lines[i].Gate = gate.Final(lines[i].estimate)
		}
	}
}

// logs turns values so that more is better.
func logs(values []float64, direction int) []float64 {
	turned := make([]float64, len(values))
	for i, value := range values {
		// A 0 stands far below any real value.
		turned[i] = float64(direction) * math.Log(max(value, 1e-30))
	}
	return turned
}

// matchCores drops the names' GOMAXPROCS suffixes, if each side has its own throughout.
func matchCores(old, current *Side) (notes []string) {
	before, after := old.coresSuffix(), current.coresSuffix()
	if before == after || slices.ContainsFunc(old.names, func(name string) bool { return current.units[name] != nil }) {
		return nil
	}
	old.dropSuffix(before)
	current.dropSuffix(after)
	return []string{"the two sides ran on different numbers of cores, which the ratios include"}
}
