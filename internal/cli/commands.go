package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/workloads"
)

const sourceHelp = `SOURCE is a scheduler_perf file, "builtin", or "upstream" for the files in the baseline's Kubernetes.`

func (called invocation) trialsHelp(what string) string {
	return what + "\n\n" + sourceHelp + "\nWithout one, it is the built-in " + workloads.Default + ".\n\n" +
		"An arm is \"stock\", \"tuned\" (the fastest that decides as stock does), or settings joined by commas:\n" + called.parser.Help()
}

func compareCommand(called invocation) *cobra.Command {
	m := &measurement{invocation: called, profileSamples: 1}
	command := m.command(&cobra.Command{
		Use:   "compare [SOURCE]",
		Short: "Compare arms with stock, as ratios with intervals",
		Long: called.trialsHelp("Runs the arms and the baseline in turns until every ratio is known to the precision.\n" +
			"Without an arm, it compares every store and every pool."),
		Example: "  cyclebench compare --arm store=flat --arm pool=persistent\n" +
			"  cyclebench compare upstream --match '^SchedulingBasic/5000Nodes$' --vary pool\n" +
			"  cyclebench compare --vary pool=atomic,persistent --vary parallelism=2,16\n" +
			"  cyclebench compare --cluster dump.yaml --pod deployment.yaml --arm config=bin-packing.yaml\n" +
			"  cyclebench compare --base kube=../kubernetes@master --arm kube=../kubernetes --fail-over 3%",
	})
	flags := command.Flags()
	m.addThresholdFlags(command, "stop when every 95% interval's half-width is within this")
	flags.BoolVar(&m.turns, "turns", true, "take short turns where the workload allows; false alternates whole trials")
	flags.Var(&m.memory, "memory", "run arms in groups that need no more than this, such as 8Gi (default what is free)")
	m.baseFlag(command)
	m.budgetFlags(command)
	return command
}

func runCommand(called invocation) *cobra.Command {
	m := &measurement{invocation: called}
	command := m.command(&cobra.Command{
		Use:   "run [SOURCE]",
		Short: "Run one trial of each arm, without statistics",
		Long:  called.trialsHelp("Runs each workload once with each arm, or with --base if none is given."),
		Example: "  cyclebench run builtin --label small\n" +
			"  cyclebench run performance-config.yaml --param initNodes=500 --format json",
	})
	m.baseFlag(command)
	return command
}

func profileCommand(called invocation) *cobra.Command {
	const enoughSamples = 3000
	m := &measurement{invocation: called, profileSamples: enoughSamples}
	command := m.command(&cobra.Command{
		Use:   "profile [SOURCE]",
		Short: "Write profiles and flame graphs of the measured phase",
		Long:  called.trialsHelp("Writes CPU, allocation, mutex and block profiles, each with a flame graph, for the baseline\nand each arm. Prints where a pod's time goes, and the plugins and functions that moved most."),
		Example: "  cyclebench profile\n" +
			"  cyclebench profile builtin --match TopologySpread/1000 --arm pool=serial --trace",
	})
	command.Flags().BoolVar(&m.trace, "trace", false, "also write an execution trace of each arm, for go tool trace")
	m.baseFlag(command)
	m.budgetFlags(command)
	return command
}

func verifyCommand(called invocation) *cobra.Command {
	m := &measurement{invocation: called}
	command := m.command(&cobra.Command{
		Use:   "verify [SOURCE]",
		Short: "Check that arms decide as stock does, and that plugins use CycleState safely",
		Long: called.trialsHelp("Runs each arm, or tuned if none is given, with stock as its shadow on the same snapshot, and\n" +
			"compares their filter results, scores and choices in every cycle. Then audits how the plugins use\n" +
			"CycleState. With plugins linked and no arm, it only audits."),
		Example: "  cyclebench verify builtin --label small\n" +
			"  cyclebench verify --cluster dump.yaml --arm tuned,parallelism=1\n" +
			"  cyclebench verify --arm config=bin-packing.yaml",
	})
	m.baseFlag(command)
	return command
}

func listCommand(called invocation) *cobra.Command {
	var chosen selection
	var format, base string
	command := &cobra.Command{
		Use:     "list [SOURCE]",
		Short:   "List a source's workloads",
		Long:    "Lists workloads with their labels.\n\n" + sourceHelp + "\nWithout one, it is builtin.",
		Example: "  cyclebench list\n  cyclebench list upstream --label short\n  cyclebench list upstream --base kube=v1.37.4",
		RunE: func(command *cobra.Command, args []string) error {
			if err := oneOf("format", format, report.Formats); err != nil {
				return err
			}
			baseline, err := called.parser.Parse(base, arm.Settings{})
			if err != nil {
				return fmt.Errorf("--base: %w", err)
			}
			query, closeTree, err := chosen.newQuery(command.Context(), args, baseline.Settings)
			if err != nil {
				return err
			}
			defer closeTree()
			entries, err := query.listEntries(command.Context())
			if err != nil {
				return err
			}
			names, labels := make([]string, len(entries)), make([][]string, len(entries))
			for i, entry := range entries {
				names[i], labels[i] = entry.Name, entry.Labels
			}
			return report.List(command.OutOrStdout(), format, names, labels)
		},
	}
	chosen.addFlags(command)
	command.Flags().StringVar(&base, "base", arm.Stock, `a baseline whose kube= or patch= says which Kubernetes "upstream" is`)
	formatFlag(command, &format)
	return command
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the versions of cyclebench, Kubernetes and Go",
		Args:  cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			v := versions()
			fmt.Fprintf(command.OutOrStdout(), "cyclebench %s, Kubernetes %s, %s\n", v.Cyclebench, v.Kubernetes, v.Go)
		},
	}
}
