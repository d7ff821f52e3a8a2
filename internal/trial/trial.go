// Package trial runs one arm on one workload, with upstream's whole scheduling loop, in the
// calling process. Feature gates and metrics are process globals, so only one runs at a time.
package trial

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/audit"
	"github.com/cyclebench/cyclebench/internal/load"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/seam"
	"github.com/cyclebench/cyclebench/internal/variant"
	"github.com/cyclebench/cyclebench/internal/verify"
	"github.com/cyclebench/cyclebench/workloads"
)

// A Spec says what a trial is to do.
type Spec struct {
	Workload *workloads.Workload `json:"workload"`
	Settings arm.Settings        `json:"settings"`
	// Seed draws the point in the collector's cycle where the clock starts, and the cycles whose
	// plugins upstream times. The trials of a round share it, so that their luck cancels.
	Seed uint64 `json:"seed"`
	// Shadow, if not nil, configures a second scheduler that checks every decision.
	Shadow    *arm.Settings `json:"shadow,omitempty"`
	Extenders Extenders     `json:"extenders"`
	// Server is nil for the memory engine.
	Server *api.Connection `json:"server,omitempty"`
	// Load, if not nil, takes the place of the first measured pods and of all that follows.
	Load *load.Plan `json:"load,omitempty"`
	// Placement binds unmeasured pods as they are created, instead of scheduling them.
	Placement Placement `json:"placement,omitempty"`
	// Pilot ends the trial where measuring would begin, with a Placement if the set-up has one.
	Pilot bool `json:"pilot,omitempty"`
	// InTurns runs each measured phase in turns, not in one go. It needs the hook AwaitTurn.
	InTurns bool `json:"in_turns,omitempty"`
	Profile bool `json:"profile,omitempty"`
	// Trace takes an execution trace of the first measured phase.
	Trace bool `json:"trace,omitempty"`
	// Audit watches the plugins' use of CycleState, which makes the timing meaningless. It needs a parallelism of 1.
	Audit bool `json:"audit,omitempty"`
	// OwnProfiles takes the CPU profiles that the workload's steps ask for.
	OwnProfiles bool `json:"own_profiles,omitempty"`
}

// An Outcome is what a trial found.
type Outcome struct {
	result.Measurement
	// Skip says why the arm cannot run the workload as written. Nothing else is then set.
	Skip string `json:"skip,omitempty"`
	// NoTurns says why stopping this trial between turns would distort it. A trial that was
	// taking turns ends as soon as it finds such a reason, and its measurement is void.
	NoTurns   string            `json:"no_turns,omitempty"`
	Placement Placement         `json:"placement,omitempty"`
	Profiles  map[string][]byte `json:"profiles,omitempty"`
	Warnings  []string          `json:"warnings,omitempty"`
	// Timed is set if a stretch of time was measured, in which a faster arm schedules more pods.
	Timed bool `json:"timed,omitempty"`
	// SchedulerProfile is set where there was a configuration.
	SchedulerProfile string               `json:"scheduler_profile,omitempty"`
	Verification     *result.Verification `json:"verification,omitempty"`
	Audit            *result.Audit        `json:"audit,omitempty"`
	Trace            []byte               `json:"trace,omitempty"`
	Cycles           []result.Percentile  `json:"cycles,omitempty"`
	Rejections       []result.Rejection   `json:"rejections,omitempty"`
	DataItems        []result.DataItem    `json:"data_items,omitempty"`
	// OwnProfiles are by the file names that the workload gives them.
	OwnProfiles map[string][]byte `json:"own_profiles,omitempty"`
}

// Hooks connect a trial to whatever runs it. Each is optional.
type Hooks struct {
	Plugins frameworkruntime.Registry
	// Variants has the stores, pools and runners that Settings may name.
	Variants variant.Registry
	// AwaitTurn gets the share of the measured pods that are done, waits for the next turn, and returns its least length.
	AwaitTurn func(progress float64) time.Duration
	// BeforeTurn and AfterTurn are called just before the clock starts, and just after it stops.
	BeforeTurn, AfterTurn func()
	// Observe takes a load's readings, from several goroutines. A load needs it.
	Observe func(load.Reading)
	// LoadOver ends a load on a Server, whose generator is another process's.
	LoadOver <-chan struct{}
	// Activity rises for as long as the trial gets anywhere.
	Activity *atomic.Int64
	// OwnsWorkload lets the trial drop each step's objects once they are made, so that they do not
	// count towards the heap that paces the collector.
	OwnsWorkload bool
}

type trial struct {
	Spec
	Hooks
	outcome Outcome
	fail    context.CancelCauseFunc
	random  *rand.Rand

	engine  api.Engine
	cluster *cluster
	pods    *tracker
	gate    *gate
	meter   *meter
	shadow  *verify.Shadow
	audit   *audit.Audit
	// tracing is nil but while a trace is being taken.
	tracing *bytes.Buffer

	namespaces sync.Map
	// profiles has the scheduler profiles that measured pods went to.
	profiles sync.Map
	// window picks the measured pods between the steps that start and stop measuring.
	window atomic.Pointer[podFilter]
	phase  phase
	// turn is 0 unless the trial takes turns.
	turn time.Duration
	// slowTurns counts the turns that ended in a long wait for bindings.
	slowTurns int
	// extended is set once a measured pod is of interest to an extender.
	extended   atomic.Bool
	unreached  int
	ownProfile ownProfile
	// names numbers generated names, so that every trial of a workload makes the same ones.
	names atomic.Int64
	// preparedNodes counts the nodes that Nodes steps have taken for their labels.
	preparedNodes int
	nodeNames     []string
	// hasClaims is set if the workload makes anything of the resource API, or a pod group.
	hasClaims    bool
	profiler     *profiler
	background   sync.WaitGroup
	inBackground atomic.Int32
}

// errEndedEarly ends a trial that has found what it was for.
var errEndedEarly = errors.New("the trial ended early")

var oneAtATime sync.Mutex

// Run runs a trial and stops everything that it started.
func Run(ctx context.Context, spec Spec, hooks Hooks) (Outcome, error) {
	if spec.Workload.Skip != "" {
		return Outcome{Skip: spec.Workload.Skip}, nil
	}
	if need := spec.Workload.NeedsServer; need != "" && spec.Server == nil {
		return Outcome{Skip: need + ", which needs --engine apiserver"}, nil
	}
	if err := checkRuntime(); err != nil {
		return Outcome{}, err
	}
	engine, err := newEngine(spec.Server)
	if err != nil {
		return Outcome{}, err
	}
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	if hooks.Activity == nil {
		hooks.Activity = new(atomic.Int64)
	}
	t := &trial{Spec: spec, Hooks: hooks, engine: engine, cluster: &cluster{}, meter: newMeter(), random: rand.New(rand.NewPCG(spec.Seed, 0))}
	err = t.run(ctx)
	if unsupported, ok := errors.AsType[seam.Unsupported](err); ok {
		return Outcome{Skip: string(unsupported)}, nil
	}
	if errors.Is(err, errEndedEarly) {
		err = nil
	}
	t.outcome.PeakMemory = peakMemory()
	return t.outcome, err
}

func (t *trial) run(ctx context.Context) error {
	defer applyRuntime(t.Settings)()
	ctx, t.fail = context.WithCancelCause(ctx)
	defer t.stop()
	if t.Load != nil {
		if err := checkLoad(t.Workload, t.Load); err != nil {
			return err
		}
	}
	if err := t.prepareEngine(ctx); err != nil {
		return err
	}
	if err := t.startCluster(ctx); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if t.outcome.NoTurns = t.reasonAgainstTurns(); t.outcome.NoTurns != "" && t.InTurns {
		return errEndedEarly
	}
	for i, step := range t.Workload.Steps {
		err := t.runStep(ctx, i, step)
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", step.Origin, err)
		}
	}
	return t.finish()
}

func (t *trial) finish() (err error) {
	t.meter.fill(&t.outcome.Measurement)
	t.outcome.Nodes = len(t.nodeNames)
	if err := t.judgeCounts(); err != nil {
		return err
	}
	t.noteProfiles()
	if t.shadow != nil {
		t.outcome.Verification = t.shadow.Result()
	}
	if t.audit != nil {
		t.outcome.Audit = t.audit.Result(t.outcome.Pods())
	}
	t.warnOfIdlePlugins()
	t.outcome.Cycles = t.meter.cycleDistribution()
	if t.profiler != nil {
		t.profiler.profiles.Label(t.cluster.pluginTypes)
		t.outcome.Profiles, err = t.profiler.encode()
	}
	return err
}

func (t *trial) noteProfiles() {
	if t.Settings.Config == nil && t.Workload.SchedulerConfig == nil {
		return
	}
	var names []string
	for name := range t.profiles.Range {
		names = append(names, name.(string))
	}
	slices.Sort(names)
	t.outcome.SchedulerProfile = strings.Join(names, ", ")
}

func (t *trial) stop() {
	t.fail(context.Canceled)
	t.engine.Throttle().Stop()
	t.background.Wait()
	t.profiler.abandon()
	t.stopOwnProfile()
	t.stopTrace()
	t.cluster.stop()
}

// inTheBackground runs work until it returns or the trial ends. An error ends the trial.
func (t *trial) inTheBackground(work func() error) {
	t.inBackground.Add(1)
	t.background.Go(func() {
		defer t.inBackground.Add(-1)
		if err := work(); err != nil {
			t.fail(err)
		}
	})
}
