package workloads_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/cyclebench/cyclebench/workloads"
)

var plainFiles = files{
	"w.yaml": `- name: C
  defaultPodTemplatePath: pod
  workloadTemplate:
  - opcode: createNodes
    countParam: $size
  - {opcode: createPods, count: 2}
  - {opcode: createPods, count: 3, collectMetrics: true}
  workloads:
  - name: Größe
    params: {size: 4}
`,
	"pod": `metadata:
  name: p-{{.Index}}
  labels: {app: a}
spec:
  nodeSelector: {app: a}
  containers:
  - name: c
`,
}

var (
	fieldNames = regexp.MustCompile(`\b(name|opcode|count\w*|work\w+|\w+Path|collectMetrics|params|metadata|spec|containers):`)
	anchored   = strings.NewReplacer(
		"{opcode: createPods, count: 2}", "&pods {opcode: createPods, count: 2}",
		"{opcode: createPods, count: 3,", "{<<: *pods, count: 3,",
		"labels: {app: a}", "labels: &app {app: a}",
		"nodeSelector: {app: a}", "nodeSelector: {<<: *app}")
)

// respell writes the same YAML in a random other way.
func respell(t *testing.T, r *rand.Rand, text string) string {
	t.Helper()
	heads := func() bool { return r.IntN(2) == 0 }
	if heads() {
		text = anchored.Replace(text)
	}
	// One case for the whole file, as a merged key gives way only to its exact spelling.
	recase := []func(string) string{strings.Clone, strings.ToLower, strings.ToUpper}[r.IntN(3)]
	text = fieldNames.ReplaceAllStringFunc(text, recase)
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString([]string{"", "", "\n", "# count: -1 *é\n"}[r.IntN(4)] + line)
	}
	text = lines.String()
	if heads() {
		text = "---\n" + text
	}
	if heads() {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if heads() {
		return []string{"", "\ufeff"}[r.IntN(2)] + text
	}
	text, err := unicode.UTF16(unicode.Endianness(heads()), unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestSpellingDoesNotMatter(t *testing.T) {
	plainFiles.enter(t)
	want := mustLoad(t, "w.yaml", nil)
	for seed := range uint64(100) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			files{"w.yaml": respell(t, r, plainFiles["w.yaml"]), "pod": respell(t, r, plainFiles["pod"])}.enter(t)
			if diff := cmp.Diff(want, mustLoad(t, "w.yaml", nil), cmpopts.IgnoreFields(workloads.Step{}, "Origin")); diff != "" {
				t.Error(diff)
			}
		})
	}
}
