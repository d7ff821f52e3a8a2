package report

import (
	"fmt"
	"strings"

	"github.com/cyclebench/cyclebench/internal/result"
)

func loadTable(workload string, run result.Run) table {
	t := table{Heading: Printable(workload), Columns: []column{
		{"arm", asName}, {"rate", asNumber}, {"bound/s", asNumber}, {"p50", asNumber}, {"p90", asNumber}, {"p99", asNumber},
		{"unbound", asNumber}, {"result", asText}, {"bottleneck", asText},
	}}
	for _, row := range rowsOf(workload, run) {
		if row.Load == nil {
			t.add(nil, row.Arm, "", "", "", "", "", "", string(row.Status))
			continue
		}
		rate := row.Rate
		if search := row.Search; search != nil && search.Held == 0 {
			rate = search.Missed
		}
		t.Heading = Printable(fmt.Sprintf("%s: %s, %s arrivals", workload, counted(row.Nodes, "node"), row.Arrivals))
		t.add(nil, row.Arm, figure(rate), figure(row.PodsPerSecond), latency(row.Latency.P50), latency(row.Latency.P90), latency(row.Latency.P99),
			whole(float64(row.Unbound)), loadResult(row), row.Bottleneck.Name)
	}
	return t
}

func loadResult(row result.Row) string {
	switch {
	case row.Status != result.OK:
		return string(row.Status)
	case row.Search != nil && row.Search.Held == 0:
		return "no rate holds"
	case row.Search != nil:
		return "holds"
	case row.Overloaded:
		return "overload"
	case row.Bottleneck.Name != "none":
		return "fell behind"
	}
	return "kept up"
}

func latency(ms float64) string {
	if ms >= 999.5 {
		return figure(ms/1000) + " s"
	}
	return milliseconds(ms)
}

// aboutLoad makes a remark of something that every load's row has.
func aboutLoad(text func(*result.Load) string) func(result.Row) []string {
	return func(row result.Row) []string {
		if row.Load == nil || text(row.Load) == "" {
			return nil
		}
		return []string{text(row.Load)}
	}
}

func describeBottleneck(l *result.Load) string {
	text := l.Bottleneck.Name + ": " + l.Bottleneck.Evidence
	if l.Search != nil && l.Search.Missed > 0 {
		return fmt.Sprintf("at %s pods/s, %s", figure(l.Search.Missed), text)
	}
	return text
}

func describeSearch(l *result.Load) string {
	s := l.Search
	if s == nil || len(s.Tried) == 0 {
		return ""
	}
	var tried []string
	for _, probe := range s.Tried {
		tried = append(tried, fmt.Sprintf("%s (%s%s)", figure(probe.Rate), latency(probe.LatencyMs), map[bool]string{true: ", overload"}[probe.Overloaded]))
	}
	answer := fmt.Sprintf("holds at %s pods/s and not at %s", figure(s.Held), figure(s.Missed))
	if s.Held == 0 {
		answer = "holds at no rate down to " + figure(s.Missed) + " pods/s"
	} else if s.Missed == 0 {
		answer = "holds at " + figure(s.Held) + " pods/s, the highest tried"
	}
	return fmt.Sprintf("%s %s; tried %s", s.Objective, answer, strings.Join(tried, ", "))
}

func describeBacklog(l *result.Load) string {
	const shown = 6
	var moments []string
	for i := 1; i <= shown && len(l.Timeline) >= shown; i++ {
		m := l.Timeline[i*len(l.Timeline)/shown-1]
		moments = append(moments, fmt.Sprintf("%s (%s) at %.3g s", whole(float64(m.Backlog)), whole(float64(m.QueueDepth)), m.Seconds))
	}
	if moments == nil {
		return ""
	}
	return "pods waiting (and in the queue): " + strings.Join(moments, ", ")
}
