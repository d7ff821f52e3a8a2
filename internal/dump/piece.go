package dump

import (
	"strings"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// objects parses a piece into JSON objects, each with its kind and the line that it starts on
// within the piece. Most pieces hold one.
func (p piece) objects(path string) ([]object, error) {
	if !p.isYAML {
		return []object{{kind: p.kind, json: p.text, line: 1}}, nil
	}
	documents, err := yamlfile.ParseAll(path, p.text)
	if err != nil {
		return nil, err
	}
	return flatten(documents, p.kind)
}

type object struct {
	kind string
	json []byte
	line int
}

func flatten(nodes []yamlfile.Node, listed string) (objects []object, err error) {
	for _, node := range nodes {
		inside, err := contents(node, listed)
		if err != nil {
			return nil, err
		}
		objects = append(objects, inside...)
	}
	return objects, nil
}

func contents(node yamlfile.Node, kind string) (objects []object, err error) {
	if node.IsList() {
		items, _ := node.Items()
		return flatten(items, kind)
	}
	if !node.IsMap() {
		return nil, node.Errorf("%w", errNoObjects)
	}
	if own, err := node.Field("kind").Text(); err == nil && kind != configKey {
		apiVersion, _ := node.Field("apiVersion").Text()
		kind = kindOf(own, apiVersion)
	}
	isList := strings.HasSuffix(kind, "List")
	fields, err := node.Entries()
	if err != nil {
		return nil, err
	}
	for _, field := range fields {
		itemKind, holdsObjects := listKeys[field.Name()]
		if field.Name() == configKey {
			itemKind = configKey
		} else if !holdsObjects || !field.IsList() {
			continue
		} else if itemKind == "" {
			itemKind = strings.TrimSuffix(kind, "List")
		}
		inside, err := contents(field, itemKind)
		if err != nil {
			return nil, err
		}
		objects, isList = append(objects, inside...), true
	}
	if isList {
		return objects, nil
	}
	found := object{kind: kind, line: node.Line()}
	if _, wanted := kinds[kind]; wanted || kind == "" || kind == configKey {
		found.json, err = node.JSON()
	}
	return []object{found}, err
}
