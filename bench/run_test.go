package bench_test

import (
	"context"
	"flag"
	"fmt"
	"testing"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/cyclebench/cyclebench/bench"
)

func ExampleRun() {
	// In a _test.go file, this is func BenchmarkSpread(b *testing.B).
	benchmarkSpread := func(b *testing.B) {
		bench.Run(b, bench.WithWorkload("builtin", "TopologySpread/100Nodes"), bench.WithArm("store=flat"))
	}
	fmt.Println(pods(30, benchmarkSpread).N, "pods")
	// Output: 30 pods
}

// pods runs a benchmark as -benchtime=Nx does.
func pods(count int, benchmark func(*testing.B)) testing.BenchmarkResult {
	benchtime := flag.Lookup("test.benchtime").Value
	defer func(before string) { _ = benchtime.Set(before) }(benchtime.String())
	_ = benchtime.Set(fmt.Sprintf("%dx", count))
	return testing.Benchmark(benchmark)
}

// namespaceProbe is a plugin whose factory does all its work.
type namespaceProbe struct{}

func (namespaceProbe) Name() string { return "NamespaceProbe" }

func (namespaceProbe) Filter(context.Context, fwk.CycleState, *v1.Pod, fwk.NodeInfo) *fwk.Status {
	return nil
}

func TestTheEngineIsTheOneAskedFor(t *testing.T) {
	// Only a real API server creates kube-system.
	for engine, expected := range map[string]bool{"memory": false, "apiserver": true} {
		hasSystemNamespace := !expected
		newProbe := func(ctx context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
			_, err := handle.ClientSet().CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
			hasSystemNamespace = err == nil
			return namespaceProbe{}, nil
		}
		podCount := pods(20, func(b *testing.B) {
			bench.Run(b, bench.WithEngine(engine), bench.WithPlugin("NamespaceProbe", newProbe), bench.WithParam("nodes", "5"), bench.WithParam("initPods", "5"))
		}).N
		if podCount != 20 || hasSystemNamespace != expected {
			t.Errorf("on %s: %d pods, and kube-system exists: %v", engine, podCount, hasSystemNamespace)
		}
	}
}

func TestOneOperationIsOnePod(t *testing.T) {
	small := func(b *testing.B) {
		bench.Run(b, bench.WithParam("nodes", "100"), bench.WithParam("initPods", "50"), bench.WithParam("measurePods", "40"))
	}
	// The first is part of one cluster's pods, the second takes three clusters.
	part, several := pods(20, small), pods(100, small)
	if ratio := float64(several.AllocsPerOp()) / float64(part.AllocsPerOp()); ratio < 0.8 || ratio > 1.25 || part.AllocsPerOp() < 100 {
		t.Errorf("%d allocations a pod over 20 pods, %d over 100", part.AllocsPerOp(), several.AllocsPerOp())
	}
}
