package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	sigsyaml "sigs.k8s.io/yaml"
)

// JSON returns the node as JSON.
func (n Node) JSON() ([]byte, error) {
	value, err := n.exactValue()
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// Unmarshal decodes a node into a type with JSON tags, as sigs.k8s.io/yaml's UnmarshalStrict does,
// and gives an error the line and path of the field at fault. Fresh returns a pointer to a new
// zero value: finding the fault takes several tries.
func Unmarshal[T any](n Node, fresh func() T) (T, error) {
	var result T
	try := func(value any) error {
		data, err := json.Marshal(value)
		if err != nil {
			return err
		}
		result = fresh()
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(result)
		if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType {
			// Slower, but it takes a number or boolean where the type has a string.
			result = fresh()
			return sigsyaml.UnmarshalStrict(data, result)
		}
		return err
	}
	value, err := n.exactValue()
	if err != nil {
		return result, err
	}
	if err := try(value); err != nil {
		return result, blame(n, "", try, err)
	}
	return result, nil
}

// blame narrows a decoding error down to one field, as decoders give no line and often no path.
// Try decodes a document that has nothing but the given value in n's place.
func blame(n Node, path string, try func(any) error, cause error) error {
	if n.IsMap() && try(map[string]any{}) != nil || n.IsList() && try([]any{}) != nil {
		return fieldError(n, path, cause)
	}
	children, _ := n.children()
	for i, child := range children {
		childPath := fmt.Sprintf("%s[%d]", path, i)
		tryChild := func(value any) error { return try([]any{value}) }
		if n.IsMap() {
			childPath = strings.TrimPrefix(path+"."+child.name, ".")
			tryChild = func(value any) error { return try(map[string]any{child.name: value}) }
		}
		value, _ := child.exactValue()
		err := tryChild(value)
		if err == nil {
			continue
		}
		if n.IsList() || tryChild(nil) == nil {
			return blame(child, childPath, tryChild, err)
		}
		for guess := range respellings(child.name) {
			if try(map[string]any{guess: nil}) == nil {
				return child.Errorf("unknown field %.200q; did you mean %q?", childPath, guess)
			}
		}
		return child.Errorf("unknown field %.200q", childPath)
	}
	return fieldError(n, path, cause)
}

func fieldError(n Node, path string, cause error) error {
	n.name = path
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](cause); ok {
		return n.Expected(plainType(wrong.Type.Kind().String()))
	}
	return n.Errorf("%s: %s is not valid: %v", path, n.describe(), cause)
}

// plainType names a kind of Go type in YAML's terms.
func plainType(kind string) string {
	switch kind {
	case "struct", "map":
		return "a map"
	case "slice":
		return "a list"
	case "string":
		return "text"
	case "bool":
		return "true or false"
	}
	return "a number (" + kind + ")"
}

// respellings yields the words one slip away from word. Trying them on the decoder finds the
// field that was meant without a list of the type's fields.
func respellings(word string) iter.Seq[string] {
	const longestField = 60
	return func(yield func(string) bool) {
		for i := 0; i <= len(word) && len(word) <= longestField; i++ {
			head, tail := word[:i], word[i:]
			rest := tail[min(1, len(tail)):]
			guesses := []string{head + rest}
			if rest != "" {
				guesses = append(guesses, head+rest[:1]+tail[:1]+rest[1:])
			}
			for letter := 'a'; letter <= 'z'; letter++ {
				guesses = append(guesses, head+string(letter)+tail, head+string(letter)+rest)
			}
			for _, guess := range guesses {
				if !yield(guess) {
					return
				}
			}
		}
	}
}
