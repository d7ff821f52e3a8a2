package report

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
)

const (
	pageWidth = 110
	gap       = 2
)

func writeTerminal(w io.Writer, doc document, folder string) error {
	var out strings.Builder
	for _, t := range slices.Concat(doc.Tables, doc.Why) {
		if t.Heading != "" {
			wrap(&out, t.Heading)
		}
		terminalTable(&out, t, t.fittedWidths())
		out.WriteByte('\n')
	}
	for _, remark := range doc.Remarks {
		wrap(&out, remark.Label+": "+remark.Text)
	}
	if len(doc.Remarks) > 0 {
		out.WriteByte('\n')
	}
	if doc.Answer != "" {
		wrap(&out, doc.Answer)
		out.WriteByte('\n')
	}
	if folder != "" {
		terminalPaths(&out, doc, folder)
	}
	if doc.Summary != "" {
		wrap(&out, doc.Summary)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// terminalPaths names the pages to open next. Paths are not wrapped, so that they can be copied.
func terminalPaths(out *strings.Builder, doc document, folder string) {
	line := func(label, path string) {
		out.WriteString(label + ": " + Printable(filepath.Join(folder, path)) + "\n")
	}
	for _, t := range doc.Tables {
		for _, row := range t.Rows {
			if doc.AboutProfiles && len(row.Links) > 0 {
				line("flame graph", row.Links[0].Path)
			}
		}
	}
	line("report", PageFile)
}

// terminalTable aligns cells. One too wide for its column is not cut: the row goes on below it.
func terminalTable(out *strings.Builder, t table, widths []int) {
	for _, cells := range t.lines() {
		line, start := "", 0
		for i, cell := range cells {
			at := start
			if t.Columns[i].Style == asNumber {
				at += widths[i] - displayWidth(cell)
			}
			start += widths[i] + gap
			if cell == "" {
				continue
			}
			if line != "" && displayWidth(line)+gap > at {
				out.WriteString(line + "\n")
				line = ""
			}
			line += strings.Repeat(" ", at-displayWidth(line)) + cell
		}
		out.WriteString(line + "\n")
	}
}

// widths gives each column room for its widest cell.
func (t table) widths() []int {
	widths := make([]int, len(t.Columns))
	for _, cells := range t.lines() {
		for i, cell := range cells {
			widths[i] = max(widths[i], displayWidth(cell))
		}
	}
	return widths
}

// fittedWidths narrows the widest columns of names until the table fits the page.
func (t table) fittedWidths() []int {
	widths := t.widths()
	excess := gap*(len(widths)-1) - pageWidth
	for _, width := range widths {
		excess += width
	}
	for ; excess > 0; excess-- {
		widest := 0
		for i, column := range t.Columns {
			if column.Style == asName && widths[i] > widths[widest] {
				widest = i
			}
		}
		widths[widest] = max(widths[widest]-1, len(t.Columns[widest].Title))
	}
	return widths
}

// wrap breaks text between words, and indents the lines after the first.
func wrap(out *strings.Builder, text string) {
	used := 0
	for word := range strings.FieldsSeq(text) {
		switch {
		case used == 0:
		case used+1+displayWidth(word) > pageWidth:
			word, used = "  "+word, 0
			out.WriteByte('\n')
		default:
			word = " " + word
		}
		out.WriteString(word)
		used += displayWidth(word)
	}
	out.WriteByte('\n')
}
