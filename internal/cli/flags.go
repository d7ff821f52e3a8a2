package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/report"
)

func formatFlag(command *cobra.Command, format *string) {
	command.Flags().StringVar(format, "format", "table", "what to print: "+strings.Join(report.Formats, ", "))
	complete(command, "format", report.Formats)
}

func outFlag(command *cobra.Command, out *string) {
	command.Flags().StringVar(out, "out", "", "the run `folder` (default a new one under results/runs/)")
}

// thresholds are the flags that say when a comparison has its answer.
type thresholds struct{ precision, failOver string }

func (t *thresholds) addThresholdFlags(command *cobra.Command, precisionHelp string) {
	command.Flags().StringVar(&t.precision, "precision", "2%", precisionHelp)
	command.Flags().StringVar(&t.failOver, "fail-over", "", "the gate: exit 1 on a `loss` such as 3%, and 3 if that cannot be ruled out")
}

// percentages gives a loss of 0 for no gate.
func (t thresholds) percentages() (precision, loss float64, err error) {
	if precision, err = arm.ParsePercent(t.precision); err != nil {
		return 0, 0, fmt.Errorf("--precision %w", err)
	}
	if t.failOver == "" {
		return precision, 0, nil
	}
	if loss, err = arm.ParsePercent(t.failOver); err != nil {
		return 0, 0, fmt.Errorf("--fail-over %w", err)
	} else if loss == 1 {
		return 0, 0, errors.New("--fail-over must be under 100%")
	}
	return precision, loss, nil
}

func complete(command *cobra.Command, flag string, choices []string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

func oneOf(flag, value string, choices []string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("--%s must be one of %s, not %q", flag, strings.Join(choices, ", "), value)
	}
	return nil
}
