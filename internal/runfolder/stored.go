package runfolder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/stats"
	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// A Stored is a run folder that has been read.
type Stored struct {
	result.Run
	Path string
	// Samples is samples.txt up to its last whole round.
	Samples []byte
}

// IsRun reports whether a folder has a run's files.
func IsRun(path string) bool {
	return slices.ContainsFunc([]string{runFile, report.SamplesFile}, func(name string) bool {
		_, err := os.Stat(filepath.Join(path, name))
		return err == nil
	})
}

// Open reads a run folder. One that was cut off is read up to its last whole round, and is not complete.
func Open(path string) (*Stored, error) {
	if filepath.Base(path) == runFile {
		path = filepath.Dir(path)
	}
	text, err := yamlfile.ReadText(filepath.Join(path, report.SamplesFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	hasSamples := err == nil
	rounds, whole := readRounds(text)
	s := &Stored{Path: path, Samples: whole}
	s.Run, err = Load(path)
	if _, torn := errors.AsType[*json.SyntaxError](err); (torn || errors.Is(err, fs.ErrNotExist)) && len(rounds) > 0 {
		s.Run, err = runOf(rounds), nil
	}
	if err != nil {
		return nil, err
	}
	// A run.json that was kept without its samples stands as it is.
	if hasSamples && s.Kind.IsPaired() {
		if cut := s.reconcile(rounds); cut || len(bytes.TrimSpace(text[len(whole):])) > 0 {
			s.Complete, s.Calibration = false, nil
			s.Notes = append(s.Notes, fmt.Sprintf("%s was cut off, and is read up to its last whole round", filepath.Base(path)))
		}
	}
	return s, nil
}

// runOf stands in for a run.json that is lost, with rows for reconcile to fill.
func runOf(rounds [][]result.Sample) result.Run {
	run := result.Run{Format: result.Format, Kind: result.KindCompare, Notes: []string{runFile + " is damaged, so the machine, the command and any gate are not known"}}
	known := map[trialsOf]bool{}
	for _, s := range slices.Concat(rounds...) {
		row := result.Row{Workload: s.Workload, Arm: s.Arm, Status: result.OK, Figures: &result.Figures{}}
		switch key := (trialsOf{s.Workload, s.Arm, s.Baseline}); {
		case known[key]:
		case s.Baseline:
			run.Baselines, known[key] = append(run.Baselines, row), true
		default:
			row.Comparison = &result.Comparison{}
			run.Results, known[key] = append(run.Results, row), true
		}
	}
	return run
}

type trialsOf struct {
	workload, arm string
	baseline      bool
}

// reconcile takes a row's figures from the rounds, and reports that, if the two disagree on their number.
func (s *Stored) reconcile(rounds [][]result.Sample) (disagreed bool) {
	trials, logRatios := map[trialsOf][]result.Measurement{}, map[trialsOf][]float64{}
	for _, round := range rounds {
		for _, sample := range round {
			key := trialsOf{sample.Workload, sample.Arm, sample.Baseline}
			trials[key] = append(trials[key], sample.Measurement)
			if round[0].Baseline && !sample.Baseline {
				logRatios[key] = append(logRatios[key], math.Log(sample.SpeedupOver(round[0].Measurement)))
			}
		}
	}
	redo := func(row *result.Row, key trialsOf) {
		nodes := row.Nodes
		if row.Figures = new(stats.Summarize(trials[key])); len(trials[key]) == 0 {
			*row = result.Row{Workload: row.Workload, Arm: row.Arm, Status: result.Skipped, Reason: "no whole round of it is left"}
		} else {
			row.Nodes = nodes
		}
	}
	redone := map[string]bool{}
	for i := range s.Results {
		row := &s.Results[i]
		if row.Comparison == nil || row.Figures == nil {
			continue
		}
		key := trialsOf{row.Workload, row.Arm, false}
		found, _ := stats.Compare(logRatios[key])
		if found.Pairs == row.Pairs {
			row.Speedups = found.Speedups
			continue
		}
		if found.Method, found.MethodReason = row.Method, row.MethodReason; s.FailOver > 0 {
			found.Gate = result.Undecided
		}
		row.Comparison, redone[row.Workload] = found, true
		redo(row, key)
	}
	for i := range s.Baselines {
		if row := &s.Baselines[i]; redone[row.Workload] && row.Figures != nil {
			redo(row, trialsOf{row.Workload, row.Arm, true})
		}
	}
	return len(redone) > 0
}
