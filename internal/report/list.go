package report

import (
	"io"
	"strings"

	"github.com/cyclebench/cyclebench/internal/result"
)

// List prints workloads' names; labels[i] belongs to names[i]. The bench format, having no
// samples to show, prints the bare names.
func List(w io.Writer, format string, names []string, labels [][]string) error {
	if format == JSON {
		return listJSON(w, names)
	}
	list := table{Columns: []column{{"workload", asName}, {"labels", asText}}}
	for i, name := range names {
		var own []string
		if i < len(labels) {
			own = labels[i]
		}
		list.add(nil, name, strings.Join(own, ", "))
	}
	var out strings.Builder
	switch format {
	case Table:
		// One line a workload however long, for grep.
		terminalTable(&out, list, list.widths())
	case Markdown:
		markdownTable(&out, list)
	case Bench:
		for _, row := range list.Rows {
			out.WriteString(row.Cells[0] + "\n")
		}
	default:
		return unknownFormat(format)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func listJSON(w io.Writer, names []string) error {
	type entry struct {
		Workload string `json:"workload"`
	}
	entries := make([]entry, len(names))
	for i, name := range names {
		entries[i].Workload = name
	}
	return indented(w).Encode(struct {
		Format  int     `json:"format"`
		Results []entry `json:"results"`
	}{result.Format, entries})
}
