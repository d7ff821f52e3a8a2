package trial_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	fwk "k8s.io/kube-scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/cyclestate_variants"
	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/trial"
	tt "github.com/cyclebench/cyclebench/internal/trial/trialtest"
	"github.com/cyclebench/cyclebench/parallel_variants"
	"github.com/cyclebench/cyclebench/workloads"
)

// A probe is a plugin that notes the type of the state that each extension point hands it.
type probe struct {
	mu     sync.Mutex
	counts map[string]int
	times  map[string]time.Time
	types  sets.Set[string]
	lost   sets.Set[string]
	// refuseOnce fails one binding, to bring about an Unreserve.
	refuseOnce bool
}

type mark struct{}

func (m mark) Clone() fwk.StateData { return m }

func newProbe() *probe {
	return &probe{counts: map[string]int{}, times: map[string]time.Time{}, types: sets.New[string](), lost: sets.New[string]()}
}

func (p *probe) registry() frameworkruntime.Registry {
	return frameworkruntime.Registry{p.Name(): func(context.Context, runtime.Object, fwk.Handle) (fwk.Plugin, error) { return p, nil }}
}

func (p *probe) see(point string, state fwk.CycleState) *fwk.Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts[point]++
	p.times[point] = time.Now()
	p.types.Insert(fmt.Sprintf("%T", state))
	if _, err := state.Read("probe"); err != nil {
		p.lost.Insert(point)
	}
	if point == "PreBind" && p.refuseOnce {
		p.refuseOnce = false
		return fwk.NewStatus(fwk.Error, "refused once")
	}
	return nil
}

func (p *probe) reservations() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counts["Reserve"]
}

func (p *probe) lastReservation() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.times["Reserve"]
}

func (*probe) Name() string                                   { return "Probe" }
func (p *probe) PreFilterExtensions() fwk.PreFilterExtensions { return p }
func (*probe) ScoreExtensions() fwk.ScoreExtensions           { return nil }

func (p *probe) PreFilter(_ context.Context, s fwk.CycleState, _ *v1.Pod, _ []fwk.NodeInfo) (*fwk.PreFilterResult, *fwk.Status) {
	s.Write("probe", mark{})
	return nil, p.see("PreFilter", s)
}

func (p *probe) AddPod(_ context.Context, s fwk.CycleState, _ *v1.Pod, _ fwk.PodInfo, _ fwk.NodeInfo) *fwk.Status {
	return p.see("AddPod", s)
}

func (p *probe) RemovePod(_ context.Context, s fwk.CycleState, _ *v1.Pod, _ fwk.PodInfo, _ fwk.NodeInfo) *fwk.Status {
	return p.see("RemovePod", s)
}

func (p *probe) Filter(_ context.Context, s fwk.CycleState, _ *v1.Pod, _ fwk.NodeInfo) *fwk.Status {
	return p.see("Filter", s)
}

func (p *probe) Score(_ context.Context, s fwk.CycleState, _ *v1.Pod, _ fwk.NodeInfo) (int64, *fwk.Status) {
	return 0, p.see("Score", s)
}

func (p *probe) Reserve(_ context.Context, s fwk.CycleState, _ *v1.Pod, _ string) *fwk.Status {
	return p.see("Reserve", s)
}

func (p *probe) Unreserve(_ context.Context, s fwk.CycleState, _ *v1.Pod, _ string) {
	p.see("Unreserve", s)
}

func (p *probe) Permit(_ context.Context, s fwk.CycleState, _ *v1.Pod, _ string) (*fwk.Status, time.Duration) {
	return p.see("Permit", s), 0
}

func (p *probe) PreBindPreFlight(_ context.Context, s fwk.CycleState, _ *v1.Pod, _ string) (*fwk.PreBindPreFlightResult, *fwk.Status) {
	return nil, p.see("PreBindPreFlight", s)
}

func (p *probe) PreBind(_ context.Context, s fwk.CycleState, _ *v1.Pod, _ string) *fwk.Status {
	return p.see("PreBind", s)
}

func (p *probe) PostBind(_ context.Context, s fwk.CycleState, _ *v1.Pod, _ string) {
	p.see("PostBind", s)
}

// preemption has spread, anti-affine pods evict others, which reaches every holder of a pool and every Clone.
func preemption() *workloads.Workload {
	urgent := tt.Pod("3")
	urgent.Labels["tier"], urgent.Spec.Priority = "urgent", new(int32(10))
	alike := &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "urgent"}}
	urgent.Spec.TopologySpreadConstraints = []v1.TopologySpreadConstraint{{MaxSkew: 5, TopologyKey: v1.LabelTopologyZone, WhenUnsatisfiable: v1.DoNotSchedule, LabelSelector: alike}}
	urgent.Spec.Affinity = &v1.Affinity{PodAntiAffinity: &v1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []v1.PodAffinityTerm{{TopologyKey: v1.LabelHostname, LabelSelector: alike}},
	}}
	return tt.Workload(tt.Nodes(6), tt.SetUp(24, tt.Pod("1")), tt.Measure(4, urgent))
}

func TestPluginsGetTheStoreAtEveryExtensionPoint(t *testing.T) {
	for _, store := range cyclestate_variants.All {
		t.Run(store.Name, func(t *testing.T) {
			probe := newProbe()
			probe.refuseOnce = true
			got := run(t, trial.Spec{Workload: preemption(), Settings: arm.Settings{Store: store.Name}}, trial.Hooks{Plugins: probe.registry()})
			probe.mu.Lock()
			defer probe.mu.Unlock()
			if want := fmt.Sprintf("%T", store.New()); got.Scheduled != 4 || !probe.types.Equal(sets.New(want)) || len(probe.lost) > 0 {
				t.Errorf("%d scheduled; plugins saw %v, want %s; data was lost at %v", got.Scheduled, probe.types, want, probe.lost)
			}
			if len(probe.counts) != 11 {
				t.Errorf("only these were reached: %v", slices.Sorted(maps.Keys(probe.counts)))
			}
		})
	}
}

// A countingPool notes who calls it.
type countingPool struct {
	parallel_variants.Pool
	operations sync.Map
}

func (p *countingPool) Until(ctx context.Context, pieces int, work workqueue.DoWorkPieceFunc, operation string) {
	p.operations.Store(operation, true)
	p.Pool.Until(ctx, pieces, work, operation)
}

func TestThePoolReplacesEveryHolders(t *testing.T) {
	all := parallel_variants.All
	defer func() { parallel_variants.All = all }()
	for _, variant := range all {
		t.Run(variant.Name, func(t *testing.T) {
			pool := &countingPool{}
			parallel_variants.All = []parallel_variants.Variant{{Name: "counted", New: func(workers int) parallel_variants.Pool {
				if workers != 3 {
					t.Errorf("%d workers", workers)
				}
				pool.Pool = variant.New(workers)
				return pool
			}}}
			got := run(t, trial.Spec{Workload: preemption(), Settings: arm.Settings{Pool: "counted", Parallelism: 3}}, trial.Hooks{})
			for operation := range strings.FieldsSeq("Filter Score InterPodAffinity PodTopologySpread DefaultPreemption") {
				if _, used := pool.operations.Load(operation); !used || got.Scheduled != 4 {
					t.Errorf("%s used the pool: %v; %d scheduled", operation, used, got.Scheduled)
				}
			}
		})
	}
}
