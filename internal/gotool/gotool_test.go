package gotool

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/cyclebench/cyclebench"
)

const kubernetes = "k8s.io/kubernetes"

func TestVersion(t *testing.T) {
	if got := Version(kubernetes); !strings.HasPrefix(got, "v1.") {
		t.Errorf("Version(%s) = %q", kubernetes, got)
	}
	if got := Version("k8s.io/kube"); got != "" {
		t.Errorf("a prefix of a module's path has version %q", got)
	}
}

func TestModuleDirIsOfflineFromAnyFolder(t *testing.T) {
	if _, err := ModuleDir(t.Context(), kubernetes); err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOFLAGS", "-mod=vendor")
	t.Setenv("GOWORK", filepath.Join(t.TempDir(), "go.work"))
	dir, err := ModuleDir(t.Context(), kubernetes)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(dir, "pkg", "scheduler")); err != nil || !strings.HasSuffix(dir, Version(kubernetes)) {
		t.Errorf("ModuleDir = %s: %v", dir, err)
	}
}

func TestModuleDirSaysWhyItCannotDownload(t *testing.T) {
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOPROXY", "off")
	if _, err := ModuleDir(t.Context(), kubernetes); err == nil || !strings.Contains(err.Error(), "GOPROXY=off") {
		t.Errorf("got %v, want the toolchain's own reason", err)
	}
}

func TestMissingGo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := ModuleDir(t.Context(), kubernetes); !errors.Is(err, ErrNoGo) {
		t.Errorf("got %v, want ErrNoGo", err)
	}
}

func TestWorkspaceIsWholeForConcurrentRuns(t *testing.T) {
	for name, home := range map[string]string{"cache": t.TempDir(), "no cache": ""} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("HOME", home)
			t.Setenv("XDG_CACHE_HOME", home)
			var runs sync.WaitGroup
			for range 8 {
				runs.Go(func() {
					dir, release, err := Workspace()
					if err != nil {
						t.Error(err)
						return
					}
					defer release()
					if mod, err := os.ReadFile(filepath.Join(dir, "go.mod")); string(mod) != cyclebench.GoMod {
						t.Errorf("go.mod has %d of %d bytes: %v", len(mod), len(cyclebench.GoMod), err)
					}
				})
			}
			runs.Wait()
		})
	}
}
