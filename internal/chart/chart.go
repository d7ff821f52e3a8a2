// Package chart draws a report's figures as SVG, for a page whose style sheet gives them their colours.
package chart

import (
	"bytes"
	"cmp"
	"fmt"
	"image/color"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// An Ink is a colour that the page defines, as the CSS variable --ink-N.
type Ink uint8

// The inks with a meaning. Series are the SeriesInks from FirstSeries on.
const (
	Text Ink = iota + 1
	Rule
	Muted
	Good
	Bad
	FirstSeries
	SeriesInks = 8
)

// SeriesInk is the ink of the nth series.
func SeriesInk(n int) Ink { return FirstSeries + Ink(n%SeriesInks) }

// RGBA smuggles the ink's number through the plotting library as a shade of blue.
func (i Ink) RGBA() (r, g, b, a uint32) { return color.NRGBA{R: 1, G: 2, B: uint8(i), A: 255}.RGBA() }

// A Chart draws itself for a page so many points wide. Text keeps its size at any width.
type Chart interface {
	draw(p *plot.Plot, width vg.Length) (height vg.Length, err error)
}

var (
	inks     = regexp.MustCompile(`#0102([0-9A-F]{2})`)
	prologue = regexp.MustCompile(`(?s)^.*?<svg [^>]*(viewBox="[^"]*")[^>]*>`)
	fonts    = regexp.MustCompile(`font-(family|variant|weight|style):[^;"]*;`)
	digits   = regexp.MustCompile(`(\d\.\d\d)\d+`)
	paths    = regexp.MustCompile(` d="[^"]*"`)
)

// SVG returns an svg element.
func SVG(c Chart, points float64) (string, error) {
	p := plot.New()
	p.BackgroundColor = nil
	face := font.From(font.Font{Typeface: "Liberation", Variant: "Sans"}, 9.5)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding = Rule, Rule, 3, 4
		axis.Tick.Label.Color, axis.Tick.Label.Font = Muted, face
		axis.Label.TextStyle.Color, axis.Label.TextStyle.Font, axis.Label.Padding = Muted, face, 4
	}
	width := vg.Length(points)
	height, err := c.draw(p, width)
	if err != nil {
		return "", err
	}
	canvas := vgsvg.New(width, height)
	const margin = 4
	p.Draw(draw.Crop(draw.New(canvas), 1, -margin, margin, -margin))
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return "", err
	}
	text := fonts.ReplaceAllString(prologue.ReplaceAllString(svg.String(), "<svg $1>"), "")
	text = paths.ReplaceAllStringFunc(text, func(path string) string { return digits.ReplaceAllString(path, "$1") })
	return inks.ReplaceAllStringFunc(text, func(ink string) string {
		// The pattern has let only two hexadecimal digits through.
		number, _ := strconv.ParseUint(strings.TrimPrefix(ink, "#0102"), 16, 8)
		return fmt.Sprintf("var(--ink-%d)", number)
	}), nil
}

// A Tick is a labelled place on an axis.
type Tick = plot.Tick

// An Axis says how one direction is scaled and marked.
type Axis struct {
	Title string
	// Log needs values above 0. FromZero is for a linear axis.
	Log, FromZero bool
	// Ticks are chosen to suit if there are none, and then labelled by Format.
	Ticks  []Tick
	Format func(float64) string
}

// apply comes after the data has set the axis's range.
func (a Axis) apply(axis *plot.Axis) {
	axis.Label.Text = a.Title
	switch margin := cmp.Or(axis.Max-axis.Min, 1) / 40; {
	case a.Log:
		room := math.Pow(max(axis.Max/axis.Min, 1.02), 0.04)
		axis.Scale, axis.Min, axis.Max = plot.LogScale{}, axis.Min/room, axis.Max*room
	case a.FromZero:
		axis.Min, axis.Max = 0, max(axis.Max+margin, 1)
	default:
		axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
	}
	if a.Ticks != nil {
		axis.Tick.Marker = plot.ConstantTicks(a.Ticks)
		return
	}
	axis.Tick.Marker = plot.TickerFunc(func(low, high float64) (ticks []Tick) {
		for _, value := range a.places(low, high) {
			ticks = append(ticks, Tick{Value: value, Label: a.Format(value)})
		}
		return ticks
	})
}

func (a Axis) places(low, high float64) (values []float64) {
	if !a.Log || high/low < 4 {
		// Multiples of a round step, so that 1 is among a ratio's. The library's own may skip it.
		const mostSteps = 4.5
		step := math.Pow(10, math.Floor(math.Log10((high-low)/mostSteps)))
		for _, factor := range []float64{2, 2.5, 2} {
			if (high-low)/step > mostSteps {
				step *= factor
			}
		}
		for i := math.Ceil(low / step); i*step <= high && len(values) <= 2*mostSteps; i++ {
			values = append(values, i*step)
		}
		return values
	}
	steps := []float64{1, 2, 5}
	if high/low > 300 {
		steps = steps[:1]
	}
	for decade := math.Pow(10, math.Floor(math.Log10(low))); decade <= high; decade *= 10 {
		for _, step := range steps {
			if value := step * decade; value >= low && value <= high {
				values = append(values, value)
			}
		}
	}
	return values
}

func addLine(p *plot.Plot, points plotter.XYs, ink Ink, width vg.Length, dashes ...vg.Length) error {
	line, err := plotter.NewLine(points)
	if err == nil {
		line.Color, line.Width, line.Dashes = ink, width, dashes
		p.Add(line)
	}
	return err
}

func addDots(p *plot.Plot, points plotter.XYs, ink Ink, radius vg.Length) error {
	dots, err := plotter.NewScatter(points)
	if err == nil && len(points) > 0 {
		dots.GlyphStyle = draw.GlyphStyle{Color: ink, Radius: radius, Shape: draw.CircleGlyph{}}
		p.Add(dots)
	}
	return err
}

func addGrid(p *plot.Plot, vertical bool) {
	grid := plotter.NewGrid()
	grid.Vertical, grid.Horizontal = draw.LineStyle{}, draw.LineStyle{Color: Rule, Width: 0.5}
	if vertical {
		grid.Vertical, grid.Horizontal = grid.Horizontal, grid.Vertical
	}
	p.Add(grid)
}
