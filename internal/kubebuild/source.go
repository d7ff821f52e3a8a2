package kubebuild

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/cyclebench/cyclebench/internal/gotool"
)

const (
	oldestMinor, newestMinor = 36, 38
	// unversioned is how Kubernetes requires the modules of its staging folder.
	unversioned = "v0.0.0"
	staging     = "staging/src/"
)

// A source is a Kubernetes to build against.
type source struct {
	// root has the main module, and modfile is its go.mod.
	root    string
	modfile *modfile.File
	minor   int
	// modules has the main module and those of staging.
	modules map[string]origin
	// isWorkingTree is set for a directory that its owner may be editing.
	isWorkingTree bool
}

// An origin is a folder or, without one, a published version.
type origin struct{ dir, version string }

// selectReleaseTag returns the build tag that selects the files for this release.
func (s *source) selectReleaseTag() string { return fmt.Sprint("kube1", min(s.minor, newestMinor)) }

// OpenTree returns the directory with the Kubernetes source of spec, patched, and the N of its
// release 1.N. The directory is valid until closeTree is called.
func OpenTree(ctx context.Context, spec Spec) (dir string, minor int, closeTree func(), err error) {
	tempDir, err := os.MkdirTemp("", "cyclebench-tree-")
	if err != nil {
		return "", 0, nil, err
	}
	closeTree = func() { _ = os.RemoveAll(tempDir) }
	s, err := openSource(ctx, spec, gotool.Version(gotool.Kubernetes), tempDir)
	if err != nil {
		closeTree()
		return "", 0, nil, err
	}
	return s.root, s.minor, closeTree, nil
}

// DescribeVersion returns the release that a Spec's Kube names, or for a checkout its minor release.
func DescribeVersion(ctx context.Context, kube string) (string, error) {
	s, err := findSource(ctx, kube)
	if err != nil {
		return "", err
	}
	return cmp.Or(s.modules[gotool.Kubernetes].version, fmt.Sprintf("v1.%d (a checkout)", s.minor)), nil
}

// openSource finds the Kubernetes of spec, which is linkedRelease by default, and patches a copy of it in tempDir.
func openSource(ctx context.Context, spec Spec, linkedRelease, tempDir string) (*source, error) {
	s, err := findSource(ctx, cmp.Or(spec.Kube, linkedRelease))
	if err == nil && spec.Patch != "" {
		err = s.patch(ctx, spec.Patch, filepath.Join(tempDir, "patched"))
	}
	return s, err
}

var release = regexp.MustCompile(`^[vV]?(\d+)\.(\d+)(\.\d+(?:-(?:alpha|beta|rc)\.\d+)?)?$`)

// Check finds the faults in a Spec's Kube that need no build.
func Check(kube string) error {
	if version := release.FindStringSubmatch(kube); version != nil && !isDir(kube) {
		if minor, _ := strconv.Atoi(version[2]); version[1] != "1" || minor < oldestMinor || minor > newestMinor {
			return fmt.Errorf("%s is not supported: take a release from v1.%d to v1.%d, or a checkout of a newer one", kube, oldestMinor, newestMinor)
		} else if version[3] == "" {
			return fmt.Errorf("must name a whole release, such as v1.%d.1", minor)
		}
		return nil
	}
	if err := CheckTree(kube); err != nil {
		return fmt.Errorf("must be a release such as v1.36.8, or else it %w", err)
	}
	return nil
}

// CheckTree finds the errors in "directory" or "directory@ref" that need no git.
func CheckTree(location string) error {
	switch dir, ref := splitRef(location); {
	case !isDir(dir):
		return fmt.Errorf("must be a checkout's directory, or directory@ref; there is no directory %q", dir)
	case ref == "" && strings.HasSuffix(location, "@") && !strings.HasSuffix(dir, "@"):
		return fmt.Errorf("must have a ref after the @ of %q", location)
	}
	return nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// splitRef allows for an @ in the folder's name, as in the module cache, and in the ref, as in HEAD@{1}.
func splitRef(kube string) (dir, ref string) {
	// A shell leaves the ~ of kube=~/src alone.
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(kube, "~/") {
		kube = home + kube[1:]
	}
	for end := len(kube); end > 0; end = strings.LastIndex(kube[:end], "@") {
		if isDir(kube[:end]) {
			return kube[:end], strings.TrimPrefix(kube[end:], "@")
		}
	}
	dir, ref, _ = strings.Cut(kube, "@")
	return dir, ref
}

// resolveTree returns the absolute directory with the files of "directory" or "directory@ref".
func resolveTree(ctx context.Context, location string) (root string, isWorkingTree bool, err error) {
	dir, ref := splitRef(location)
	if root, err = filepath.Abs(dir); err == nil && ref != "" {
		root, err = export(ctx, root, ref)
	}
	return root, ref == "", err
}

func findSource(ctx context.Context, kube string) (*source, error) {
	if release.MatchString(kube) && !isDir(kube) {
		return releaseSource(ctx, "v"+strings.TrimLeft(kube, "vV"))
	}
	root, isWorkingTree, err := resolveTree(ctx, kube)
	if err != nil {
		return nil, err
	}
	s, err := treeSource(root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", kube, err)
	}
	s.isWorkingTree = isWorkingTree
	return s, nil
}

func parseMinor(version string) int {
	_, rest, _ := strings.Cut(semver.MajorMinor(version), ".")
	minor, _ := strconv.Atoi(rest)
	return minor
}

func releaseSource(ctx context.Context, version string) (s *source, err error) {
	s = &source{modules: map[string]origin{gotool.Kubernetes: {version: version}}}
	s.minor = parseMinor(version)
	if s.root, err = gotool.VersionDir(ctx, gotool.Kubernetes, version); err != nil {
		return nil, err
	}
	if s.modfile, err = readModfile(s.root); err != nil {
		return nil, err
	}
	for _, module := range s.stagingModules() {
		s.modules[module] = origin{version: stagingVersion(version)}
	}
	return s, nil
}

func stagingVersion(release string) string { return "v0" + strings.TrimPrefix(release, "v1") }

func (s *source) stagingModules() (modules []string) {
	for _, replace := range s.modfile.Replace {
		if strings.HasPrefix(replace.New.Path, "./"+staging) {
			modules = append(modules, replace.Old.Path)
		}
	}
	return modules
}

var binaryVersion = regexp.MustCompile(`DefaultKubeBinaryVersion\s*=\s*"1\.(\d+)"`)

// treeSource takes the linked release's staging modules for those that the tree lacks, as a copy
// from the module cache does.
func treeSource(root string) (s *source, err error) {
	linked := gotool.Version(gotool.Kubernetes)
	s = &source{root: root, minor: parseMinor(linked), modules: map[string]origin{gotool.Kubernetes: {dir: root}}}
	if s.modfile, err = readModfile(root); err != nil || s.modfile.Module == nil || s.modfile.Module.Mod.Path != gotool.Kubernetes {
		return nil, fmt.Errorf("not the top of a Kubernetes checkout, which has the go.mod of %s", gotool.Kubernetes)
	}
	for _, module := range s.stagingModules() {
		s.modules[module] = origin{version: stagingVersion(linked)}
		if dir := filepath.Join(root, staging, module); isDir(dir) {
			s.modules[module] = origin{dir: dir}
		}
	}
	// A file that is missing tells nothing, and the compiler has the last word.
	declared, _ := os.ReadFile(filepath.Join(root, staging, "k8s.io/component-base/version/base.go"))
	if found := binaryVersion.FindSubmatch(declared); found != nil {
		s.minor, _ = strconv.Atoi(string(found[1]))
	} else if minor := findNewestChangelog(root); minor != 0 && minor != s.minor {
		return nil, fmt.Errorf("this is Kubernetes 1.%d without the modules under %s: take a whole checkout, or a release with patch=", minor, staging)
	}
	if s.minor < oldestMinor {
		return nil, fmt.Errorf("this is Kubernetes 1.%d, and the oldest that is supported is 1.%d", s.minor, oldestMinor)
	}
	return s, nil
}

// findNewestChangelog returns the highest N for which the tree has a changelog of 1.N, or 0.
func findNewestChangelog(root string) (newest int) {
	entries, _ := os.ReadDir(filepath.Join(root, "CHANGELOG"))
	for _, entry := range entries {
		var minor int
		if _, err := fmt.Sscanf(entry.Name(), "CHANGELOG-1.%d.md", &minor); err == nil {
			newest = max(newest, minor)
		}
	}
	return newest
}
