package diff

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/runfolder"
	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// Read reads a run folder, a file of benchmark lines or of scheduler_perf's JSON, or a folder of such files.
func Read(path string) (s *Side, err error) {
	s = newSide(path)
	entries, notFolder := os.ReadDir(path)
	switch {
	case filepath.Base(path) == "run.json" || notFolder == nil && runfolder.IsRun(path):
		err = s.readRun(path)
	case notFolder == nil:
		err = s.readFolder(entries)
	default:
		err = s.readFile(path)
	}
	if err != nil {
		return nil, err
	}
	if len(s.names) == 0 {
		return nil, fmt.Errorf("%s has no results: expected the output of go test -bench, scheduler_perf's JSON, or a run folder", path)
	}
	s.namePackages()
	return s, nil
}

func (s *Side) readRun(path string) error {
	run, err := runfolder.Open(path)
	if err != nil {
		return err
	}
	s.cutOff = !run.Complete || run.Shard != nil && run.Shard.Missing() != nil ||
		slices.ContainsFunc(run.Results, func(row result.Row) bool { return row.Status == result.Failed })
	s.notes = append(s.notes, "the trials of a run share their machine's state, so two runs differ by more than these intervals show")
	return s.readLines(path, run.Samples)
}

// readFolder takes the JSON alone where there is any, since logs beside it repeat its figures.
func (s *Side) readFolder(entries []os.DirEntry) error {
	for _, extensions := range [][]string{{".json"}, {".txt", ".log", ".out", ".bench"}} {
		for _, entry := range entries {
			if slices.Contains(extensions, strings.ToLower(filepath.Ext(entry.Name()))) {
				if err := s.readFile(filepath.Join(s.path, entry.Name())); err != nil {
					return err
				}
			}
		}
		if len(s.names) > 0 {
			break
		}
	}
	return nil
}

func (s *Side) readFile(path string) error {
	text, err := yamlfile.ReadText(path)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return s.readLines(path, text)
	}
	// Several documents may follow each other: runs of scheduler_perf, or the events of go test -json.
	var printed []byte
	for documents := json.NewDecoder(bytes.NewReader(text)); ; {
		var document struct {
			DataItems []dataItem
			Output    string
		}
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return s.readLines(path, printed)
		} else if err != nil {
			// A log in JSON may come before benchmark lines.
			if known := len(s.values); s.readLines(path, text) == nil && len(s.values) > known {
				return nil
			}
			return yamlfile.Errorf(path, yamlfile.LineAfter(text[:documents.InputOffset()]), "invalid JSON from here on: %w", err)
		}
		printed = append(printed, document.Output...)
		for _, item := range document.DataItems {
			s.addItem(item)
		}
	}
}

// A dataItem tells a null from a 0.
type dataItem struct {
	result.DataItem
	Data map[string]*float64 `json:"data"`
}

// addItem names units as scheduler_perf's benchmark lines do, but keeps the labels that tell series apart.
func (s *Side) addItem(item dataItem) {
	name := strings.TrimPrefix(item.Labels["Name"], "Benchmark")
	if arm := item.Labels["Arm"]; arm != "" && arm != "not applicable" {
		name += "/arm=" + arm
	}
	metric := item.Labels["Metric"]
	if item.Unit == "ms" {
		metric = strings.ReplaceAll(metric, "_seconds", "_ms")
	}
	for _, label := range slices.Sorted(maps.Keys(item.Labels)) {
		if value := item.Labels[label]; !slices.Contains([]string{"Name", "Metric", "Arm"}, label) && value != "not applicable" {
			metric += "/" + label + "=" + value
		}
	}
	for _, bucket := range slices.Sorted(maps.Keys(item.Data)) {
		if value := item.Data[bucket]; value != nil {
			s.add(name, metric+"/"+bucket, *value)
		}
	}
}
