package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/apiserver"
	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/extender"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/stats"
	"github.com/cyclebench/cyclebench/internal/trial"
	"github.com/cyclebench/cyclebench/workloads"
)

// WithWorkload chooses a workload by its "Case/Workload" name, from a scheduler_perf file,
// "builtin" or "upstream". The default is [workloads.Default], which is built in.
func WithWorkload(source, name string) Option {
	return func(o *options) { o.source, o.workload = source, name }
}

// WithParam overrides one of the workload's parameters.
func WithParam(name, value string) Option {
	return func(o *options) { o.params[name] = value }
}

// WithArm chooses an arm as the command's --arm does, such as "store=flat,pool=serial".
// The default is "stock".
func WithArm(settings string) Option {
	return func(o *options) { o.arm = settings }
}

// WithEngine chooses what plays the API server: "memory", the default, or "apiserver".
func WithEngine(name string) Option {
	return func(o *options) { o.engine = name }
}

// Run benchmarks the scheduler's whole loop in the calling process. One operation is one pod.
// It schedules b.N of the workload's measured pods, on a fresh cluster each time that they run
// out; set-up is off the clock. Results are unpaired, so they drift with the machine.
func Run(b *testing.B, opts ...Option) {
	b.Helper()
	b.StopTimer()
	o := newOptions(opts)
	spec, err := o.spec(b)
	if err != nil {
		b.Fatal(err)
	}
	whole := spec.Workload
	if whole.MockExtender > 0 {
		mock, err := extender.StartMock(whole.MockExtender)
		if err != nil {
			b.Fatal(err)
		}
		defer mock.Close()
		spec.Extenders.MockURL = mock.URL
	}
	hooks := trial.Hooks{Plugins: o.plugins, Variants: o.variants, BeforeTurn: b.StartTimer, AfterTurn: b.StopTimer}
	b.ResetTimer()
	var measurements []result.Measurement
	for left := b.N; left > 0; {
		if spec.Workload, err = firstPods(whole, left); err != nil {
			b.Skip(err)
		}
		spec.Seed = rand.Uint64()
		outcome, err := o.runTrial(b, spec, hooks)
		switch {
		case errors.As(err, new(apiserver.UnservedError)):
			b.Skip(err)
		case err != nil:
			b.Fatal(err)
		case outcome.Skip != "":
			b.Skip(outcome.Skip)
		case outcome.Pods() == 0:
			b.Skip("the workload measures no pods")
		}
		left -= outcome.Pods()
		measurements = append(measurements, outcome.Measurement)
	}
	// The first trial is the longest.
	figures := stats.Summarize(measurements[:1])
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "pods/s")
	b.ReportMetric(figures.CycleP50Ms*1e6, "p50-cycle-ns")
	b.ReportMetric(figures.CycleP99Ms*1e6, "p99-cycle-ns")
}

func (o options) runTrial(b *testing.B, spec trial.Spec, hooks trial.Hooks) (outcome trial.Outcome, err error) {
	if o.engine == api.Memory {
		return trial.Run(b.Context(), spec, hooks)
	} else if o.engine != api.Server {
		return trial.Outcome{}, fmt.Errorf("the engine must be one of %v, not %q", api.Names, o.engine)
	}
	program, err := apiserver.Find(b.Context(), func(line string) { fmt.Fprintln(os.Stderr, line) })
	if err != nil {
		return trial.Outcome{}, err
	}
	err = apiserver.Use(b.Context(), program, spec.ServerRequest(), func(serving context.Context, server *apiserver.Server) (err error) {
		spec.Server = server.Connection
		outcome, err = trial.Run(serving, spec, hooks)
		return err
	})
	return outcome, err
}

func (o options) spec(b *testing.B) (trial.Spec, error) {
	chosen, err := arm.NewParser(o.variants).Parse(o.arm, arm.Settings{})
	if err != nil {
		return trial.Spec{}, err
	}
	if chosen.IsBuilt() {
		return trial.Spec{}, errors.New("a benchmark runs in the test's own binary: for kube=, patch=, harness= and pgo=, use the command")
	}
	entries, err := workloads.Open(b.Context(), o.source)
	if err != nil {
		return trial.Spec{}, err
	}
	if entries, err = workloads.Select(entries, regexp.MustCompile("^"+regexp.QuoteMeta(o.workload)+"$"), nil); err != nil {
		return trial.Spec{}, err
	}
	resolved, err := workloads.Resolve(entries, o.params)
	if err != nil {
		return trial.Spec{}, err
	}
	return trial.Spec{Workload: resolved[0], Settings: chosen.Settings}, nil
}

// firstPods cuts a workload down to at most count measured pods.
func firstPods(whole *workloads.Workload, count int) (*workloads.Workload, error) {
	cut := *whole
	cut.Steps = slices.Clone(whole.Steps)
	for i, step := range cut.Steps {
		if step.StartMeasuring != nil || step.Pods != nil && step.Pods.Measured && step.Pods.SteadyFor > 0 {
			return nil, errors.New("the workload measures a stretch of time, not a number of pods: use the cyclebench command")
		}
		if step.Pods == nil || !step.Pods.Measured {
			continue
		}
		pods := *step.Pods
		pods.Count = min(pods.Count, count)
		cut.Steps[i].Pods = &pods
		if count -= pods.Count; count == 0 {
			cut.Steps = cut.Steps[:i+1]
			break
		}
	}
	return &cut, nil
}
