package runfolder

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

const runFile = "run.json"

// Save replaces run.json atomically.
func (f *Folder) Save(run result.Run) error {
	var data bytes.Buffer
	if err := report.Write(&data, report.JSON, run, f.path); err != nil {
		return fmt.Errorf("encoding %s: %w", runFile, err)
	}
	f.run = run
	return f.replace(runFile, data.Bytes())
}

// Load reads run.json alone.
func Load(path string) (result.Run, error) {
	file := filepath.Join(path, runFile)
	data, err := yamlfile.ReadText(file)
	if err != nil {
		// The pattern is well-formed.
		if inner, _ := fs.Glob(os.DirFS(path), "*/"+runFile); inner != nil {
			return result.Run{}, fmt.Errorf("%q is not a run folder, but holds some, such as %q", path, filepath.Join(path, filepath.Dir(inner[0])))
		}
		return result.Run{}, fmt.Errorf("%q is not a run folder: %w", path, err)
	}
	var run result.Run
	if err := json.Unmarshal(data, &run); err != nil {
		return result.Run{}, fmt.Errorf("%s: %w", file, err)
	}
	if run.Format != result.Format {
		return result.Run{}, fmt.Errorf("%s has format %d, but this cyclebench reads format %d", file, run.Format, result.Format)
	}
	if fault := faultOf(run); fault != "" {
		return result.Run{}, fmt.Errorf("%s is damaged: %s", file, fault)
	}
	return run, nil
}

// faultOf names what is valid JSON, but could not have been written by a run.
func faultOf(run result.Run) string {
	if s := run.Shard; s != nil && (s.Count < 1 || s.Count > result.MostShards) {
		return fmt.Sprintf("it is one of %d shards", s.Count)
	}
	for _, row := range slices.Concat(run.Results, run.Baselines) {
		if row.Load != nil && (row.Figures == nil || row.Costs == nil) {
			return fmt.Sprintf("the load on %q lacks its pods_per_second", row.Workload)
		}
	}
	return ""
}
