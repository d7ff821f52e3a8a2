package yamlfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// An Error is a fault at a place in a file.
type Error struct {
	Path string
	// Line counts from 1. It is 0 if the file could not be read at all.
	Line int
	Err  error
}

// Errorf returns an *Error at a line of a file.
func Errorf(path string, line int, format string, args ...any) error {
	return &Error{Path: path, Line: line, Err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string {
	place := e.Path
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d", e.Path, e.Line)
	}
	if place != "" {
		place += ": "
	}
	return strings.ReplaceAll(place+e.Err.Error(), "\n", " ")
}

func (e *Error) Unwrap() error { return e.Err }

// Hint ends a message about an unknown word: "did you mean" if a choice is close to it, or else
// all the choices.
func Hint(word string, choices []string) string {
	if len(choices) == 0 {
		return "there are none"
	}
	if best := Nearest(word, choices, 1)[0]; distance(word, best) <= max(1, len(best)/4) {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "expected one of " + strings.Join(slices.Sorted(slices.Values(choices)), ", ")
}

// Nearest returns up to n choices, those most like word first.
func Nearest(word string, choices []string, n int) []string {
	distances := make(map[string]int, len(choices))
	for _, choice := range choices {
		distances[choice] = distance(word, choice)
	}
	sorted := slices.SortedFunc(slices.Values(choices), func(a, b string) int {
		return cmp.Or(distances[a]-distances[b], strings.Compare(a, b))
	})
	return sorted[:min(n, len(sorted))]
}

// distance counts edits without regard to case. Letters in the wrong order count as one edit.
func distance(a, b string) int {
	const longest = 200 // The cost is quadratic, and no name is this long.
	a, b = strings.ToLower(a[:min(len(a), longest)]), strings.ToLower(b[:min(len(b), longest)])
	edits := levenshtein.ComputeDistance(a, b)
	if edits == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return 1
	}
	return edits
}
