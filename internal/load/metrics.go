package load

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Metrics gathers the latest load of each workload and arm: upstream's metrics, and the harness's own.
// Its zero value is ready for use.
type Metrics struct {
	mu      sync.Mutex
	records []*Record
}

// Show replaces the record of the same workload and arm.
func (m *Metrics) Show(record *Record) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.records = append(slices.DeleteFunc(m.records, func(r *Record) bool { return r.Workload == record.Workload && r.Arm == record.Arm }), record)
}

// Gather makes Metrics a prometheus.Gatherer.
func (m *Metrics) Gather() ([]*dto.MetricFamily, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var all prometheus.Gatherers
	// Gatherers rejects a family whose help differs, as it does once a release promotes the metric.
	helpByName := map[string]*string{}
	for _, record := range m.records {
		all = append(all, prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
			families, err := record.gather()
			for _, family := range families {
				if _, isKnown := helpByName[family.GetName()]; !isKnown {
					helpByName[family.GetName()] = family.Help
				}
				family.Help = helpByName[family.GetName()]
			}
			return families, err
		}))
	}
	return all.Gather()
}

// WriteText writes the families of a gatherer whose names have a prefix, in Prometheus' text format.
func WriteText(w io.Writer, from prometheus.Gatherer, prefix string) error {
	families, err := from.Gather()
	for _, family := range families {
		if strings.HasPrefix(family.GetName(), prefix) {
			_, writeErr := expfmt.MetricFamilyToText(w, family)
			err = errors.Join(err, writeErr)
		}
	}
	return err
}

// Serve serves /metrics on a loopback address until stop is called, and returns its URL.
func (m *Metrics) Serve(address string) (url string, stop func(), err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", nil, fmt.Errorf("takes an address such as localhost:9090, not %q", address)
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return "", nil, fmt.Errorf("must be on loopback, such as localhost:%s: cyclebench listens nowhere else", port)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return "", nil, err
	}
	routes := http.NewServeMux()
	routes.Handle("/metrics", promhttp.HandlerFor(m, promhttp.HandlerOpts{}))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	var serving sync.WaitGroup
	// It ends only when it is closed.
	serving.Go(func() { _ = server.Serve(listener) })
	return "http://" + listener.Addr().String() + "/metrics", func() { _ = server.Close(); serving.Wait() }, nil
}

func (r *Record) gather() ([]*dto.MetricFamily, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(r.collect))
	families, ownErr := registry.Gather()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	upstream, err := parser.TextToMetricFamilies(strings.NewReader(r.metrics))
	families = slices.AppendSeq(families, maps.Values(upstream))
	for _, family := range families {
		for _, metric := range family.Metric {
			metric.Label = append(metric.Label,
				&dto.LabelPair{Name: new("arm"), Value: new(strings.ToValidUTF8(r.Arm, "?"))},
				&dto.LabelPair{Name: new("workload"), Value: new(strings.ToValidUTF8(r.Workload, "?"))})
		}
	}
	return families, errors.Join(ownErr, err)
}

func (r *Record) collect(into chan<- prometheus.Metric) {
	describe := func(name, help string) *prometheus.Desc {
		return prometheus.NewDesc("cyclebench_"+name, help, nil, nil)
	}
	add := func(name, help string, kind prometheus.ValueType, value float64) {
		into <- prometheus.MustNewConstMetric(describe(name, help), kind, value)
	}
	add("offered_pods_per_second", "The rate of the load.", prometheus.GaugeValue, r.Rate)
	if len(r.traffic) == 0 {
		return
	}
	t := r.traffic[len(r.traffic)-1]
	add("pods_due_total", "Pods whose time has come.", prometheus.CounterValue, float64(t.Due))
	add("pods_bound_total", "Pods that the generator has seen bound.", prometheus.CounterValue, float64(t.Bound))
	add("backlog_pods", "Pods that are due and not bound.", prometheus.GaugeValue, float64(t.backlog()))
	add("generator_lag_p99_seconds", "How late pods have been sent.", prometheus.GaugeValue, t.LagMs/1000)
	add("throttled_requests", "Requests that wait for the client's QPS limit.", prometheus.GaugeValue, float64(r.schedulerAt(t.At).Throttled))
	buckets := map[float64]uint64{}
	for i, count := range t.BoundWithin {
		buckets[latencyBuckets[i]] = count
	}
	into <- prometheus.MustNewConstHistogram(describe("pod_latency_seconds", "From when a pod was due until it was bound."), uint64(t.Bound), t.Waited.Seconds(), buckets)
}
