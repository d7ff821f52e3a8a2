package cli

import (
	"fmt"
	"slices"

	"github.com/cyclebench/cyclebench/internal/result"
)

// The exit statuses.
const (
	exitFailed      exitStatus = 1
	exitUsage       exitStatus = 2
	exitNoAnswer    exitStatus = 3
	exitInterrupted exitStatus = 130
)

// An exitStatus ends a command that has said all there is to say. Any other error is bad usage or input.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// statusOf returns nil for a run that is done, with nothing against it.
func statusOf(run result.Run, interrupted bool) error {
	anyRow := func(holds func(result.Row) bool) bool {
		return slices.ContainsFunc(slices.Concat(run.Results, run.Baselines), holds)
	}
	switch {
	case anyRow(func(row result.Row) bool {
		return row.Status == result.Failed || row.Verification != nil && row.Mismatches+len(row.Findings) > 0
	}):
		return exitFailed
	case run.Gate() == result.Fail:
		return exitFailed
	case interrupted:
		return exitInterrupted
	case len(run.Results) > 0 && !slices.ContainsFunc(run.Results, func(row result.Row) bool { return row.Status != result.Skipped }):
		return exitNoAnswer
	case run.Gate() == result.Undecided, run.Kind == result.KindCalibrate && run.Calibration == nil:
		return exitNoAnswer
	case anyRow(func(row result.Row) bool { return row.Load != nil && row.Search != nil && row.Search.Held == 0 }):
		return exitNoAnswer
	}
	return nil
}
