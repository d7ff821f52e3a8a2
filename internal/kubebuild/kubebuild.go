// Package kubebuild builds the running program again: against another Kubernetes release, checkout
// or commit, with a patch, under a profile, or from another commit of cyclebench.
package kubebuild

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cyclebench/cyclebench/internal/gotool"
)

// A Spec says what to build. Its zero value is the running program's source with the linked Kubernetes.
type Spec struct {
	// Kube is a release, a directory, or directory@ref.
	Kube string
	// Patch and PGO are files.
	Patch, PGO string
	// Harness is a directory with the source of cyclebench or of the program's own module, or directory@ref.
	Harness string
}

// ChangesKubernetes reports whether the spec names other Kubernetes source than the linked release.
func (s Spec) ChangesKubernetes() bool { return s.Kube != "" || s.Patch != "" }

// A Builder builds with one toolchain and one set of flags, so that its binaries differ only as their specs do.
type Builder struct {
	program   program
	toolchain string
	tags      []string
}

// NewBuilder finds the running program's source. With plugins linked, that is their module, from
// the working directory. Every build gets the build tags in tags.
func NewBuilder(ctx context.Context, hasPlugins bool, tags []string) (b *Builder, err error) {
	b = &Builder{tags: tags}
	if b.program, err = findProgram(ctx, hasPlugins); err != nil {
		return nil, err
	}
	version, err := gotool.Command{Dir: b.program.dir, Args: []string{"env", "GOVERSION"}}.Output(ctx)
	// An experiment's name may follow the version.
	b.toolchain, _, _ = strings.Cut(strings.TrimSpace(string(version)), " ")
	return b, err
}

// Toolchain is the version of Go that builds.
func (b *Builder) Toolchain() string { return b.toolchain }

// A Build is a Spec whose sources are on disk, ready to be compiled.
type Build struct {
	program     program
	toolchain   string
	source      *source
	tags, flags []string
	tempDir     string
}

// Prepare fetches, exports and patches the sources of spec. It ignores spec.PGO, which is an
// argument of [Build.Compile]. The caller must close the result.
func (b *Builder) Prepare(ctx context.Context, spec Spec) (_ *Build, err error) {
	build := &Build{program: b.program, toolchain: b.toolchain, tags: b.tags}
	if build.tempDir, err = os.MkdirTemp("", "cyclebench-build-"); err != nil {
		return nil, err
	}
	if spec.Harness != "" {
		build.program, err = b.program.replaceHarness(ctx, spec.Harness)
	}
	if err == nil {
		build.source, err = openSource(ctx, spec, build.program.kubernetes, build.tempDir)
	}
	if err != nil {
		build.Close()
		return nil, err
	}
	return build, nil
}

// SelectModules chooses the versions of the libraries, given the builds that b will be compared
// with. It must precede b's other methods.
func (b *Build) SelectModules(ctx context.Context, peers []*Build) error {
	var sources []*source
	for _, peer := range peers {
		sources = append(sources, peer.source)
	}
	modfile, err := b.program.writeModfile(ctx, b.source, sources, b.tempDir)
	// With -trimpath, a package that is the same in two trees is compiled once. "make build" passes
	// it too, and so has compiled most of them already.
	tags := strings.Join(append([]string{b.source.selectReleaseTag()}, b.tags...), ",")
	b.flags = []string{"-mod=mod", "-modfile=" + modfile, "-trimpath", "-buildvcs=false", "-tags=" + tags}
	return err
}

// Flags are the go command's flags that select the build's sources.
func (b *Build) Flags() []string { return b.flags }

// Close removes the build's temporary files.
func (b *Build) Close() { _ = os.RemoveAll(b.tempDir) }

// A ProgressFunc is told how many packages have been compiled, out of at most totalCount.
type ProgressFunc func(compiledCount, totalCount int)

// Compile returns the path of a binary in the cache, compiled under the CPU profile at pgoPath
// unless that is empty. Builds that compile to the same code get the same path.
func (b *Build) Compile(ctx context.Context, pgoPath string, reportProgress ProgressFunc) (string, error) {
	const name = "cyclebench"
	pgoFlag, profile := "off", []byte(nil)
	if pgoPath != "" {
		var readErr, pathErr error
		profile, readErr = os.ReadFile(pgoPath)
		pgoFlag, pathErr = filepath.Abs(pgoPath)
		if err := errors.Join(readErr, pathErr); err != nil {
			return "", err
		}
	}
	packages, err := b.listPackages(ctx)
	if err != nil {
		return "", err
	}
	digest, err := b.digestCode(ctx, countProgress(reportProgress, countStale(packages)))
	if err != nil {
		// The paths of a patched copy are shown as they are in the patch.
		message := patchedDirPattern.ReplaceAllString(strings.TrimPrefix(err.Error(), "go list: "), "")
		return "", cmp.Or(ctx.Err(), errors.New("it does not compile:\n"+message))
	}
	dir, err := gotool.Cached("build-"+gotool.Digest(digest, string(profile)), func(dir string) error {
		// Profiles have their own names and lines, so debugging data would only slow the link.
		command := b.newCommand("build", "-pgo", pgoFlag, "-ldflags=-w", "-o", filepath.Join(dir, name))
		if pgoPath != "" {
			command.OnCompile = countProgress(reportProgress, len(packages))
		}
		if _, err := command.Output(ctx); err != nil || !b.source.isWorkingTree && !b.program.isWorkingTree {
			return err
		}
		if again, err := b.digestCode(ctx, nil); err != nil || again != digest {
			return errors.New("the checkout changed while it was being built: run this again")
		}
		return nil
	})
	return filepath.Join(dir, name), err
}

var patchedDirPattern = regexp.MustCompile(`(?m)^\S*/cyclebench-build-\d+/patched/`)

func countProgress(reportProgress ProgressFunc, totalCount int) (onCompile func()) {
	compiledCount := 0
	return func() {
		reportProgress(compiledCount, max(totalCount, compiledCount+1))
		compiledCount++
	}
}

// digestCode compiles every package and returns a digest of their code. It takes no profile,
// since go list would accept one and then compile without it.
func (b *Build) digestCode(ctx context.Context, onCompile func()) (string, error) {
	command := b.newCommand("list", "-pgo", "off", "-deps", "-export", "-f", "{{.ImportPath}} {{.BuildID}}")
	command.OnCompile = onCompile
	listed, err := command.Output(ctx)
	if err != nil {
		return "", err
	}
	// A build ID ends in a hash of the compiled code, after a slash.
	parts := []string{b.toolchain}
	for line := range strings.Lines(string(listed)) {
		name, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		parts = append(parts, name, path.Base(id))
	}
	return gotool.Digest(parts...), nil
}

func (b *Build) newCommand(verb string, args ...string) gotool.Command {
	return gotool.Command{
		Dir:  b.program.dir,
		Args: slices.Concat([]string{verb}, b.flags, args, []string{b.program.main}),
		Env:  []string{"GOTOOLCHAIN=" + b.toolchain},
	}
}
