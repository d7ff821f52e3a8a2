package report

import (
	"fmt"
	"strings"

	"github.com/cyclebench/cyclebench/internal/chart"
	"github.com/cyclebench/cyclebench/internal/result"
)

// A Picture is one workload's ratios, as an SVG file that needs no page around it.
type Picture struct{ Workload, SVG string }

// Pictures draws each workload on which two or more arms have a ratio.
func Pictures(run result.Run) (pictures []Picture, err error) {
	const points = 560
	// Embedded files can be read.
	inks, _ := assets.ReadFile("inks.css")
	for _, workload := range workloads(run) {
		for _, figure := range forest(rowsOf(workload, run), run.FailOver) {
			if len(figure.chart.(chart.Forest).Rows) < 2 {
				continue
			}
			element, err := chart.SVG(figure.chart, points)
			if err != nil {
				return nil, err
			}
			attributes, content, _ := strings.Cut(strings.TrimPrefix(element, "<svg "), ">")
			pictures = append(pictures, Picture{workload, fmt.Sprintf(
				`<svg xmlns="http://www.w3.org/2000/svg" width="%dpt" %s><style>%s:root { background: var(--page); font-family: "Liberation Sans", Arial, sans-serif; }</style>%s`,
				points, attributes, inks, content)})
		}
	}
	return pictures, nil
}
