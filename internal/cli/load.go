package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/experiment"
	"github.com/cyclebench/cyclebench/internal/load"
)

// loadFlags are the flags of the load command alone.
type loadFlags struct {
	load.Plan
	objective, metricsAddress string
	isSet                     func(flag string) bool
}

func loadCommand(called invocation) *cobra.Command {
	m := &measurement{invocation: called}
	l := &m.load
	command := m.command(&cobra.Command{
		Use:   "load [SOURCE]",
		Short: "Offer pods at a rate, or find the highest rate that holds",
		Long: called.trialsHelp("Sets the workload's cluster up, then has pods like its measured ones arrive, whether or not the\n" +
			"scheduler keeps up. Reports latency from when each was due, the backlog, and the bottleneck."),
		Example: "  cyclebench load --rate 300\n" +
			"  cyclebench load --slo p99=1s --arm stock --arm tuned\n" +
			"  cyclebench load --engine apiserver --config scheduler.yaml --rate 100 --metrics-addr localhost:9090\n" +
			"  cyclebench load --cluster nodes.csv --pod pods.csv --arrivals trace --rate 200",
	})
	flags := command.Flags()
	flags.Float64Var(&l.Rate, "rate", 100, "pods a second; with --slo, the first rate to try, which is otherwise 2000")
	flags.DurationVar(&l.Duration, "duration", 30*time.Second, "how long pods arrive; without it, a trace plays once")
	flags.StringVar(&l.Pattern, "arrivals", load.Steady, "how they arrive: "+strings.Join(load.Patterns, ", "))
	flags.DurationVar(&l.BurstEvery, "burst-every", 0, "the time between bursts (default a sixth of the duration)")
	flags.Float64Var(&l.SpeedUp, "speed-up", 0, "instead of --rate: replay a trace this many times as fast")
	flags.StringVar(&l.objective, "slo", "", "find the highest rate that meets an `objective` such as p99=1s")
	flags.StringVar(&l.metricsAddress, "metrics-addr", "", "serve Prometheus metrics on this loopback `address`, such as localhost:9090")
	command.MarkFlagsMutuallyExclusive("rate", "speed-up")
	command.MarkFlagsMutuallyExclusive("slo", "speed-up")
	complete(command, "arrivals", load.Patterns)
	m.baseFlag(command)
	l.isSet = flags.Changed
	return command
}

// check finds the faults that need no workload.
func (l *loadFlags) check(arms []arm.Arm) (err error) {
	if l.isSet("slo") {
		if l.Objective, err = load.ParseObjective(l.objective); err != nil {
			return fmt.Errorf("--slo %w", err)
		}
		// A rate that is too high is soon given up, and shows how many pods get through.
		if !l.isSet("rate") {
			l.Rate = 2000
		}
	}
	if l.isSet("speed-up") && !l.isSet("arrivals") {
		l.Pattern = load.Trace
	}
	if !l.isSet("burst-every") {
		l.BurstEvery = (l.Duration + 5) / 6
	}
	switch {
	case l.Duration < time.Second || l.Duration > load.MaxDuration:
		return fmt.Errorf("--duration must be from 1s to the limit of %v", load.MaxDuration)
	case l.isSet("speed-up") && l.Pattern != load.Trace:
		return errors.New("--speed-up goes with --arrivals trace")
	case l.isSet("burst-every") && l.Pattern != load.Bursts:
		return errors.New("--burst-every goes with --arrivals bursts")
	case l.isSet("burst-every") && (l.BurstEvery <= 0 || l.Duration%l.BurstEvery != 0):
		return fmt.Errorf("--burst-every must go into the duration, %v, a whole number of times, or the mean would not be the rate", l.Duration)
	case slices.ContainsFunc(arms, func(a arm.Arm) bool { return a.Handicap > 0 }):
		return errors.New("handicap slows a trial's turns, and a load has none")
	}
	return oneOf("arrivals", l.Pattern, load.Patterns)
}

// addTo completes a plan that has its workloads.
func (l *loadFlags) addTo(plan *experiment.Plan) error {
	if l.Pattern == load.Trace {
		step := plan.Workloads[0].FirstMeasured()
		if step == nil || load.TraceRate(step.Traced) == 0 {
			return errors.New("--arrivals trace needs --pod with a CSV whose rows all have a creation_time in whole seconds, not all the same")
		}
		if l.isSet("speed-up") {
			l.Rate = l.SpeedUp * load.TraceRate(step.Traced)
		}
		if !l.isSet("duration") && l.Objective == nil {
			l.Duration = time.Duration(min(max(float64(len(step.Traced))/l.Rate, 1), load.MaxDuration.Seconds()) * float64(time.Second))
		}
	}
	if inRange := l.Rate >= load.MinRate && l.Rate <= load.MaxRate; !inRange {
		return fmt.Errorf("the rate must be from %d to the limit of %d pods a second, not %.3g", load.MinRate, load.MaxRate, l.Rate)
	}
	l.LiveMetrics = l.metricsAddress != ""
	plan.Load, plan.Metrics = &l.Plan, &load.Metrics{}
	return nil
}
