package parallel_variants

import "k8s.io/kubernetes/pkg/scheduler/framework/parallelize"

// chunked trades a channel and a set of new goroutines on every call for having
// no state. The caller only waits, even for one piece. It is upstream's own
// Parallelizer, so as an arm it measures only the cost of swapping a pool in.
type chunked struct{ parallelize.Parallelizer }

func newChunked(workers int) Pool { return chunked{parallelize.NewParallelizer(workers)} }

func (chunked) Close() {}
