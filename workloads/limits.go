package workloads

import (
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// The limits on one workload. Past them, it is refused before its objects are made.
const (
	MaxNodes = 100_000
	MaxPods  = 1_000_000
	// MaxFileBytes bounds a file, and all that one op makes from a template.
	MaxFileBytes = yamlfile.MaxBytes

	maxNamespaces = 100_000
	// maxObjects is for all other kinds together, and for updates.
	maxObjects = 1_000_000
	// maxObjectBytes is the most that an API server accepts in a request.
	maxObjectBytes = 3 << 20
	// maxObjectSteps and maxOpSteps bound the template actions run for one object and for one op.
	maxObjectSteps = 300_000
	maxOpSteps     = 1_000_000_000
)

// A tally counts one kind of thing against its limit.
type tally struct {
	what  string
	limit amount
	total amount
}

// tallies are those of one workload.
type tallies struct{ nodes, pods, namespaces, objects tally }

func newTallies() tallies {
	return tallies{
		nodes:      tally{what: "nodes", limit: MaxNodes},
		pods:       tally{what: "pods", limit: MaxPods},
		namespaces: tally{what: "namespaces and pod sets", limit: maxNamespaces},
		objects:    tally{what: "objects", limit: maxObjects},
	}
}

// add counts n more for the op at a node, and returns n, now known to fit an int.
func (t *tally) add(at yamlfile.Node, n amount) (int, error) {
	if t.total += n; t.total > t.limit {
		return 0, at.Errorf("%s %s are over the limit of %s", commas(t.total), t.what, commas(t.limit))
	}
	return int(n), nil
}

func commas(n amount) string {
	return message.NewPrinter(language.English).Sprintf("%.0f", float64(n))
}
