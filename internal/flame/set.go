// Package flame merges the profiles of trials and draws them as flame graphs that open offline.
package flame

import (
	"errors"
	"fmt"
	"maps"

	"github.com/google/pprof/profile"
)

// The keys of a Set.
const (
	CPU    = "cpu"
	Allocs = "allocs"
	Mutex  = "mutex"
	Block  = "block"
)

// Kinds lists the keys of a Set in the order that reports show them.
var Kinds = []string{CPU, Allocs, Mutex, Block}

// A Set holds an arm's profiles by kind.
type Set map[string]*profile.Profile

// Parse decodes profiles in pprof's format.
func Parse(raw map[string][]byte) (Set, error) {
	set := make(Set, len(raw))
	for kind, data := range raw {
		p, err := profile.ParseData(data)
		if err != nil {
			return nil, fmt.Errorf("reading the %s profile: %w", kind, err)
		}
		set[kind] = p
	}
	return set, nil
}

// Add merges other into s, which must not be nil. After an error s is unchanged.
func (s Set) Add(other Set) error {
	if s == nil {
		return errors.New("adding profiles to a nil set")
	}
	sums := make(Set, len(other))
	for kind, p := range other {
		parts := []*profile.Profile{p}
		if have := s[kind]; have != nil {
			parts = append(parts, have)
		}
		sum, err := profile.Merge(parts)
		if err != nil {
			return fmt.Errorf("merging %s profiles: %w", kind, err)
		}
		sums[kind] = sum
	}
	maps.Copy(s, sums)
	return nil
}

// CPUSamples counts the profiler's ticks in the CPU profile.
func (s Set) CPUSamples() int {
	p := s[CPU]
	if p == nil {
		return 0
	}
	index, err := p.SampleIndexByName("samples")
	if err != nil {
		return 0
	}
	count := 0
	for _, sample := range p.Sample {
		count += int(sample.Value[index])
	}
	return count
}
