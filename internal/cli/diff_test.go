package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cyclebench/cyclebench/internal/result"
)

// samples fills a format in with values that vary by a little around a level.
func samples(format string, count int, level float64) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, level*(1+0.002*float64(i%3)))
	}
	return text.String()
}

func TestDiffKnowsWhichWayEachFormatRuns(t *testing.T) {
	for name, c := range map[string]struct {
		format, workload, unit string
		worse                  float64
	}{
		"go test":        {"BenchmarkFilter-8 \t 100\t %.1f ns/op\t 0 B/op\n", "Filter-8", "ns/op", 1100},
		"split by a log": {"BenchmarkFilter-8 \tI0102 03:04:05.1 a.go:1] 12 34 pods\nE0102 Benchmark failed\n     100\t %.1f ns/op\r\n", "Filter-8", "ns/op", 1100},
		"from CI":        {"2027-01-02T03:04:05.1Z BenchmarkFilter-8 100 %.1f ns/op\n", "Filter-8", "ns/op", 1100},
		"go test -json":  {`{"Output":"BenchmarkFilter-8 \t"}` + "\n" + `{"Output":"100\t %.1f ns/op\n"}` + "\n", "Filter-8", "ns/op", 1100},
		"scheduler_perf": {"BenchmarkPerfScheduling/A/B-2 1 %.1f SchedulingThroughput/Average 21.5 runtime_seconds\n", "PerfScheduling/A/B-2", "SchedulingThroughput/Average", 900},
		"DataItems": {`{"version":"v1","dataItems":[{"data":{"Average":%.1f},"unit":"pods/s","labels":{"Name":"BenchmarkPerfScheduling/A/B/n","Metric":"SchedulingThroughput","plugin":"not applicable"}}]}`,
			"PerfScheduling/A/B/n", "SchedulingThroughput/Average", 900},
	} {
		old := write(t, "old", samples(c.format, 10, 1000))
		for _, change := range []struct {
			count   int
			level   float64
			status  int
			verdict result.Verdict
		}{{10, c.worse, 1, result.Slower}, {10, 2000 - c.worse, 0, result.Faster}, {8, 1000, 0, result.Same}, {3, c.worse, 3, result.Unsure}} {
			run, _ := measure(t, change.status, "diff", old, write(t, "new", samples(c.format, change.count, change.level)), "--fail-over", "3%")
			if row := run.Results[0]; row.Verdict != change.verdict || row.Workload != c.workload || row.Unit != c.unit {
				t.Errorf("%s, %+v: %s in %s is %s", name, change, row.Workload, row.Unit, row.Verdict)
			}
		}
	}
}

func TestDiffNeverPassesWhatItDidNotCompare(t *testing.T) {
	a, b := samples("BenchmarkA-2 1 %f ns/op\n", 10, 50), samples("BenchmarkB-2 1 %f ns/op\n", 10, 50)
	zero := strings.Repeat("BenchmarkA-2 1 0 allocs/op\n", 6)
	for _, c := range []struct {
		old, current string
		status       int
		want         string
	}{
		{a, b, 2, "in common"}, {a, "PASS\n", 2, "no results"}, {a, `{"dataItems": [`, 2, "invalid JSON"}, {a + b, a, 3, "ns/op is not in"},
		{a, a + "panic: oops\n", 3, "failed"}, {zero, zero, 0, "passes"}, {zero, strings.ReplaceAll(zero, " 0 ", " 50 "), 1, "fails"},
		{a, strings.ReplaceAll(a, "-2", "-16"), 0, "different numbers of cores"}, {"pkg: x\n" + a + "pkg: y\n" + a, "pkg: x\n" + a + "pkg: y\n" + a, 0, "y.A-2"},
	} {
		if status, stdout, stderr := execute(t, "diff", write(t, "old", c.old), write(t, "new", c.current), "--fail-over", "3%"); status != c.status || !strings.Contains(stdout+stderr, c.want) {
			t.Errorf("want %q: exit status %d, %s%s", c.want, status, stdout, stderr)
		}
	}
}

func TestDiffReadsRunFolders(t *testing.T) {
	_, folder := measure(t, 0, tiny("run")...)
	if run, _ := measure(t, 3, "diff", folder, folder, "--fail-over", "3%", "--unit", "pods/s"); len(run.Results) != 1 || run.Results[0].Speedup != 1 {
		t.Errorf("%+v", run.Results)
	}
}

func TestDiffIsUnsureOfSingleSamplesFromACommitMessage(t *testing.T) {
	dir := os.Getenv("CYCLEBENCH_SAMPLES")
	if dir == "" {
		t.Skip("CYCLEBENCH_SAMPLES is not set")
	}
	path := filepath.Join(dir, "results-gobench", "run-filters.txt")
	run, _ := measure(t, 0, "diff", path, path)
	if last := run.Results[len(run.Results)-1]; len(run.Results) != 5 || last.Verdict != result.Unsure || !strings.HasSuffix(last.Workload, "parallelism-16-16") {
		t.Errorf("%d rows, the last %+v", len(run.Results), last)
	}
}
