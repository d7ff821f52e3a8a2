// Package cyclestate_variants holds interchangeable implementations of the
// Kubernetes scheduler's CycleState, the store in which plugins keep data for
// one pod's scheduling cycle.
//
// A cycle writes a handful of keys from one goroutine and then reads them
// thousands of times from many. As upstream, Read, Write, Delete and Clone are
// safe for concurrent use, and the setters are not.
//
// [All] lists the stores, and [Check] tests one against upstream's.
package cyclestate_variants

import fwk "k8s.io/kube-scheduler/framework"

// State is a CycleState with the methods that upstream declares only on its
// concrete type, so that it can stand in for that type.
type State interface {
	fwk.CycleState
	groupMethods

	SetRecordPluginMetrics(bool)
	SetSkipAllPostFilterPlugins(bool)
}

// Variant is one implementation of [State].
type Variant struct {
	// Name is the value of the store= setting.
	Name string
	// Summary describes the store in one line of help text.
	Summary string
	// New returns an empty state.
	New func() State
	// Nil is a nil pointer of the type that New returns. If it is set, Check
	// tries the methods that upstream allows on a nil receiver.
	Nil State
}

// All lists every store, upstream's first.
var All = []Variant{
	variant[syncMap]("syncmap", "upstream's own: a sync.Map"),
	variant[rwMutex]("rwmutex", "one map behind a read-write lock"),
	variant[sharded]("sharded", "16 locked maps, chosen by the key's hash"),
	variant[flat]("flat", "a copy-on-write slice, searched without a lock"),
}

// variant describes a store whose zero value is an empty state.
func variant[T any, P interface {
	*T
	State
}](name, summary string) Variant {
	return Variant{Name: name, Summary: summary, New: func() State { return P(new(T)) }, Nil: P(nil)}
}
