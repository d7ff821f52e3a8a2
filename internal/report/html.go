package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/cyclebench/cyclebench/internal/chart"
	"github.com/cyclebench/cyclebench/internal/flame"
	"github.com/cyclebench/cyclebench/internal/result"
)

//go:embed page.html page.css inks.css flames.js
var assets embed.FS

// Flames are one arm's flame graphs, by kind.
type Flames struct {
	Workload    string                 `json:"workload"`
	Arm         string                 `json:"arm"`
	HasBaseline bool                   `json:"hasBaseline"`
	Trees       map[string]*flame.Tree `json:"trees"`
}

type page struct {
	document
	Sections []section
	Flames   []Flames
	Kinds    []string
	Style    template.CSS
	Script   template.JS
}

// A section has the figures that answer, then the numbers, then what lies behind them.
type section struct {
	Heading      string
	Lead, Behind []drawing
	Tables       []table
	Arms         []armDetail
}

type armDetail struct {
	Name   string
	Open   bool
	Links  []link
	Tables []table
}

// A drawing has a chart for a laptop and for a phone.
type drawing struct {
	Caption      string
	Wide, Narrow template.HTML
	Legend       []chart.Series
}

// HTML writes a run as a page that needs no other file. Its links work from the run folder.
func HTML(w io.Writer, run result.Run, flames []Flames) (err error) {
	// Parsed here, not at start-up, because every trial's process links this package too.
	layout, err := template.ParseFS(assets, "page.html")
	if err != nil {
		return err
	}
	// Embedded files can be read.
	inks, _ := assets.ReadFile("inks.css")
	style, _ := assets.ReadFile("page.css")
	script, _ := assets.ReadFile("flames.js")
	p := page{document: describe(run), Flames: flames, Kinds: flame.Kinds, Style: template.CSS(append(inks, style...)), Script: template.JS(script)}
	if p.Sections, err = sections(run, p.Tables); err != nil {
		return fmt.Errorf("drawing a chart: %w", err)
	}
	return layout.Execute(w, p)
}

func sections(run result.Run, tables []table) (all []section, err error) {
	draw := func(figures []illustration) (drawn []drawing) {
		for _, figure := range figures {
			if err == nil {
				var d drawing
				d, err = drawBoth(figure)
				drawn = append(drawn, d)
			}
		}
		return drawn
	}
	byWorkload := tablesByWorkload[run.Kind] != nil
	if !byWorkload {
		all = append(all, section{Tables: tables})
	}
	for i, workload := range workloads(run) {
		rows, s := rowsOf(workload, run), section{Heading: Printable(workload)}
		if byWorkload {
			s.Heading, s.Tables = tables[i].Heading, []table{{Columns: tables[i].Columns, Rows: tables[i].Rows}}
		}
		s.Lead = draw(slices.Concat(forest(rows, run.FailOver), trendFigures(rows)))
		s.Behind = draw(slices.Concat(loadFigures(slices.Clone(rows)),
			distributions("How long a scheduling cycle takes, in each arm's last trial.", rows, func(row result.Row) []result.Percentile { return row.CycleDistribution })))
		for _, row := range rows {
			const most = 12
			if why := whyTables(row, most); why != nil || links(row) != nil {
				s.Arms = append(s.Arms, armDetail{Name: Printable(row.Arm), Tables: why, Links: links(row)})
			}
		}
		if n := len(s.Arms); n > 0 && len(run.Results) <= 2 {
			s.Arms[n-1].Open = true
		}
		if len(s.Lead)+len(s.Behind)+len(s.Tables)+len(s.Arms) > 0 {
			all = append(all, s)
		}
	}
	if figures := draw(scaling(run)); figures != nil {
		all = append(all, section{Heading: "Scaling", Behind: figures})
	}
	return all, err
}

func drawBoth(figure illustration) (drawing, error) {
	const widePoints, narrowPoints = 690, 280
	d := drawing{Caption: figure.caption}
	if lines, ok := figure.chart.(chart.Lines); ok {
		d.Legend = slices.DeleteFunc(slices.Clone(lines.Series), func(s chart.Series) bool { return s.Name == "" })
	}
	wide, err := chart.SVG(figure.chart, widePoints)
	if err != nil {
		return d, err
	}
	narrow, err := chart.SVG(figure.chart, narrowPoints)
	// The plotting library has escaped the text within.
	d.Wide, d.Narrow = template.HTML(wide), template.HTML(narrow)
	return d, err
}
