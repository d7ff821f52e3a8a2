package chart

import (
	"errors"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// Lines is a chart of series, which needs at least one point.
type Lines struct {
	X, Y   Axis
	Series []Series
	// Marks are places on X to draw a line through.
	Marks []float64
}

// A Series is one line. Its name is for the page's legend.
type Series struct {
	Name   string
	Ink    Ink
	Points []Point
	Dashed bool
}

// A Point has an interval if High is above Low.
type Point struct{ X, Y, Low, High float64 }

func (l Lines) draw(p *plot.Plot, width vg.Length) (vg.Length, error) {
	// With more points than this, dots would hide the line.
	const mostDots = 70
	addGrid(p, false)
	var errs []error
	for _, series := range l.Series {
		points := make(plotter.XYs, len(series.Points))
		for i, point := range series.Points {
			if points[i] = (plotter.XY{X: point.X, Y: point.Y}); point.High > point.Low {
				errs = append(errs, addLine(p, plotter.XYs{{X: point.X, Y: point.Low}, {X: point.X, Y: point.High}}, series.Ink, 0.6))
			}
		}
		if series.Dashed {
			errs = append(errs, addLine(p, points, series.Ink, 1.1, 4, 3))
		} else if errs = append(errs, addLine(p, points, series.Ink, 1.3)); len(points) <= mostDots {
			errs = append(errs, addDots(p, points, series.Ink, 1.8))
		}
	}
	l.X.apply(&p.X)
	l.Y.apply(&p.Y)
	for _, x := range l.Marks {
		errs = append(errs, addLine(p, plotter.XYs{{X: x, Y: p.Y.Min}, {X: x, Y: p.Y.Max}}, Text, 0.8, 3, 3))
	}
	return 130 + width/9, errors.Join(errs...)
}
