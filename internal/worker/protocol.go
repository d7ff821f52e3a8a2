// Package worker runs a trial in a process of its own: the same program, started with a hidden
// command. Parent and worker exchange one JSON object a line.
package worker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"

	"github.com/cyclebench/cyclebench/internal/load"
	"github.com/cyclebench/cyclebench/internal/trial"
)

// Command is the hidden first argument that makes a program a worker.
const Command = "__worker"

const (
	// protocolVersion rises with every change to the messages, since harness= pairs a parent with
	// the worker of another commit.
	protocolVersion = 4
	// versionMismatchFormat is the same in every version: it is how a parent learns a worker's.
	versionMismatchFormat = "the worker speaks protocol %d, its parent %d"
	// marker starts each line of the worker's own, since plugins may print too.
	marker = "\x1ecyclebench "
)

// request is the parent's first line. Each later line starts a turn of so many nanoseconds, or ends a load.
type request struct {
	Version int        `json:"version"`
	Spec    trial.Spec `json:"spec"`
}

// A report with no field set says that the trial is getting somewhere.
type report struct {
	// Progress asks for a turn. The worker then stops itself.
	Progress *float64       `json:"progress,omitempty"`
	Reading  *load.Reading  `json:"reading,omitempty"`
	Outcome  *trial.Outcome `json:"outcome,omitempty"`
	Error    string         `json:"error,omitempty"`
}

// CompareProtocols asks the worker in program for its protocol version. It returns why that
// worker cannot be used, or "" if its version is this program's.
func CompareProtocols(ctx context.Context, program string) (mismatch string, err error) {
	command := exec.CommandContext(ctx, program, Command)
	// No worker has version 0, so each refuses this request and names its own.
	command.Stdin = strings.NewReader("{}\n")
	output, runErr := command.Output()
	_, reply, _ := bytes.Cut(output, []byte(marker))
	var refusal report
	var workerVersion int
	if err := json.NewDecoder(bytes.NewReader(reply)).Decode(&refusal); err != nil {
		return "", fmt.Errorf("the build does not answer as a cyclebench worker: %w", cmp.Or(runErr, err))
	}
	if _, err := fmt.Sscanf(refusal.Error, versionMismatchFormat, &workerVersion, new(int)); err != nil {
		return "", fmt.Errorf("the build does not name its trial protocol: it answered %q", refusal.Error)
	}
	if workerVersion == protocolVersion {
		return "", nil
	}
	return fmt.Sprintf("the trial protocols differ: that commit of cyclebench has version %d, and this one %d", workerVersion, protocolVersion), nil
}
