package report

import (
	"fmt"
	"strconv"
	"time"

	"github.com/cyclebench/cyclebench/internal/result"
)

func differenceTable(workload string, run result.Run) table {
	t := table{Heading: Printable(workload), Columns: []column{
		{"unit", asName}, {"old", asNumber}, {"new", asNumber}, {"speedup", asNumber}, {"95% interval", asNumber}, {"verdict", asText}, {"samples", asNumber},
	}}
	for _, row := range rowsOf(workload, run) {
		if row.Difference == nil {
			continue
		} else if row.Comparison == nil {
			t.add(nil, row.Unit, "", "", "", "", string(row.Status))
			continue
		}
		t.add(nil, append([]string{row.Unit, anySize(row.Old), anySize(row.New)}, comparison(row.Comparison)...)...)
	}
	return t
}

func anySize(x float64) string {
	if x < 1 {
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	return figure(x)
}

func trendTable(workload string, run result.Run) table {
	t := table{Heading: Printable(workload), Columns: []column{
		{"arm", asName}, {"against", asName}, {"runs", asNumber}, {"first", asNumber}, {"latest", asNumber}, {"shifts", asNumber},
	}}
	for _, row := range rowsOf(workload, run) {
		if row.Trend != nil && len(row.Points) > 0 {
			t.add(nil, row.Arm, row.Baseline, whole(float64(len(row.Points))), times(row.Points[0].Speedup), times(row.Points[len(row.Points)-1].Speedup), whole(float64(len(row.Shifts))))
		}
	}
	return t
}

func shifts(row result.Row) (texts []string) {
	if row.Trend == nil {
		return nil
	}
	for _, s := range row.Shifts {
		text := fmt.Sprintf("%s, from %s to %s, beginning with the run %s of %s", change(s.After/s.Before), times(s.Before), times(s.After), s.Run, s.Started.Format(time.DateOnly))
		if s.Also != "" {
			text += ", which also changed " + s.Also
		}
		texts = append(texts, text)
	}
	return texts
}

func calibrationTable(c *result.Calibration) table {
	t := table{Columns: []column{{"check", asName}, {"found", asText}}}
	of := func(part, total int) string { return fmt.Sprintf("%d of %d", part, total) }
	t.add(nil, "stock failed the gate: false alarms", of(c.FalseAlarms, c.Runs))
	t.add(nil, "stock passed it", of(c.Passed, c.Runs))
	t.add(nil, "a handicap of 5% failed it", of(c.Caught, c.Intervals-c.Runs))
	t.add(nil, "intervals that contain the known answer", of(c.Covered, c.Intervals))
	t.add(nil, "a pair's spread", percent(c.PairSpread))
	t.add(nil, fmt.Sprintf("pairs in a budget of %gs", c.BudgetSeconds), whole(float64(c.PairsInBudget)))
	t.add(nil, "resampled: false alarms", percent(c.ResampledFalseAlarms))
	t.add(nil, "resampled: stock passes", percent(c.ResampledPasses))
	t.add(nil, "resampled: the smallest loss that is caught 95% of the time", percent(c.SmallestCaught))
	return t
}
