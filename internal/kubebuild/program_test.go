package kubebuild

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/cyclebench/cyclebench/internal/gotool"
)

func parseModfile(t *testing.T, text string) *modfile.File {
	file, err := modfile.Parse("go.mod", []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestFindLinkedKubernetes_FollowsGoMod(t *testing.T) {
	const plugins, require = "module example.com/plugins\n", "require k8s.io/kubernetes "
	for text, expected := range map[string]string{
		plugins + require + "v1.36.8":      gotool.FindRequiredVersion(gotool.Kubernetes),
		plugins + require + "v1.39.0-rc.0": "v1.39.0-rc.0",
		plugins + require + "v1.37.4\nreplace k8s.io/kubernetes => k8s.io/kubernetes v1.36.8": "v1.36.8",
		plugins + "replace k8s.io/kubernetes => ../fork":                                      "/source/fork",
		"module " + harnessModule + "\n" + require + "v1.37.2":                                "v1.37.2",
	} {
		if got, err := findLinkedKubernetes(t.Context(), parseModfile(t, text), "/source/plugins"); got != expected || err != nil {
			t.Errorf("%q: got %q, %v; expected %q", text, got, err, expected)
		}
	}
}

func TestWriteModfile_KeepsTheOlderSideOfALibraryUpgrade(t *testing.T) {
	const library = "golang.org/x/term"
	p, programErr := findProgram(t.Context(), false)
	linked, err := findSource(t.Context(), p.kubernetes)
	if programErr != nil || err != nil {
		t.Fatal(programErr, err)
	}
	const older, newer = library + " v0.48.0", library + " v0.49.0"
	text, err := os.ReadFile(filepath.Join(linked.root, "go.mod"))
	if err != nil || !strings.Contains(string(text), older) {
		t.Fatalf("the linked release does not require %s: %v", older, err)
	}
	upgraded := &source{minor: linked.minor, modfile: parseModfile(t, strings.Replace(string(text), older, newer, 1))}
	for expected, peer := range map[string]*source{newer: linked, older: upgraded} {
		path, err := p.writeModfile(t.Context(), linked, []*source{peer}, t.TempDir())
		written, readErr := os.ReadFile(path)
		if err != nil || readErr != nil || !strings.Contains(string(written), expected) {
			t.Errorf("expected %s: %v, %v", expected, err, readErr)
		}
	}
}
