package kubebuild

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func newListedPackage(t *testing.T, importPath, source string, isLocal bool, imports ...string) *listedPackage {
	p := &listedPackage{ImportPath: importPath, Dir: t.TempDir(), GoFiles: []string{"file.go"}, Imports: imports, Stale: true, Module: &listedModule{Main: isLocal}}
	if err := os.WriteFile(filepath.Join(p.Dir, "file.go"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestCheckPackages_ReportsErrorsInLocalCode(t *testing.T) {
	library := newListedPackage(t, "example.com/library", "package library\nfunc Count() int { return notChecked }", false)
	for body, expected := range map[string]string{
		"var _ int = library.Count()":    "",
		"var _ string = library.Count()": "example.com/local/file.go:3:27: cannot use library.Count()",
		"library.Removed()":              "undefined: library.Removed",
		"library.Count(":                 "example.com/local/file.go:3:",
	} {
		local := newListedPackage(t, "example.com/local", "package local\nimport \"example.com/library\"\nfunc f() { "+body+" }", true, library.ImportPath)
		err := checkPackages(t.Context(), []*listedPackage{library, local})
		if (err == nil) != (expected == "") || err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", body, err, expected)
		}
	}
}

// Compiling another release takes minutes, so this is the check that every change gets.
func TestCheckPackages_AcceptsTheOtherSupportedReleases(t *testing.T) {
	builder, err := NewBuilder(t.Context(), false, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, release := range []string{"v1.36.8", "v1.37.4"} {
		build, err := builder.Prepare(t.Context(), Spec{Kube: release})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(build.Close)
		if err := build.SelectModules(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		// The wrong kube-openapi breaks a dependency's function bodies, which checkPackages skips.
		modules, err := build.newCommand("list", "-deps", "-f", "{{with .Module}}{{or .Replace .}}{{end}}").Output(t.Context())
		for _, required := range build.source.modfile.Require {
			if required.Mod.Path == openAPIModule && !strings.Contains(string(modules), openAPIModule+" "+required.Mod.Version) {
				t.Errorf("%s is not built with %s: %v", release, required.Mod, err)
			}
		}
		// CheckTypes would do nothing where the build cache has most of the release.
		packages, err := build.listPackages(t.Context())
		if err == nil {
			err = checkPackages(t.Context(), packages)
		}
		if err != nil {
			t.Errorf("%s: %v", release, err)
		}
	}
}
