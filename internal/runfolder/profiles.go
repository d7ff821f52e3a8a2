package runfolder

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/pprof/profile"

	"github.com/cyclebench/cyclebench/internal/flame"
)

// WriteProfiles puts an arm's profiles and flame graphs in a new folder under profiles/, and
// returns its path from the run folder, with forward slashes.
func (f *Folder) WriteProfiles(workload, arm string, baseline bool, profiles flame.Set) (relativeDir string, err error) {
	parent, ok := f.workloadDirs[workload]
	if !ok {
		if parent, err = newDir(filepath.Join(f.path, profilesDir), workload); err != nil {
			return "", err
		}
		f.workloadDirs[workload] = parent
	}
	if baseline {
		arm = "baseline " + arm
	}
	dir, err := newDir(parent, arm)
	if err != nil {
		return "", err
	}
	// Reports link to every kind's page, so a kind that is missing gets one too.
	for _, kind := range flame.Kinds {
		title := fmt.Sprintf("%s: %s, %s", kind, workload, arm)
		if err := writeProfile(filepath.Join(dir, kind), profiles[kind], title); err != nil {
			return "", fmt.Errorf("writing the %s profile: %w", kind, err)
		}
	}
	relativeDir, err = filepath.Rel(f.path, dir)
	relativeDir = filepath.ToSlash(relativeDir)
	f.profiles[relativeDir] = profiles
	return relativeDir, err
}

// WriteDifferences puts a pod's profiles, less a pod's of the baseline, in the folder that WriteProfiles
// returned. A baseline without profiles gives none.
func (f *Folder) WriteDifferences(relativeDir, workload, arm string, own, baseline flame.PerPod) error {
	for _, kind := range flame.Kinds {
		difference, err := own.Difference(baseline, kind)
		if err == nil && difference != nil {
			err = writeProfile(filepath.Join(f.path, relativeDir, kind+"-diff"), difference, fmt.Sprintf("%s for each pod: %s, %s less the baseline", kind, workload, arm))
		}
		if err != nil {
			return fmt.Errorf("writing the %s difference: %w", kind, err)
		}
	}
	return nil
}

// WriteTrace puts an execution trace in the folder that WriteProfiles returned.
func (f *Folder) WriteTrace(relativeDir string, trace []byte) error {
	return os.WriteFile(filepath.Join(f.path, relativeDir, traceFile), trace, fileMode)
}

// readProfiles fails with fs.ErrNotExist if the folder has none.
func readProfiles(root *os.Root, dir string) (flame.Set, error) {
	raw := map[string][]byte{}
	for _, kind := range flame.Kinds {
		data, err := root.ReadFile(filepath.Join(dir, kind+".pprof"))
		if err == nil {
			raw[kind] = data
		} else if kind == flame.CPU {
			return nil, err
		}
	}
	return flame.Parse(raw)
}

func writeProfile(stem string, p *profile.Profile, title string) error {
	if p != nil {
		var data bytes.Buffer
		if err := p.Write(&data); err != nil {
			return err
		}
		if err := os.WriteFile(stem+".pprof", data.Bytes(), fileMode); err != nil {
			return err
		}
	}
	page, err := flame.Page(p, title)
	if err != nil {
		return err
	}
	return os.WriteFile(stem+".html", page, fileMode)
}
