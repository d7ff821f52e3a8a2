package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cyclebench/cyclebench/internal/apiserver"
	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/extender"
	"github.com/cyclebench/cyclebench/internal/flame"
	"github.com/cyclebench/cyclebench/internal/load"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/runfolder"
	"github.com/cyclebench/cyclebench/internal/stats"
	"github.com/cyclebench/cyclebench/internal/trial"
	"github.com/cyclebench/cyclebench/internal/worker"
	"github.com/cyclebench/cyclebench/workloads"
)

// A contest is all the trials of one workload.
type contest struct {
	Plan
	workload *workloads.Workload
	folder   *runfolder.Folder
	show     func(Progress)
	save     func() error
	random   *rand.Rand
	started  time.Time

	// baseline is nil without statistics.
	baseline *entrant
	arms     []*entrant
	rounds   int
	// trials counts those of the rounds, which began at firstRound.
	trials     int
	firstRound time.Time
	// noTurns says why whole trials alternate.
	noTurns string
	// trialMemory is the most that a trial has needed.
	trialMemory int64
	extenders   trial.Extenders
}

// An entrant is an arm with what is known of it so far.
type entrant struct {
	arm.Arm
	placement trial.Placement
	pace      pace
	// status is empty while the arm is still running.
	status result.Status
	reason string

	measurements []result.Measurement
	logRatios    []float64
	// cpuRatios are a pod's CPU time over the baseline's, pair by pair.
	cpuRatios []float64
	// decision is the gate's, once it is final.
	decision result.Decision
	// unequal is set once it has scheduled more or fewer pods than the baseline.
	unequal bool
	last    *trial.Outcome
	// loaded is the load that its row describes.
	loaded *load.Summary

	profiles     flame.Set
	profiledPods int
	profilesDir  string
	breakdown    *result.Breakdown
	trace        []byte
	audited      *result.Audit
	// profileFault is why a profiled trial failed.
	profileFault string
}

func newEntrant(a arm.Arm) *entrant {
	if a.Skip != "" {
		return &entrant{Arm: a, status: result.Skipped, reason: a.Skip}
	}
	return &entrant{Arm: a}
}

func newContest(plan Plan, workload *workloads.Workload, folder *runfolder.Folder, show func(Progress)) *contest {
	c := &contest{Plan: plan, workload: workload, folder: folder, show: show, random: randomFor(plan.Seed, workload.Name), started: time.Now()}
	for _, a := range plan.Arms {
		c.arms = append(c.arms, newEntrant(a))
	}
	if plan.Baseline != nil {
		c.baseline = newEntrant(*plan.Baseline)
	}
	if plan.Turn == 0 {
		c.noTurns = "asked for with --turns=false"
	} else if plan.Server != "" {
		c.noTurns = "the API server and etcd run on timers"
	}
	return c
}

// startMock starts it in this process, so that its work is in no trial's CPU time or profile.
func (c *contest) startMock() (stop func(), err error) {
	c.extenders.Live = c.LiveExtenders
	latency := c.mockLatency(c.workload)
	if latency == nil {
		return func() {}, nil
	}
	mock, err := extender.StartMock(*latency)
	if err != nil {
		return nil, err
	}
	c.extenders.MockURL = mock.URL
	return mock.Close, nil
}

func (c *contest) run(ctx context.Context) error {
	stop, err := c.startMock()
	if err != nil {
		return err
	}
	defer stop()
	switch {
	case c.workload.Skip != "":
		for _, e := range c.arms {
			e.status, e.reason = result.Skipped, c.workload.Skip
		}
	case c.Load != nil:
		err = c.load(ctx)
	case c.isPaired():
		err = c.compare(ctx)
	case !c.Verifies || c.Shadow != nil:
		err = c.runOnce(ctx)
	}
	if c.Audits {
		c.audit(ctx)
	}
	if err == nil {
		err = c.profile(ctx)
	}
	if err != nil {
		return err
	}
	return c.save()
}

func (c *contest) runOnce(ctx context.Context) error {
	outcomes := map[*entrant]*trial.Outcome{}
	for _, e := range c.running() {
		c.announce("running " + e.Name)
		spec := c.spec(e)
		if spec.OwnProfiles = true; c.Shadow != nil {
			spec.Shadow, spec.OwnProfiles = &c.Shadow.Settings, false
		}
		if outcome := c.runWhole(ctx, e, spec); outcome != nil {
			outcomes[e] = outcome
			if err := c.keepOwnProfiles(e, outcome); err != nil {
				return err
			}
		}
	}
	return c.record(outcomes)
}

func (c *contest) compare(ctx context.Context) error {
	c.announce("setting up")
	c.pilot(ctx)
	c.firstRound = time.Now()
	for ctx.Err() == nil && len(c.contending()) > 0 && !c.isSettled() {
		c.announce(fmt.Sprintf("round %d", c.rounds+1))
		for _, group := range c.groups() {
			outcomes := c.round(ctx, group)
			if outcomes[c.baseline] == nil || ctx.Err() != nil {
				break
			}
			if err := c.record(outcomes); err != nil {
				return err
			}
		}
		if c.trials > 0 {
			c.look()
		}
	}
	return nil
}

// pilot runs the set-up, uncounted, so that the rounds can load its pods already bound. Arms
// that fill a cluster alike share one.
func (c *contest) pilot(ctx context.Context) {
	var piloted []*entrant
	for _, e := range c.running() {
		if i := slices.IndexFunc(piloted, func(other *entrant) bool { return e.PlacesLike(other.Settings) }); i >= 0 {
			e.placement = piloted[i].placement
			continue
		}
		spec := c.spec(e)
		spec.Pilot = true
		if outcome := c.runWhole(ctx, e, spec); outcome != nil {
			e.placement, piloted = outcome.Placement, append(piloted, e)
			c.noTurns, c.trialMemory = cmp.Or(c.noTurns, outcome.NoTurns), max(c.trialMemory, outcome.PeakMemory)
		} else if e == c.baseline {
			return
		}
	}
}

func (c *contest) isSettled() bool {
	if c.Gate != nil {
		return false
	}
	precise := true
	for _, e := range c.contending() {
		if len(e.logRatios) < stats.MinPairs {
			return false
		}
		precise = precise && stats.Paired(e.logRatios).Reached(c.Precision)
	}
	return precise || c.isOverBudget()
}

func (c *contest) isOverBudget() bool { return time.Since(c.started) >= c.Budget }

// running lists the entrants that are still in, the baseline first. Without it there are none.
func (c *contest) running() []*entrant {
	all := slices.Clone(c.arms)
	if c.baseline != nil {
		if c.baseline.status != "" {
			return nil
		}
		all = slices.Insert(all, 0, c.baseline)
	}
	return slices.DeleteFunc(all, func(e *entrant) bool { return e.status != "" })
}

func (c *contest) spec(e *entrant) trial.Spec {
	return trial.Spec{Workload: c.workload, Settings: e.Settings, Extenders: c.extenders, Placement: e.placement, Seed: c.random.Uint64()}
}

// runWhole returns nil for a trial without a result.
func (c *contest) runWhole(ctx context.Context, e *entrant, spec trial.Spec) *trial.Outcome {
	if ctx.Err() != nil {
		return nil
	}
	process, err := c.start(ctx, e, spec, nil)
	if !e.survives(ctx, process, err) {
		return nil
	}
	return process.Outcome
}

// survives takes the arm out of the contest if its trial failed or was skipped.
func (e *entrant) survives(ctx context.Context, process *worker.Process, err error) bool {
	switch {
	case ctx.Err() != nil && err != nil:
		return false
	case errors.As(err, new(apiserver.UnservedError)):
		e.status, e.reason = result.Skipped, err.Error()
	case err != nil:
		e.status, e.reason = result.Failed, err.Error()
	case process.Outcome != nil && process.Outcome.Skip != "":
		e.status, e.reason = result.Skipped, process.Outcome.Skip
	}
	return e.status == ""
}

func (c *contest) record(outcomes map[*entrant]*trial.Outcome) error {
	if len(outcomes) == 0 {
		return nil
	}
	c.rounds, c.trials = c.rounds+1, c.trials+len(outcomes)
	var samples []result.Sample
	for _, e := range c.running() {
		outcome := outcomes[e]
		if outcome == nil {
			continue
		}
		e.last, e.measurements = outcome, append(e.measurements, outcome.Measurement)
		c.trialMemory = max(c.trialMemory, outcome.PeakMemory)
		samples = append(samples, result.Sample{
			Workload: c.workload.Name, Arm: e.Name, Baseline: e == c.baseline, Round: c.rounds, Measurement: outcome.Measurement,
		})
		if base := outcomes[c.baseline]; base != nil && e != c.baseline {
			e.logRatios = append(e.logRatios, math.Log(outcome.SpeedupOver(base.Measurement)))
			e.cpuRatios = append(e.cpuRatios, outcome.PerPod(max(int64(outcome.CPU), 1))/base.PerPod(max(int64(base.CPU), 1)))
			e.unequal = e.unequal || !outcome.Timed && outcome.Scheduled != base.Scheduled
		}
	}
	if c.Shadow == nil {
		if err := c.folder.AppendRound(samples); err != nil {
			return err
		}
	}
	return c.save()
}

func (c *contest) announce(doing string) {
	var sofar result.Run
	c.addRows(&sofar)
	c.show(Progress{Workload: c.workload.Name, Doing: doing, Rows: sofar.Results})
}
