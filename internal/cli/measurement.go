package cli

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/apiserver"
	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/experiment"
	"github.com/cyclebench/cyclebench/internal/kubebuild"
	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/runfolder"
)

const defaultBudget = 2 * time.Minute

// A measurement is a command that runs trials, with its flags.
type measurement struct {
	selection
	invocation
	thresholds
	kind result.Kind
	// These belong to load, calibrate and profile.
	load    loadFlags
	repeats int
	trace   bool

	arms, varied        []string
	base, shard         string
	engine, out, format string
	seed                uint64
	budget, patience    time.Duration
	turns               bool
	profileSamples      int
	config              string
	mockLatency         string
	liveExtenders       bool
	memory              resource.QuantityValue
}

func (m *measurement) command(command *cobra.Command) *cobra.Command {
	m.kind = result.Kind(command.Name())
	m.addFlags(command)
	m.budget = defaultBudget
	flags := command.Flags()
	m.addRunFlags(command)
	flags.StringVar(&m.config, "config", "", "a KubeSchedulerConfiguration `file` for all arms, the baseline too")
	flags.StringVar(&m.mockLatency, "extender-mock", "", "answer for the configuration's extenders with a mock of this `latency`, such as 2ms")
	flags.BoolVar(&m.liveExtenders, "extender-live", false, "call the configuration's extenders at their own URLs")
	command.MarkFlagsMutuallyExclusive("extender-mock", "extender-live")
	if m.kind != result.KindCalibrate {
		flags.StringArrayVar(&m.arms, "arm", nil, "an arm, as `key=value,key=value`; repeatable")
		flags.StringArrayVar(&m.varied, "vary", nil, "an arm for each value of a `key`, or of key=a,b,c; several cross")
		flags.StringVar(&m.shard, "shard", "", "run only part `i/n` of the workloads, counting from 0; report merges the parts")
		complete(command, "arm", m.parser.Completions())
		complete(command, "vary", m.parser.Keys())
	}
	flags.StringVar(&m.engine, "engine", api.Memory, "what plays the API server: "+strings.Join(api.Names, ", "))
	flags.Uint64Var(&m.seed, "seed", 0, "seeds the order of turns (default random, and printed)")
	outFlag(command, &m.out)
	flags.DurationVar(&m.patience, "stall-timeout", time.Minute, "fail a trial that makes no progress for this long")
	formatFlag(command, &m.format)
	complete(command, "engine", api.Names)
	command.RunE = m.run
	return command
}

func (m *measurement) baseFlag(command *cobra.Command) {
	command.Flags().StringVar(&m.base, "base", arm.Stock, "the baseline, whose settings the arms inherit")
	complete(command, "base", m.parser.Completions())
}

func (m *measurement) budgetFlags(command *cobra.Command) {
	command.Flags().DurationVar(&m.budget, "budget", defaultBudget, "stop when a workload has used this much time")
	command.Flags().IntVar(&m.profileSamples, "profile-samples", m.profileSamples,
		"add uncounted trials until each arm's profile has this many CPU samples; 0 takes none")
}

func (m *measurement) run(command *cobra.Command, args []string) error {
	ctx, started, progress := command.Context(), time.Now(), newProgress(command.ErrOrStderr())
	if !command.Flags().Changed("seed") {
		m.seed = uint64(rand.Uint32())
		m.args = append(slices.Clip(m.args), "--seed", fmt.Sprint(m.seed))
	}
	builds := &experiment.BuildCache{HasPlugins: len(m.plugins) > 0, Log: progress.say, ReportProgress: progress.showBuild}
	defer builds.Close()
	defer progress.clear()
	plan, err := m.plan(ctx, args, builds)
	if err != nil {
		return err
	}
	run := describe(m.kind, m.args, started)
	if run.Seed, run.Engine, run.Inputs = m.seed, m.engine, m.inputs(plan); plan.Gate != nil && m.kind != result.KindCalibrate {
		run.FailOver = plan.Gate.Loss
	}
	if kube := plan.AllArms()[0].Build.Kube; kube != "" {
		if run.Versions.Kubernetes, err = kubebuild.DescribeVersion(ctx, kube); err != nil {
			return fmt.Errorf("arm %q: %w", plan.AllArms()[0].Name, err)
		}
	}
	if m.shard != "" {
		if run.Shard, err = takeShard(&plan, m.shard); err != nil {
			return err
		}
	}
	if m.load.LiveMetrics {
		url, stop, err := plan.Metrics.Serve(m.load.metricsAddress)
		if err != nil {
			return fmt.Errorf("--metrics-addr %w", err)
		}
		defer stop()
		progress.say("metrics at " + url)
	}
	notes, err := m.prepare(ctx, &plan, builds)
	if err != nil {
		return err
	}
	for _, a := range plan.AllArms() {
		if run.Shard != nil && a.Program != "" {
			run.Shard.Builds = append(run.Shard.Builds, filepath.Base(filepath.Dir(a.Program)))
		}
	}
	folder, err := runfolder.Create(m.out, command.Name())
	if err != nil {
		return err
	}
	run.Notes, started = append(run.Notes, notes...), time.Now()
	if err = folder.Save(run); err == nil {
		progress.say(fmt.Sprintf("seed %d, run folder %s", m.seed, folder.Path()))
		err = experiment.Run(ctx, plan, &run, folder, progress.show)
		progress.clear()
	}
	if run.Seconds = time.Since(started).Seconds(); m.kind == result.KindCalibrate {
		run.Calibration = experiment.Calibrate(plan, run)
	}
	// What was measured is printed even if the folder cannot take it.
	if err := errors.Join(err, finish(command, folder, run, m.format)); err != nil {
		command.PrintErrln("cyclebench:", err)
		return exitFailed
	}
	return statusOf(run, !run.Complete)
}

// prepare checks the configurations and makes every build, before anything is timed.
func (m *measurement) prepare(ctx context.Context, plan *experiment.Plan, builds *experiment.BuildCache) (notes []string, err error) {
	if notes, err = plan.Check(m.plugins); err != nil {
		return nil, err
	}
	if m.engine == api.Server {
		if plan.Server, err = apiserver.Find(ctx, builds.Log); err != nil {
			return nil, err
		}
	}
	built, err := plan.Build(ctx, builds)
	return append(notes, built...), err
}

// finish writes a run's reports, even after Ctrl-C, and prints it.
func finish(command *cobra.Command, folder *runfolder.Folder, run result.Run, format string) error {
	return errors.Join(folder.Finish(context.WithoutCancel(command.Context()), run), report.Write(command.OutOrStdout(), format, run, folder.Path()))
}
