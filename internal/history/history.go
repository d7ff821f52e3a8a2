// Package history finds trends, and the runs at which they shift, in a folder of run folders.
package history

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/runfolder"
	"github.com/cyclebench/cyclebench/internal/stats"
)

// Read gives a row for each workload, arm and baseline that the comparisons under dir have.
func Read(dir string) (result.Run, error) {
	history := result.Run{Format: result.Format, Kind: result.KindHistory, Complete: true}
	runs, notes, err := openAll(dir)
	if err != nil {
		return history, err
	}
	all := collect(runs)
	if history.Notes = notes; len(all) == 0 {
		return history, fmt.Errorf("%s has no run folder of a compare with %d pairs or more%s", dir, stats.MinPairs, strings.Join(append([]string{""}, notes...), "; "))
	}
	for _, s := range all {
		s.findShifts()
		s.warnOfLaterRuns(runs)
		history.Results = append(history.Results, s.Row)
	}
	return history, nil
}

// openAll returns the runs oldest first, each with its path within dir.
func openAll(dir string) (runs []*runfolder.Stored, notes []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type().IsRegular() || !runfolder.IsRun(filepath.Join(dir, path)) {
			return err
		}
		if run, err := runfolder.Open(filepath.Join(dir, path)); err != nil {
			notes = append(notes, "left out: "+err.Error())
		} else if run.Started.IsZero() {
			notes = append(notes, "left out: "+path+" does not say when it ran")
		} else if run.Kind == result.KindCompare {
			run.Path, run.Samples = path, nil
			runs = append(runs, run)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", dir, err)
	}
	slices.SortStableFunc(runs, func(a, b *runfolder.Stored) int { return a.Started.Compare(b.Started) })
	return runs, notes, nil
}

type series struct {
	result.Row
	// runs has each point's.
	runs []*runfolder.Stored
}

// collect starts a new series where the baseline is another, since ratios to two baselines don't line up.
func collect(runs []*runfolder.Stored) (all []*series) {
	type identity struct{ workload, arm, baseline string }
	type measurement struct {
		identity
		result.Interval
	}
	originals := map[measurement]bool{}
	byIdentity := map[identity]*series{}
	// Originals first, so that a report's copy of one is known for that.
	for _, redrawn := range []bool{false, true} {
		for _, run := range runs {
			for _, row := range run.Results {
				if run.Redrawn != redrawn || row.Comparison == nil || row.Interval == nil || row.Pairs < stats.MinPairs || row.Speedup <= 0 {
					continue
				}
				id := identity{row.Workload, row.Arm, baselineOf(run, row)}
				if redrawn && originals[measurement{id, *row.Interval}] {
					continue
				}
				if originals[measurement{id, *row.Interval}] = true; byIdentity[id] == nil {
					byIdentity[id] = &series{Workload: row.Workload, Arm: row.Arm, Status: result.OK, Trend: &result.Trend{Baseline: id.baseline, Shifts: []result.Shift{}}}
					all = append(all, byIdentity[id])
				}
				s := byIdentity[id]
				at := len(s.runs)
				for at > 0 && s.runs[at-1].Started.After(run.Started) {
					at--
				}
				s.runs, s.Points = slices.Insert(s.runs, at, run), slices.Insert(s.Points, at, result.Point{Run: run.Path, Started: run.Started, Interval: *row.Interval})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *series) int { return cmp.Compare(a.Workload, b.Workload) })
	return all
}

func baselineOf(run *runfolder.Stored, row result.Row) string {
	name := "stock"
	if i := slices.IndexFunc(run.Baselines, func(base result.Row) bool { return base.Workload == row.Workload }); i >= 0 {
		name = run.Baselines[i].Arm
	}
	return strings.TrimSuffix(fmt.Sprintf("%s on %s, %s engine, %s", name, run.Versions.Kubernetes, run.Engine, run.Inputs), ", ")
}

// warnOfLaterRuns says if the arm has gone without a ratio since the trend's last point.
func (s *series) warnOfLaterRuns(runs []*runfolder.Stored) {
	last, missed := s.Points[len(s.Points)-1], 0
	for _, run := range runs {
		if run.Started.After(last.Started) && slices.ContainsFunc(run.Results, func(row result.Row) bool {
			return row.Workload == s.Workload && row.Arm == s.Arm && row.Status != result.OK
		}) {
			missed++
		}
	}
	if missed > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("its latest ratio is from %s: it failed or was skipped in %d later runs", last.Run, missed))
	}
}

func (s *series) findShifts() {
	logs := make([]float64, len(s.Points))
	for i, point := range s.Points {
		logs[i] = math.Log(point.Speedup)
	}
	latest := logs[len(logs)-1]
	if logs = stats.WithoutOutliers(logs); logs[len(logs)-1] != latest {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the latest run is far from those before, at %.3f× against %.3f×; it takes three to make a shift", math.Exp(latest), math.Exp(logs[len(logs)-1])))
	}
	bounds := slices.Concat([]int{0}, stats.Shifts(logs), []int{len(logs)})
	level := func(i int) float64 { return math.Exp(stat.Mean(logs[bounds[i]:bounds[i+1]], nil)) }
	for i := 1; i < len(bounds)-1; i++ {
		at := bounds[i]
		s.Shifts = append(s.Shifts, result.Shift{
			Run: s.Points[at].Run, Index: at, Started: s.Points[at].Started, Before: level(i - 1), After: level(i), Also: changes(s.runs[at-1].Run, s.runs[at].Run),
		})
	}
}

func changes(before, after result.Run) string {
	var changed []string
	note := func(what, was, is string) {
		if was != is {
			changed = append(changed, fmt.Sprintf("%s from %s to %s", what, was, is))
		}
	}
	note("cores", fmt.Sprint(before.Machine.Cores), fmt.Sprint(after.Machine.Cores))
	note("the CPU", before.Machine.CPU, after.Machine.CPU)
	note("Go", before.Versions.Go, after.Versions.Go)
	note("cyclebench", before.Versions.Cyclebench, after.Versions.Cyclebench)
	return strings.Join(changed, "; ")
}
