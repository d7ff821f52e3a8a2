package flame

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// Delta returns what a cumulative profile gained between two snapshots, less the cost of taking
// them. It changes neither.
func Delta(before, after *profile.Profile) (*profile.Profile, error) {
	negated := before.Copy()
	negated.Scale(-1)
	delta, err := profile.Merge([]*profile.Profile{after, negated})
	if err != nil {
		return nil, fmt.Errorf("subtracting profiles: %w", err)
	}
	dropInUse(delta)
	delta.Sample = slices.DeleteFunc(delta.Sample, func(s *profile.Sample) bool {
		// The runtime rescales sampled values for each snapshot, so a difference can be negative.
		return byProfiler(s) || slices.ContainsFunc(s.Value, func(v int64) bool { return v < 0 })
	})
	delta.TimeNanos, delta.DurationNanos = before.TimeNanos, after.TimeNanos-before.TimeNanos
	return delta.Compact(), nil
}

// dropInUse removes a heap profile's inuse_* values: they are levels, which don't add up over trials.
func dropInUse(p *profile.Profile) {
	for i, v := range slices.Backward(p.SampleType) {
		name := v.Type
		if !strings.HasPrefix(name, "inuse_") {
			continue
		}
		if p.DefaultSampleType == name {
			p.DefaultSampleType = ""
		}
		p.SampleType = slices.Delete(p.SampleType, i, i+1)
		for _, sample := range p.Sample {
			sample.Value = slices.Delete(sample.Value, i, i+1)
		}
	}
}

func byProfiler(sample *profile.Sample) bool {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			if line.Function == nil {
				continue
			}
			// pprof.Do only labels its caller's work.
			if name, ok := strings.CutPrefix(line.Function.Name, "runtime/pprof."); ok && name != "Do" {
				return true
			}
		}
	}
	return false
}
