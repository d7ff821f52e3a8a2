package flame

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/cyclebench/cyclebench/internal/result"
)

// PerPod is an arm's profiles, with what it takes to compare them with another's.
type PerPod struct {
	Set
	Pods int
	// CPUMs, if not 0, is a pod's CPU time from paired trials. The CPU profile is scaled to it,
	// since the machine may have drifted between the profiled trials of two arms.
	CPUMs float64
}

// headline is the index of the value that a kind of profile is drawn by: time, or bytes.
func headline(p *profile.Profile) int {
	if i := slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool { return t.Unit == "nanoseconds" || t.Unit == "bytes" }); i >= 0 {
		return i
	}
	return len(p.SampleType) - 1
}

// scale turns the values of one of the profiles into those of a pod.
func (a PerPod) scale(kind string) float64 {
	if p := a.Set[kind]; kind == CPU && a.CPUMs > 0 && p != nil {
		var total int64
		for _, sample := range p.Sample {
			total += sample.Value[headline(p)]
		}
		return a.CPUMs * 1e6 / float64(max(total, 1))
	}
	return 1 / float64(max(a.Pods, 1))
}

type cost struct{ ms, variance, bytes float64 }

func label(sample *profile.Sample, name string) string { return strings.Join(sample.Label[name], "") }

func byPlugin(sample *profile.Sample) result.Place {
	return result.Place{Point: label(sample, pointLabel), Plugin: label(sample, pluginLabel)}
}

func byFunction(sample *profile.Sample) result.Place {
	if label(sample, pointLabel) == Collector {
		return result.Place{Point: Collector}
	}
	return result.Place{Function: shortName(label(sample, ownerLabel))}
}

// shortName drops a function's import path, but for the last element.
func shortName(function string) string {
	generic, _, _ := strings.Cut(function, "[")
	return function[strings.LastIndex(generic, "/")+1:]
}

func (a PerPod) costs(place func(*profile.Sample) result.Place) (byPlace map[result.Place]cost, total cost) {
	byPlace = map[result.Place]cost{}
	for _, kind := range []string{CPU, Allocs} {
		p, scale := a.Set[kind], a.scale(kind)
		if p == nil {
			continue
		}
		for _, sample := range p.Sample {
			c, value := byPlace[place(sample)], float64(sample.Value[headline(p)])*scale
			if kind == Allocs {
				c.bytes, total.bytes = c.bytes+value, total.bytes+value
			} else {
				// Ticks are counted, so their variance is their number.
				ms := value / 1e6
				c.ms, total.ms, c.variance = c.ms+ms, total.ms+ms, c.variance+ms*float64(p.Period)*scale/1e6
			}
			byPlace[place(sample)] = c
		}
	}
	return byPlace, total
}

func byName(a, b result.Place) int {
	return cmp.Or(cmp.Compare(a.Point, b.Point), cmp.Compare(a.Plugin, b.Plugin), cmp.Compare(a.Function, b.Function))
}

// Parts says where a pod's time goes, the most first.
func (a PerPod) Parts() (parts []result.Part) {
	costs, total := a.costs(byPlugin)
	for place, c := range costs {
		if c.ms+c.bytes > 0 {
			parts = append(parts, result.Part{Place: place, CPUMs: c.ms, Share: c.ms / max(total.ms, 1e-9), Bytes: c.bytes})
		}
	}
	slices.SortFunc(parts, func(x, y result.Part) int { return cmp.Or(cmp.Compare(y.CPUMs, x.CPUMs), byName(x.Place, y.Place)) })
	return parts
}

// Changes says how the time by plugin, and by function, differs from a baseline's.
func (a PerPod) Changes(baseline PerPod) (plugins, functions []result.Move) {
	const mostFunctions = 15
	functions = slices.DeleteFunc(a.moves(baseline, byFunction), func(m result.Move) bool { return m.Function == "" })
	return a.moves(baseline, byPlugin), functions[:min(len(functions), mostFunctions)]
}

// moves ranks places by their change in time. For the rank, the collector's time goes to those who
// made the garbage, so that a plugin which allocates comes before the collector that it keeps busy.
func (a PerPod) moves(baseline PerPod, place func(*profile.Sample) result.Place) []result.Move {
	before, totalBefore := baseline.costs(place)
	after, totalAfter := a.costs(place)
	collector := result.Place{Point: Collector}
	msPerByte := (before[collector].ms + after[collector].ms) / max(totalBefore.bytes+totalAfter.bytes, 1)
	places := maps.Clone(before)
	maps.Copy(places, after)
	var moves []result.Move
	for p := range places {
		was, is := before[p], after[p]
		m := result.Move{Place: p, BaselineMs: was.ms, ArmMs: is.ms, MarginMs: 2 * math.Sqrt(was.variance+is.variance), MoreBytes: is.bytes - was.bytes}
		if m.NetMs = is.ms - was.ms + msPerByte*m.MoreBytes; p == collector {
			m.NetMs -= msPerByte * (totalAfter.bytes - totalBefore.bytes)
		}
		moves = append(moves, m)
	}
	slices.SortFunc(moves, func(x, y result.Move) int {
		return cmp.Or(cmp.Compare(math.Abs(y.NetMs), math.Abs(x.NetMs)), byName(x.Place, y.Place))
	})
	return moves
}

// Difference is a pod's profile less a pod's of the baseline, as pprof's -diff_base makes it. It is nil if either lacks the kind.
func (a PerPod) Difference(baseline PerPod, kind string) (*profile.Profile, error) {
	if a.Set[kind] == nil || baseline.Set[kind] == nil {
		return nil, nil
	}
	own, base := a.Set[kind].Copy(), baseline.Set[kind].Copy()
	own.Scale(a.scale(kind))
	base.SetLabel("pprof::base", []string{"true"})
	base.Scale(-baseline.scale(kind))
	return profile.Merge([]*profile.Profile{own, base})
}
