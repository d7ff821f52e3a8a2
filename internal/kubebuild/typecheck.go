package kubebuild

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// A listedPackage is what go list says of a package.
type listedPackage struct {
	ImportPath, Dir            string
	GoFiles, CgoFiles, Imports []string
	ImportMap                  map[string]string
	Stale                      bool
	StaleReason                string
	Module                     *listedModule
}

type listedModule struct {
	Main bool
	// Replace has no Version where it is a directory.
	Replace *struct{ Version string }
}

// listPackages returns the program's packages, each after its imports.
func (b *Build) listPackages(ctx context.Context) (packages []*listedPackage, err error) {
	// Without EmbedFiles, go list takes every package that embeds a file for stale.
	const fields = "ImportPath,Dir,GoFiles,CgoFiles,EmbedFiles,Imports,ImportMap,Stale,StaleReason,Module"
	output, err := b.newCommand("list", "-pgo", "off", "-deps", "-json="+fields).Output(ctx)
	for decoder := jsontext.NewDecoder(bytes.NewReader(output)); err == nil; {
		listed := new(listedPackage)
		if err = json.UnmarshalDecode(decoder, listed); errors.Is(err, io.EOF) {
			return packages, nil
		}
		packages = append(packages, listed)
	}
	return nil, err
}

func (p *listedPackage) isStale() bool {
	return p.Stale && !strings.Contains(p.StaleReason, "available in build cache")
}

func countStale(packages []*listedPackage) (count int) {
	for _, p := range packages {
		if p.isStale() {
			count++
		}
	}
	return count
}

// mayHaveErrors reports whether p is code that nobody has compiled as it is combined here: it is in
// a local directory, or it imports the scheduler's interfaces from outside Kubernetes.
func (p *listedPackage) mayHaveErrors() bool {
	if p.Module == nil || !p.isStale() || len(p.CgoFiles) > 0 {
		return false
	}
	isLocal := p.Module.Main || p.Module.Replace != nil && p.Module.Replace.Version == ""
	return isLocal || !strings.HasPrefix(p.ImportPath, "k8s.io/") && slices.Contains(p.Imports, "k8s.io/kube-scheduler/framework")
}

// minStaleCountToCheck is about where checking first costs less than the compiler would take to reach an error.
const minStaleCountToCheck = 100

// CheckTypes finds compile errors from the source alone, in seconds, where the compiler would take
// minutes to build the dependencies first. It does nothing if the compiler has little to do.
func (b *Build) CheckTypes(ctx context.Context) error {
	packages, err := b.listPackages(ctx)
	// The go/types of this binary cannot judge a later version of the language.
	if err != nil || countStale(packages) < minStaleCountToCheck || version.Compare(version.Lang(b.toolchain), version.Lang(runtime.Version())) > 0 {
		return err
	}
	return checkPackages(ctx, packages)
}

// checkPackages checks the declarations of every package, and the function bodies of those that may have errors.
func checkPackages(ctx context.Context, packages []*listedPackage) error {
	fileSet, semaphore := token.NewFileSet(), make(chan struct{}, runtime.GOMAXPROCS(0))
	checks := map[string]func() (*types.Package, error){"unsafe": func() (*types.Package, error) { return types.Unsafe, nil }}
	for _, p := range packages {
		if checks[p.ImportPath] != nil {
			continue
		}
		checks[p.ImportPath] = sync.OnceValues(func() (*types.Package, error) {
			imported := importMap{}
			for _, importPath := range p.Imports {
				if check := checks[importPath]; check != nil {
					imported[importPath], _ = check()
				}
			}
			for written, resolved := range p.ImportMap {
				imported[written] = imported[resolved]
			}
			semaphore <- struct{}{}
			defer func() { <-semaphore }()
			if ctx.Err() != nil {
				return nil, nil
			}
			return checkPackage(fileSet, p, imported)
		})
	}
	errs := make([]error, len(packages))
	var group sync.WaitGroup
	for i, p := range packages {
		group.Go(func() { _, errs[i] = checks[p.ImportPath]() })
	}
	group.Wait()
	if err := errors.Join(errs...); err != nil && ctx.Err() == nil {
		return fmt.Errorf("it does not compile:\n%w", err)
	}
	return ctx.Err()
}

type importMap map[string]*types.Package

func (m importMap) Import(importPath string) (*types.Package, error) {
	if m[importPath] == nil {
		return nil, fmt.Errorf("go list did not list %s", importPath)
	}
	return m[importPath], nil
}

func checkPackage(fileSet *token.FileSet, p *listedPackage, imported importMap) (*types.Package, error) {
	const maxErrorCount = 10
	var errs []error
	var files []*ast.File
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		file, err := parser.ParseFile(fileSet, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		errs = append(errs, err)
		if file != nil {
			files = append(files, file)
		}
	}
	syntaxErr := cmp.Or(errs...)
	config := types.Config{Importer: imported, FakeImportC: true, IgnoreFuncBodies: !p.mayHaveErrors(), Sizes: types.SizesFor("gc", runtime.GOARCH)}
	errs = nil
	config.Error = func(err error) { errs = append(errs, err) }
	checked, _ := config.Check(p.ImportPath, fileSet, files, nil)
	err := cmp.Or(syntaxErr, errors.Join(errs[:min(len(errs), maxErrorCount)]...))
	if err == nil || !p.mayHaveErrors() {
		return checked, nil
	}
	// The directory may be a temporary copy.
	return checked, errors.New(strings.ReplaceAll(err.Error(), p.Dir, p.ImportPath))
}
