package trial

import (
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

func usage() (own syscall.Rusage) {
	// Asking about oneself cannot fail.
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &own)
	return own
}

func cpuTime() time.Duration {
	own := usage()
	return time.Duration(own.Utime.Nano() + own.Stime.Nano())
}

// peakMemory prefers /proc, because Linux's getrusage also counts the parent as it was at the fork.
func peakMemory() int64 {
	if self, err := procfs.Self(); err == nil {
		if status, err := self.NewStatus(); err == nil {
			return int64(status.VmHWM)
		}
	}
	// In bytes on macOS, which has no /proc.
	return usage().Maxrss
}
