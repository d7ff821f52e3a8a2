package kubebuild

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/cyclebench/cyclebench/internal/gotool"
)

const (
	harnessModule = "github.com/cyclebench/cyclebench"
	harnessMain   = "./cmd/cyclebench"
)

// A program is a main package, and the directory of its module.
type program struct {
	dir, main string
	// module is the path of that module. checkoutDir is what its relative replace lines start from, where dir is an export.
	module, checkoutDir string
	// kubernetes is what it links, as a Spec's Kube would name it.
	kubernetes string
	// harnessDir, if not empty, replaces cyclebench in a module of plugins.
	harnessDir string
	// isWorkingTree is set if someone may be editing the source.
	isWorkingTree bool
}

// replaceHarness returns p with the source of its own module, or of cyclebench, taken from harness.
func (p program) replaceHarness(ctx context.Context, harness string) (program, error) {
	root, isWorkingTree, err := resolveTree(ctx, harness)
	if err != nil {
		return p, err
	}
	p.isWorkingTree = isWorkingTree
	file, err := readModfile(root)
	switch {
	case err != nil || file.Module == nil || file.Module.Mod.Path != p.module && file.Module.Mod.Path != harnessModule:
		return p, fmt.Errorf("%s does not have the go.mod of %s at its top", harness, p.module)
	case file.Module.Mod.Path != p.module:
		p.harnessDir = root
		return p, nil
	}
	p.dir = root
	checkoutDir, _ := splitRef(harness)
	if p.checkoutDir, err = filepath.Abs(checkoutDir); err != nil {
		return p, err
	}
	p.kubernetes, err = findLinkedKubernetes(ctx, file, p.checkoutDir)
	return p, err
}

// findLinkedKubernetes returns the release or directory that the go.mod in moduleDir selects.
func findLinkedKubernetes(ctx context.Context, file *modfile.File, moduleDir string) (string, error) {
	for _, replace := range file.Replace {
		switch to := replace.New; {
		case replace.Old.Path != gotool.Kubernetes:
		case to.Path == gotool.Kubernetes:
			return to.Version, nil
		case to.Version != "":
			return gotool.VersionDir(ctx, to.Path, to.Version)
		case filepath.IsAbs(to.Path):
			return to.Path, nil
		default:
			return filepath.Join(moduleDir, to.Path), nil
		}
	}
	// cyclebench's own requirement raises that of a module of plugins.
	version := gotool.FindRequiredVersion(gotool.Kubernetes)
	for _, required := range file.Require {
		if required.Mod.Path == gotool.Kubernetes && (file.Module.Mod.Path == harnessModule || semver.Compare(required.Mod.Version, version) > 0) {
			version = required.Mod.Version
		}
	}
	return version, nil
}

func findProgram(ctx context.Context, hasPlugins bool) (program, error) {
	if !hasPlugins {
		if _, err := os.UserCacheDir(); err != nil {
			return program{}, fmt.Errorf("builds are kept in the user's cache: %w", err)
		}
		dir, _, err := gotool.Workspace()
		return program{dir: dir, main: harnessMain, module: harnessModule, kubernetes: gotool.Version(gotool.Kubernetes)}, err
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return program{}, errors.New("this program does not record what it was built from")
	}
	dir, err := gotool.Command{Dir: ".", Args: []string{"list", "-f", "{{.Module.Dir}}", info.Path}}.Output(ctx)
	if err != nil {
		return program{}, fmt.Errorf("to build %s again with its plugins, run it from within its module: %w", info.Path, err)
	}
	p := program{dir: strings.TrimSpace(string(dir)), main: info.Path, module: info.Main.Path}
	file, err := readModfile(p.dir)
	if err == nil {
		p.kubernetes, err = findLinkedKubernetes(ctx, file, p.dir)
	}
	return p, err
}

// openAPIModule changes incompatibly between releases, so a build replaces it with its source's version.
// A requirement alone would be raised by the modules that only the linked release has.
const openAPIModule = "k8s.io/kube-openapi"

// writeModfile writes the program's go.mod and go.sum into dir, with kube in place of its own Kubernetes.
// The peers are the sources that the build will be compared with.
func (p program) writeModfile(ctx context.Context, kube *source, peers []*source, dir string) (path string, err error) {
	own, err := readModfile(p.dir)
	if err != nil {
		return "", err
	}
	linked, err := findSource(ctx, p.kubernetes)
	if err != nil {
		return "", err
	}
	var errs []error
	for _, replace := range own.Replace {
		if to := replace.New; p.checkoutDir != "" && to.Version == "" && !filepath.IsAbs(to.Path) && !filepath.IsLocal(to.Path) {
			errs = append(errs, own.AddReplace(replace.Old.Path, replace.Old.Version, filepath.Join(p.checkoutDir, to.Path), ""))
		}
	}
	if p.harnessDir != "" {
		errs = append(errs, own.AddReplace(harnessModule, "", p.harnessDir, ""))
	}
	// The source gets its own version of a library, where the program's needs allow. If the linked release
	// has that version too, the program's stays, and with it the build cache, unless that would hide an upgrade.
	for _, library := range kube.modfile.Require {
		differs := func(other *source) bool {
			return !slices.ContainsFunc(other.modfile.Require, func(required *modfile.Require) bool { return required.Mod == library.Mod })
		}
		isUpgraded := slices.ContainsFunc(peers, func(peer *source) bool { return peer.minor == kube.minor && differs(peer) })
		if (differs(linked) || isUpgraded) && library.Mod.Version != unversioned {
			errs = append(errs, own.AddRequire(library.Mod.Path, library.Mod.Version))
		}
		if library.Mod.Path == openAPIModule {
			errs = append(errs, own.AddReplace(openAPIModule, "", openAPIModule, library.Mod.Version))
		}
	}
	for module, from := range kube.modules {
		// Nothing imports the samples, and a release may lack them, so an empty module stands in.
		if strings.HasPrefix(module, "k8s.io/sample-") {
			from.dir = filepath.Join(dir, module)
			errs = append(errs, os.MkdirAll(from.dir, 0o755), os.WriteFile(filepath.Join(from.dir, "go.mod"), []byte("module "+module), 0o600))
		}
		if from.dir != "" {
			errs = append(errs, own.AddReplace(module, "", from.dir, ""))
		} else {
			errs = append(errs, own.AddRequire(module, from.version), own.AddReplace(module, "", module, from.version))
		}
	}
	own.Cleanup()
	own.SortBlocks()
	text, err := own.Format()
	sums, sumsErr := os.ReadFile(filepath.Join(p.dir, "go.sum"))
	// A source without sums only has more to look up.
	theirs, _ := os.ReadFile(filepath.Join(kube.root, "go.sum"))
	path = filepath.Join(dir, "build.mod")
	return path, errors.Join(append(errs, err, sumsErr,
		os.WriteFile(path, text, 0o600), os.WriteFile(filepath.Join(dir, "build.sum"), append(sums, theirs...), 0o600))...)
}

func readModfile(dir string) (*modfile.File, error) {
	path := filepath.Join(dir, "go.mod")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return modfile.Parse(path, text, nil)
}
