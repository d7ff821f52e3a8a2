package cyclestate_variants

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/sourcegraph/conc"
	"github.com/sourcegraph/conc/panics"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
)

// Check reports the ways in which v behaves unlike upstream's CycleState, or
// nil if it finds none. Run it under the race detector to catch data races too.
func Check(v Variant) error {
	return errors.Join(
		try(v, "sequences", checkSequences),
		try(v, "shared sets", checkSharedSets),
		try(v, "nil receiver", checkNilReceiver),
		try(v, "re-entrant clone", checkReentrantClone),
		try(v, "concurrent use", checkConcurrentUse),
	)
}

func try(v Variant, name string, check func(Variant) error) (err error) {
	if recovered := panics.Try(func() { err = check(v) }); recovered != nil {
		err = recovered.AsError()
	}
	if err != nil {
		return fmt.Errorf("store %s: %s: %w", v.Name, name, err)
	}
	return nil
}

// stamp is a value that shows which write made it and how often it was cloned.
type stamp struct{ write, clones int }

func (s stamp) Clone() fwk.StateData { return stamp{s.write, s.clones + 1} }

// nameSets are the accessors of a state's sets of plugin names.
var nameSets = [...]struct {
	name string
	get  func(State) sets.Set[string]
	set  func(State, sets.Set[string])
}{
	{"SkipFilterPlugins", State.GetSkipFilterPlugins, State.SetSkipFilterPlugins},
	{"SkipScorePlugins", State.GetSkipScorePlugins, State.SetSkipScorePlugins},
	{"SkipPreBindPlugins", State.GetSkipPreBindPlugins, State.SetSkipPreBindPlugins},
	{"ParallelPreBindPlugins", State.GetParallelPreBindPlugins, State.SetParallelPreBindPlugins},
}

// A parentLink is a getter and setter pair that links a state to a pod group's or a placement's.
type parentLink struct {
	getterName string
	compare    func(twins) error
	// set takes a nil parent to remove the link.
	set func(state State, parent *framework.CycleState)
}

func newParentLink[Parent comparable](getterName string, get func(State) Parent, set func(State, Parent)) parentLink {
	return parentLink{
		getterName: getterName,
		compare:    func(t twins) error { return same(t, getterName, get) },
		set: func(state State, parent *framework.CycleState) {
			var linked Parent
			if parent != nil {
				linked = fwk.CycleState(parent).(Parent)
			}
			set(state, linked)
		},
	}
}

// twins are a variant's state and an upstream one that get the same operations.
type twins struct{ got, want State }

func checkSequences(v Variant) error {
	// More keys than shards, many of one length, and the empty one.
	keys := []fwk.StateKey{""}
	for i := range 23 {
		keys = append(keys, fwk.StateKey(fmt.Sprint("PreFilter", i)))
	}
	for seed := range uint64(12) {
		// Short key lists make a state fill up and empty again.
		if err := checkSequence(v, rand.New(rand.NewPCG(seed, 0)), keys[:2+2*seed]); err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
	}
	return nil
}

// checkSequence compares a whole family of clones after every step, since an
// operation on one must not show in another.
func checkSequence(v Variant, rng *rand.Rand, keys []fwk.StateKey) error {
	const steps, largestFamily = 200, 3
	family := []twins{{v.New(), framework.NewCycleState()}}
	for step := range steps {
		chosen, name := family[rng.IntN(len(family))], "Clone"
		if rng.IntN(10) == 0 {
			clone, want := chosen.got.Clone(), fmt.Sprintf("%T", chosen.got)
			if got := fmt.Sprintf("%T", clone); got != want {
				return fmt.Errorf("a clone is a %s, want a %s", got, want)
			}
			family = append(family, twins{clone.(State), chosen.want.Clone().(State)})
			family = family[max(0, len(family)-largestFamily):]
		} else {
			var apply func(State)
			name, apply = randomOperation(rng, keys, step)
			apply(chosen.got)
			apply(chosen.want)
		}
		for _, member := range family {
			if err := member.compare(keys); err != nil {
				return fmt.Errorf("step %d, after %s: %w", step, name, err)
			}
		}
	}
	return nil
}

func randomOperation(rng *rand.Rand, keys []fwk.StateKey, step int) (name string, apply func(State)) {
	key, names, on := keys[rng.IntN(len(keys))], nameSets[rng.IntN(len(nameSets))], rng.IntN(3) > 0
	link := parentLinks[rng.IntN(len(parentLinks))]
	var parent *framework.CycleState
	var plugins sets.Set[string]
	if on {
		parent, plugins = framework.NewCycleState(), sets.New(fmt.Sprint("Plugin", step))
	}
	switch rng.IntN(14) {
	case 0:
		return "SetRecordPluginMetrics", func(s State) { s.SetRecordPluginMetrics(on) }
	case 1:
		return "SetSkipAllPostFilterPlugins", func(s State) { s.SetSkipAllPostFilterPlugins(on) }
	case 2, 3:
		return "the setter of " + link.getterName, func(s State) { link.set(s, parent) }
	case 4, 5:
		return "Set" + names.name, func(s State) { names.set(s, plugins) }
	case 6, 7, 8:
		return fmt.Sprintf("Delete(%q)", key), func(s State) { s.Delete(key) }
	default:
		return fmt.Sprintf("Write(%q)", key), func(s State) { s.Write(key, stamp{write: step}) }
	}
}

// reading is the outcome of a Read. Its error is compared with ==, because
// plugins may test for fwk.ErrNotFound that way.
type reading struct {
	Value fwk.StateData
	Err   error
}

func read(s fwk.CycleState, key fwk.StateKey) reading {
	value, err := s.Read(key)
	return reading{value, err}
}

func (t twins) compare(keys []fwk.StateKey) error {
	for _, key := range keys {
		if got, want := read(t.got, key), read(t.want, key); got != want {
			return fmt.Errorf("Read(%q) = %+v, want %+v", key, got, want)
		}
	}
	for _, names := range nameSets {
		if got, want := names.get(t.got), names.get(t.want); !got.Equal(want) {
			return fmt.Errorf("Get%s() = %v, want %v", names.name, sets.List(got), sets.List(want))
		}
	}
	for _, link := range parentLinks {
		if err := link.compare(t); err != nil {
			return err
		}
	}
	return errors.Join(
		same(t, "ShouldRecordPluginMetrics", State.ShouldRecordPluginMetrics),
		same(t, "ShouldSkipAllPostFilterPlugins", State.ShouldSkipAllPostFilterPlugins),
		same(t, "IsPodGroupSchedulingCycle", State.IsPodGroupSchedulingCycle),
	)
}

func same[T comparable](t twins, method string, get func(State) T) error {
	if got, want := get(t.got), get(t.want); got != want {
		return fmt.Errorf("%s() = %v, want %v", method, got, want)
	}
	return nil
}

func checkSharedSets(v Variant) error {
	for _, names := range nameSets {
		state, plugins := v.New(), sets.New[string]()
		names.set(state, plugins)
		clone := state.Clone().(State)
		plugins.Insert("Late")
		if !names.get(state).Has("Late") || !names.get(clone).Has("Late") {
			return fmt.Errorf("%s is copied, want it shared", names.name)
		}
	}
	return nil
}

func checkNilReceiver(v Variant) error {
	if v.Nil == nil {
		return nil
	}
	v.Nil.SetRecordPluginMetrics(true)
	if v.Nil.ShouldRecordPluginMetrics() {
		return errors.New("a nil state records metrics")
	}
	if clone := v.Nil.Clone(); clone != nil {
		return fmt.Errorf("a nil state's clone is a %T, want a nil interface", clone)
	}
	return nil
}

// meddler is a value whose Clone writes to the state that holds it.
type meddler struct{ state State }

func (m meddler) Clone() fwk.StateData {
	m.state.Write("meddler", m)
	return m
}

// deadlockAfter is long enough that a busy machine isn't taken for a deadlock.
var deadlockAfter = 10 * time.Second

func checkReentrantClone(v Variant) error {
	state := v.New()
	state.Write("meddler", meddler{state})
	done := make(chan error, 1)
	go func() { done <- panics.Try(func() { state.Clone() }).AsError() }()
	select {
	case err := <-done:
		return err
	case <-time.After(deadlockAfter):
		return errors.New("deadlock when a value's Clone writes to the state")
	}
}

// checkConcurrentUse gives each goroutine keys of its own, so that what it must
// read is known however the goroutines interleave, and one key that all share.
func checkConcurrentUse(v Variant) error {
	const goroutines, rounds = 6, 200
	state := v.New()
	state.Write("shared", stamp{})
	var group conc.WaitGroup
	faults := make([]error, goroutines)
	for g := range goroutines {
		group.Go(func() {
			for round := 0; round < rounds && faults[g] == nil; round++ {
				key := fwk.StateKey(fmt.Sprint("own", g, "/", round%3))
				faults[g] = exercise(state, key, stamp{write: round})
			}
		})
	}
	group.Wait()
	return cmp.Or(faults...)
}

func exercise(state State, key fwk.StateKey, value stamp) error {
	state.Write(key, value)
	state.Write("shared", value)
	// Lets other writers in, however few cores there are.
	runtime.Gosched()
	clone := state.Clone()
	if got := read(state, key); got != (reading{Value: value}) {
		return fmt.Errorf("lost write: Read(%q) = %+v, want %+v", key, got, value)
	}
	state.Delete(key)
	if got := read(state, key); got != (reading{Err: fwk.ErrNotFound}) {
		return fmt.Errorf("lost delete: Read(%q) = %+v", key, got)
	}
	if got := read(clone, key); got != (reading{Value: value.Clone()}) {
		return fmt.Errorf("in a clone, Read(%q) = %+v, want %+v", key, got, value.Clone())
	}
	if read(state, "shared").Err != nil || read(clone, "shared").Err != nil {
		return errors.New("a key vanished while it was overwritten")
	}
	return nil
}
