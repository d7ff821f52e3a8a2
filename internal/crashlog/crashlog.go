// Package crashlog finds why a child process ended.
package crashlog

import (
	"regexp"
	"strings"
)

// A Log keeps a Go program's standard error from the line where the Go runtime took over.
// Its ordinary logs are dropped: they can quote a user's pods, and reasons get shared.
type Log struct {
	text    []byte
	crashed bool
}

var (
	crashStart = regexp.MustCompile(`(?m)^(panic: |fatal error: |SIG[A-Z]+: |F\d{4} )`)
	// frame matches the function's line in a stack trace.
	frame = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t`)
	// plumbing is where a goroutine waits or panics, as opposed to why.
	plumbing = regexp.MustCompile(`^(runtime[./]|panic$|sync[./]|time\.|internal/|k8s\.io/apimachinery/pkg/util/runtime\.|github\.com/sourcegraph/conc/)`)
)

func (l *Log) Write(data []byte) (int, error) {
	const mostKept, longestStart = 4 << 20, 64
	if len(l.text) < mostKept {
		l.text = append(l.text, data...)
	}
	if !l.crashed {
		if at := crashStart.FindIndex(l.text); at != nil {
			l.text, l.crashed = l.text[at[0]:], true
		} else {
			l.text = append(l.text[:0], l.text[max(len(l.text)-longestStart, 0):]...)
		}
	}
	return len(data), nil
}

// Cause gives the runtime's message and the function that it came from, as a clause to append.
func (l *Log) Cause() string {
	if !l.crashed {
		return ""
	}
	message, _, _ := strings.Cut(string(l.text), "\n")
	return ": " + message + culprit(string(l.text))
}

// StuckAt names the function that a plugin, or else the scheduling loop, was in.
func (l *Log) StuckAt() string {
	for _, caller := range []string{"Plugin(", "Plugins(", ").ScheduleOne("} {
		for goroutine := range strings.SplitSeq(string(l.text), "\n\n") {
			if l.crashed && strings.Contains(goroutine, caller) {
				return culprit(goroutine)
			}
		}
	}
	return ""
}

func culprit(stack string) string {
	for _, match := range frame.FindAllStringSubmatch(stack, -1) {
		if !plumbing.MatchString(match[1]) {
			return ", in " + match[1]
		}
	}
	return ""
}
