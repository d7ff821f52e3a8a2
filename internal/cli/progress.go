package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/cyclebench/cyclebench/internal/experiment"
	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
)

// progress keeps one line up to date on a terminal. Elsewhere it writes a line for each workload.
// It draws only between rounds, so that the terminal takes no time from a trial.
type progress struct {
	out io.Writer
	// width is 0 if out is not a terminal.
	width    int
	workload string
	// lastLineTime is when say last wrote a line.
	lastLineTime time.Time
}

func newProgress(out io.Writer) *progress {
	p := &progress{out: out}
	if file, ok := out.(*os.File); ok {
		// An error leaves the width at 0.
		p.width, _, _ = term.GetSize(int(file.Fd()))
	}
	return p
}

func (p *progress) show(now experiment.Progress) {
	if p.width <= 0 {
		if now.Workload != p.workload {
			p.workload = now.Workload
			p.say(now.Workload)
		}
		return
	}
	line := now.Doing
	if row := leastPrecise(now.Rows); row != nil {
		line += fmt.Sprintf(": %s %.3f× [%.3f, %.3f]", row.Arm, row.Speedup, row.Low, row.High)
	}
	p.redraw(line + "  " + now.Workload)
}

// leastPrecise returns the row that the run is waiting for.
func leastPrecise(rows []result.Row) (widest *result.Row) {
	for i, row := range rows {
		if row.Comparison != nil && row.Interval != nil && (widest == nil || row.High/row.Low > widest.High/widest.Low) {
			widest = &rows[i]
		}
	}
	return widest
}

// showBuild writes a line every buildLogInterval where it cannot redraw one.
func (p *progress) showBuild(armName string, compiledCount, totalCount int) {
	const buildLogInterval = 15 * time.Second
	line := fmt.Sprintf("building %s: %d of %d packages", armName, compiledCount, totalCount)
	if p.width > 0 {
		p.redraw(line)
	} else if time.Since(p.lastLineTime) >= buildLogInterval {
		p.say(line)
	}
}

func (p *progress) redraw(line string) {
	p.clear()
	fmt.Fprintf(p.out, "%.*s", p.width-1, report.Printable(line))
}

func (p *progress) say(line string) {
	p.clear()
	fmt.Fprintln(p.out, report.Printable(line))
	p.lastLineTime = time.Now()
}

func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}
