package runfolder

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
)

type trial = result.Measurement

// metrics are the figures on each line; an op is a pod. Times other than the customary ns/op are
// in seconds, because benchfmt converts ns unless the value is 0, which would split a table.
var metrics = []struct {
	unit, better string
	value        func(trial) float64
}{
	{"ns/op", "lower", func(m trial) float64 { return m.PerPod(int64(m.Elapsed)) }},
	{"pods/s", "higher", trial.PodsPerSecond},
	{"p50-sec/cycle", "lower", func(m trial) float64 { return m.CycleP50.Seconds() }},
	{"p99-sec/cycle", "lower", func(m trial) float64 { return m.CycleP99.Seconds() }},
	{"cpu-sec/op", "lower", func(m trial) float64 { return m.PerPod(int64(m.CPU)) / 1e9 }},
	{"B/op", "lower", func(m trial) float64 { return m.PerPod(m.Bytes) }},
	{"allocs/op", "lower", func(m trial) float64 { return m.PerPod(m.Allocs) }},
	{"nodes-filtered/op", "lower", func(m trial) float64 { return m.PerPod(m.NodesFiltered) }},
	{"plugin-calls/op", "lower", func(m trial) float64 { return m.PerPod(m.PluginCalls) }},
	{"collections", "lower", func(m trial) float64 { return float64(m.Collections) }},
	{"peak-B", "lower", func(m trial) float64 { return float64(m.PeakMemory) }},
	{"scheduled", "higher", func(m trial) float64 { return float64(m.Scheduled) }},
	{"unschedulable", "lower", func(m trial) float64 { return float64(m.Unschedulable) }},
}

// AppendRound adds the samples of one round of one workload to samples.txt in a single write.
// The file's header comes from the saved run.
func (f *Folder) AppendRound(samples []result.Sample) error {
	if len(samples) == 0 {
		return nil
	}
	var text bytes.Buffer
	writer := benchfmt.NewWriter(&text)
	for _, record := range f.records(samples) {
		if err := writer.Write(record); err != nil {
			return err
		}
	}
	// As configuration or part of a name, the round would split benchstat's tables or rows.
	fmt.Fprintf(&text, "# end of round %d, samples=%d\n", samples[0].Round, len(samples))

	file, err := os.OpenFile(filepath.Join(f.path, report.SamplesFile), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	f.sampled = true
	_, err = file.Write(text.Bytes())
	return errors.Join(err, file.Close())
}

func (f *Folder) records(samples []result.Sample) []benchfmt.Record {
	var records []benchfmt.Record
	var config []benchfmt.Config
	if !f.sampled {
		config = configOf(f.run)
		for _, metric := range metrics {
			key := benchfmt.UnitMetadataKey{Unit: metric.unit, Key: "better"}
			records = append(records, &benchfmt.UnitMetadata{UnitMetadataKey: key, OrigUnit: metric.unit, Value: metric.better})
		}
	}
	// benchstat compares with the column that it meets first.
	if i := slices.IndexFunc(samples, func(s result.Sample) bool { return s.Baseline }); i > 0 {
		samples = slices.Concat(samples[i:i+1], samples[:i], samples[i+1:])
	}
	names := map[string]int{}
	for _, s := range samples {
		line := &benchfmt.Result{Config: config, Name: benchfmt.Name(benchName(s, names)), Iters: max(s.Pods(), 1)}
		for _, metric := range metrics {
			line.Values = append(line.Values, benchfmt.Value{Value: metric.value(s.Measurement), Unit: metric.unit})
		}
		if l := s.Latency; l != nil {
			line.Values = append(line.Values, benchfmt.Value{Value: l.P50 / 1000, Unit: "p50-sec/pod"},
				benchfmt.Value{Value: l.P90 / 1000, Unit: "p90-sec/pod"}, benchfmt.Value{Value: l.P99 / 1000, Unit: "p99-sec/pod"})
		}
		records = append(records, line)
	}
	return records
}

func configOf(run result.Run) []benchfmt.Config {
	setting := func(key, value string) benchfmt.Config {
		return benchfmt.Config{Key: key, Value: []byte(strings.Join(strings.Fields(value), " ")), File: true}
	}
	return []benchfmt.Config{
		setting("goos", run.Machine.OS),
		setting("goarch", run.Machine.Arch),
		setting("cpu", run.Machine.CPU),
		setting("cores", strconv.Itoa(run.Machine.Cores)),
		setting("kubernetes", run.Versions.Kubernetes),
		setting("seed", strconv.FormatUint(run.Seed, 10)),
	}
}
