package seam

import (
	"k8s.io/kubernetes/pkg/scheduler"
	schedulercache "k8s.io/kubernetes/pkg/scheduler/backend/cache"

	"github.com/cyclebench/cyclebench/internal/kube"
)

// NextStart returns the address of the index at which the scheduler's next search begins.
func NextStart(sched *scheduler.Scheduler) (*int, error) {
	return field[int](sched, kube.AlgorithmPath+"nextStartNodeIndex")
}

// Snapshot returns the address of the view of the cluster that SchedulePod searches.
func Snapshot(sched *scheduler.Scheduler) (**schedulercache.Snapshot, error) {
	return field[*schedulercache.Snapshot](sched, kube.AlgorithmPath+"nodeInfoSnapshot")
}
