package diff

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

type figure struct{ name, unit string }

// A Side is the samples of one file or folder.
type Side struct {
	path string
	// names, and each one's units, are in the order that they first came.
	names  []string
	units  map[string][]string
	values map[figure][]float64
	// declared has 1 for units that the file says are better higher, and -1 for lower.
	declared map[string]int
	cutOff   bool
	notes    []string
}

func newSide(path string) *Side {
	return &Side{path: path, units: map[string][]string{}, values: map[figure][]float64{}, declared: map[string]int{}}
}

func (s *Side) add(name, unit string, value float64) {
	// scheduler_perf puts a workload's limits among its results.
	if math.IsNaN(value) || math.IsInf(value, 0) || strings.HasSuffix(unit, "Threshold") {
		return
	}
	key := figure{name, unit}
	if s.units[name] == nil {
		s.names = append(s.names, name)
	}
	if s.values[key] == nil {
		s.units[name] = append(s.units[name], unit)
	}
	s.values[key] = append(s.values[key], value)
}

var (
	moreIsBetter = regexp.MustCompile(`(?i)throughput|^(pods|[kMG]?i?B|ops?|items|req|requests)/s(ec)?$`)
	lessIsBetter = regexp.MustCompile(`(?i)/op$|(^|[-_])(ns|ms|sec|seconds)([-_/]|$)|duration|latency|^heap_memory`)
	// speeds are the units that can be a benchmark's headline, the best first.
	speeds = []string{"SchedulingThroughput/Average", "pods/s", "ns/op", "sec/op"}
)

// direction is 1 if more of a unit is better, -1 if less is, and 0 if that is not known.
func (s *Side) direction(unit string) int {
	switch {
	case s.declared[unit] != 0:
		return s.declared[unit]
	case moreIsBetter.MatchString(unit):
		return 1
	case lessIsBetter.MatchString(unit):
		return -1
	}
	return 0
}

// headline is the unit that the gate goes by, or empty if the benchmark has no figure for speed.
func (s *Side) headline(name string) string {
	for _, speed := range speeds {
		if s.values[figure{name, speed}] != nil {
			return speed
		}
	}
	return ""
}

func (s *Side) sample() string {
	return fmt.Sprintf("%s in %s", s.names[0], s.units[s.names[0]][0])
}

// On one core, go test adds no suffix.
var cores = regexp.MustCompile(`-([2-9]|[1-9]\d{1,2})$`)

// coresSuffix returns the -N that all names end in, if there is one.
func (s *Side) coresSuffix() string {
	suffix := cores.FindString(s.names[0])
	if slices.ContainsFunc(s.names, func(name string) bool { return !strings.HasSuffix(name, suffix) }) {
		return ""
	}
	return suffix
}

func (s *Side) dropSuffix(suffix string) {
	s.rename(func(name string) string { return strings.TrimSuffix(name, suffix) })
}

func (s *Side) rename(to func(string) string) {
	renamed := newSide(s.path)
	for _, name := range s.names {
		for _, unit := range s.units[name] {
			for _, value := range s.values[figure{name, unit}] {
				renamed.add(to(name), unit, value)
			}
		}
	}
	s.names, s.units, s.values = renamed.names, renamed.units, renamed.values
}
