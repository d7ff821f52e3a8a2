package report

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"

	"github.com/cyclebench/cyclebench/internal/flame"
	"github.com/cyclebench/cyclebench/internal/result"
)

type table struct {
	Heading string
	Columns []column
	Rows    []tableRow
}

type column struct {
	Title string
	Style style
}

// A style says how a column is laid out. It is also its cells' class in HTML.
type style string

const (
	asName   style = "name" // users' text, of any length
	asText   style = "text"
	asNumber style = "number"
)

type tableRow struct {
	Cells []string
	Links []link
}

// A link leads to a flame graph; Path is relative to the run folder.
type link struct{ Kind, Path string }

// URL is Path with nothing left that a browser would take for a scheme, query or fragment.
func (l link) URL() string { return (&url.URL{Path: l.Path}).String() }

// add appends a row, leaving blank the columns past the cells given.
func (t *table) add(links []link, cells ...string) {
	row := tableRow{Cells: make([]string, len(t.Columns)), Links: links}
	for i, cell := range cells {
		row.Cells[i] = Printable(cell)
	}
	t.Rows = append(t.Rows, row)
}

// lines returns the cells of the header and then of each row.
func (t table) lines() [][]string {
	lines := [][]string{nil}
	for _, column := range t.Columns {
		lines[0] = append(lines[0], column.Title)
	}
	for _, row := range t.Rows {
		lines = append(lines, row.Cells)
	}
	return lines
}

var costColumns = []column{{"CPU/pod", asNumber}, {"allocs/pod", asNumber}, {"bytes/pod", asNumber}}

func costs(f *result.Figures) []string {
	return []string{milliseconds(f.CPUMsPerPod), whole(f.AllocsPerPod), size(f.BytesPerPod)}
}

func measured(row result.Row) bool {
	return row.Status == result.OK && row.Figures != nil && row.Costs != nil
}

func comparisonTable(workload string, run result.Run) table {
	rows := rowsOf(workload, run)
	t := table{
		Heading: Printable(workload),
		Columns: append([]column{
			{"arm", asName}, {"pods/s", asNumber}, {"speedup", asNumber}, {"95% interval", asNumber},
			{"verdict", asText}, {"pairs", asNumber},
		}, costColumns...),
	}
	if i := slices.IndexFunc(rows, measured); i >= 0 {
		t.Heading += fmt.Sprintf(": %s, %s", counted(rows[i].Nodes, "node"), counted(rows[i].Scheduled+rows[i].Unschedulable, "pod"))
	}
	for _, row := range rows {
		if !measured(row) {
			t.add(nil, row.Arm, "", "", "", string(row.Status))
			continue
		}
		t.add(links(row), slices.Concat([]string{row.Arm, figure(row.PodsPerSecond)}, comparison(row.Comparison), costs(row.Figures))...)
	}
	return t
}

func comparison(c *result.Comparison) []string {
	var speedup, interval, verdict, pairs string
	if c != nil {
		verdict, pairs = string(c.Verdict), whole(float64(c.Pairs))
		if c.Gate != "" {
			verdict += ", gate: " + string(c.Gate)
		}
		if c.Interval != nil {
			if speedup = times(c.Speedup); c.Pairs > 1 {
				interval = fmt.Sprintf("%.3f to %.3f", c.Low, c.High)
			}
		}
	}
	return []string{speedup, interval, verdict, pairs}
}

func trialTable(rows []result.Row) table {
	t := table{Columns: append([]column{
		{"workload", asName}, {"arm", asName}, {"nodes", asNumber}, {"pods", asNumber},
		{"pods/s", asNumber}, {"p99 cycle", asNumber},
	}, costColumns...)}
	for _, row := range rows {
		if !measured(row) {
			t.add(nil, row.Workload, row.Arm, "", "", string(row.Status))
			continue
		}
		t.add(links(row), append([]string{
			row.Workload, row.Arm, whole(float64(row.Nodes)), whole(float64(row.Scheduled + row.Unschedulable)),
			figure(row.PodsPerSecond), milliseconds(row.CycleP99Ms),
		}, costs(row.Figures)...)...)
	}
	return t
}

func verificationTable(rows []result.Row) table {
	t := table{Columns: []column{{"workload", asName}, {"arm", asName}, {"cycles", asNumber}, {"mismatches", asNumber}, {"misuses", asNumber}}}
	for _, row := range rows {
		if row.Verification == nil {
			t.add(nil, row.Workload, row.Arm, "", string(row.Status))
			continue
		}
		t.add(nil, row.Workload, row.Arm, whole(float64(row.Cycles)), whole(float64(row.Mismatches)), whole(float64(len(misuses(row)))))
	}
	return t
}

func links(row result.Row) []link {
	// A run.json may come from someone else, and must not point outside its folder.
	if !filepath.IsLocal(row.Profiles) {
		return nil
	}
	var all []link
	for _, kind := range flame.Kinds {
		all = append(all, link{kind, path.Join(row.Profiles, kind+".html")})
	}
	return all
}
