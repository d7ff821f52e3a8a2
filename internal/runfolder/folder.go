// Package runfolder keeps a run's files: run.json, samples.txt, benchstat.txt, report.html, charts/ and profiles/.
package runfolder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cyclebench/cyclebench/internal/flame"
	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
)

const (
	defaultParent = "results/runs"
	profilesDir   = "profiles"
	chartsDir     = "charts"
	traceFile     = "trace.out"
	metricsFile   = "metrics.prom"

	dirMode  = 0o755
	fileMode = 0o644
)

// A Folder is a run folder that is being written. It is not safe for concurrent use.
type Folder struct {
	path string
	// run is the last one saved.
	run result.Run
	// sampled is set once samples.txt has its header.
	sampled bool
	// workloadDirs has each workload's folder of profiles.
	workloadDirs map[string]string
	// profiles has what was written, by its folder.
	profiles map[string]flame.Set
}

// Check returns the refusal that Create would give path, without creating anything.
func Check(path string) error {
	if path == "" {
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return unusable(path, err)
	}
	if len(entries) > 0 {
		return occupied(path)
	}
	return nil
}

// Create starts a run in path, which must be missing or empty. Without a path it makes a new
// folder under results/runs, named for the time and the kind of run.
func Create(path, kind string) (*Folder, error) {
	if err := Check(path); err != nil {
		return nil, err
	}
	if path == "" {
		var err error
		if path, err = newDir(defaultParent, time.Now().UTC().Format("20060102-150405-")+kind); err != nil {
			return nil, unusable(defaultParent, err)
		}
	}
	if err := os.MkdirAll(path, dirMode); err != nil {
		return nil, unusable(path, err)
	}
	// Of two runs that both found the folder empty, only one can make this.
	if err := os.Mkdir(filepath.Join(path, profilesDir), dirMode); errors.Is(err, fs.ErrExist) {
		return nil, occupied(path)
	} else if err != nil {
		return nil, unusable(path, err)
	}
	f := &Folder{path: path, workloadDirs: map[string]string{}, profiles: map[string]flame.Set{}}
	if err := f.replace(report.SamplesFile, nil); err != nil {
		return nil, err
	}
	return f, nil
}

// Path is where the folder is.
func (f *Folder) Path() string { return f.path }

// WriteMetrics keeps a snapshot in Prometheus' text format.
func (f *Folder) WriteMetrics(text []byte) error { return f.replace(metricsFile, text) }

// replace writes a file so that a reader, or a kill, finds the old one or the new one whole.
func (f *Folder) replace(name string, data []byte) error {
	draft := filepath.Join(f.path, "."+name+".tmp")
	if err := os.WriteFile(draft, data, fileMode); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(f.path, name))
}

func occupied(path string) error {
	return fmt.Errorf("%q is not empty, and a run never overwrites: choose a new or empty folder", path)
}

func unusable(path string, err error) error {
	return fmt.Errorf("can't keep a run in %q: %w", path, err)
}
