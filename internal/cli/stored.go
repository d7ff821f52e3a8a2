package cli

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/cyclebench/cyclebench/internal/diff"
	"github.com/cyclebench/cyclebench/internal/history"
	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/runfolder"
)

// The commands in this file measure nothing: they read results.

// An output is where and how such a command writes.
type output struct{ out, format string }

func (o *output) addFlags(command *cobra.Command) *cobra.Command {
	outFlag(command, &o.out)
	formatFlag(command, &o.format)
	command.PreRunE = func(*cobra.Command, []string) error {
		return errors.Join(oneOf("format", o.format, report.Formats), runfolder.Check(o.out))
	}
	return command
}

func reportCommand() *cobra.Command {
	var o output
	return o.addFlags(&cobra.Command{
		Use:   "report RUN...",
		Short: "Redraw a run folder, or merge shards",
		Long: "Copies a run, or all the shards of one, into a new run folder, and draws its reports again.\n" +
			"It exits as the run did, or with 3 if it is not complete or a shard is missing.",
		Example: "  cyclebench report results/runs/20270102-030405-compare --format markdown\n  cyclebench report shard-* --out merged",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) (err error) {
			runs := make([]*runfolder.Stored, len(paths))
			for i, path := range paths {
				if runs[i], err = runfolder.Open(path); err != nil {
					return err
				}
			}
			if err := runfolder.CheckShards(runs); err != nil {
				return err
			}
			folder, err := runfolder.Create(o.out, command.Name())
			if err != nil {
				return err
			}
			run, err := folder.Merge(runs)
			if err != nil {
				return err
			}
			whole := run.Shard == nil || run.Shard.Missing() == nil
			if !whole {
				for _, index := range run.Shard.Missing() {
					command.PrintErrf("cyclebench: shard %d/%d is missing\n", index, run.Shard.Count)
				}
			}
			if err := finish(command, folder, run, o.format); err != nil {
				return err
			}
			if status := statusOf(run, false); status != nil || whole && run.Complete {
				return status
			}
			return exitNoAnswer
		},
	})
}

func diffCommand(called invocation) *cobra.Command {
	var o output
	var limits thresholds
	var units string
	command := o.addFlags(&cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two result files made elsewhere",
		Long: "OLD and NEW are each the output of go test -bench or scheduler_perf, scheduler_perf's JSON, a folder of\n" +
			"such files, or a run folder. A ratio above 1 means that NEW is better, whichever way the unit runs.",
		Example: "  cyclebench diff old.txt new.txt --fail-over 3%\n  cyclebench diff artifacts-main artifacts-branch --unit 'Throughput|Perc99'",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, paths []string) (err error) {
			var options diff.Options
			if options.Precision, options.FailOver, err = limits.percentages(); err != nil {
				return err
			}
			if units != "" {
				if options.Units, err = regexp.Compile(units); err != nil {
					return fmt.Errorf("--unit: %w", err)
				}
			}
			old, oldErr := diff.Read(paths[0])
			current, err := diff.Read(paths[1])
			if err := errors.Join(oldErr, err); err != nil {
				return err
			}
			run, err := diff.Compare(old, current, options)
			if err != nil {
				return err
			}
			return o.write(command, called, run, o.out != "")
		},
	})
	limits.addThresholdFlags(command, "call two sides the same only if the 95% interval's half-width is within this")
	command.Flags().StringVar(&units, "unit", "", "compare and gate only the units that match this `REGEXP` (default all, and gate on speed)")
	command.Flag("out").Usage = "also write the result to this `folder`"
	return command
}

func historyCommand(called invocation) *cobra.Command {
	var o output
	return o.addFlags(&cobra.Command{
		Use:     "history DIR",
		Short:   "Draw trends over run folders, and name the runs where they shift",
		Long:    "Follows each arm's ratio to its baseline through the compare runs anywhere under DIR.",
		Example: "  cyclebench history results/runs",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			run, err := history.Read(args[0])
			if err != nil {
				return err
			}
			return o.write(command, called, run, true)
		},
	})
}

// write prints what a command has made of other results, and may keep that in a folder.
func (o output) write(command *cobra.Command, called invocation, run result.Run, keep bool) error {
	if o.format == report.Bench {
		return fmt.Errorf("%s has no samples of its own for --format bench", command.Name())
	}
	own := describe(run.Kind, called.args, time.Now())
	run.Command, run.Started, run.Versions.Cyclebench = own.Command, own.Started, own.Versions.Cyclebench
	path := ""
	if keep {
		folder, err := runfolder.Create(o.out, command.Name())
		if err != nil {
			return err
		}
		if path, err = folder.Path(), folder.Finish(command.Context(), run); err != nil {
			return err
		}
	}
	if err := report.Write(command.OutOrStdout(), o.format, run, path); err != nil {
		return err
	}
	return statusOf(run, false)
}
