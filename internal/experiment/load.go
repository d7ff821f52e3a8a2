package experiment

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cyclebench/cyclebench/internal/load"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/stats"
	"github.com/cyclebench/cyclebench/internal/trial"
)

// load offers each arm the plan's rate or, under an objective, searches for the highest that it holds.
func (c *contest) load(ctx context.Context) error {
	var samples []result.Sample
	for _, e := range c.running() {
		if c.Load.Objective != nil {
			c.search(ctx, e)
		} else {
			e.loaded, e.last = c.offer(ctx, e, c.Load.Rate)
		}
		if e.last != nil {
			samples = append(samples, result.Sample{Workload: c.workload.Name, Arm: e.Name, Round: 1, Measurement: e.last.Measurement, Latency: &e.loaded.Latency})
		}
		var snapshot bytes.Buffer
		if err := cmp.Or(c.save(), load.WriteText(&snapshot, c.Metrics, ""), c.folder.WriteMetrics(snapshot.Bytes())); err != nil {
			return err
		}
	}
	return c.folder.AppendRound(samples)
}

// offer runs one load. A trial that did not finish has no outcome, but may have a summary.
func (c *contest) offer(ctx context.Context, e *entrant, rate float64) (*load.Summary, *trial.Outcome) {
	if ctx.Err() != nil {
		return nil, nil
	}
	record := &load.Record{Plan: *c.Load, Workload: c.workload.Name, Arm: e.Name, Remote: c.Server != "", Cores: Cores()}
	record.Rate, record.Seed = rate, c.Seed
	c.Metrics.Show(record)
	c.announce(fmt.Sprintf("offering %s %g pods/s", e.Name, rate))
	spec := c.spec(e)
	spec.Load = &record.Plan
	process, err := c.start(ctx, e, spec, record)
	summary := record.Summarize()
	if !e.survives(ctx, process, err) {
		return summary, nil
	}
	if summary == nil {
		e.status, e.reason = result.Skipped, "no pod was due: raise --rate or --duration"
		return nil, nil
	}
	outcome := process.Outcome
	outcome.Nodes, outcome.Scheduled, outcome.Unschedulable = summary.Nodes, summary.Bound, summary.Unschedulable
	// The trial's own clock also ran through the grace.
	if summary.BoundPerSecond > 0 {
		outcome.Elapsed = time.Duration(float64(outcome.Pods()) / summary.BoundPerSecond * float64(time.Second))
	}
	return summary, outcome
}

// search leaves the entrant with the highest rate that held, or else the last one tried. Its
// bottleneck is that of the lowest rate that missed.
func (c *contest) search(ctx context.Context, e *entrant) {
	search := &result.Search{Objective: c.Load.Objective.String(), Tried: []result.Probe{}}
	var limit *result.Bottleneck
	for rate := c.Load.Rate; rate > 0; {
		summary, outcome := c.offer(ctx, e, rate)
		if outcome == nil {
			e.loaded = cmp.Or(e.loaded, summary)
			break
		}
		if rate = load.NextRate(search, summary); summary.Probe.Held || search.Held == 0 {
			e.loaded, e.last = summary, outcome
		}
		if !summary.Probe.Held {
			limit = &summary.Bottleneck
		}
	}
	if e.loaded != nil {
		e.loaded.Search, e.loaded.Rate, e.loaded.Bottleneck = search, search.Held, *cmp.Or(limit, &e.loaded.Bottleneck)
	}
}

// addLoad keeps what was measured, even of a load that failed.
func (c *contest) addLoad(row *result.Row, e *entrant) {
	s := e.loaded
	row.Status, row.Load, row.Warnings = cmp.Or(e.status, result.OK), &s.Load, slices.Clone(s.Warnings)
	row.Figures = &result.Figures{Nodes: s.Nodes, Scheduled: s.Bound, Unschedulable: s.Unschedulable, Costs: &result.Costs{}}
	if e.last != nil {
		row.Costs, row.Profile = stats.Summarize([]result.Measurement{e.last.Measurement}).Costs, e.last.SchedulerProfile
		row.Warnings = append(row.Warnings, e.last.Warnings...)
	}
	row.PodsPerSecond = s.BoundPerSecond
}
