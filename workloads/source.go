// Package workloads reads files in the format of Kubernetes' scheduler_perf into workloads that
// need no further file, and has some built in.
//
// [Open] lists a source's workloads, [Select] chooses among them, and [Resolve] fills in their
// parameters and templates. A fault in a file is reported in one line that starts "file:line:".
package workloads

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cyclebench/cyclebench/internal/gotool"
	"github.com/cyclebench/cyclebench/internal/kube/release"
	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// Default names the built-in workload that runs when none is chosen.
const Default = "Replicas/5000Nodes"

//go:embed builtin
var builtin embed.FS

// An Entry is a workload as its file lists it, before parameters and templates are filled in.
type Entry struct {
	// Name is "Case/Workload".
	Name string
	// Labels are those of the case and of the workload.
	Labels []string

	testCase *testCase
	variant  *variant
}

// Open lists the workloads of a source: the path of a scheduler_perf file, "builtin", or
// "upstream" for the files in the linked Kubernetes module, which takes the Go toolchain to find.
// It checks the files' structure, and reads no template.
func Open(ctx context.Context, source string) ([]Entry, error) {
	switch source {
	case "builtin":
		read := func(path string) ([]byte, error) { return builtin.ReadFile(filepath.ToSlash(path)) }
		return (&suite{path: "builtin/workloads.yaml", base: "builtin", read: read, mockExtender: time.Millisecond}).entries()
	case "upstream":
		return openUpstream(ctx)
	}
	entries, err := openFile(source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf(`%w; expected a scheduler_perf file, "builtin" or "upstream"`, err)
	}
	return entries, err
}

func openFile(path string) ([]Entry, error) {
	s := &suite{path: path, read: yamlfile.ReadText}
	entries, err := s.entries()
	if err != nil {
		return nil, err
	}
	s.findBase()
	return entries, nil
}

func openUpstream(ctx context.Context) ([]Entry, error) {
	module, err := gotool.ModuleDir(ctx, gotool.Kubernetes)
	if err != nil {
		return nil, fmt.Errorf("finding upstream's workloads: %w", err)
	}
	return OpenKubernetes(module, release.Minor)
}

// OpenKubernetes lists the scheduler_perf workloads of the Kubernetes source in dir, whose release
// is 1.minor. They resolve as that release's scheduler_perf would run them.
func OpenKubernetes(dir string, minor int) ([]Entry, error) {
	var all []Entry
	root := filepath.Join(dir, "test", "integration", "scheduler_perf")
	err := filepath.WalkDir(root, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.Name() != "performance-config.yaml" {
			return err
		}
		entries, err := openFile(path)
		for _, e := range entries {
			e.variant.upstreamMinor = minor
			all = append(all, e)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading upstream's workloads: %w", err)
	}
	return all, nil
}

// A suite is one file of cases, with the means to read the files that it names.
type suite struct {
	path string
	read func(path string) ([]byte, error)
	// named has every path in the file, and base is the folder that they start from.
	named []string
	base  string
	// mockExtender is set where the extenders' URLs lead nowhere.
	mockExtender time.Duration
}

// A fileRef is a path as a suite gives it. The zero value names no file.
type fileRef struct {
	at   yamlfile.Node
	path string
}

func (s *suite) fileRef(n yamlfile.Node) (fileRef, error) {
	path, err := n.Text()
	if path != "" {
		s.named = append(s.named, path)
	}
	return fileRef{at: n, path: path}, err
}

// findBase picks the folder from which most of the suite's paths lead to a file. Upstream starts
// from its working directory: the file's folder now, and the one above in older releases. One base
// serves the whole file, so that a missing template is never replaced by a namesake elsewhere.
func (s *suite) findBase() {
	const levels = 4
	most := -1
	dir := filepath.Dir(s.path)
	for range levels {
		found := 0
		for _, path := range s.named {
			if _, err := os.Stat(filepath.Join(dir, path)); err == nil {
				found++
			}
		}
		if found > most {
			s.base, most = dir, found
		}
		dir = filepath.Join(dir, "..")
	}
}

// load reads a file that the suite names.
func (s *suite) load(ref fileRef) (*File, error) {
	path := ref.path
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.base, path)
	}
	text, err := s.read(path)
	if fault, ok := errors.AsType[*yamlfile.Error](err); ok && fault.Line > 0 {
		return nil, err
	} else if err != nil {
		return nil, ref.at.Errorf("%s: expected a file to read: %w", ref.at.Name(), err)
	}
	return &File{Path: path, Text: string(text)}, nil
}
