package runfolder

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/perf/benchfmt"

	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
)

// round has the arms at half the speed of the baseline, which comes last.
func round(number int, workload string, arms ...string) []result.Sample {
	sample := func(arm string, elapsed time.Duration) result.Sample {
		return result.Sample{Workload: workload, Arm: arm, Round: number,
			Nodes: 100, Scheduled: 1000, Elapsed: elapsed, CPU: 2 * elapsed, CycleP50: time.Millisecond, CycleP99: 4 * time.Millisecond,
			Bytes: 5e6, Allocs: 6e3, NodesFiltered: 1e5, PluginCalls: 7e5, Collections: 3, PeakMemory: 65536}
	}
	var samples []result.Sample
	for _, arm := range arms {
		samples = append(samples, sample(arm, 2*time.Second))
	}
	baseline := sample("stock", time.Second)
	baseline.Baseline = true
	return append(samples, baseline)
}

func TestSamplesKeepFormat1(t *testing.T) {
	f, _ := started(t)
	for number := 1; number <= 2; number++ {
		must(t, f.AppendRound(round(number, "Basic/100Nodes", "store=flat")))
	}
	if diff := cmp.Diff(read(t, format1, report.SamplesFile), read(t, f.Path(), report.SamplesFile)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

var awkwardNames = []string{"stock", "baseline:stock", "a b", "a%20b", "x/arm=y", "v-2", "v-3", "stock#2", "a\nseed: 1", "é\u00a0\x1b"}

func TestNamesCanBeReadBack(t *testing.T) {
	for _, name := range awkwardNames {
		line := "Benchmark" + benchName(result.Sample{Workload: name, Arm: name}, map[string]int{}) + " 1 1 ns/op\n"
		reader := benchfmt.NewReader(strings.NewReader(line), "")
		reader.Scan()
		parsed, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			t.Fatalf("%q: %v", line, reader.Result())
		}
		workload, arm, _ := strings.Cut(parsed.Name.String(), armKey+"=")
		for _, part := range []string{workload, arm} {
			if got, err := url.PathUnescape(part); got != name {
				t.Errorf("%q came back as %q: %v", name, got, err)
			}
		}
	}
}

func TestBenchstatHasAColumnForEachArm(t *testing.T) {
	f, run := started(t)
	arms := append([]string{"stock"}, awkwardNames...)
	for _, workload := range []string{"Basic/100Nodes", "odd name/arm=1\n-4"} {
		for number := 1; number <= 6; number++ {
			samples := round(number, workload, arms...)
			samples[0].CycleP50 = 0
			must(t, f.AppendRound(samples))
		}
	}
	must(t, f.Finish(t.Context(), run))
	tables := read(t, f.Path(), benchstatFile)

	var headers []string
	for line := range strings.Lines(tables) {
		if cells := strings.Split(line, "│"); len(cells) > 1 && strings.TrimSpace(cells[1]) == "baseline:stock" {
			headers = append(headers, line)
			if got := len(cells) - 3; got != len(arms) {
				t.Errorf("%d columns beside the baseline, want %d: %s", got, len(arms), line)
			}
		}
	}
	if len(headers) != len(metrics) || strings.Count(tables, "\ngeomean") != len(metrics) || strings.Count(tables, "seed: ") != 1 {
		t.Errorf("want one table for each unit, with the baseline first:\n%s", tables)
	}
	if got := strings.Count(tables, "-50.00% (p=0.002 n=6)"); got != 2*len(arms) {
		t.Errorf("%d cells show the halved throughput, want %d", got, 2*len(arms))
	}
}
