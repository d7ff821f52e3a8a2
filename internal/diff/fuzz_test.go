package diff_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/cyclebench/cyclebench/internal/diff"
	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/runfolder"
)

// FuzzResults checks that whatever is read as results can be printed, and never loses against itself.
func FuzzResults(f *testing.F) {
	const round = "BenchmarkA/B/arm=baseline:stock 10 20 ns/op 5 pods/s 10 scheduled\nBenchmarkA/B/arm=x 10 25 ns/op 4 pods/s 10 scheduled\n"
	f.Add(`{"format":1,"kind":"compare","fail_over":0.03,"complete":true,"shard":{"indexes":[0],"count":2},"baselines":[{"workload":"A/B","arm":"stock","status":"ok","nodes":1}],`+
		`"results":[{"workload":"A/B","arm":"x","status":"ok","nodes":1,"pods_per_second":4,"pairs":2,"speedup":0.8,"low":0.7,"high":0.9,"verdict":"slower"}]}`,
		round+"# end of round 1, samples=2\n"+round+"# end of round 2, samples=2\n")
	f.Add(`{"format":1,"kind":"load","results":[{"workload":"w","arm":"a","status":"ok","scheduled":1,"rate":5,"latency_ms":{"p99":1},"slo":{"held":1},"timeline":[{"seconds":1}]}]}`,
		"Unit x better=higher\npkg: p\nBenchmarkA-2 \tI0101 log\n 1 2 ns/op 3 x\nFAIL\n")
	f.Add(`{"format":1,"kind":"verify","results":[{"status":"ok","cycles":1,"findings":[{"kind":"score"}],"time_by_plugin":[{"share":1}],"unit":"u","points":[{}],"shifts":[{}]}]}`,
		`{"dataItems":[{"data":{"Average":5,"Perc99":null},"unit":"pods/s","labels":{"Name":"BenchmarkA/b","Metric":"SchedulingThroughput"}}]}{"Output":"BenchmarkA 1 2 ns/op\n"}`)
	f.Add(`{"format":1,"kind":"load","results":[{"status":"ok","pods_per_second":1,"rate":5,"distribution":[{"percent":50,"ms":2}],"timeline":[{"latency_ms":{"p99":1}}]}]}`, "")
	f.Add(`{"format":1,"shard":{"count":99999999999}}`, "")
	f.Fuzz(func(t *testing.T, runJSON, samples string) {
		dir := t.TempDir()
		for name, content := range map[string]string{"run.json": runJSON, report.SamplesFile: samples} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if stored, err := runfolder.Open(dir); err == nil {
			printAll(t, stored.Run)
			if err := report.HTML(io.Discard, stored.Run, nil); err != nil {
				t.Error(err)
			}
		}
		side, err := diff.Read(filepath.Join(dir, report.SamplesFile))
		if err != nil {
			return
		}
		if run, err := diff.Compare(side, side, diff.Options{Precision: 0.02, FailOver: 0.03}); err == nil {
			if printAll(t, run); run.Gate() == result.Fail {
				t.Errorf("it lost against itself: %+v", run.Results)
			}
		}
	})
}

func printAll(t *testing.T, run result.Run) {
	for _, format := range []string{report.Table, report.Markdown, report.JSON} {
		if err := report.Write(io.Discard, format, run, ""); err != nil {
			t.Error(format, err)
		}
	}
}
