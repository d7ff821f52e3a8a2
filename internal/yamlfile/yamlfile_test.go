package yamlfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

func parse(t *testing.T, text string) yamlfile.Node {
	t.Helper()
	root, err := yamlfile.Parse("f", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestReadText(t *testing.T) {
	for name, test := range map[string]struct{ content, fault string }{
		"plain":       {content: "é\nb"},
		"CRLF":        {content: "é\r\nb"},
		"BOM":         {content: "\xef\xbb\xbfé\nb"},
		"UTF-16LE":    {content: "\xff\xfe\xe9\x00\r\x00\n\x00b\x00"},
		"UTF-16BE":    {content: "\xfe\xff\x00\xe9\x00\n\x00b"},
		"bare UTF-16": {content: "a\x00b\x00", fault: "f:1: expected text"},
		"Latin-1":     {content: "a\n\xe9\n", fault: "f:2: expected text"},
		"late NUL":    {content: strings.Repeat("a\n", 5000) + "\x00", fault: "f:5001: expected text"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "f")
			if err := os.WriteFile(path, []byte(test.content), 0o600); err != nil {
				t.Fatal(err)
			}
			text, err := yamlfile.ReadText(path)
			if test.fault != "" {
				wantError(t, err, test.fault)
			} else if err != nil || string(text) != "é\nb" {
				t.Errorf("got %q, %v", text, err)
			}
		})
	}
}

func TestReadTextRefusesAHugeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, yamlfile.MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	_, err := yamlfile.ReadText(path)
	wantError(t, err, "limit of 2 GiB")
}

func TestParseErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"# nothing\n---\n":  "f:1: expected YAML, but the file is empty",
		"a: 1\n---\nb: 2\n": "f:3: expected one YAML document",
		"a: 1\nb: c: d\n":   "f:2: invalid YAML",
		"a: 1\nb: *c\n":     "f:2: invalid YAML: unknown anchor",
		"a: &a\n  b: *a\n":  "f:2: the alias *a is inside its own anchor",
		bomb:                "past the limit of 16 MiB",
	} {
		_, err := yamlfile.Parse("f", []byte(text))
		wantError(t, err, want)
	}
}

func TestValuesAreThoseOfKubernetes(t *testing.T) {
	for _, text := range []string{
		`[yes, No, ON, off, y, N, true, FALSE, "yes", 'no', !!str on, yEs]`,
		`[1, -2, 010, 0o17, 0x1f, 0b11, 1_000, 1.5, 1e3, .5, 089, "7", 1:30, 100m]`,
		`[~, null, "", 2001-12-14, 2001-12-14T21:59:43Z]`,
		`{a: &a {p: 1, q: 2}, b: &b {q: 3, r: 4}, c: {<<: [*a, *b], p: 5}}`,
	} {
		var want any
		if err := sigsyaml.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		got, err := parse(t, text).Value()
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", text, err, diff)
		}
	}
}

func TestJSONKeepsLargeIntegers(t *testing.T) {
	const want = "[9007199254740993]"
	if got, err := parse(t, want).JSON(); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestFind(t *testing.T) {
	root := parse(t, `profiles:
- name: a
- name: b
  labels:
    example: 1
    example.com/app: 2
`)
	for path, want := range map[string]int{
		"profiles[1].labels":                  4,
		"profiles[1].labels[example.com/app]": 6,
		"profiles[1].labels.example.com/app":  6,
		"profiles[1].absent.too":              3,
		"profiles[10]":                        1,
		"":                                    1,
	} {
		if got := root.Find(path).Line(); got != want {
			t.Errorf("%q is on line %d, want %d", path, got, want)
		}
	}
}

func TestUnmarshal(t *testing.T) {
	newPod := func() *corev1.Pod { return &corev1.Pod{} }
	pod, err := yamlfile.Unmarshal(parse(t, "Metadata: {labels: {a: 1, b: yes}}"), newPod)
	if err != nil || !cmp.Equal(pod.Labels, map[string]string{"a": "1", "b": "true"}) {
		t.Errorf("got %v, %v", pod.Labels, err)
	}

	const start = "spec:\n  containers:\n  - name: a\n  - name: b\n"
	for text, want := range map[string]string{
		"    imgae: x":          `f:5: unknown field "spec.containers[1].imgae"; did you mean "image"?`,
		"    colour: {a: b}":    `f:5: unknown field "spec.containers[1].colour"`,
		"    ports: {a: b}":     "f:5: spec.containers[1].ports: expected a list, found a map",
		"  priority: high":      `f:5: spec.priority: expected a number (int32), found "high"`,
		"  overhead:\n   a: 1x": `f:6: spec.overhead.a: "1x" is not valid: quantities must`,
		"    name: c":           `f:5: "name" is given twice`,
	} {
		_, err := yamlfile.Unmarshal(parse(t, start+text), newPod)
		wantError(t, err, want)
	}
}
