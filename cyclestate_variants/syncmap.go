package cyclestate_variants

import "k8s.io/kubernetes/pkg/scheduler/framework"

// syncMap trades a hash on every read and allocations on every write for reads
// that take no lock, at any number of keys. It is upstream's own type, so as an
// arm it measures only the cost of swapping a store in.
type syncMap = framework.CycleState
