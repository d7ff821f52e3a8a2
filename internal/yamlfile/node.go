package yamlfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Node is a YAML value with its place in a file. Aliases and merge keys are already followed.
// The zero Node is null.
type Node struct {
	path string
	line int
	name string
	yaml *yaml.Node
}

func (n Node) child(name string, line int, value *yaml.Node) Node {
	if value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	return Node{path: n.path, line: line, name: name, yaml: value}
}

// Name returns the key under which the node, or the list that holds it, stands.
func (n Node) Name() string { return n.name }

// Line returns the line of the node's key or, without one, of the node.
func (n Node) Line() int { return n.line }

// Origin returns "file:line".
func (n Node) Origin() string { return fmt.Sprintf("%s:%d", n.path, n.line) }

// Errorf returns an *Error at the node.
func (n Node) Errorf(format string, args ...any) error {
	return Errorf(n.path, n.line, format, args...)
}

// Expected returns an error that sets what the node should be against what it is.
func (n Node) Expected(what string) error {
	if n.name == "" {
		return n.Errorf("expected %s, found %s", what, n.describe())
	}
	return n.Errorf("%s: expected %s, found %s", n.name, what, n.describe())
}

func (n Node) describe() string {
	switch {
	case n.IsNull():
		return "nothing"
	case n.IsList():
		return "a list"
	case n.IsMap():
		return "a map"
	case n.yaml.ShortTag() == "!!str":
		return fmt.Sprintf("%.40q", n.yaml.Value)
	}
	return fmt.Sprintf("%.40s", n.yaml.Value)
}

// IsNull reports whether the node is null or absent.
func (n Node) IsNull() bool {
	return n.yaml == nil || n.yaml.Kind == yaml.ScalarNode && n.yaml.ShortTag() == "!!null"
}

// IsList reports whether the node is a sequence.
func (n Node) IsList() bool { return n.yaml != nil && n.yaml.Kind == yaml.SequenceNode }

// IsMap reports whether the node is a mapping.
func (n Node) IsMap() bool { return n.yaml != nil && n.yaml.Kind == yaml.MappingNode }

// Items returns the elements of a list. Null is an empty list.
func (n Node) Items() ([]Node, error) {
	if n.IsNull() {
		return nil, nil
	}
	if !n.IsList() {
		return nil, n.Expected("a list")
	}
	items := make([]Node, len(n.yaml.Content))
	for i, item := range n.yaml.Content {
		items[i] = n.child(n.name, item.Line, item)
	}
	return items, nil
}

// Entries returns the values of a map, each with its key as its Name: its own in order, then
// those merged in. Null is an empty map.
func (n Node) Entries() ([]Node, error) {
	if n.IsNull() {
		return nil, nil
	}
	if !n.IsMap() {
		return nil, n.Expected("a map")
	}
	entries := make([]Node, 0, len(n.yaml.Content)/2)
	var merged []Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.yaml.Content, 2) {
		key := n.child("", pair[0].Line, pair[0])
		if key.yaml.Kind != yaml.ScalarNode {
			return nil, key.Expected("a name as key")
		}
		entry := n.child(key.yaml.Value, key.line, pair[1])
		switch {
		case key.yaml.ShortTag() == "!!merge":
			more, err := entry.merge()
			if err != nil {
				return nil, err
			}
			merged = append(merged, more...)
		case seen[entry.name]:
			return nil, entry.repeated()
		default:
			seen[entry.name] = true
			entries = append(entries, entry)
		}
	}
	for _, entry := range merged {
		if !seen[entry.name] {
			seen[entry.name] = true
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// merge returns the entries of a merge key's value: a map, or a list of them.
func (n Node) merge() ([]Node, error) {
	if !n.IsList() {
		return n.Entries()
	}
	sources, err := List(Node.Entries)(n)
	return slices.Concat(sources...), err
}

func (n Node) repeated() error {
	return n.Errorf("%.40q is given twice, expected it once", n.name)
}

// Field returns a map's value for a key, without regard to case. It is null if there is none.
func (n Node) Field(name string) Node {
	entries, _ := n.Entries()
	for _, entry := range entries {
		if strings.EqualFold(entry.name, name) {
			return entry
		}
	}
	return Node{path: n.path, line: n.line, name: name}
}

// Find follows a field path as Kubernetes prints them, such as "profiles[0].plugins" or
// "metadata.labels[example.com/app]". Where the path leaves the document, it returns the last
// node on the way, which is the best place to point at.
func (n Node) Find(fieldPath string) Node {
	fieldPath = strings.TrimPrefix(fieldPath, ".")
	children, _ := n.children()
	found, rest := n, fieldPath
	for i, child := range children {
		key := child.name
		if n.IsList() {
			key = strconv.Itoa(i)
		}
		// Keys may hold dots, so the longest match wins.
		for _, step := range []string{key, "[" + key + "]"} {
			after, ok := strings.CutPrefix(fieldPath, step)
			if ok && len(after) < len(rest) && (after == "" || after[0] == '.' || after[0] == '[') {
				found, rest = child, after
			}
		}
	}
	if rest == fieldPath {
		return n
	}
	return found.Find(rest)
}

// children returns a list's items or a map's entries, and nothing for a scalar.
func (n Node) children() ([]Node, error) {
	if n.IsMap() {
		return n.Entries()
	}
	if n.IsList() {
		return n.Items()
	}
	return nil, nil
}
