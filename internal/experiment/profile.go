package experiment

import (
	"context"
	"fmt"

	"github.com/cyclebench/cyclebench/internal/flame"
	"github.com/cyclebench/cyclebench/internal/trial"
)

// profile gives each arm one profiled trial, then more while it lacks samples and the budget lasts.
func (c *contest) profile(ctx context.Context) error {
	for more := c.ProfileSamples > 0; more && ctx.Err() == nil; more = more && !c.isOverBudget() {
		more = false
		for _, e := range c.running() {
			// All go on together, so that the machine's drift meets each alike.
			if e.profileFault != "" {
				continue
			}
			c.announce(fmt.Sprintf("profiling %s, %d samples", e.Name, e.profiles.CPUSamples()))
			if err := c.profileOnce(ctx, e); err != nil {
				return err
			}
			more = more || e.profileFault == "" && e.profiles.CPUSamples() < c.ProfileSamples
		}
	}
	for _, e := range c.running() {
		if c.Trace {
			c.announce("tracing " + e.Name)
			spec := c.spec(e)
			spec.Trace = true
			if outcome := c.runWhole(ctx, e, spec); outcome != nil {
				e.trace = outcome.Trace
			}
		}
		if err := c.keepProfiles(e); err != nil {
			return err
		}
	}
	return nil
}

func (c *contest) profileOnce(ctx context.Context, e *entrant) error {
	spec := c.spec(e)
	spec.Profile = true
	outcome := c.runWhole(ctx, e, spec)
	if outcome == nil {
		// The counted trials stand, whatever becomes of this one.
		e.profileFault, e.status, e.reason = e.reason, "", ""
		return nil
	}
	profiles, err := flame.Parse(outcome.Profiles)
	if err != nil {
		return err
	}
	if e.profiles == nil {
		e.profiles = flame.Set{}
	}
	e.profiledPods += outcome.Pods()
	return e.profiles.Add(profiles)
}

// keepOwnProfiles puts the profiles that a workload's steps took in the run folder, wherever the steps wanted them.
func (c *contest) keepOwnProfiles(e *entrant, outcome *trial.Outcome) error {
	for name, encoded := range outcome.OwnProfiles {
		profiles, err := flame.Parse(map[string][]byte{flame.CPU: encoded})
		if err != nil {
			return err
		}
		if e.profilesDir, err = c.folder.WriteProfiles(c.workload.Name, e.Name+" "+name, false, profiles); err != nil {
			return err
		}
	}
	return nil
}
