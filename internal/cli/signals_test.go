package cli_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"k8s.io/apimachinery/pkg/util/wait"
)

func start(t *testing.T, args ...string) (*exec.Cmd, *bytes.Buffer) {
	t.Helper()
	command, stdout := exec.CommandContext(t.Context(), os.Args[0], args...), &bytes.Buffer{}
	command.Stdout, command.SysProcAttr = stdout, &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	return command, stdout
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	if wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) { return holds(), nil }) != nil {
		t.Fatal("never saw " + what)
	}
}

func TestInterruptKeepsTheFinishedRounds(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "run")
	command, stdout := start(t, tiny("compare", "--arm", "stock", "--precision", "0.001%", "--budget", "1h", "--format", "json", "--out", folder)...)
	eventually(t, "two rounds", func() bool {
		samples, _ := os.ReadFile(filepath.Join(folder, "samples.txt"))
		return strings.Count(string(samples), "\nBenchmark") >= 4
	})
	// As a terminal does, to the whole foreground group.
	if err := syscall.Kill(-command.Process.Pid, syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	_ = command.Wait()
	run := decode(t, stdout.String())
	pairs := strings.Count(read(t, folder, "samples.txt"), "\nBenchmark") / 2
	if row := run.Results[0]; command.ProcessState.ExitCode() != 130 || run.Complete || row.Pairs != pairs || row.Speedup == 0 {
		t.Errorf("%v after %d pairs: %s", command.ProcessState, pairs, stdout)
	}
	if !strings.Contains(read(t, folder, "report.html"), "stock") {
		t.Error("the report has no row")
	}
}

func TestNoWorkerOutlivesAKilledParent(t *testing.T) {
	command, _ := start(t, "compare", "--vary", "store=flat,sharded", "--param", "nodes=500", "--out", filepath.Join(t.TempDir(), "run"))
	is := func(status string) func(*process.Process) bool {
		return func(p *process.Process) bool {
			now, _ := p.Status()
			return slices.Contains(now, status)
		}
	}
	var workers []*process.Process
	eventually(t, "a stopped worker", func() bool {
		workers = children(command)
		return slices.ContainsFunc(workers, is(process.Stop))
	})
	if err := command.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = command.Wait()
	allEnd(t, workers)
}
