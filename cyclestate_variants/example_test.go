package cyclestate_variants_test

import (
	"fmt"

	fwk "k8s.io/kube-scheduler/framework"

	"github.com/cyclebench/cyclebench/cyclestate_variants"
)

type zone string

func (z zone) Clone() fwk.StateData { return z }

// A clone keeps its values when the original loses them.
func Example() {
	state := cyclestate_variants.All[0].New()
	state.Write("PreFilterZone", zone("west"))
	clone := state.Clone()
	state.Delete("PreFilterZone")

	fmt.Println(state.Read("PreFilterZone"))
	fmt.Println(clone.Read("PreFilterZone"))
	// Output:
	// <nil> not found
	// west <nil>
}

// wrapped forgets to declare Clone, so its clones are no longer wrapped.
type wrapped struct{ cyclestate_variants.State }

func ExampleCheck() {
	fmt.Println(cyclestate_variants.Check(cyclestate_variants.Variant{
		Name: "wrapped",
		New:  func() cyclestate_variants.State { return wrapped{cyclestate_variants.All[0].New()} },
	}))
	// Output:
	// store wrapped: sequences: seed 0: a clone is a *framework.CycleState, want a cyclestate_variants_test.wrapped
}
