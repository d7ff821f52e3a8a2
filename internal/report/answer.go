package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cyclebench/cyclebench/internal/result"
)

// answer says in a sentence or two what the run found.
func answer(run result.Run) string {
	var sentences []string
	if gate := gateAnswer(run); gate != "" {
		sentences = append(sentences, gate)
	}
	done := rowsWhere(run, func(row result.Row) bool { return row.Status == result.OK })
	switch {
	case run.Calibration != nil:
		c := run.Calibration
		sentences = append(sentences, fmt.Sprintf("In %gs this machine catches a loss of %s; stock raised %s in %s.",
			c.BudgetSeconds, percent(c.SmallestCaught), counted(c.FalseAlarms, "false alarm"), counted(c.Runs, "run")))
	case len(done) == 0:
		sentences = append(sentences, "No trial finished.")
	case run.Kind == result.KindHistory:
		sentences = append(sentences, historyAnswer(done))
	case run.Kind == result.KindLoad:
		sentences = append(sentences, loadAnswer(done, run.Complete))
	case run.Kind == result.KindVerify:
		sentences = append(sentences, verifyAnswer(done))
	case run.Kind == result.KindProfile:
		sentences = append(sentences, profileAnswer(done[len(done)-1]))
	case len(done) == 1 && pluginCost(run, done[0]) != "":
		sentences = append(sentences, pluginCost(run, done[0]))
	case run.Kind == result.KindCompare || run.Kind == result.KindDiff:
		sentences = append(sentences, comparisonAnswer(done))
	}
	if failed := len(rowsWhere(run, func(row result.Row) bool { return row.Status == result.Failed })); failed > 0 {
		sentences = append(sentences, counted(failed, "row")+" failed.")
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

func rowsWhere(run result.Run, holds func(result.Row) bool) []result.Row {
	return slices.DeleteFunc(slices.Clone(run.Results), func(row result.Row) bool { return !holds(row) })
}

func gateAnswer(run result.Run) string {
	with := func(decision result.Decision) int {
		return len(rowsWhere(run, func(row result.Row) bool { return row.Comparison != nil && row.Gate == decision }))
	}
	limit := fmt.Sprintf("%.4g%%", 100*run.FailOver)
	switch {
	case run.Gate() == "":
		return ""
	case run.Gate() == result.Fail:
		return fmt.Sprintf("The gate fails: %s lost too much for a limit of %s.", counted(with(result.Fail), "comparison"), limit)
	case run.Redrawn && run.Shard != nil && run.Shard.Missing() != nil:
		return "The gate is undecided: a shard is missing."
	case run.Gate() == result.Pass:
		return fmt.Sprintf("The gate passes: a loss of %s is ruled out in %s.", limit, counted(with(result.Pass), "comparison"))
	case !run.Complete:
		return "The gate is undecided: the run is not complete."
	}
	unmeasured := len(rowsWhere(run, func(row result.Row) bool { return row.Status != result.OK }))
	return fmt.Sprintf("The gate is undecided: a loss of %s is not ruled out in %s.", limit, counted(with(result.Undecided)+unmeasured, "comparison"))
}

func subject(row result.Row) string {
	if row.Difference != nil {
		return row.Workload + " in " + row.Unit
	}
	return row.Arm + " on " + row.Workload
}

func comparisonAnswer(rows []result.Row) string {
	rows = slices.DeleteFunc(rows, func(row result.Row) bool { return row.Comparison == nil || row.Interval == nil })
	if len(rows) == 0 {
		return "There is no ratio."
	}
	describe := func(row result.Row) string {
		switch interval := fmt.Sprintf("%.3f to %.3f×", row.Low, row.High); {
		case row.Verdict == result.Same:
			return fmt.Sprintf("%s is level with the baseline (%s)", subject(row), interval)
		case row.Pairs < 2:
			return fmt.Sprintf("%s has too few samples for a verdict", subject(row))
		case row.Verdict == result.Unsure:
			return fmt.Sprintf("%s has no verdict (%s)", subject(row), interval)
		default:
			return fmt.Sprintf("%s is %s than the baseline (%s)", subject(row), change(row.Speedup), interval)
		}
	}
	if len(rows) == 1 {
		return describe(rows[0]) + "."
	}
	var counts, extremes []string
	for _, verdict := range []result.Verdict{result.Faster, result.Slower, result.Same, result.Unsure} {
		like := slices.DeleteFunc(slices.Clone(rows), func(row result.Row) bool { return row.Verdict != verdict })
		if len(like) == 0 {
			continue
		}
		counts = append(counts, fmt.Sprintf("%d %s", len(like), verdict))
		if bySpeed := func(a, b result.Row) int { return cmp.Compare(a.Speedup, b.Speedup) }; verdict == result.Faster {
			extremes = append(extremes, "At best, "+describe(slices.MaxFunc(like, bySpeed))+".")
		} else if verdict == result.Slower {
			extremes = append(extremes, "At worst, "+describe(slices.MinFunc(like, bySpeed))+".")
		}
	}
	return strings.Join(append(extremes, fmt.Sprintf("Of %d comparisons: %s.", len(rows), strings.Join(counts, ", "))), " ")
}

func loadAnswer(rows []result.Row, complete bool) string {
	const most = 3
	var clauses []string
	for _, row := range rows[:min(len(rows), most)] {
		l := row.Load
		if l == nil {
			continue
		}
		offered := figure(l.Rate) + " pods/s"
		if l.Arrivals == "ramp" {
			offered = "a ramp to " + offered
		}
		switch {
		case l.Search != nil && l.Search.Held > 0 && (l.Search.Missed == 0 || !complete):
			clauses = append(clauses, fmt.Sprintf("%s holds %s at %s, and may hold more", subject(row), l.Search.Objective, offered))
		case l.Search != nil && l.Search.Held == 0:
			clauses = append(clauses, fmt.Sprintf("%s holds %s at no rate tried", subject(row), l.Search.Objective))
		case l.Search != nil:
			clauses = append(clauses, fmt.Sprintf("%s holds %s up to %s", subject(row), l.Search.Objective, offered))
		case l.Overloaded:
			clauses = append(clauses, fmt.Sprintf("%s is overloaded by %s, and binds %s a second (bottleneck: %s)", subject(row), offered, figure(row.PodsPerSecond), l.Bottleneck.Name))
		case l.Bottleneck.Name != "none":
			clauses = append(clauses, fmt.Sprintf("%s falls behind %s at times, for a p99 of %s (bottleneck: %s)", subject(row), offered, latency(l.Latency.P99), l.Bottleneck.Name))
		default:
			clauses = append(clauses, fmt.Sprintf("%s keeps up with %s, at a p99 of %s", subject(row), offered, latency(l.Latency.P99)))
		}
	}
	if len(rows) > most {
		clauses = append(clauses, fmt.Sprintf("%d more are below", len(rows)-most))
	}
	return strings.Join(clauses, "; ") + "."
}

func verifyAnswer(rows []result.Row) string {
	var cycles, mismatches int
	var culprits []string
	for _, row := range rows {
		verified := cmp.Or(row.Verification, &result.Verification{})
		cycles, mismatches = cycles+verified.Cycles, mismatches+verified.Mismatches
		for _, f := range verified.Findings {
			if culprit := fmt.Sprintf("%s (%s)", f.Plugin, f.Kind); f.Detail != "" && !slices.Contains(culprits, culprit) {
				culprits = append(culprits, culprit)
			}
		}
	}
	if mismatches == 0 && culprits == nil {
		return fmt.Sprintf("Nothing is amiss in %s.", counted(cycles, "cycle"))
	}
	var sentences []string
	if culprits != nil {
		sentences = append(sentences, "CycleState is misused by "+strings.Join(culprits, ", ")+".")
	}
	if mismatches > 0 {
		sentences = append(sentences, fmt.Sprintf("%s of %s decided otherwise than stock.", whole(float64(mismatches)), counted(cycles, "cycle")))
	}
	return strings.Join(sentences, " ")
}

// profileAnswer is about the last row, which is an arm if the baseline is among them.
func profileAnswer(row result.Row) string {
	name := func(p result.Place) string { return strings.TrimSpace(strings.Join(placeCells(p), " ")) }
	switch b := row.Breakdown; {
	case b == nil || len(b.Parts) == 0:
		return ""
	case len(b.Changes) > 0:
		m := b.Changes[0]
		if math.Abs(m.NetMs) > m.MarginMs {
			return fmt.Sprintf("With %s, %s moved most: %s of CPU a pod, its garbage included.", subject(row), name(m.Place), signed(m.NetMs, micro))
		}
		return fmt.Sprintf("With %s, the largest move is within the sampling error.", subject(row))
	default:
		return fmt.Sprintf("With %s, %s takes the most CPU: %s.", subject(row), name(b.Parts[0].Place), percent(b.Parts[0].Share))
	}
}

func historyAnswer(rows []result.Row) string {
	var latest result.Shift
	var shifted []result.Row
	for _, row := range rows {
		if row.Trend == nil || len(row.Shifts) == 0 {
			continue
		}
		if last := row.Shifts[len(row.Shifts)-1]; last.Started.Before(latest.Started) {
			shifted = append(shifted, row)
		} else {
			shifted, latest = slices.Insert(shifted, 0, row), last
		}
	}
	if shifted == nil {
		return fmt.Sprintf("No shift shows in %s.", counted(len(rows), "trend"))
	}
	return fmt.Sprintf("%d of %s shifted. Most lately, %s got %s with the run %s.", len(shifted), counted(len(rows), "trend"), subject(shifted[0]), change(latest.After/latest.Before), latest.Run)
}
