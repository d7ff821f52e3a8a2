package report

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cyclebench/cyclebench/internal/chart"
	"github.com/cyclebench/cyclebench/internal/result"
)

// An illustration is a chart that is yet to be drawn. Its text is printable.
type illustration struct {
	caption string
	chart   chart.Chart
}

// linesOf leaves out series without points, and gives nothing if that is all.
func linesOf(caption string, lines chart.Lines) []illustration {
	if lines.Series = slices.DeleteFunc(lines.Series, func(s chart.Series) bool { return len(s.Points) == 0 }); len(lines.Series) == 0 {
		return nil
	}
	return []illustration{{caption, lines}}
}

// A run.json may come from anywhere, and a logarithmic axis takes only this.
func plottable(values ...float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return x < 1e-9 || x > 1e12 })
}

func hasRatio(row result.Row) bool {
	return row.Comparison != nil && row.Interval != nil && plottable(row.Speedup, row.Low, row.High) && plottable(row.Speedups...)
}

func forest(rows []result.Row, failOver float64) []illustration {
	var f chart.Forest
	caption := "Each ratio with its 95% interval; right is faster."
	for _, row := range rows {
		if !hasRatio(row) {
			continue
		}
		ratio := chart.Ratio{Label: Printable(row.Arm), Middle: row.Speedup, Low: row.Low, High: row.High, Pairs: row.Speedups}
		if row.Difference != nil {
			ratio.Label = Printable(row.Unit)
		}
		ratio.Ink = cmp.Or(map[result.Verdict]chart.Ink{result.Faster: chart.Good, result.Slower: chart.Bad}[row.Verdict], chart.Text)
		f.Rows = append(f.Rows, ratio)
	}
	if len(f.Rows) == 0 {
		return nil
	}
	if f.Rows[0].Pairs != nil {
		caption += " The small dots are its pairs."
	}
	if failOver > 0 && failOver < 1 {
		f.Limit, caption = 1-failOver, caption+" The dashed line is the gate's limit."
	}
	return []illustration{{caption, f}}
}

func plain(x float64) string { return strconv.FormatFloat(x, 'g', 4, 64) }

func shortTime(ms float64) string {
	if ms >= 1000 {
		return plain(ms/1000) + " s"
	}
	return plain(ms) + " ms"
}

// distributions stretches the tail: each nine of a percentile takes the same room.
func distributions(caption string, rows []result.Row, of func(result.Row) []result.Percentile) []illustration {
	nines := func(percent float64) float64 { return -math.Log10(1 - percent/100) }
	lines := chart.Lines{X: chart.Axis{Title: "percentile"}, Y: chart.Axis{Log: true, Format: shortTime}}
	for _, percent := range []float64{50, 90, 99, 99.9} {
		lines.X.Ticks = append(lines.X.Ticks, chart.Tick{Value: nines(percent), Label: plain(percent)})
	}
	for i, row := range rows {
		series := chart.Series{Name: Printable(row.Arm), Ink: chart.SeriesInk(i), Dashed: i >= chart.SeriesInks}
		for _, p := range of(row) {
			if p.Percent >= 0 && p.Percent < 100 && plottable(p.Ms) {
				series.Points = append(series.Points, chart.Point{X: nines(p.Percent), Y: p.Ms})
			}
		}
		lines.Series = append(lines.Series, series)
	}
	return linesOf(caption, lines)
}

func loadFigures(rows []result.Row) []illustration {
	rows = slices.DeleteFunc(rows, func(row result.Row) bool { return row.Load == nil })
	seconds := chart.Axis{Title: "seconds", FromZero: true, Format: plain}
	backlog := chart.Lines{X: seconds, Y: chart.Axis{Title: "pods", FromZero: true, Format: plainWhole}}
	p99 := chart.Lines{X: seconds, Y: chart.Axis{Log: true, Format: shortTime}}
	search := chart.Lines{X: chart.Axis{Title: "pods a second", Log: true, Format: plainWhole}, Y: chart.Axis{Log: true, Format: shortTime}}
	for i, row := range rows {
		blank := chart.Series{Name: Printable(row.Arm), Ink: chart.SeriesInk(i)}
		waiting, queued, slowest, tried := blank, blank, blank, blank
		queued.Name, queued.Dashed = "", true
		for _, m := range row.Timeline {
			waiting.Points = append(waiting.Points, chart.Point{X: m.Seconds, Y: float64(m.Backlog)})
			queued.Points = append(queued.Points, chart.Point{X: m.Seconds, Y: float64(m.QueueDepth)})
			if m.Latency != nil && plottable(m.Latency.P99) {
				slowest.Points = append(slowest.Points, chart.Point{X: m.Seconds, Y: m.Latency.P99})
			}
		}
		for _, probe := range cmp.Or(row.Search, &result.Search{}).Tried {
			if plottable(probe.Rate, probe.LatencyMs) {
				tried.Points = append(tried.Points, chart.Point{X: probe.Rate, Y: probe.LatencyMs})
			}
		}
		slices.SortFunc(tried.Points, byX)
		backlog.Series, p99.Series, search.Series = append(backlog.Series, waiting, queued), append(p99.Series, slowest), append(search.Series, tried)
	}
	return slices.Concat(
		linesOf("The objective's percentile at each rate tried. A rate that could not hold was given up early.", search),
		distributions("Latency, from when a pod was due until it was bound.", rows, func(row result.Row) []result.Percentile { return row.Distribution }),
		linesOf("The backlog: pods that are due and not bound. Dashed, those in the scheduler's queue.", backlog),
		linesOf("The 99th percentile of the pods bound at each moment.", p99))
}

func plainWhole(x float64) string {
	if x != math.Trunc(x) && x < 100 {
		return plain(x)
	}
	return whole(x)
}

func byX(a, b chart.Point) int { return cmp.Compare(a.X, b.X) }

// trendFigures gives an arm that has shifted a chart of its own, and the rest one between them.
func trendFigures(rows []result.Row) (figures []illustration) {
	date := chart.Axis{Format: dayOf}
	steady := chart.Lines{X: date, Y: chart.Axis{Log: true, Format: chart.Times}}
	for _, row := range rows {
		if row.Trend == nil {
			continue
		}
		series, own := chart.Series{Name: Printable(row.Arm), Ink: chart.SeriesInk(0)}, chart.Lines{X: date, Y: steady.Y}
		for _, p := range row.Points {
			if plottable(p.Speedup, p.Low, p.High) {
				series.Points = append(series.Points, chart.Point{X: daysOf(p.Started), Y: p.Speedup, Low: p.Low, High: p.High})
			}
		}
		if len(row.Shifts) == 0 {
			series.Ink, series.Dashed = chart.SeriesInk(len(steady.Series)), len(steady.Series) >= chart.SeriesInks
			steady.Series = append(steady.Series, series)
			continue
		}
		for _, shift := range row.Shifts {
			own.Marks = append(own.Marks, daysOf(shift.Started))
		}
		own.Series = []chart.Series{series}
		figures = append(figures, linesOf("Speed over the baseline's, run by run. A dashed line marks the run where a shift began.", own)...)
	}
	return append(figures, linesOf("Speed over the baseline's, run by run, where no shift shows.", steady)...)
}

var workers = regexp.MustCompile(`(?i),?\s*parallelism\s*=\s*(\d+)`)

// scaling draws the arms against whatever the run varied: the nodes of one case, or the workers.
func scaling(run result.Run) (figures []illustration) {
	for _, by := range []struct {
		title string
		place func(result.Row) (chart, series string, x float64)
	}{
		{"nodes", func(row result.Row) (string, string, float64) {
			name, _, _ := strings.Cut(row.Workload, "/")
			return name, row.Arm, float64(row.Nodes)
		}},
		{"workers", func(row result.Row) (string, string, float64) {
			var count float64
			if found := workers.FindStringSubmatch(row.Arm); found != nil {
				count, _ = strconv.ParseFloat(found[1], 64)
			}
			return row.Workload, cmp.Or(strings.Trim(workers.ReplaceAllString(row.Arm, ""), ","), "stock"), count
		}},
	} {
		var names []string
		charts := map[string]*chart.Lines{}
		for _, row := range run.Results {
			if !measured(row) || row.Load != nil {
				continue
			}
			name, arm, x := by.place(row)
			point, y := chart.Point{X: x, Y: row.PodsPerSecond}, chart.Axis{Title: "pods a second", Log: true, Format: plainWhole}
			if hasRatio(row) {
				point, y = chart.Point{X: x, Y: row.Speedup, Low: row.Low, High: row.High}, chart.Axis{Title: "speed over the baseline's", Log: true, Format: chart.Times}
			}
			if !plottable(point.X, point.Y) || row.Comparison != nil && !hasRatio(row) {
				continue
			}
			if charts[name] == nil {
				names, charts[name] = append(names, name), &chart.Lines{X: chart.Axis{Title: by.title, Log: true}, Y: y}
			}
			addPoint(charts[name], Printable(arm), point)
		}
		for _, name := range names {
			// Two workloads of one size differ in something else.
			if lines := charts[name]; len(lines.X.Ticks) > 1 && len(lines.Series[0].Points) <= len(lines.X.Ticks) {
				figures = append(figures, illustration{Printable(name) + ", by the number of " + by.title + ".", *lines})
			}
		}
	}
	return figures
}

func addPoint(lines *chart.Lines, name string, point chart.Point) {
	i := slices.IndexFunc(lines.Series, func(s chart.Series) bool { return s.Name == name })
	if i < 0 {
		i = len(lines.Series)
		lines.Series = append(lines.Series, chart.Series{Name: name, Ink: chart.SeriesInk(i), Dashed: i >= chart.SeriesInks})
	}
	lines.Series[i].Points = append(lines.Series[i].Points, point)
	slices.SortFunc(lines.Series[i].Points, byX)
	if tick := (chart.Tick{Value: point.X, Label: whole(point.X)}); !slices.Contains(lines.X.Ticks, tick) {
		lines.X.Ticks = append(lines.X.Ticks, tick)
	}
}
