package runfolder

import (
	"slices"

	"github.com/cyclebench/cyclebench/internal/flame"
	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
)

// eachProfiled visits the rows that have a breakdown, with their profiles and those that they are against.
func (f *Folder) eachProfiled(run result.Run, visit func(row result.Row, isBaseline bool, own, against flame.PerPod) error) error {
	rows := slices.Concat(run.Baselines, run.Results)
	read := map[int]flame.PerPod{}
	for i, row := range rows {
		if row.Breakdown == nil || f.profiles[row.Profiles] == nil {
			continue
		}
		profiles := flame.PerPod{Set: f.profiles[row.Profiles], Pods: row.ProfiledPods}
		for _, part := range row.Parts {
			profiles.CPUMs += part.CPUMs
		}
		read[i] = profiles
	}
	for i, row := range rows {
		if own, ok := read[i]; ok {
			against := slices.IndexFunc(rows, func(other result.Row) bool { return other.Workload == row.Workload && other.Arm == row.Against })
			if err := visit(row, i < len(run.Baselines), own, read[against]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *Folder) flames(run result.Run) (flames []report.Flames, err error) {
	err = f.eachProfiled(run, func(row result.Row, isBaseline bool, own, against flame.PerPod) error {
		drawn := report.Flames{Workload: row.Workload, Arm: row.Arm, HasBaseline: against.Set != nil, Trees: map[string]*flame.Tree{}}
		if isBaseline {
			drawn.Arm += " (baseline)"
		}
		for _, kind := range flame.Kinds {
			drawn.Trees[kind] = own.Tree(against, kind)
		}
		flames = append(flames, drawn)
		return nil
	})
	return flames, err
}
