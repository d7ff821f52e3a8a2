//go:build !linux

package worker

import "syscall"

// tiedToParent gives the worker its own process group. When the parent dies, a running worker
// notices within a heartbeat, and a stopped one gets the SIGHUP that POSIX sends to an orphaned group.
// One that is in the very act of stopping misses both.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
