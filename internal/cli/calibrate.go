package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/experiment"
)

func calibrateCommand(called invocation) *cobra.Command {
	m := &measurement{
		invocation: called, turns: true,
		base: arm.Stock, arms: []string{arm.Stock, "handicap=5%"}, precision: "2%",
	}
	command := m.command(&cobra.Command{
		Use:   "calibrate [SOURCE]",
		Short: "Measure this machine's noise, false alarms and smallest detectable change",
		Long: "Puts stock, and stock with a known handicap of 5%, through the gate several times. Reports false\n" +
			"alarms, how many intervals contain the known answer, and the smallest loss that the budget catches.\n\n" + sourceHelp,
		Example: "  cyclebench calibrate\n  cyclebench calibrate --budget 5m --fail-over 2% --repeats 10",
	})
	flags := command.Flags()
	flags.IntVar(&m.repeats, "repeats", 5, "how often to run the gate")
	flags.DurationVar(&m.budget, "budget", time.Minute, "the budget of each run of the gate")
	flags.StringVar(&m.failOver, "fail-over", "3%", "the `loss` that the gate is set to")
	return command
}

// repeat makes the plan a number of gates, each judged on its own.
func repeat(plan *experiment.Plan, times int) error {
	const most = 1000
	switch {
	case times < 1 || times > most:
		return fmt.Errorf("--repeats must be from 1 to %d", most)
	case len(plan.Workloads) != 1:
		return fmt.Errorf("calibrate takes one workload, not %d: choose with --match", len(plan.Workloads))
	case plan.Gate == nil:
		return errors.New("--fail-over must be a percentage, such as 3%")
	}
	plan.Workloads, plan.Gate.Comparisons = experiment.Repeat(plan.Workloads[0], times), 1
	return nil
}
