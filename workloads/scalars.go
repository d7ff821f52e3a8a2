package workloads

import (
	"math"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// word reads text that must not be empty.
func word(n yamlfile.Node) (string, error) {
	text, err := n.Text()
	if err == nil && text == "" {
		err = n.Expected("a name")
	}
	return text, err
}

// oneOf makes a reader of a word from a fixed list.
func oneOf(choices ...string) func(yamlfile.Node) (string, error) {
	return func(n yamlfile.Node) (string, error) {
		text, _ := n.Text()
		for _, choice := range choices {
			if strings.EqualFold(text, choice) {
				return choice, nil
			}
		}
		return "", n.Expected(strings.Join(choices, " or "))
	}
}

// namespaceName reads the name of a namespace, or "" for none.
func namespaceName(n yamlfile.Node) (string, error) {
	name, err := n.Text()
	if name != "" && len(validation.IsDNS1123Label(name)) > 0 {
		err = n.Expected(`a namespace name (up to 63 lower-case letters, digits and "-")`)
	}
	return name, err
}

// someNamespace is namespaceName where there must be one.
func someNamespace(n yamlfile.Node) (string, error) {
	if _, err := word(n); err != nil {
		return "", err
	}
	return namespaceName(n)
}

func nonNegative(n yamlfile.Node) (float64, error) {
	value, err := n.Float()
	if err != nil || value < 0 {
		return 0, n.Expected("a number, 0 or more")
	}
	return value, nil
}

// An amount is a count that has not been held against a limit yet. As a float, it can be added and
// multiplied without overflow.
type amount float64

// readAmount drops a fraction, as upstream does.
func readAmount(n yamlfile.Node) (amount, error) {
	value, err := nonNegative(n)
	return amount(math.Trunc(value)), err
}

// smallInt reads a whole number that has no limit of its own, such as a rate.
func smallInt(n yamlfile.Node) (int, error) {
	value, err := n.Float()
	if err != nil || value < 0 || value > math.MaxInt32 || value != math.Trunc(value) {
		return 0, n.Expected("a whole number from 0 to " + commas(math.MaxInt32))
	}
	return int(value), nil
}

func duration(n yamlfile.Node) (time.Duration, error) {
	text, _ := n.Text()
	value, err := time.ParseDuration(text)
	if err != nil || value < 0 {
		return 0, n.Expected(`a duration such as "10s"`)
	}
	return value, nil
}
