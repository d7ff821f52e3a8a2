package workloads

import (
	"fmt"
	"slices"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// removedOpcodes set up dynamic resource allocation in earlier releases.
var removedOpcodes = []string{
	"createResourceClaimTemplate", "createResourceClass", "createResourceSlice",
}

// parseCases returns a file's list of cases, and names the kinds of file that are mistaken for one.
func parseCases(path string, text []byte) (yamlfile.Node, error) {
	const want = "a scheduler_perf file (a list of cases, each with name, workloadTemplate and workloads)"
	docs, err := yamlfile.ParseAll(path, text)
	if err != nil {
		return yamlfile.Node{}, err
	}
	for _, doc := range docs {
		if kind, err := doc.Field("kind").Text(); err == nil {
			return doc, doc.Errorf("expected %s, found a Kubernetes %.60s", want, kind)
		}
	}
	root, err := yamlfile.Only(path, docs)
	if err != nil {
		return root, err
	}
	items, err := root.Items()
	if err != nil {
		return root, root.Expected(want)
	}
	for _, item := range items {
		if old := item.Field("template"); old.IsMap() && item.Field("workloadTemplate").IsNull() {
			return root, old.Errorf("this is the 2020 layout (template and params) of Kubernetes 1.19, "+
				"which has no opcodes and is not supported; expected %s", want)
		}
	}
	return root, nil
}

// skipHooked skips upstream's nodedeclaredfeatures file, wherever it was copied to. Its mark is a
// parameter that only Go code reads.
func skipHooked(cases []*testCase) {
	const mark = "numNodeDeclaredFeatures"
	hooked := slices.ContainsFunc(cases, func(c *testCase) bool {
		return !c.uses[mark] && slices.ContainsFunc(c.variants, func(v *variant) bool {
			_, ok := v.param(mark)
			return ok
		})
	})
	if !hooked {
		return
	}
	for _, c := range cases {
		c.skip("depends on Go hooks in upstream's test file, which register and declare node features")
	}
}

func (c *testCase) skip(format string, args ...any) {
	c.skips = appendNew(c.skips, fmt.Sprintf(format, args...))
}

func (c *testCase) note(text string) {
	c.notes = appendNew(c.notes, text)
}
