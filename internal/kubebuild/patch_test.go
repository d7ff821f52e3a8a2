package kubebuild

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cyclebench/cyclebench/internal/gotool"
)

func addition(prefix, path string) string {
	return "--- /dev/null\n+++ " + prefix + path + "\n@@ -0,0 +1 @@\n+// added\n"
}

func TestHunksUnderStagingPatchThatModuleAlone(t *testing.T) {
	const module, file = "k8s.io/kube-scheduler", "staging/src/k8s.io/kube-scheduler/framework/added.go"
	for name, text := range map[string]string{
		"git":                    addition("b/", file),
		"no prefix":              addition("", file),
		"BOM and CRLF":           "\ufeff" + strings.ReplaceAll(addition("b/", file), "\n", "\r\n"),
		"a mail, cut at the end": "From: someone\nSubject: [PATCH] Add\n\n" + strings.TrimSuffix(addition("b/", file), "\n"),
	} {
		s, err := patched(t, text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if added, err := os.ReadFile(filepath.Join(s.modules[module].dir, "framework/added.go")); string(added) != "// added\n" || s.modules["k8s.io/kubernetes"].dir != "" {
			t.Errorf("%s: %q, %v, %+v", name, added, err, s.modules["k8s.io/kubernetes"])
		}
	}
}

func TestAPatchThatCannotTakeEffectIsRefused(t *testing.T) {
	const file = "staging/src/k8s.io/kube-scheduler/go.mod"
	for want, text := range map[string]string{
		"does not apply":         "--- a/" + file + "\n+++ b/" + file + "\n@@ -1 +1 @@\n-no such line\n+another\n",
		"expected a patch":       "hello\n",
		"no effect":              addition("b/", "vendor/example.com/x.go"),
		"no such staging module": addition("b/", "staging/src/k8s.io/nothing/x.go"),
		"must start at the top":  addition("b/", "scheduler/x.go"),
	} {
		if _, err := patched(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func patched(t *testing.T, text string) (*source, error) {
	path := filepath.Join(t.TempDir(), "change.patch")
	s, err := findSource(t.Context(), gotool.Version(gotool.Kubernetes))
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s, s.patch(t.Context(), path, filepath.Join(t.TempDir(), "patched"))
}
