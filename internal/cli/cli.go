// Package cli is the command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/variant"
	"github.com/cyclebench/cyclebench/internal/worker"
)

// An invocation is how the program was built and called.
type invocation struct {
	args    []string
	plugins frameworkruntime.Registry
	// parser reads arms, and knows the variants that the program has.
	parser arm.Parser
}

// Main is a whole program: the commands, or a worker if that is what it was started as.
func Main(plugins frameworkruntime.Registry, variants variant.Registry) {
	if len(os.Args) > 1 && os.Args[1] == worker.Command {
		os.Exit(worker.Serve(plugins, variants))
	}
	if len(os.Args) > 1 && os.Args[1] == resolveCommand {
		os.Exit(serveResolve())
	}
	// The parent says what matters itself, and upstream's logs would break its progress line.
	klog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first Ctrl-C, a second one kills.
	context.AfterFunc(ctx, stop)
	os.Exit(Run(ctx, plugins, variants, os.Args[1:], os.Stdout, os.Stderr))
}

// Run runs one command and returns its exit status.
func Run(ctx context.Context, plugins frameworkruntime.Registry, variants variant.Registry, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "cyclebench",
		Short: "Benchmark the Kubernetes scheduler's hot path",
		Long: "cyclebench runs the real kube-scheduler, swaps one part of it, and says which is faster,\n" +
			"by how much and why.",
		Example:       "  cyclebench compare --vary pool\n  cyclebench list upstream\n  cyclebench profile --arm store=flat",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	called := invocation{args, plugins, arm.NewParser(variants)}
	root.AddCommand(compareCommand(called), runCommand(called), verifyCommand(called), loadCommand(called), profileCommand(called),
		calibrateCommand(called), reportCommand(), diffCommand(called), historyCommand(called), listCommand(called), versionCommand())
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, command.CommandPath())
	})
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		// cobra would answer an unknown topic with the usage and status 0.
		help.Args = func(_ *cobra.Command, topic []string) error {
			_, _, err := root.Find(topic)
			return err
		}
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return int(exitInterrupted)
	}
	fmt.Fprintln(stderr, "cyclebench:", err)
	return int(exitUsage)
}
