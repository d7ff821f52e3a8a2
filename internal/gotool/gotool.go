// Package gotool runs the Go toolchain against cyclebench's dependencies, from any working folder.
package gotool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// ErrNoGo means that the Go toolchain is not installed.
var ErrNoGo = errors.New("this needs the Go toolchain, but go is not on PATH: install it from https://go.dev/dl")

// Benchstat returns what the pinned benchstat, given flags, prints for samples.
func Benchstat(ctx context.Context, samples io.Reader, flags ...string) ([]byte, error) {
	args := append([]string{"tool", "benchstat"}, flags...)
	out, err := Command{Args: append(args, "-"), Stdin: samples}.Output(ctx)
	if err == nil && len(out) == 0 {
		// benchstat exits 0 even when it can't read its input.
		return nil, errors.New("benchstat found no samples")
	}
	return out, err
}

// A Command is one run of the go command.
type Command struct {
	// Dir is empty for the workspace.
	Dir   string
	Args  []string
	Env   []string
	Stdin io.Reader
	// OnCompile, if not nil, is called as each package starts to compile. The verb must then be one that takes -v.
	OnCompile func()
}

var (
	downloading = regexp.MustCompile(`(?m)^go: downloading .*\n`)
	// packageLine is what -v prints for each package.
	packageLine = regexp.MustCompile(`(?m)^[\w./~+-]+\n`)
)

// A progressWriter keeps the go command's messages, and reports the lines of -v instead of keeping them.
type progressWriter struct {
	messages  bytes.Buffer
	onCompile func()
}

func (w *progressWriter) Write(text []byte) (int, error) {
	lineStart := bytes.LastIndexByte(w.messages.Bytes(), '\n') + 1
	unread := string(w.messages.Bytes()[lineStart:]) + string(text)
	w.messages.Truncate(lineStart)
	for line := range strings.Lines(unread) {
		if w.onCompile != nil && packageLine.MatchString(line) {
			w.onCompile()
		} else {
			w.messages.WriteString(line)
		}
	}
	return len(text), nil
}

// Output runs the command. Its error holds what go had to say.
func (in Command) Output(ctx context.Context) ([]byte, error) {
	program, err := exec.LookPath("go")
	if err != nil {
		return nil, ErrNoGo
	}
	if in.Dir == "" {
		var release func()
		if in.Dir, release, err = Workspace(); err != nil {
			return nil, fmt.Errorf("preparing a folder for the Go toolchain: %w", err)
		}
		defer release()
	}

	if in.OnCompile != nil {
		in.Args = slices.Concat(in.Args[:1], []string{"-v"}, in.Args[1:])
	}
	stderr := progressWriter{onCompile: in.OnCompile}
	cmd := exec.CommandContext(ctx, program, in.Args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = in.Dir, in.Stdin, &stderr
	// The user's go.work or -mod=vendor is meant for their module, not for this one.
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GO111MODULE=on", "GOFLAGS="+os.Getenv("GOFLAGS")+" -mod=readonly")
	cmd.Env = append(cmd.Env, in.Env...)
	// A cancelled go takes its compilers along.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	cmd.WaitDelay = time.Second

	out, err := cmd.Output()
	if err == nil {
		return out, nil
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	} else if said := strings.TrimSpace(downloading.ReplaceAllString(stderr.messages.String(), "")); said != "" {
		err = errors.New(said)
	}
	return out, fmt.Errorf("go %s: %w", in.Args[0], err)
}
