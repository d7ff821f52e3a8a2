// Package report prints a run for people and for programs.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/cyclebench/cyclebench/internal/result"
)

// The formats.
const (
	Table    = "table"
	JSON     = "json"
	Markdown = "markdown"
	Bench    = "bench"
)

// Formats lists what Write and List accept, the default first.
var Formats = []string{Table, JSON, Markdown, Bench}

// The files of a run folder that reports refer to.
const (
	SamplesFile = "samples.txt"
	PageFile    = "report.html"
)

// Write prints a run whose files are in folder.
func Write(w io.Writer, format string, run result.Run, folder string) error {
	switch format {
	case Table:
		return writeTerminal(w, describe(run), folder)
	case Markdown:
		return writeMarkdown(w, describe(run))
	case JSON:
		run.Format = result.Format
		if run.Results == nil {
			run.Results = []result.Row{} // scripts loop over it, so never null
		}
		return indented(w).Encode(run)
	case Bench:
		samples, err := os.ReadFile(filepath.Join(folder, SamplesFile))
		if err != nil {
			return err
		}
		_, err = w.Write(samples)
		return err
	}
	return unknownFormat(format)
}

func indented(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder
}

func unknownFormat(format string) error {
	return fmt.Errorf("unknown format %q: choose from %s", format, strings.Join(Formats, ", "))
}
