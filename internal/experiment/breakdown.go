package experiment

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/cyclebench/cyclebench/internal/flame"
	"github.com/cyclebench/cyclebench/internal/result"
)

// reference is the entrant that the others' profiles are set against, or nil.
func (c *contest) reference() *entrant {
	if c.baseline != nil {
		return c.baseline
	}
	if i := slices.IndexFunc(c.arms, func(e *entrant) bool { return e.Name == c.Reference }); i >= 0 {
		return c.arms[i]
	}
	return nil
}

func (c *contest) perPod(e *entrant) flame.PerPod {
	profiles := flame.PerPod{Set: e.profiles, Pods: e.profiledPods}
	if !c.isPaired() || len(c.baseline.measurements) == 0 {
		return profiles
	}
	// An arm may have left the rounds early, so it is tied to the baseline by its own pairs.
	baseline := make([]float64, len(c.baseline.measurements))
	for i, m := range c.baseline.measurements {
		baseline[i] = m.PerPod(int64(m.CPU)) / 1e6
	}
	if profiles.CPUMs = stat.Mean(baseline, nil); e != c.baseline {
		profiles.CPUMs *= stat.GeometricMean(e.cpuRatios, nil)
	}
	return profiles
}

// keepProfiles writes an entrant's profiles, and works out what they say.
func (c *contest) keepProfiles(e *entrant) (err error) {
	if e.profiles == nil || c.isPaired() && e != c.baseline && len(e.cpuRatios) == 0 {
		return nil
	}
	own, against := c.perPod(e), flame.PerPod{}
	e.breakdown = &result.Breakdown{ProfiledPods: own.Pods, Parts: own.Parts()}
	if reference := c.reference(); reference != nil && reference != e && reference.profiles != nil {
		against, e.breakdown.Against = c.perPod(reference), reference.Name
		e.breakdown.Changes, e.breakdown.Moved = own.Changes(against)
	}
	if e.profilesDir, err = c.folder.WriteProfiles(c.workload.Name, e.Name, e == c.baseline, own.Set); err != nil {
		return err
	}
	if err := c.folder.WriteDifferences(e.profilesDir, c.workload.Name, e.Name, own, against); err != nil || e.trace == nil {
		return err
	}
	return c.folder.WriteTrace(e.profilesDir, e.trace)
}
