// Withkube runs a command with GOFLAGS set so that this module builds against another Kubernetes.
// It is how the tests and the linter reach the files of other releases:
//
//	go run ./internal/withkube v1.37.4 go test ./runner_variants
//
// The first argument is a value of the arm setting kube=.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/cyclebench/cyclebench/internal/kubebuild"
)

func main() {
	if err := runCommand(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "withkube:", err)
		os.Exit(1)
	}
}

func runCommand(ctx context.Context, args []string) error {
	if len(args) < 2 {
		return errors.New("usage: withkube KUBE COMMAND [ARGUMENT...]")
	}
	if err := kubebuild.Check(args[0]); err != nil {
		return err
	}
	builder, err := kubebuild.NewBuilder(ctx, false, nil)
	if err != nil {
		return err
	}
	build, err := builder.Prepare(ctx, kubebuild.Spec{Kube: args[0]})
	if err != nil {
		return err
	}
	defer build.Close()
	if err := build.SelectModules(ctx, nil); err != nil {
		return err
	}
	command := exec.CommandContext(ctx, args[1], args[2:]...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	command.Env = append(os.Environ(), "GOFLAGS="+strings.Join(build.Flags(), " "))
	return command.Run()
}
