package cli_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/cyclebench/cyclebench/internal/api"
)

// sleeper holds the scheduling loop up for each pod of a load.
type sleeper struct {
	name string
	nap  func(pod string) time.Duration
}

func (s sleeper) Name() string { return s.name }

func (s sleeper) PreScore(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ []fwk.NodeInfo) *fwk.Status {
	if strings.Contains(pod.Name, "-load-") {
		time.Sleep(s.nap(pod.Name))
	}
	return nil
}

func newStall(context.Context, runtime.Object, fwk.Handle) (fwk.Plugin, error) {
	return sleeper{"Stall", func(pod string) time.Duration {
		return map[bool]time.Duration{true: 2 * time.Second}[strings.HasSuffix(pod, "-load-10")]
	}}, nil
}

// newSlow leaves the scheduler under 20 pods a second on any machine.
func newSlow(context.Context, runtime.Object, fwk.Handle) (fwk.Plugin, error) {
	return sleeper{"Slow", func(string) time.Duration { return 50 * time.Millisecond }}, nil
}

func TestAStallShowsInEveryPodThatWasDueDuringIt(t *testing.T) {
	t.Setenv(withPlugin, "Stall")
	for _, engine := range api.Names {
		run, _ := measure(t, 0, tiny("load", "--engine", engine, "--rate", "20", "--duration", "5s")...)
		// A generator that waited for the scheduler would have one slow pod in a hundred, and a quick p90.
		if row := run.Results[0]; row.Arrived != 100 || row.Latency.P99 < 1900 || row.Latency.P90 < 1400 || row.Bottleneck.Name != "scheduler" {
			t.Errorf("%s: %d arrived, %+v, %+v", engine, row.Arrived, row.Latency, row.Bottleneck)
		}
	}
}

func TestTwiceTheHighestRateEndsOnTimeAsOverload(t *testing.T) {
	t.Setenv(withPlugin, "Slow")
	run, _ := measure(t, 0, tiny("load", "--slo", "p90=500ms", "--rate", "30", "--duration", "2s")...)
	search := run.Results[0].Search
	if search.Held <= 0 || search.Held > 25 || search.Missed > 1.06*search.Held || run.Results[0].Rate != search.Held {
		t.Fatalf("%+v", search)
	}
	for _, engine := range api.Names {
		run, _ = measure(t, 0, tiny("load", "--engine", engine, "--rate", fmt.Sprint(2*max(search.Held, 20)), "--duration", "4s")...)
		// Pods are left because it did not wait for them. The median one was due at 2 s, behind 80 others.
		row := run.Results[0]
		if end := row.Timeline[len(row.Timeline)-1]; !row.Overloaded || row.Unbound < 40 || end.Backlog != row.Unbound || end.QueueDepth == 0 || row.Latency.P50 < 1500 {
			t.Errorf("%s: overloaded: %v, %d of %d unbound, %+v, at the end %+v", engine, row.Overloaded, row.Unbound, row.Arrived, row.Latency, end)
		}
	}
	if run, _ = measure(t, 3, tiny("load", "--slo", "p50=10ms", "--rate", "2", "--duration", "1s")...); run.Results[0].Rate != 0 {
		t.Errorf("a rate held: %+v", run.Results[0].Search)
	}
}

func TestAConfigurationsQPSShowsAsThrottling(t *testing.T) {
	for _, test := range []struct {
		engine, settings string
		qps              float64
	}{
		{"memory", "", 50},
		// On a busy machine, the server itself can be slower than the default limit.
		{"apiserver", "clientConnection: {qps: 5, burst: 5}", 5},
	} {
		config := write(t, "config.yaml", configHeader+test.settings)
		run, _ := measure(t, 0, tiny("load", "--engine", test.engine, "--config", config, "--rate", fmt.Sprint(1.8*test.qps), "--duration", "6s")...)
		row := run.Results[0]
		namesLimit := strings.Contains(row.Bottleneck.Evidence, fmt.Sprintf("to %g QPS", test.qps))
		if row.Bottleneck.Name != "qps" || !namesLimit || row.PodsPerSecond > 1.1*test.qps || !row.Overloaded {
			t.Errorf("%s: %v pods/s, overloaded: %v, %+v", test.engine, row.PodsPerSecond, row.Overloaded, row.Bottleneck)
		}
	}
}

func TestPodsLeaveSoThatASmallClusterNeverFills(t *testing.T) {
	// One node has room for 40 of these.
	run, _ := measure(t, 0, "load", "--rate", "50", "--duration", "3s", "--param", "nodes=1", "--param", "initPods=1")
	if row := run.Results[0]; row.Scheduled != 150 || row.Overloaded {
		t.Errorf("%+v, %+v", row.Figures, row.Bottleneck)
	}
}

func freeAddress(t *testing.T) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = free.Close()
	return free.Addr().String()
}

// scrape returns nil while nothing is listening.
func scrape(t *testing.T, address string) map[string]*dto.MetricFamily {
	response, err := http.Get("http://" + address + "/metrics")
	if err != nil {
		return nil
	}
	defer func() { _ = response.Body.Close() }()
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return families
}

func TestPrometheusReadsTheEndpointAndTheSnapshot(t *testing.T) {
	folder, address := filepath.Join(t.TempDir(), "run"), freeAddress(t)
	command, _ := start(t, tiny("load", "--arm", "store=flat", "--rate", "20", "--duration", "4s", "--metrics-addr", address, "--out", folder)...)
	eventually(t, "both kinds of metric, by arm", func() bool {
		families := scrape(t, address)
		return strings.Contains(fmt.Sprint(families["scheduler_schedule_attempts_total"]), "store=flat") &&
			strings.Contains(fmt.Sprint(families["cyclebench_pod_latency_seconds"]), "store=flat")
	})
	parser := expfmt.NewTextParser(model.LegacyValidation)
	if err := command.Wait(); err != nil {
		t.Fatal(err)
	}
	families, err := parser.TextToMetricFamilies(strings.NewReader(read(t, folder, "metrics.prom")))
	if err != nil || families["cyclebench_pods_due_total"].GetMetric()[0].GetCounter().GetValue() != 80 || families["scheduler_pending_pods"] == nil {
		t.Errorf("%v: %v", err, families["cyclebench_pods_due_total"])
	}
}

func TestLoadRefusesBadFlags(t *testing.T) {
	for args, want := range map[string]string{
		"--rate 0": "from 1", "--rate NaN": "from 1", "--rate 1e9": "limit", "--duration 10ms": "from 1s", "--slo 1s": "p99=1s", "--slo p100=1s": "p99=1s",
		"--arrivals wave": "poisson", "--arrivals trace": "creation_time", "--burst-every 1s": "bursts", "--arrivals bursts --burst-every 7s": "whole number", "--arm handicap=5%": "turns",
		"--metrics-addr 9090": "localhost:9090", "--metrics-addr example.invalid:9090": "loopback",
	} {
		if status, _, stderr := execute(t, tiny(strings.Fields("load "+args)...)...); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit status %d, %s", args, status, stderr)
		}
	}
}
