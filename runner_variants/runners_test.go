package runner_variants_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/trial"
	tt "github.com/cyclebench/cyclebench/internal/trial/trialtest"
	"github.com/cyclebench/cyclebench/internal/variant"
	"github.com/cyclebench/cyclebench/runner_variants"
	"github.com/cyclebench/cyclebench/workloads"
)

func run(t *testing.T, spec trial.Spec, plugins frameworkruntime.Registry) trial.Outcome {
	t.Helper()
	outcome, err := trial.Run(t.Context(), spec, trial.Hooks{Plugins: plugins, Variants: variant.NewBuiltinRegistry()})
	if err != nil || outcome.Skip != "" {
		t.Fatal(outcome.Skip, err)
	}
	return outcome
}

func with(workload *workloads.Workload, runners ...string) trial.Spec {
	return trial.Spec{Workload: workload, Settings: arm.Settings{Runners: runners, Parallelism: 1}}
}

func TestVerifyFindsAStaleCacheEntry(t *testing.T) {
	all := runner_variants.All
	defer func() { runner_variants.All = all }()
	runner_variants.All = []runner_variants.Variant{runner_variants.Stale}
	spec := with(tt.Workload(tt.Nodes(10), tt.Measure(8, tt.Pod("1"))), "stale")
	spec.Shadow = &arm.Settings{}
	if found := run(t, spec, nil).Verification; found.Mismatches == 0 || found.Findings[0].Plugin != "NodeResourcesFit" || found.Findings[0].Node == "" {
		t.Errorf("%+v", found)
	}
}

func TestRunnersExamineAsManyNodesWithFewerCalls(t *testing.T) {
	// Each pod has a label of its own, as in upstream's workloads.
	measure := tt.Measure(60, tt.Pod("1"))
	measure.Pods.SignatureBatch = 1
	workload := tt.Workload(tt.Nodes(300), measure)
	stock, fused, cached := run(t, with(workload), nil), run(t, with(workload, "fused"), nil), run(t, with(workload, "ecache"), nil)
	if fused.NodesFiltered != stock.NodesFiltered || cached.NodesFiltered != stock.NodesFiltered {
		t.Errorf("nodes examined: stock %d, fused %d, ecache %d", stock.NodesFiltered, fused.NodesFiltered, cached.NodesFiltered)
	}
	if fused.PluginCalls >= stock.PluginCalls || cached.PluginCalls > fused.PluginCalls/4 || fused.Allocs >= stock.Allocs*2/3 {
		t.Errorf("calls: stock %d, fused %d, ecache %d; allocations: stock %d, fused %d", stock.PluginCalls, fused.PluginCalls, cached.PluginCalls, stock.Allocs, fused.Allocs)
	}
	if fused.CacheLookups != 0 || cached.CacheHits < cached.CacheLookups*9/10 || cached.CacheHits == cached.CacheLookups {
		t.Errorf("%d hits in %d lookups", cached.CacheHits, cached.CacheLookups)
	}
}

// A stranger is a plugin that the cache knows nothing of.
type stranger struct{ calls atomic.Int64 }

func (*stranger) Name() string                         { return "Stranger" }
func (*stranger) ScoreExtensions() fwk.ScoreExtensions { return nil }

func (s *stranger) Filter(context.Context, fwk.CycleState, *v1.Pod, fwk.NodeInfo) *fwk.Status {
	s.calls.Add(1)
	return nil
}

func (s *stranger) Score(context.Context, fwk.CycleState, *v1.Pod, fwk.NodeInfo) (int64, *fwk.Status) {
	s.calls.Add(1)
	return 0, nil
}

func TestUnknownPluginsAreAlwaysCalledAndCounted(t *testing.T) {
	workload, plugin := tt.Workload(tt.Nodes(20), tt.Measure(10, tt.Pod("1"))), &stranger{}
	linked := frameworkruntime.Registry{"Stranger": func(context.Context, runtime.Object, fwk.Handle) (fwk.Plugin, error) { return plugin, nil }}
	const want = 2 * 20 * 10
	if run(t, with(workload, "ecache"), linked); plugin.calls.Load() != want {
		t.Errorf("%d calls under the cache", plugin.calls.Load())
	}
	if counted := run(t, with(workload, "fused"), linked).PluginCalls - run(t, with(workload, "fused"), nil).PluginCalls; counted != want {
		t.Errorf("upstream's metric has %d of its calls", counted)
	}
}

func TestIncrementalSparesPreFilter(t *testing.T) {
	pod, alike := tt.Pod("10m"), &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}
	pod.Spec.TopologySpreadConstraints = []v1.TopologySpreadConstraint{{MaxSkew: 1, TopologyKey: v1.LabelTopologyZone, WhenUnsatisfiable: v1.DoNotSchedule, LabelSelector: alike}}
	measure := tt.Measure(10, repelling(pod, v1.LabelHostname, alike.MatchLabels))
	measure.Pods.SignatureBatch = 1
	workload := tt.Workload(tt.Nodes(20), tt.SetUp(4, pod), measure)
	if spared := run(t, with(workload), nil).PluginCalls - run(t, with(workload, "incremental"), nil).PluginCalls; spared != 2*10 {
		t.Errorf("%d calls spared, want two a pod", spared)
	}
}

func TestExhaustiveGivesEveryReason(t *testing.T) {
	pod := tt.Pod("5")
	pod.Spec.NodeSelector = map[string]string{"absent": "label"}
	for _, runners := range []string{"exhaustive", "exhaustive+ecache", "fused+exhaustive"} {
		got := run(t, with(tt.Workload(tt.Nodes(4), tt.Measure(3, pod)), strings.Split(runners, "+")...), nil).Rejections
		if len(got) != 2 || got[0].Reason != "NodeResourcesFit: Insufficient cpu" || got[0].Nodes != 4 || got[1].Plugin != "NodeAffinity" {
			t.Errorf("%s: %+v", runners, got)
		}
	}
}

func expectNoMismatch(t *testing.T, steps ...workloads.Step) {
	t.Helper()
	spec := with(tt.Workload(steps...), "incremental")
	spec.Shadow = &arm.Settings{}
	if found := run(t, spec, nil).Verification; found.Mismatches > 0 {
		t.Errorf("%+v", found)
	}
}

func repelling(pod *v1.Pod, topologyKey string, labels map[string]string) *v1.Pod {
	pod.Spec.Affinity = &v1.Affinity{PodAntiAffinity: &v1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []v1.PodAffinityTerm{
		{TopologyKey: topologyKey, LabelSelector: &metav1.LabelSelector{MatchLabels: labels}},
	}}}
	return pod
}

func TestIncrementalTellsApartPodsThatARunningOneRepels(t *testing.T) {
	welcome := repelling(tt.Pod("10m"), v1.LabelHostname, map[string]string{"app": "absent"})
	unwelcome := welcome.DeepCopy()
	unwelcome.Labels["noisy"] = "yes"
	host := repelling(tt.Pod("10m"), v1.LabelTopologyZone, map[string]string{"noisy": "yes"})
	expectNoMismatch(t, tt.Nodes(6), tt.SetUp(3, welcome), tt.SetUp(1, host), tt.SetUp(3, welcome), tt.Measure(3, unwelcome))
}

func TestIncrementalSpreadingForgetsTerminatingPods(t *testing.T) {
	pod := tt.Pod("10m")
	pod.Spec.TerminationGracePeriodSeconds = new(int64(30))
	pod.Spec.TopologySpreadConstraints = []v1.TopologySpreadConstraint{
		{MaxSkew: 1, TopologyKey: v1.LabelTopologyZone, WhenUnsatisfiable: v1.DoNotSchedule, LabelSelector: &metav1.LabelSelector{MatchLabels: pod.Labels}},
	}
	expectNoMismatch(t, tt.Nodes(6), tt.SetUp(5, pod), workloads.Step{DeletePods: &workloads.DeletePods{Namespace: "test"}}, tt.Measure(3, pod))
}
