package worker

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/load"
	"github.com/cyclebench/cyclebench/internal/trial"
	"github.com/cyclebench/cyclebench/internal/variant"
)

const heartbeat = 500 * time.Millisecond

// Serve runs the trial that the parent asks for on standard input, and returns an exit status.
func Serve(plugins frameworkruntime.Registry, variants variant.Registry) int {
	activity := new(atomic.Int64)
	go beat(activity)
	input := bufio.NewReader(os.Stdin)
	spec, err := readSpec(input)
	if err == nil {
		err = trial.CheckRandomSeeding()
	}
	if err != nil {
		send(report{Error: err.Error()})
		return 1
	}
	loadOver := make(chan struct{})
	if spec.Load != nil {
		go func() {
			awaitParent(input)
			close(loadOver)
		}()
	}
	outcome, err := trial.Run(context.Background(), spec, trial.Hooks{
		Plugins:      plugins,
		Variants:     variants,
		Activity:     activity,
		OwnsWorkload: true,
		Observe:      func(reading load.Reading) { send(report{Reading: &reading}) },
		LoadOver:     loadOver,
		AwaitTurn:    func(progress float64) time.Duration { return awaitTurn(input, progress) },
	})
	if err != nil {
		send(report{Error: err.Error()})
		return 1
	}
	send(report{Outcome: &outcome})
	return 0
}

// awaitTurn stops the process from the goroutine that starts the clock, which so keeps its
// processor. One that had to be woken could wait behind the collector's workers, whose work in
// that time would be free.
func awaitTurn(input *bufio.Reader, progress float64) time.Duration {
	send(report{Progress: &progress})
	// A process may always signal itself.
	_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	// The signal may take effect a moment later.
	return awaitParent(input)
}

func awaitParent(input *bufio.Reader) (turn time.Duration) {
	if _, err := fmt.Fscanln(input, &turn); err != nil {
		// It is gone.
		os.Exit(1)
	}
	return turn
}

func readSpec(input *bufio.Reader) (trial.Spec, error) {
	line, err := input.ReadBytes('\n')
	if err != nil {
		return trial.Spec{}, err
	}
	var asked request
	if err := json.Unmarshal(line, &asked); err != nil {
		return trial.Spec{}, err
	}
	if asked.Version != protocolVersion {
		return trial.Spec{}, fmt.Errorf(versionMismatchFormat, protocolVersion, asked.Version)
	}
	return asked.Spec, nil
}

// beat tells the parent that the trial is getting somewhere, and ends the process if the parent is gone.
func beat(activity *atomic.Int64) {
	parent := os.Getppid()
	var reported int64
	for range time.Tick(heartbeat) {
		if os.Getppid() != parent {
			os.Exit(1)
		}
		if now := activity.Load(); now != reported {
			reported = now
			send(report{})
		}
	}
}

func send(r report) {
	encoded, err := json.Marshal(r)
	if err == nil {
		_, err = io.WriteString(os.Stdout, "\n"+marker+string(encoded)+"\n")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
