package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cyclebench/cyclebench/internal/result"
)

// whyTables says what moved in an arm, where its time goes, and how its plugins use CycleState.
// It shows at most so many moves, and twice as many parts.
func whyTables(row result.Row, most int) (tables []table) {
	if b := row.Breakdown; b != nil && b.Against != "" {
		tables = append(tables,
			movesTable("What moved against "+b.Against+", in CPU for each pod", []column{{"where", asText}, {"plugin", asName}}, first(b.Changes, most)),
			movesTable("The functions that moved most", []column{{"function", asName}}, first(b.Moved, most)))
	}
	if row.Breakdown != nil && len(row.Parts) > 0 {
		tables = append(tables, partsTable(row.Parts, most))
	}
	if len(row.Traffic) > 0 {
		tables = append(tables, trafficTable(row.Traffic))
	}
	return tables
}

func first[T any](all []T, most int) []T { return all[:min(len(all), most)] }

func micro(ms float64) string { return figure(ms*1000) + " µs" }

func signed(x float64, format func(float64) string) string {
	if x < 0 {
		return "-" + format(-x)
	}
	return "+" + format(x)
}

var extensionPoints = []string{"PreFilter", "Filter", "PostFilter", "PreScore", "Score", "Reserve", "Permit", "PreBind", "Bind", "PostBind"}

func placeCells(p result.Place) []string {
	if p.Function != "" {
		return []string{p.Function}
	}
	if slices.Contains(extensionPoints, p.Point) {
		return []string{p.Point, cmp.Or(p.Plugin, "(framework)")}
	}
	return []string{p.Point, p.Plugin}
}

func movesTable(heading string, columns []column, moves []result.Move) table {
	t := table{Heading: Printable(heading), Columns: append(columns,
		column{"before", asNumber}, column{"after", asNumber}, column{"change", asNumber}, column{"±", asNumber}, column{"with garbage", asNumber})}
	for _, m := range moves {
		t.add(nil, append(placeCells(m.Place)[:len(columns)], micro(m.BaselineMs), micro(m.ArmMs), signed(m.ArmMs-m.BaselineMs, micro), micro(m.MarginMs), signed(m.NetMs, micro))...)
	}
	return t
}

func partsTable(parts []result.Part, most int) table {
	t := table{Heading: "Where a pod's time goes", Columns: []column{{"where", asText}, {"plugin", asName}, {"CPU/pod", asNumber}, {"share", asNumber}, {"bytes/pod", asNumber}}}
	add := func(p result.Part) {
		t.add(nil, append(placeCells(result.Place{Point: p.Point, Plugin: p.Plugin}), micro(p.CPUMs), percent(p.Share), size(p.Bytes))...)
	}
	sum := func(name string, parts []result.Part) {
		total := result.Part{Point: name}
		for _, p := range parts {
			total.CPUMs, total.Share, total.Bytes = total.CPUMs+p.CPUMs, total.Share+p.Share, total.Bytes+p.Bytes
		}
		add(total)
	}
	shown := first(parts, 2*most)
	for _, p := range shown {
		add(p)
	}
	if rest := parts[len(shown):]; len(rest) > 0 {
		sum(fmt.Sprintf("%d more", len(rest)), rest)
	}
	sum("all", parts)
	return t
}

func trafficTable(traffic []result.Traffic) table {
	t := table{Heading: "CycleState traffic for each pod", Columns: []column{
		{"key", asName}, {"plugin", asName}, {"reads", asNumber}, {"misses", asNumber}, {"writes", asNumber}, {"deletes", asNumber}, {"clones", asNumber}, {"a Clone", asNumber},
	}}
	count := func(x float64) string {
		if x == float64(int(x)) {
			return whole(x)
		}
		return figure(x)
	}
	for _, u := range traffic {
		cost := ""
		if u.CloneNs != nil {
			cost = whole(*u.CloneNs) + " ns"
		}
		t.add(nil, u.Key, u.Plugin, count(u.Reads), count(u.Misses), count(u.Writes), count(u.Deletes), count(u.Clones), cost)
	}
	return t
}

// pluginCost reads an arm without a plugin the other way round.
func pluginCost(run result.Run, row result.Row) string {
	for _, baseline := range run.Baselines {
		if baseline.Workload != row.Workload || !measured(baseline) || !measured(row) || len(row.Without) == 0 || !hasRatio(row) {
			continue
		}
		cost := func(speedup float64) string {
			return strings.TrimPrefix(signed(1000/baseline.PodsPerSecond*(1-1/speedup), micro), "+")
		}
		return fmt.Sprintf("%s costs %s of a pod's %s on %s (%s to %s), and %s allocations.", strings.Join(row.Without, " and "),
			cost(row.Speedup), micro(1000/baseline.PodsPerSecond), row.Workload, cost(row.Low), cost(row.High), whole(baseline.AllocsPerPod-row.AllocsPerPod))
	}
	return ""
}
