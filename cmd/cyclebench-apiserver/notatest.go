package main

import (
	"fmt"
	"os"

	"k8s.io/ktesting"
)

// notATest stands in for the test that upstream's helpers expect. It has the methods that they call.
// Nothing needs cleaning up, since the process is killed and its folder removed.
type notATest struct{ ktesting.TB }

func (notATest) Name() string        { return "cyclebench" }
func (notATest) Helper()             {}
func (notATest) Cleanup(func())      {}
func (notATest) Failed() bool        { return false }
func (notATest) Log(...any)          {}
func (notATest) Logf(string, ...any) {}

func (t notATest) Errorf(format string, args ...any) { t.Fatalf(format, args...) }

func (notATest) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "fatal error: "+format+"\n", args...)
	os.Exit(1)
}
