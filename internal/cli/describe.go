package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/shirou/gopsutil/v4/cpu"

	"github.com/cyclebench/cyclebench/internal/experiment"
	"github.com/cyclebench/cyclebench/internal/gotool"
	"github.com/cyclebench/cyclebench/internal/result"
)

// describe starts a run's record with what a reader needs to repeat it.
func describe(kind result.Kind, args []string, started time.Time) result.Run {
	run := result.Run{
		Format:   result.Format,
		Results:  []result.Row{},
		Kind:     kind,
		Command:  shellescape.QuoteCommand(append([]string{"cyclebench"}, args...)),
		Started:  started.UTC().Truncate(time.Second),
		Machine:  result.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: experiment.Cores()},
		Versions: versions(),
	}
	if processors, err := cpu.Info(); err == nil && len(processors) > 0 {
		run.Machine.CPU = processors[0].ModelName
	}
	for _, name := range []string{"GOGC", "GOMAXPROCS", "GOMEMLIMIT", "GODEBUG"} {
		if value := os.Getenv(name); value != "" {
			run.Notes = append(run.Notes, "every trial inherits "+name+"="+value+" from the environment")
		}
	}
	return run
}

// inputs is the same for two runs whose workloads of one name can be set side by side.
func (m *measurement) inputs(plan experiment.Plan) string {
	inputs := slices.Sorted(slices.Values(m.params))
	if m.isFromCluster() {
		inputs = append(inputs, fmt.Sprintf("%d pods like %s", m.cluster.Pods, filepath.Base(cmp.Or(m.cluster.PodPath, "its own"))))
	}
	if plan.Baseline != nil && plan.Baseline.Config != nil {
		inputs = append(inputs, fmt.Sprintf("config %.6s", gotool.Digest(string(plan.Baseline.Config.JSON))))
	}
	if m.mockLatency != "" {
		inputs = append(inputs, "extender "+m.mockLatency)
	}
	return strings.Join(inputs, ", ")
}

func versions() result.Versions {
	v := result.Versions{Cyclebench: "(devel)", Kubernetes: gotool.Version(gotool.Kubernetes), Go: runtime.Version()}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		v.Cyclebench = build.Main.Version
	}
	return v
}
