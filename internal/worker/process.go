package worker

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/cyclebench/cyclebench/internal/crashlog"
	"github.com/cyclebench/cyclebench/internal/load"
	"github.com/cyclebench/cyclebench/internal/trial"
)

// A Process is a worker, as its parent sees it. Between turns it is stopped, or its collector
// would work for free on another arm's time.
type Process struct {
	// Progress is the share of the measured pods that are done.
	Progress float64
	// Outcome is set once the trial is over and the process gone.
	Outcome *trial.Outcome

	command *exec.Cmd
	input   io.WriteCloser
	reports chan report
	crash   crashlog.Log
	job     Job
}

// A Job is a trial to run in a worker.
type Job struct {
	// Program is empty for the running one.
	Program string
	Spec    trial.Spec
	// Patience is how long the trial may get nowhere before it has failed.
	Patience time.Duration
	// Observe and LoadOver are as in a trial's hooks.
	Observe  func(load.Reading)
	LoadOver <-chan struct{}
}

// Start starts a trial and waits until it asks for its first turn or, taking none, is over.
func Start(ctx context.Context, job Job) (*Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &Process{command: exec.Command(cmp.Or(job.Program, self), Command), reports: make(chan report), job: job}
	// The mutation detector is a debugging aid that would be measured along with the scheduler.
	p.command.Env = append(os.Environ(), "KUBE_CACHE_MUTATION_DETECTOR=false", "GOTRACEBACK=all",
		"GODEBUG="+os.Getenv("GODEBUG")+","+trial.SeedableRandom)
	p.command.SysProcAttr = tiedToParent()
	p.command.Stderr = &p.crash
	p.command.WaitDelay = time.Second
	if p.input, err = p.command.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	started := make(chan error)
	go p.supervise(started, output)
	if err := <-started; err != nil {
		return nil, err
	}
	// A worker that cannot take its request has died, and its exit says why.
	go func() { _ = json.NewEncoder(p.input).Encode(request{protocolVersion, job.Spec}) }()
	return p, p.wait(ctx)
}

func (p *Process) supervise(started chan<- error, output io.Reader) {
	// Linux kills the child when the thread that started it ends, so that thread must last.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := p.command.Start()
	started <- err
	if err != nil {
		return
	}
	for lines := bufio.NewReader(output); err == nil; {
		var line []byte
		line, err = lines.ReadBytes('\n')
		var r report
		if encoded, ours := bytes.CutPrefix(line, []byte(marker)); ours && json.Unmarshal(encoded, &r) == nil {
			if r.Progress != nil {
				p.awaitStop()
			}
			p.reports <- r
		}
	}
	// How it ended is in ProcessState.
	_ = p.command.Wait()
	close(p.reports)
}

// awaitStop returns once every thread has stopped, so that no turn overlaps the next, and no
// SIGCONT comes too early to count.
func (p *Process) awaitStop() {
	for {
		if _, err := syscall.Wait4(p.command.Process.Pid, nil, syscall.WUNTRACED, nil); !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}

// Turn lets the trial run for one turn of at least that length.
func (p *Process) Turn(ctx context.Context, length time.Duration) error {
	// These fail only on a dead worker, which wait reports.
	_, _ = fmt.Fprintln(p.input, length.Nanoseconds())
	p.signal(syscall.SIGCONT)
	return p.wait(ctx)
}

// wait leaves the process stopped if it wants another turn, and otherwise gone.
func (p *Process) wait(ctx context.Context) error {
	// Counted in ticks, so that time during which the parent was suspended is not held against the trial.
	const tick = 500 * time.Millisecond
	for silence := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			p.Kill()
			return context.Cause(ctx)
		case <-p.job.LoadOver:
			p.job.LoadOver = nil
			// This fails only on a dead worker, which the reports show.
			_, _ = fmt.Fprintln(p.input, 0)
		case <-time.After(tick):
			if silence += tick; silence >= p.job.Patience {
				return p.diagnoseStall()
			}
		case r, alive := <-p.reports:
			switch silence = 0; {
			case !alive:
				return fmt.Errorf("the trial crashed (%s)%s", p.command.ProcessState, p.crash.Cause())
			case r.Reading != nil:
				p.job.Observe(*r.Reading)
			case r.Progress != nil:
				p.Progress = *r.Progress
				return nil
			case r.Outcome != nil:
				p.Kill()
				p.Outcome = r.Outcome
				return nil
			case r.Error != "":
				p.Kill()
				return errors.New(r.Error)
			}
		}
	}
}

func (p *Process) diagnoseStall() error {
	// SIGQUIT makes a Go program print its goroutines and exit.
	p.signal(syscall.SIGQUIT)
	p.signal(syscall.SIGCONT)
	defer time.AfterFunc(2*time.Second, func() { p.signal(syscall.SIGKILL) }).Stop()
	p.awaitExit()
	return fmt.Errorf("the trial was stuck: no progress for %v%s", p.job.Patience, p.crash.StuckAt())
}

// Kill ends the process and waits until it is gone. It may be called again.
func (p *Process) Kill() {
	p.signal(syscall.SIGKILL)
	p.awaitExit()
}

func (p *Process) awaitExit() {
	for range p.reports {
		// Drained, so that supervise reaches the exit.
	}
}

func (p *Process) signal(signal syscall.Signal) {
	// A process that is gone already needs no signal.
	_ = p.command.Process.Signal(signal)
}
