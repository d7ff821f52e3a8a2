package cli_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/result"
)

type tally struct {
	byNode map[string]int
	safe   atomic.Int64
	// shares makes Clone the faulty kind.
	shares bool
}

func (t *tally) Clone() fwk.StateData {
	if t.shares {
		return &tally{byNode: t.byNode, shares: true}
	}
	return &tally{byNode: map[string]int{}}
}

type lockedTally struct {
	sync.Mutex
	count int
}

func (t *lockedTally) Clone() fwk.StateData { return t }

// misuser has the fault that it is named for. All are of one type, which the audit must not go by.
type misuser struct {
	name     string
	previous fwk.CycleState
	calls    atomic.Int64
}

func misusers(names ...string) frameworkruntime.Registry {
	all := frameworkruntime.Registry{}
	for _, name := range names {
		all[name] = func(context.Context, runtime.Object, fwk.Handle) (fwk.Plugin, error) {
			return &misuser{name: name}, nil
		}
	}
	return all
}

func (m *misuser) Name() string { return m.name }

func (m *misuser) key() fwk.StateKey {
	return fwk.StateKey(strings.TrimSuffix(m.name, "-too") + "-key")
}

func (m *misuser) tally(state fwk.CycleState) *tally {
	value, _ := state.Read(m.key())
	return value.(*tally)
}

func (m *misuser) PreFilter(_ context.Context, state fwk.CycleState, _ *v1.Pod, _ []fwk.NodeInfo) (*fwk.PreFilterResult, *fwk.Status) {
	if m.name == "stale" && m.previous != nil {
		m.tally(m.previous)
	}
	m.previous = state
	state.Write(m.key(), &tally{byNode: map[string]int{}, shares: m.name == "aliased-clone"})
	if m.name == "careful" {
		state.Write("locked", &lockedTally{})
	}
	return nil, nil
}

func (m *misuser) PreFilterExtensions() fwk.PreFilterExtensions { return m }

func (m *misuser) AddPod(_ context.Context, state fwk.CycleState, _ *v1.Pod, _ fwk.PodInfo, node fwk.NodeInfo) *fwk.Status {
	m.tally(state).byNode[node.Node().Name]++
	return nil
}

func (*misuser) RemovePod(context.Context, fwk.CycleState, *v1.Pod, fwk.PodInfo, fwk.NodeInfo) *fwk.Status {
	return nil
}

func (m *misuser) Filter(_ context.Context, state fwk.CycleState, _ *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	switch own := m.tally(state); m.name {
	case "mutated":
		// Late in a cycle, past the calls that are checked one by one.
		if m.calls.Add(1)%20 == 15 {
			own.byNode[node.Node().Name]++
		}
	case "reader":
		_, _ = state.Read("mutated-key")
	case "write-in-parallel":
		state.Write(m.key(), own.Clone())
	case "careful":
		own.safe.Add(1)
		value, _ := state.Read("locked")
		locked := value.(*lockedTally)
		locked.Lock()
		locked.count++
		locked.Unlock()
		state.Clone().Write("private", own)
		_, _ = state.Read("absent")
	}
	return nil
}

func TestTheAuditCatchesEachMisuseAndSparesACarefulPlugin(t *testing.T) {
	t.Setenv(withPlugin, "misusers")
	run, _ := measure(t, 1, tiny("verify")...)
	var found []string
	for _, f := range run.Results[0].Findings {
		if found = append(found, fmt.Sprint(f.Plugin, " ", f.Kind, " ", f.Key)); !strings.HasPrefix(f.Source, "cli/audit_test.go:") {
			t.Errorf("%+v", f)
		}
	}
	want := []string{
		"aliased-clone aliased-clone aliased-clone-key", "collision-too collision collision-key", "mutated mutated mutated-key",
		"stale stale stale-key", "write-in-parallel write-in-parallel write-in-parallel-key",
	}
	if !slices.Equal(found, want) {
		t.Errorf("found %q", found)
	}
	// Every pod is filtered on all 20 nodes, and each time the careful plugin clones the state.
	for _, want := range []result.Traffic{{Key: "locked", Reads: 20, Writes: 1, Clones: 20}, {Key: "absent", Reads: 20, Misses: 20}} {
		want.Plugin = "careful"
		if !slices.ContainsFunc(run.Results[0].Traffic, func(got result.Traffic) bool {
			timed := got.CloneNs != nil
			got.CloneNs = nil
			return got == want && timed == (want.Writes > 0)
		}) {
			t.Errorf("want %+v in %+v", want, run.Results[0].Traffic)
		}
	}
}

func TestUpstreamsPluginsGiveNoFinding(t *testing.T) {
	run, _ := measure(t, 0, "verify", "builtin", "--match", "^(TopologySpread|AntiAffinity|Nominated|Preemption)/100Nodes$", "--arm", "stock", "--param", "measurePods=20")
	for _, row := range run.Results {
		if row.Status != result.OK || len(row.Traffic) == 0 || row.Findings == nil {
			t.Errorf("%+v", row)
		}
	}
}
