package trial

import (
	"maps"
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"k8s.io/component-base/metrics/legacyregistry"
	"k8s.io/component-base/metrics/testutil"

	"github.com/cyclebench/cyclebench/internal/result"
)

// defaultHistograms are those that scheduler_perf reports, by the labels that it splits them on.
// No values means all.
var defaultHistograms = map[string]map[string][]string{
	"scheduler_event_handling_duration_seconds":                {"event": nil},
	"scheduler_framework_extension_point_duration_seconds":     {"extension_point": nil},
	"scheduler_plugin_execution_duration_seconds":              {"plugin": nil, "extension_point": nil},
	"scheduler_pod_scheduling_duration_seconds":                nil,
	"scheduler_podgroup_scheduling_algorithm_duration_seconds": nil,
	"scheduler_podgroup_scheduling_attempt_duration_seconds":   {"result": nil},
	"scheduler_queueing_hint_execution_duration_seconds":       {"plugin": nil, "event": nil},
	"scheduler_scheduling_attempt_duration_seconds":            {"result": nil},
}

var percentiles = map[string]float64{"Perc50": 0.5, "Perc90": 0.9, "Perc95": 0.95, "Perc99": 0.99}

// A series is the part of a histogram with certain labels.
type series struct {
	labels    map[string]string
	histogram testutil.HistogramVec
}

// gatherHistograms returns the wanted series by a key made of their metric and labels.
func gatherHistograms(wanted map[string]map[string][]string) (map[string]*series, error) {
	if wanted == nil {
		wanted = defaultHistograms
	}
	families, err := legacyregistry.DefaultGatherer.Gather()
	all := map[string]*series{}
	for _, family := range families {
		splits, ok := wanted[family.GetName()]
		if !ok || family.GetType() != dto.MetricType_HISTOGRAM {
			continue
		}
	metrics:
		for _, metric := range family.GetMetric() {
			key, labels := []string{family.GetName()}, map[string]string{"Metric": family.GetName()}
			for _, label := range metric.GetLabel() {
				if values, splitsOn := splits[label.GetName()]; splitsOn {
					if len(values) > 0 && !slices.Contains(values, label.GetValue()) {
						continue metrics
					}
					key, labels[label.GetName()] = append(key, label.GetValue()), label.GetValue()
				}
			}
			name := strings.Join(key, "/")
			if all[name] == nil {
				all[name] = &series{labels: labels}
			}
			all[name].histogram = append(all[name].histogram, &testutil.Histogram{Histogram: metric.GetHistogram()})
		}
	}
	return all, err
}

// subtract takes out what was counted before the phase, which scheduler_perf leaves in.
func (s *series) subtract(before *series) {
	// The vector is only ever summed, and unsigned counts wrap, so any one member can take the difference.
	first := s.histogram[0]
	for _, earlier := range before.histogram {
		*first.SampleCount -= earlier.GetSampleCount()
		*first.SampleSum -= earlier.GetSampleSum()
		for i, bucket := range earlier.GetBucket() {
			*first.Bucket[i].CumulativeCount -= bucket.GetCumulativeCount()
		}
	}
}

// flatten sums the vector into one histogram.
func (s *series) flatten() {
	first := s.histogram[0]
	for _, other := range s.histogram[1:] {
		*first.SampleCount += other.GetSampleCount()
		*first.SampleSum += other.GetSampleSum()
		for i, bucket := range other.GetBucket() {
			*first.Bucket[i].CumulativeCount += bucket.GetCumulativeCount()
		}
	}
	s.histogram = s.histogram[:1]
}

func histogramItems(before, after map[string]*series) (items []result.DataItem) {
	const millisecondsPerSecond = 1000
	for _, key := range slices.Sorted(maps.Keys(after)) {
		s := after[key]
		if s.flatten(); before[key] != nil {
			s.subtract(before[key])
		}
		if s.histogram.GetAggregatedSampleCount() == 0 {
			continue
		}
		data := map[string]float64{"Average": s.histogram.Average() * millisecondsPerSecond}
		for name, quantile := range percentiles {
			data[name] = s.histogram.Quantile(quantile) * millisecondsPerSecond
		}
		items = append(items, result.DataItem{Data: data, Unit: "ms", Labels: s.labels})
	}
	return items
}

// items gives a phase's figures under scheduler_perf's names.
func (h history) items(elapsed time.Duration) []result.DataItem {
	item := func(metric, unit string, data map[string]float64) result.DataItem {
		return result.DataItem{Data: data, Unit: unit, Labels: map[string]string{"Metric": metric}}
	}
	items := []result.DataItem{item("SchedulingDuration", "s", map[string]float64{"Duration": elapsed.Seconds()})}
	if total := floats.Sum(h.boundBySecond); total > 0 && elapsed > 0 {
		// Percentiles are of whole seconds; a shorter phase has only its average.
		average, seconds := total/elapsed.Seconds(), make([]float64, int(elapsed.Seconds()))
		if copy(seconds, h.boundBySecond); len(seconds) == 0 {
			seconds = []float64{average}
		}
		items = append(items, item("SchedulingThroughput", "pods/s", distribution(seconds, average)))
	}
	if len(h.heapMB) > 0 && elapsed > 0 {
		growth := (h.heapMB[len(h.heapMB)-1] - h.heapMB[0]) / elapsed.Minutes()
		heap := distribution(h.heapMB, stat.Mean(h.heapMB, nil))
		heap["Max"] = slices.Max(h.heapMB)
		items = append(items, item("heap_memory_usage", "MB", heap), item("memory_growth_rate", "MB/min", map[string]float64{"GrowthRate": growth}))
	}
	return items
}

func distribution(values []float64, average float64) map[string]float64 {
	sorted, data := slices.Sorted(slices.Values(values)), map[string]float64{"Average": average}
	for name, quantile := range percentiles {
		data[name] = stat.Quantile(quantile, stat.Empirical, sorted, nil)
	}
	return data
}
