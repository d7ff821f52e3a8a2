package gotool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/cyclebench/cyclebench"
)

// Kubernetes is the module that has the scheduler.
const Kubernetes = "k8s.io/kubernetes"

// Version returns the linked version of a module, or "" if cyclebench does not depend on it.
func Version(module string) string {
	// A program that imports cyclebench may have selected another version than go.mod's.
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path != module {
				continue
			}
			// A replacement by a directory has no version.
			if dep.Replace != nil && semver.IsValid(dep.Replace.Version) {
				return dep.Replace.Version
			}
			return dep.Version
		}
	}
	// Test binaries may not record their dependencies.
	return FindRequiredVersion(module)
}

// FindRequiredVersion returns the version of a module in cyclebench's own go.mod, or "" if it has none.
func FindRequiredVersion(module string) string {
	for line := range strings.Lines(cyclebench.GoMod) {
		fields := strings.Fields(strings.TrimPrefix(line, "require "))
		if len(fields) >= 2 && fields[0] == module {
			return fields[1]
		}
	}
	return ""
}

// ModuleDir is [VersionDir] for a module's linked version.
func ModuleDir(ctx context.Context, module string) (string, error) {
	version := Version(module)
	if version == "" {
		return "", fmt.Errorf("cyclebench does not depend on %s", module)
	}
	return VersionDir(ctx, module, version)
}

// VersionDir returns a module's folder in the module cache. It uses the network only if the module is not there.
func VersionDir(ctx context.Context, module, version string) (string, error) {
	query := module + "@" + version
	// Asking by version needs the proxy's metadata, which a build does not always fetch.
	if dir, err := cachedDir(ctx, module, version); err == nil {
		return dir, nil
	}
	// Outside any module, so that no go.sum is changed.
	answer, err := Command{Dir: string(filepath.Separator), Args: []string{"mod", "download", "-json", query}}.Output(ctx)
	var downloaded struct{ Dir, Error string }
	if json.Unmarshal(answer, &downloaded) == nil && downloaded.Error != "" {
		err = errors.New(downloaded.Error)
	}
	return downloaded.Dir, err
}

// cachedDir looks a module up offline.
func cachedDir(ctx context.Context, query, version string) (string, error) {
	out, err := Command{
		Args: []string{"list", "-m", "-e", "-f", "{{.Version}} {{.Dir}}", query},
		Env:  []string{"GOPROXY=off"},
	}.Output(ctx)
	if err != nil {
		return "", err
	}
	dir, found := strings.CutPrefix(strings.TrimSpace(string(out)), version+" ")
	if !found {
		return "", fmt.Errorf("%s is not in the module cache", query)
	}
	return dir, nil
}
