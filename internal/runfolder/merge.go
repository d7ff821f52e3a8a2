package runfolder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cyclebench/cyclebench/internal/flame"
	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
)

// CheckShards says why several runs are not different shards of one.
func CheckShards(runs []*Stored) error {
	if len(runs) == 1 {
		return nil
	}
	first, holder := runs[0], map[int]string{}
	for _, run := range runs {
		if run.Shard == nil {
			return fmt.Errorf("%s is not a shard: only runs made with --shard merge, and history or diff compare others", run.Path)
		}
		for _, aspect := range []struct {
			name string
			same bool
		}{
			{"command", run.Kind == first.Kind}, {"number of shards", run.Shard.Count == first.Shard.Count},
			{"workloads", slices.Equal(run.Shard.Workloads, first.Shard.Workloads)}, {"arms", slices.Equal(run.Shard.Arms, first.Shard.Arms)},
			{"parameters or configuration", run.Inputs == first.Inputs},
			// A shard without workloads builds nothing.
			{"builds", run.Shard.Builds == nil || first.Shard.Builds == nil || slices.Equal(run.Shard.Builds, first.Shard.Builds)},
			{"engine", run.Engine == first.Engine}, {"--fail-over", run.FailOver == first.FailOver}, {"Kubernetes", run.Versions.Kubernetes == first.Versions.Kubernetes},
		} {
			if !aspect.same {
				return fmt.Errorf("%s and %s are not shards of one run: they differ in their %s", first.Path, run.Path, aspect.name)
			}
		}
		for _, index := range run.Shard.Indexes {
			if other, doubled := holder[index]; doubled {
				return fmt.Errorf("shard %d/%d is doubled: it is in %s and in %s", index, run.Shard.Count, other, run.Path)
			}
			holder[index] = run.Path
		}
	}
	return nil
}

// Merge copies the files of a run, or of its shards, into the folder, and returns them as one run.
func (f *Folder) Merge(runs []*Stored) (result.Run, error) {
	if runs[0].Shard != nil {
		slices.SortFunc(runs, func(a, b *Stored) int { return slices.Compare(a.Shard.Indexes, b.Shard.Indexes) })
	}
	merged := runs[0].Run
	merged.Results, merged.Baselines, merged.Notes, merged.Redrawn = nil, nil, nil, true
	var samples []byte
	var indexes []int
	for _, run := range runs {
		if err := f.copyFiles(run); err != nil {
			return merged, err
		}
		samples = append(samples, run.Samples...)
		merged.Results, merged.Baselines = append(merged.Results, run.Results...), append(merged.Baselines, run.Baselines...)
		merged.Complete, merged.Seconds = merged.Complete && run.Complete, max(merged.Seconds, run.Seconds)
		notes := run.Notes
		if run.Shard != nil {
			indexes = append(indexes, run.Shard.Indexes...)
			if run.Machine != merged.Machine || run.Seed != merged.Seed {
				notes = append(notes, fmt.Sprintf("shard %s had seed %d, and %d cores of %s", strings.Trim(fmt.Sprint(run.Shard.Indexes), "[]"), run.Seed, run.Machine.Cores, run.Machine.CPU))
			}
		}
		for _, note := range notes {
			if !slices.Contains(merged.Notes, note) {
				merged.Notes = append(merged.Notes, note)
			}
		}
	}
	if merged.Shard != nil {
		merged.Shard = new(*merged.Shard)
		merged.Shard.Indexes = slices.Sorted(slices.Values(indexes))
		inOrder := func(a, b result.Row) int {
			return slices.Index(merged.Shard.Workloads, a.Workload) - slices.Index(merged.Shard.Workloads, b.Workload)
		}
		slices.SortStableFunc(merged.Results, inOrder)
		slices.SortStableFunc(merged.Baselines, inOrder)
	}
	err := f.eachProfiled(merged, func(row result.Row, _ bool, own, against flame.PerPod) error {
		return f.WriteDifferences(row.Profiles, row.Workload, row.Arm, own, against)
	})
	if err != nil {
		return merged, err
	}
	if len(samples) == 0 {
		// Beside rows with pairs, an empty file would look cut off.
		return merged, os.Remove(filepath.Join(f.path, report.SamplesFile))
	}
	return merged, f.replace(report.SamplesFile, samples)
}

// copyFiles takes the profiles and metrics, and points the run's rows at the copies.
// A run may come from someone else, so nothing is read from outside its folder.
func (f *Folder) copyFiles(run *Stored) error {
	root, err := os.OpenRoot(run.Path)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, rows := range [][]result.Row{run.Results, run.Baselines} {
		for i, row := range rows {
			if rows[i].Profiles = ""; row.Profiles == "" {
				continue
			}
			profiles, err := readProfiles(root, row.Profiles)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err == nil {
				rows[i].Profiles, err = f.WriteProfiles(row.Workload, row.Arm, row.Comparison == nil && len(run.Baselines) > 0, profiles)
			}
			if trace, missing := root.ReadFile(filepath.Join(row.Profiles, traceFile)); err == nil && missing == nil {
				err = f.WriteTrace(rows[i].Profiles, trace)
			}
			if err != nil {
				return err
			}
		}
	}
	// The patterns are well-formed.
	items, _ := fs.Glob(root.FS(), dataItemsPrefix+"*.json")
	metrics, _ := fs.Glob(root.FS(), "*"+metricsFile)
	for _, name := range append(items, metrics...) {
		content, err := root.ReadFile(name)
		if err != nil {
			return err
		}
		// Shards that started in the same second have the same names.
		for _, err := os.Stat(filepath.Join(f.path, name)); err == nil; _, err = os.Stat(filepath.Join(f.path, name)) {
			name = strings.NewReplacer(".json", "+.json", metricsFile, "+"+metricsFile).Replace(name)
		}
		if err := f.replace(name, content); err != nil {
			return err
		}
	}
	return nil
}
