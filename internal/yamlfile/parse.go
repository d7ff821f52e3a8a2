package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// maxAliasBytes bounds what aliases may add to a text, beyond ten times its own size.
const maxAliasBytes = 16 << 20

// Parse returns the one YAML document in text. Path is only for messages.
func Parse(path string, text []byte) (Node, error) {
	docs, err := ParseAll(path, text)
	if err != nil {
		return Node{}, err
	}
	return Only(path, docs)
}

// Only returns the one document of a file, and refuses none or several.
func Only(path string, docs []Node) (Node, error) {
	switch {
	case len(docs) == 0:
		return Node{}, Errorf(path, 1, "expected YAML, but the file is empty")
	case len(docs) > 1:
		return Node{}, docs[1].Errorf("expected one YAML document, found a second")
	}
	return docs[0], nil
}

// ParseAll returns the YAML documents in text, less the empty ones. It refuses aliases that
// expand out of all proportion, so that the nodes are safe to walk.
func ParseAll(path string, text []byte) ([]Node, error) {
	var docs []Node
	aliases := expansion{path: path, left: maxAliasBytes + 10*len(text), sizes: map[*yaml.Node]int{}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, syntaxError(path, text, err)
		}
		if _, err := aliases.measure(&doc); err != nil {
			return nil, err
		}
		for _, content := range doc.Content {
			if root := (Node{path: path}).child("", content.Line, content); !root.IsNull() {
				docs = append(docs, root)
			}
		}
	}
}

var (
	syntaxMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)'`)
)

// syntaxError takes the line out of the parser's message, the only place where it is given.
func syntaxError(path string, text []byte, err error) error {
	parts := syntaxMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	if anchor := unknownAnchor.FindStringSubmatch(parts[2]); anchor != nil {
		before, _, _ := bytes.Cut(text, []byte("*"+anchor[1]))
		line = LineAfter(before)
	}
	return Errorf(path, max(line, 1), "invalid YAML: %s", parts[2])
}

// An expansion adds up what a text's aliases stand for, without expanding them.
type expansion struct {
	path string
	left int
	// sizes has the anchored nodes that are complete.
	sizes map[*yaml.Node]int
}

func (e *expansion) measure(n *yaml.Node) (int, error) {
	if n.Kind == yaml.AliasNode {
		size, complete := e.sizes[n.Alias]
		if !complete {
			return 0, Errorf(e.path, n.Line, "the alias *%s is inside its own anchor", n.Value)
		}
		if e.left -= size; e.left < 0 {
			return 0, Errorf(e.path, n.Line, "aliases expand the file past the limit of %d MiB", maxAliasBytes>>20)
		}
		return size, nil
	}
	const perNode = 16 // Empty values take memory too.
	size := perNode + len(n.Value)
	for _, child := range n.Content {
		childSize, err := e.measure(child)
		if err != nil {
			return 0, err
		}
		size += childSize
	}
	if n.Anchor != "" {
		e.sizes[n] = size
	}
	return size, nil
}
