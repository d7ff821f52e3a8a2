// Package parallel_variants holds interchangeable implementations of the
// Kubernetes scheduler's Parallelizer, the pool that filters and scores nodes.
//
// Every pool keeps upstream's contract. Until runs each piece at most once and
// returns when none is running. It polls the context before each piece and
// skips the rest once that is cancelled. Calls may overlap and nest. Each call
// adds the number of workers it may use to the scheduler_goroutines gauge, so
// the scheduler's metrics.Register must have run.
//
// No pool recovers a panic. On a worker it ends the process, as upstream. In
// the pools whose caller runs pieces too, it may instead unwind the caller,
// without waiting for the other workers.
//
// [All] lists the pools, and [Check] tests one.
package parallel_variants

import fwk "k8s.io/kube-scheduler/framework"

// Pool is a Parallelizer that may own goroutines. Pools can be compared with ==.
type Pool interface {
	fwk.Parallelizer
	// Close stops any workers that outlive a call and waits for them. It may be
	// called again, and Until still works afterwards.
	Close()
}

// Variant is one implementation of [Pool].
type Variant struct {
	// Name is the value of the pool= setting.
	Name string
	// Summary describes the pool in one line of help text.
	Summary string
	// New returns a pool that runs at most workers pieces of one call at a
	// time. Like upstream's parallelism, workers must be positive.
	New func(workers int) Pool
	// Serial marks a pool that runs a call's pieces one after another. Check
	// requires of any other that blocked pieces overlap.
	Serial bool
}

// All lists every pool, upstream's first.
var All = []Variant{
	{Name: "chunked", Summary: "upstream's own: new goroutines take chunks from a channel", New: newChunked},
	{Name: "perpiece", Summary: "new goroutines take single pieces from a channel", New: newPerPiece},
	{Name: "serial", Summary: "a loop on the calling goroutine", New: newSerial, Serial: true},
	{Name: "static", Summary: "an even share for each worker, fixed in advance", New: newStatic},
	{Name: "atomic", Summary: "workers take batches from a shared cursor", New: newAtomic},
	{Name: "stealing", Summary: "even shares, and idle workers steal from the others", New: newStealing},
	{Name: "persistent", Summary: "a shared cursor, with workers that outlive the call", New: newPersistent},
}
