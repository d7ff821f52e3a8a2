package chart

import (
	"errors"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// A Forest has a row for each ratio, with its interval and, just below, the pairs behind it.
type Forest struct {
	Rows []Ratio
	// Limit, if not 0, is marked.
	Limit float64
}

// A Ratio is one row of a forest. Its values are above 0.
type Ratio struct {
	Label             string
	Middle, Low, High float64
	Pairs             []float64
	Ink               Ink
}

// Times labels a ratio.
func Times(ratio float64) string { return strconv.FormatFloat(ratio, 'g', 4, 64) + "×" }

func (f Forest) draw(p *plot.Plot, width vg.Length) (vg.Length, error) {
	addGrid(p, true)
	top, bottom := 0.5, 0.5-float64(len(f.Rows))
	errs := []error{addLine(p, plotter.XYs{{X: 1, Y: top}, {X: 1, Y: bottom}}, Text, 0.8)}
	if f.Limit > 0 {
		errs = append(errs, addLine(p, plotter.XYs{{X: f.Limit, Y: top}, {X: f.Limit, Y: bottom}}, Bad, 0.8, 3, 3))
	}
	var labels []Tick
	for i, row := range f.Rows {
		y := -float64(i)
		pairs := make(plotter.XYs, len(row.Pairs))
		for j, pair := range row.Pairs {
			pairs[j] = plotter.XY{X: pair, Y: y - 0.28}
		}
		errs = append(errs, addDots(p, pairs, Muted, 1.1), addLine(p, plotter.XYs{{X: row.Low, Y: y}, {X: row.High, Y: y}}, row.Ink, 2.2),
			addDots(p, plotter.XYs{{X: row.Middle, Y: y}}, row.Ink, 3.4))
		// Labels may take up to about two fifths of the width.
		labels = append(labels, Tick{Value: y, Label: shorten(row.Label, int(width/12))})
	}
	Axis{Title: "speed over the baseline's", Log: true, Format: Times}.apply(&p.X)
	p.Y.Tick.Marker, p.Y.Tick.Label.Color, p.Y.Tick.Length, p.Y.Width, p.Y.Tick.Width = plot.ConstantTicks(labels), Text, 0, 0, 0
	return vg.Length(42 + 24*len(f.Rows)), errors.Join(errs...)
}

// shorten cuts the middle, since names that are alike differ at either end.
func shorten(label string, most int) string {
	runes := []rune(label)
	if len(runes) <= most {
		return label
	}
	return string(runes[:most/2]) + "…" + string(runes[len(runes)-most/2+1:])
}
