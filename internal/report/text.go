package report

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/width"
)

// Printable puts text on one line, and spells out what a terminal or browser would obey
// rather than show: escape codes, direction overrides and the like.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		case unicode.IsGraphic(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// displayWidth counts the terminal columns that printable text takes.
func displayWidth(text string) int {
	columns := 0
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns += 2
		} else if !unicode.Is(unicode.Mn, r) {
			columns++
		}
	}
	return columns
}

var english = message.NewPrinter(language.English)

func whole(x float64) string { return english.Sprintf("%.0f", x) }

// figure keeps about three significant digits, and all whole ones.
func figure(x float64) string {
	switch {
	case x >= 99.95:
		return whole(x)
	case x >= 9.995:
		return english.Sprintf("%.1f", x)
	}
	return english.Sprintf("%.2f", x)
}

func times(ratio float64) string { return english.Sprintf("%.3f×", ratio) }

func percent(share float64) string { return english.Sprintf("%.1f%%", 100*share) }

// change puts a ratio of speeds in words.
func change(ratio float64) string {
	switch {
	case ratio >= 2:
		return figure(ratio) + "× faster"
	case ratio >= 1:
		return percent(ratio-1) + " faster"
	}
	return percent(1-ratio) + " slower"
}

const secondsInADay = 24 * 60 * 60

// daysOf places a time on an axis, and dayOf labels that place.
func daysOf(t time.Time) float64 { return float64(t.Unix()) / secondsInADay }

func dayOf(days float64) string {
	if days != math.Trunc(days) {
		return time.Unix(int64(days*secondsInADay), 0).UTC().Format("Jan 2 15:04")
	}
	return time.Unix(int64(days*secondsInADay), 0).UTC().Format("Jan 2")
}

func milliseconds(ms float64) string { return figure(ms) + " ms" }

func size(bytes float64) string {
	if bytes >= 999.5e3 {
		return figure(bytes/1e6) + " MB"
	}
	return figure(bytes/1e3) + " kB"
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return whole(float64(n)) + " " + noun
}
