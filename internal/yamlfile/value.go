package yamlfile

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// yaml11Bools are the words that are booleans to Kubernetes, but strings to a YAML 1.2 parser.
var yaml11Bools = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// Bool returns a boolean.
func (n Node) Bool() (bool, error) {
	if !n.isBool() {
		return false, n.Expected("true or false")
	}
	return yaml11Bools[n.yaml.Value] || strings.EqualFold(n.yaml.Value, "true"), nil
}

func (n Node) isBool() bool {
	if n.IsNull() {
		return false
	}
	_, old := yaml11Bools[n.yaml.Value]
	return old && n.yaml.Style == 0 || n.yaml.ShortTag() == "!!bool"
}

// Float returns a finite number.
func (n Node) Float() (float64, error) {
	var value float64
	if !n.isNumber() || n.yaml.Decode(&value) != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, n.Expected("a number")
	}
	return value, nil
}

func (n Node) isNumber() bool {
	return !n.IsNull() && (n.yaml.ShortTag() == "!!int" || n.yaml.ShortTag() == "!!float")
}

// Text returns a string. A number or boolean is taken as written.
func (n Node) Text() (string, error) {
	if n.IsNull() || n.IsList() || n.IsMap() {
		return "", n.Expected("text")
	}
	return n.yaml.Value, nil
}

// Value returns the node as encoding/json would decode it: every number is a float64.
func (n Node) Value() (any, error) {
	return n.tree(func(number Node) (any, error) { return number.Float() })
}

// exactValue is Value with whole numbers kept as int64, which a float64 may round.
func (n Node) exactValue() (any, error) {
	return n.tree(func(number Node) (any, error) {
		if whole, err := strconv.ParseInt(number.yaml.Value, 0, 64); err == nil {
			return whole, nil
		}
		return number.Float()
	})
}

func (n Node) tree(number func(Node) (any, error)) (any, error) {
	below := func(child Node) (any, error) { return child.tree(number) }
	switch {
	case n.IsNull():
		return nil, nil
	case n.IsList():
		return List(below)(n)
	case n.IsMap():
		return Map(below)(n)
	case n.isNumber():
		return number(n)
	case n.isBool():
		return n.Bool()
	}
	return n.yaml.Value, nil
}

// List makes a reader of lists from a reader of their items.
func List[T any](read func(Node) (T, error)) func(Node) ([]T, error) {
	return func(n Node) ([]T, error) {
		items, err := n.Items()
		if err != nil {
			return nil, err
		}
		values := make([]T, len(items))
		for i, item := range items {
			if values[i], err = read(item); err != nil {
				return nil, err
			}
		}
		return values, nil
	}
}

// Map makes a reader of maps from a reader of their values.
func Map[T any](read func(Node) (T, error)) func(Node) (map[string]T, error) {
	return func(n Node) (map[string]T, error) {
		entries, err := n.Entries()
		if err != nil {
			return nil, err
		}
		values := make(map[string]T, len(entries))
		for _, entry := range entries {
			if values[entry.name], err = read(entry); err != nil {
				return nil, err
			}
		}
		return values, nil
	}
}

// Fields are the keys that a map may have, each with the function that takes its value.
type Fields map[string]func(Node) error

// Into returns a function for Fields that reads a value and stores it in dst.
func Into[T any](dst *T, read func(Node) (T, error)) func(Node) error {
	return func(n Node) (err error) {
		*dst, err = read(n)
		return err
	}
}

// Decode hands each value of a map to its field. Keys match without regard to case, an unknown
// key is an error, and a null value counts as absent, which the required fields must not be.
func (n Node) Decode(fields Fields, required ...string) error {
	entries, err := n.Entries()
	if err != nil {
		return err
	}
	names := slices.Collect(maps.Keys(fields))
	given := map[string]bool{}
	for _, entry := range entries {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, entry.name) })
		switch {
		case i < 0:
			return entry.Errorf("unknown field %.40q; %s", entry.name, Hint(entry.name, names))
		case given[names[i]]:
			return entry.repeated()
		case entry.IsNull():
			continue
		}
		given[names[i]] = true
		if err := fields[names[i]](entry); err != nil {
			return err
		}
	}
	for _, name := range required {
		if !given[name] {
			return n.Errorf("expected the field %q, which is missing", name)
		}
	}
	return nil
}
