package worker

import "syscall"

// tiedToParent has the kernel kill the worker, stopped or not, when its parent dies. Its own
// process group keeps a terminal's Ctrl-C for the parent.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
