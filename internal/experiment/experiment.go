// Package experiment plans trials, has them take turns, and turns their measurements into rows.
package experiment

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/load"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/runfolder"
	"github.com/cyclebench/cyclebench/internal/stats"
	"github.com/cyclebench/cyclebench/internal/trial"
	"github.com/cyclebench/cyclebench/workloads"
)

// A Plan says what to run.
type Plan struct {
	Workloads []*workloads.Workload
	Arms      []arm.Arm
	// Baseline is nil for one trial of each arm, without statistics.
	Baseline *arm.Arm
	// Reference, if not empty, names the baseline or the arm that profiles are set against. There are then no statistics either.
	Reference string
	// Audits adds a trial that watches the use of CycleState. Verifies reports what is found, and no timings.
	Audits, Verifies bool
	// Trace adds a trial that takes an execution trace.
	Trace bool
	// Shadow, if not nil, checks each arm's decisions in its one trial, whose timing then means nothing.
	Shadow    *arm.Arm
	Seed      uint64
	Precision float64
	// Gate, if not nil, ends each comparison in place of Precision.
	Gate *stats.Gate
	// Budget is for each workload.
	Budget time.Duration
	// Turn is the shortest turn, or 0 to alternate whole trials.
	Turn time.Duration
	// Patience is how long a trial may get nowhere before it has failed.
	Patience time.Duration
	// ProfileSamples is how many CPU samples to gather for each arm, in trials that are not counted.
	ProfileSamples int
	// Memory is how many bytes the trials of a round may use between them; 0 is any number.
	Memory int64
	// MockLatency, if not nil, has a mock answer for extenders. LiveExtenders calls their own URLs.
	MockLatency   *time.Duration
	LiveExtenders bool
	// Server is the path of cyclebench-apiserver, or empty for the memory engine.
	Server string
	// Load, if not nil, is offered to each arm, and shown in Metrics.
	Load    *load.Plan
	Metrics *load.Metrics
}

// AllArms lists the baseline, if there is one, and then the arms.
func (p Plan) AllArms() (arms []*arm.Arm) {
	if p.Baseline != nil {
		arms = append(arms, p.Baseline)
	}
	for i := range p.Arms {
		arms = append(arms, &p.Arms[i])
	}
	return arms
}

func (p Plan) isPaired() bool { return p.Baseline != nil && p.Reference == "" }

func (p Plan) mockLatency(workload *workloads.Workload) *time.Duration {
	if p.MockLatency == nil && workload.MockExtender > 0 {
		return &workload.MockExtender
	}
	return p.MockLatency
}

// Check finds the faults in gates and configurations that would fail a trial, and returns, once
// each, the notes on what is translated.
func (p Plan) Check(linked frameworkruntime.Registry) (notes []string, err error) {
	arms := p.AllArms()
	if p.Shadow != nil {
		for _, a := range arms {
			if !maps.Equal(a.Gates, p.Shadow.Gates) {
				return nil, fmt.Errorf("arm %q: a gate holds for the whole process, so the arm would shadow itself; put it in --base to verify under it", a.Name)
			}
		}
		if slices.ContainsFunc(arms, func(a *arm.Arm) bool { return a.Build != p.Shadow.Build }) {
			return nil, errors.New("the shadow runs in the arm's own binary, so a build would shadow itself; put it in --base to verify within it")
		}
		// The shadow takes only its configuration from these.
		if s := p.Shadow.SelectVariants(); s.Store != "" || s.Pool != "" || s.Runners != nil {
			return nil, errors.New("--base: the shadow is always upstream's own store, pool and runner")
		}
		arms = slices.Insert(arms, 0, p.Shadow)
	}
	for _, workload := range p.Workloads {
		notes = append(notes, workload.Notes...)
		extenders := trial.Extenders{Live: p.LiveExtenders || p.mockLatency(workload) != nil}
		for _, a := range arms {
			translated, err := trial.Check(trial.Spec{Workload: workload, Settings: a.Settings, Extenders: extenders, Load: p.Load}, linked)
			// Another Kubernetes judges its own configuration, in its trials.
			if err != nil && !a.HasOwnKubernetes() {
				return nil, err
			}
			notes = append(notes, translated...)
		}
	}
	said := map[string]bool{}
	return slices.DeleteFunc(notes, func(note string) (again bool) {
		again, said[note] = said[note], true
		return again
	}), nil
}

// Progress describes a run that is going on.
type Progress struct {
	Workload string
	Doing    string
	// Rows are the workload's so far.
	Rows []result.Row
}

// Run carries out the plan, adding to run and saving it as each round ends. Once ctx is over it
// returns with the rounds that were finished. An error is the run folder's: a trial's is in its row.
func Run(ctx context.Context, plan Plan, run *result.Run, folder *runfolder.Folder, show func(Progress)) error {
	var items []result.DataItem
	for _, workload := range plan.Workloads {
		earlier := *run
		c := newContest(plan, workload, folder, show)
		c.save = func() error {
			*run = earlier
			c.addRows(run)
			return folder.Save(*run)
		}
		if err := c.run(ctx); err != nil {
			return err
		}
		items = append(items, c.dataItems()...)
	}
	run.Complete = ctx.Err() == nil
	if len(items) == 0 {
		return nil
	}
	return folder.WriteDataItems(run.Started, items)
}

// randomFor gives a workload the same numbers whichever others run with it.
func randomFor(seed uint64, workload string) *rand.Rand {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(workload))
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}
