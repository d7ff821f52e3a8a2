package workloads

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// Select returns the entries whose name has a match of match, if that is not nil, and whose labels
// pass every filter. A filter is a comma list of labels that must be there ("x" or "+x") or must
// not ("-x"). Selecting nothing is an error that gives the valid choices.
func Select(entries []Entry, match *regexp.Regexp, labels []string) ([]Entry, error) {
	if len(entries) == 0 {
		return nil, errors.New("there are no workloads to select from")
	}
	named := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
		return match != nil && !match.MatchString(e.Name)
	})
	if len(named) == 0 {
		return nil, fmt.Errorf("no workload matches `%s`; the nearest are %s",
			match, strings.Join(nearestNames(entries, match.String()), ", "))
	}

	filter := strings.Join(labels, ",")
	selected := slices.DeleteFunc(slices.Clone(named), func(e Entry) bool { return !e.passes(filter) })
	if len(selected) > 0 {
		return selected, nil
	}
	var inUse []string
	for _, e := range named {
		inUse = append(inUse, e.Labels...)
	}
	slices.Sort(inUse)
	subject, choices := "workload", "none has a label"
	if match != nil {
		subject = fmt.Sprintf("workload that matches `%s`", match)
	}
	if len(inUse) > 0 {
		choices = "the labels in use are " + strings.Join(slices.Compact(inUse), ", ")
	}
	return nil, fmt.Errorf("no %s passes the label filter %q; %s", subject, filter, choices)
}

func (e Entry) passes(filter string) bool {
	for term := range strings.SplitSeq(filter, ",") {
		label, unwanted := strings.CutPrefix(strings.TrimSpace(term), "-")
		label = strings.TrimPrefix(label, "+")
		if label != "" && slices.Contains(e.Labels, label) == unwanted {
			return false
		}
	}
	return true
}

// nearestNames returns a few names like a pattern. One without a slash is compared with each half
// of a name, or the shortest names would always win.
func nearestNames(entries []Entry, pattern string) []string {
	const few = 5
	pattern = strings.Trim(pattern, "^$")
	var parts []string
	names := map[string][]string{}
	for _, e := range entries {
		own := []string{e.Name}
		if !strings.Contains(pattern, "/") {
			own = strings.Split(e.Name, "/")
		}
		for _, part := range own {
			if names[part] == nil {
				parts = append(parts, part)
			}
			names[part] = append(names[part], e.Name)
		}
	}
	var nearest []string
	for _, part := range yamlfile.Nearest(pattern, parts, few) {
		for _, name := range names[part] {
			if len(nearest) < few && !slices.Contains(nearest, name) {
				nearest = append(nearest, name)
			}
		}
	}
	return nearest
}
