package apiserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/mod/semver"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/crashlog"
	"github.com/cyclebench/cyclebench/internal/gotool"
)

const programName = "cyclebench-apiserver"

// Find returns the program's path: beside the running one, or else in the cache, where it builds it.
func Find(ctx context.Context, say func(string)) (string, error) {
	if self, err := os.Executable(); err == nil {
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), programName)); err == nil {
			return beside, nil
		}
	}
	path, err := gotool.BuildOwn(ctx, "./cmd/"+programName, func() {
		say("building " + programName + ", which takes several minutes the first time")
	})
	if err != nil {
		return "", fmt.Errorf("--engine apiserver: building %s: %w", programName, err)
	}
	return path, nil
}

// A Server is a control plane that is running.
type Server struct {
	Connection *api.Connection

	command *exec.Cmd
	// input stays open: its end tells the server that this process has died.
	input  io.WriteCloser
	dir    string
	exited chan struct{}
}

// Use runs work against a fresh control plane, and stops that afterwards. If the server ends first,
// so does work's context, and the error gives the cause.
func Use(ctx context.Context, program string, request Request, work func(context.Context, *Server) error) (err error) {
	server, serving, err := start(ctx, program, request)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(blame(serving, err), server.stop()) }()
	return work(serving, server)
}

func start(ctx context.Context, program string, request Request) (_ *Server, _ context.Context, err error) {
	s := &Server{command: exec.Command(program, Protocol), exited: make(chan struct{})}
	var crash crashlog.Log
	s.command.Stderr = &crash
	s.command.Env = append(os.Environ(), "KUBE_CACHE_MUTATION_DETECTOR=false")
	// Its own process group keeps a terminal's Ctrl-C for the parent.
	s.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if s.input, err = s.command.StdinPipe(); err != nil {
		return nil, nil, err
	}
	output, err := s.command.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	if err := s.command.Start(); err != nil {
		return nil, nil, err
	}
	ctx, ended := context.WithCancelCause(ctx)
	answers := make(chan Answer, 1)
	go func() {
		var answer Answer
		if json.NewDecoder(output).Decode(&answer) == nil {
			answers <- answer
		}
		// How it ended is in ProcessState.
		_ = s.command.Wait()
		ended(fmt.Errorf("the API server ended (%s)%s", s.command.ProcessState, crash.Cause()))
		close(s.exited)
	}()
	if err := s.greet(ctx, request, answers); err != nil {
		return nil, nil, errors.Join(err, s.stop())
	}
	return s, ctx, nil
}

func (s *Server) greet(ctx context.Context, request Request, answers <-chan Answer) (err error) {
	if s.dir, err = os.MkdirTemp("", programName+"-"); err != nil {
		return err
	}
	if request.Dir, err = filepath.Abs(s.dir); err != nil {
		return err
	}
	// A server that cannot take its request has died, and its exit says why.
	_ = json.NewEncoder(s.input).Encode(request)
	const patience = 3 * time.Minute
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(patience):
		return fmt.Errorf("the API server was not serving after %v", patience)
	case answer := <-answers:
		if linked := gotool.FindRequiredVersion(gotool.Kubernetes); semver.MajorMinor(answer.Kubernetes) != semver.MajorMinor(linked) {
			return fmt.Errorf("%s has Kubernetes %s, not %s: build it again, or remove it", programName, answer.Kubernetes, linked)
		}
		if answer.Unserved != "" {
			return answer.Unserved
		}
		if s.Connection = answer.Connection; answer.Error != "" {
			return errors.New("the API server did not start: " + answer.Error)
		}
		return nil
	}
}

// CPU is the processor time that the control plane has used, or 0 once it has ended.
func (s *Server) CPU() time.Duration {
	times, err := (&process.Process{Pid: int32(s.command.Process.Pid)}).Times()
	if err != nil {
		return 0
	}
	return time.Duration((times.User + times.System) * float64(time.Second))
}

// blame returns the server's end in place of err, if that is what a client has run into. A client
// can see its connection drop a moment before the exit is known.
func blame(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(500 * time.Millisecond):
		return err
	}
}

// stop kills the control plane and removes its folder.
func (s *Server) stop() error {
	// A process that is gone already needs no signal.
	_ = s.command.Process.Kill()
	<-s.exited
	return os.RemoveAll(s.dir)
}
