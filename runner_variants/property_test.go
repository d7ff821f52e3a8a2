package runner_variants_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/trial"
	tt "github.com/cyclebench/cyclebench/internal/trial/trialtest"
	"github.com/cyclebench/cyclebench/internal/variant"
	"github.com/cyclebench/cyclebench/workloads"
)

var seeds = flag.Int("seeds", 12, "how many clusters to draw")

func TestRunnersDecideAsStockDoes(t *testing.T) {
	arms := []string{"tuned", "tuned,parallelism=1", "tuned", "runner=incremental+exhaustive+ecache,store=sharded,pool=stealing"}
	var hits int64
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			chosen, err := arm.NewParser(variant.NewBuiltinRegistry()).Parse(arms[seed%len(arms)], arm.Settings{})
			if err != nil {
				t.Fatal(err)
			}
			d := &draw{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
			got := run(t, trial.Spec{Workload: d.workload(), Settings: chosen.Settings, Shadow: &arm.Settings{}}, nil)
			if hits += got.CacheHits; got.Verification.Mismatches > 0 || got.Verification.Cycles < 100 {
				t.Errorf("%s: %+v", chosen.Name, got.Verification)
			}
		})
	}
	if hits == 0 {
		t.Error("the cache was never used")
	}
}

// A draw makes a cluster, a few kinds of pod, and changes between their cycles.
type draw struct {
	*rand.Rand
	nodes int
	kinds []*v1.Pod
}

func oneOf[T any](d *draw, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *draw) sometimes(outOf int) bool { return d.IntN(outOf) == 0 }

func (d *draw) workload() *workloads.Workload {
	// Above 100 nodes, the search stops early.
	d.nodes = oneOf(d, 6, 20, 130)
	d.kinds = []*v1.Pod{d.pod()}
	for len(d.kinds) < 7 {
		// Near twins find what a class leaves out.
		twin := oneOf(d, d.kinds...).DeepCopy()
		if d.vary(twin); d.sometimes(3) {
			twin = d.pod()
		}
		d.kinds = append(d.kinds, twin)
	}
	steps := []workloads.Step{
		{Create: &workloads.Create{Objects: list(2, func(i int) *v1.Namespace { return d.namespace(i) })}},
		{Create: &workloads.Create{Objects: list(d.nodes, d.node)}},
		{StartMeasuring: &workloads.StartMeasuring{}},
	}
	for round := range 8 {
		pods := list(14, func(int) *v1.Pod { return oneOf(d, d.kinds...) })
		steps = append(steps,
			workloads.Step{Pods: &workloads.Pods{Objects: pods, NoWait: true, SignatureBatch: 1}},
			workloads.Step{Barrier: &workloads.Barrier{Attempted: true}})
		steps = append(steps, d.change(round)...)
	}
	return tt.Workload(append(steps, workloads.Step{StopMeasuring: true})...)
}

func list[T any](count int, item func(int) T) workloads.Objects {
	objects := workloads.Objects{Count: count}
	for i := range count {
		encoded, err := json.Marshal(item(i))
		if err != nil {
			panic(err)
		}
		objects.Items = append(objects.Items, encoded)
	}
	return objects
}

func (d *draw) change(round int) []workloads.Step {
	switch d.IntN(7) {
	case 0, 1:
		// New labels, taints, images and capacity.
		return []workloads.Step{{Update: &workloads.Update{Objects: list(3, func(int) *v1.Node { return d.node(d.IntN(d.nodes)) })}}}
	case 2:
		return []workloads.Step{{Update: &workloads.Update{Objects: list(2, d.namespace)}}}
	case 3:
		d.nodes++
		return []workloads.Step{{Create: &workloads.Create{Objects: tt.Copies(1, d.node(d.nodes-1))}}}
	case 4:
		passing := tt.Copies(1, d.node(1000+round)).Items
		return []workloads.Step{{Churn: &workloads.Churn{Items: passing, Number: 1, Recreate: true, Interval: 40 * time.Millisecond}}}
	case 5:
		waiting := oneOf(d, d.kinds...).DeepCopy()
		waiting.Name, waiting.Labels["waiting"], waiting.Spec.Priority = fmt.Sprint("waiting-", round), "yes", new(int32(10))
		waiting.Spec.SchedulingGates, waiting.Status.NominatedNodeName = []v1.PodSchedulingGate{{Name: "example.com/hold"}}, fmt.Sprint("node-", d.IntN(d.nodes))
		return []workloads.Step{
			{Create: &workloads.Create{Objects: tt.Copies(1, waiting)}},
			{Update: &workloads.Update{Objects: tt.Copies(1, waiting)}},
			{DeletePods: &workloads.DeletePods{Namespace: waiting.Namespace, Labels: map[string]string{"waiting": "yes"}, PerSecond: 10, Background: true}},
		}
	}
	gone := oneOf(d, d.kinds...)
	return []workloads.Step{{DeletePods: &workloads.DeletePods{Namespace: gone.Namespace, Labels: gone.Labels}}}
}

func (d *draw) namespace(i int) *v1.Namespace {
	return &v1.Namespace{
		APIVersion: "v1", Kind: "Namespace",
		Name: fmt.Sprint("team-", i), Labels: map[string]string{"colour": oneOf(d, "red", "blue")},
	}
}

func (d *draw) node(i int) *v1.Node {
	name := fmt.Sprint("node-", i)
	node := &v1.Node{
		APIVersion: "v1", Kind: "Node",
		Name: name, Labels: map[string]string{v1.LabelHostname: name, "disk": oneOf(d, "fast", "slow")},
		Spec: v1.NodeSpec{Unschedulable: d.sometimes(12)},
		Status: v1.NodeStatus{
			Capacity: v1.ResourceList{v1.ResourceCPU: resource.MustParse(oneOf(d, "2", "4", "16")), v1.ResourceMemory: resource.MustParse("16Gi"), v1.ResourcePods: resource.MustParse("30")},
			Images:   []v1.ContainerImage{{Names: []string{oneOf(d, "a:1", "b:1", "c:1")}, SizeBytes: 2 << 30}},
		},
	}
	if !d.sometimes(10) {
		node.Labels[v1.LabelTopologyZone] = oneOf(d, "north", "south", "east", "west")
	}
	if d.sometimes(5) {
		node.Spec.Taints = []v1.Taint{{Key: "special", Effect: oneOf(d, v1.TaintEffectNoSchedule, v1.TaintEffectPreferNoSchedule)}}
	}
	return node
}

func (d *draw) pod() *v1.Pod {
	pod := tt.Pod("100m")
	pod.Namespace, pod.Spec.Affinity = "team-0", &v1.Affinity{}
	for range 3 {
		d.vary(pod)
	}
	return pod
}

func (d *draw) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: oneOf(d, map[string]string{"app": "web"}, map[string]string{"app": "web"}, map[string]string{"app": "db"}, map[string]string{"tier": "front"})}
}

func (d *draw) terms(topologyKey string) []v1.PodAffinityTerm {
	term := v1.PodAffinityTerm{TopologyKey: topologyKey, LabelSelector: d.selector()}
	if d.sometimes(2) {
		term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"colour": "red"}}
	}
	return []v1.PodAffinityTerm{term}
}

func (d *draw) vary(pod *v1.Pod) {
	spec, container := &pod.Spec, &pod.Spec.Containers[0]
	onFast := v1.NodeSelectorTerm{MatchExpressions: []v1.NodeSelectorRequirement{{Key: "disk", Operator: v1.NodeSelectorOpIn, Values: []string{"fast"}}}}
	spread := func() {
		spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, v1.TopologySpreadConstraint{
			MaxSkew: 1, TopologyKey: oneOf(d, v1.LabelTopologyZone, v1.LabelTopologyZone, "disk"), LabelSelector: d.selector(),
			WhenUnsatisfiable: oneOf(d, v1.DoNotSchedule, v1.DoNotSchedule, v1.ScheduleAnyway),
			NodeTaintsPolicy:  oneOf(d, nil, nil, nil, new(v1.NodeInclusionPolicyHonor)),
		})
	}
	apart := func() {
		spec.Affinity.PodAntiAffinity = &v1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: d.terms(v1.LabelHostname)}
	}
	oneOf(d, spread, spread, spread, apart, apart,
		func() { pod.Namespace = "team-1" },
		func() { pod.Labels["app"] = "db" },
		func() { pod.Labels["tier"] = "front" },
		func() { container.Image = oneOf(d, "a:1", "b:1") },
		func() { container.Resources.Requests[v1.ResourceCPU] = resource.MustParse(oneOf(d, "1", "3")) },
		func() { container.Ports = []v1.ContainerPort{{ContainerPort: 80, HostPort: oneOf[int32](d, 80, 81)}} },
		func() { spec.Overhead = v1.ResourceList{v1.ResourceMemory: resource.MustParse("3Gi")} },
		func() { spec.InitContainers = tt.Pod("2").Spec.Containers },
		func() { spec.Priority = new(int32(5)) },
		func() { spec.TerminationGracePeriodSeconds = new(int64(30)) },
		func() { spec.Tolerations = []v1.Toleration{{Operator: v1.TolerationOpExists}} },
		func() { spec.NodeSelector = map[string]string{"disk": "slow"} },
		func() {
			spec.Affinity.NodeAffinity = &v1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []v1.PreferredSchedulingTerm{{Weight: 5, Preference: onFast}}}
		},
		func() {
			spec.Affinity.PodAffinity = &v1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: d.terms(v1.LabelTopologyZone)}
		},
	)()
}
