package kubebuild

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cyclebench/cyclebench/internal/gotool"
	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// patch copies the modules that a patch touches into dir, laid out as in a checkout, applies it
// there, and has the source use the copies.
func (s *source) patch(ctx context.Context, path, dir string) error {
	text, err := yamlfile.ReadText(path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	apply := func(args ...string) (string, error) {
		// Within a repository, git would take the paths for that repository's.
		alone := []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
		// An editor may have dropped the last line break.
		return git(ctx, dir, alone, append(bytes.Clone(text), '\n'), append([]string{"apply", "--ignore-whitespace"}, args...)...)
	}
	strip, files, err := s.findDepth(apply)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, file := range files {
		module, at := gotool.Kubernetes, dir
		if rest, staged := strings.CutPrefix(file, staging); staged {
			parts := strings.SplitN(rest, "/", 3)
			module = strings.Join(parts[:min(len(parts), 2)], "/")
			at = filepath.Join(dir, staging, module)
		} else if strings.HasPrefix(file, "vendor/") {
			return fmt.Errorf("%s: builds take libraries from go.mod, so the change to %s would have no effect", path, file)
		}
		if err := s.copyModule(ctx, module, at); err != nil {
			return fmt.Errorf("%s: %s: %w", path, file, err)
		}
	}
	if _, err := apply(strip); err != nil {
		return fmt.Errorf("%s does not apply: %w", path, err)
	}
	if s.modules[gotool.Kubernetes].dir == dir {
		s.root = dir
		s.modfile, err = readModfile(dir)
	}
	return err
}

// findDepth tells git's a/ and b/ from the bare paths of diff -u, or of a git without prefixes.
func (s *source) findDepth(apply func(args ...string) (string, error)) (strip string, files []string, err error) {
	for _, strip := range []string{"-p1", "-p0"} {
		listed, listErr := apply(strip, "--numstat", "-z")
		if listErr != nil {
			err = fmt.Errorf("expected a patch, as git diff writes: %w", listErr)
			continue
		}
		files = nil
		for line := range strings.SplitSeq(strings.Trim(listed, "\x00"), "\x00") {
			files = append(files, line[strings.LastIndex(line, "\t")+1:])
		}
		stray := slices.IndexFunc(files, func(file string) bool {
			top, _, nested := strings.Cut(file, "/")
			return nested && !isDir(filepath.Join(s.root, top))
		})
		if stray < 0 {
			return strip, files, nil
		}
		err = fmt.Errorf("its paths must start at the top of a Kubernetes checkout, as pkg/scheduler/scheduler.go does; found %s", files[stray])
	}
	return "", nil, err
}

func (s *source) copyModule(ctx context.Context, module, to string) (err error) {
	from, known := s.modules[module]
	switch {
	case !known:
		return errors.New("no such staging module")
	case from.dir == to:
		return nil
	case from.dir == "":
		if from.dir, err = gotool.VersionDir(ctx, module, from.version); err != nil {
			return err
		}
	}
	s.modules[module] = origin{dir: to}
	entries, err := os.ReadDir(from.dir)
	errs := []error{err, os.MkdirAll(to, 0o755)}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == "staging" || slices.Contains(unbuilt, name):
		case entry.IsDir():
			errs = append(errs, os.CopyFS(filepath.Join(to, name), os.DirFS(filepath.Join(from.dir, name))))
		case entry.Type().IsRegular():
			content, err := os.ReadFile(filepath.Join(from.dir, name))
			errs = append(errs, err, os.WriteFile(filepath.Join(to, name), content, 0o644))
		}
	}
	return errors.Join(errs...)
}
