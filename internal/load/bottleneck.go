package load

import (
	"fmt"

	"github.com/cyclebench/cyclebench/internal/result"
)

// The places where a pod can wait.
const (
	unsent = iota
	inServer
	queued
	parked
	throttled
	places
)

// waits sums, over the readings, the pods in each place. By Little's law, their shares are those of the time waited.
func (r *Record) waits() (pods [places]float64, total float64) {
	for _, t := range r.traffic {
		s := r.schedulerAt(t.At)
		var now [places]int
		now[queued], now[parked], now[throttled] = s.Queued, s.Parked, s.Throttled
		now[inServer] = max(t.Sent-t.Bound-s.Queued-s.Parked-s.Throttled, 0)
		switch {
		case t.Withheld:
		case t.Saturated && r.Remote:
			now[inServer] += t.Due - t.Sent
		default:
			now[unsent] = t.Due - t.Sent
		}
		for place, count := range now {
			pods[place], total = pods[place]+float64(count), total+float64(count)
		}
	}
	return pods, total
}

// bottleneck names the place where most of the waiting was done.
func (r *Record) bottleneck(strained bool) result.Bottleneck {
	arriving := r.whileArriving()
	s := r.schedulerAt(arriving[len(arriving)-1].At)
	elapsed := max(s.At, 1).Seconds()
	own, server := s.CPU.Seconds()/elapsed, s.ServerCPU.Seconds()/elapsed
	use := fmt.Sprintf("the scheduling loop was busy %.0f%% of the time, and its process used %.1f of %d cores", min(100*s.Busy.Seconds()/elapsed, 100), own, r.Cores)
	if r.Remote {
		use += fmt.Sprintf(", the API server and etcd %.1f", server)
	}
	pods, total := r.waits()
	if !strained {
		return result.Bottleneck{Name: "none", Evidence: use}
	} else if total == 0 {
		return result.Bottleneck{Name: "none", Evidence: "no pod was seen waiting, so this is what a pod takes on its own; " + use}
	}
	most := 0
	for place := range pods {
		if pods[place] > pods[most] {
			most = place
		}
	}
	name, where := "scheduler", "in the scheduler's queue"
	const fullMachine = 0.75
	switch {
	case most == unsent:
		name, where = "generator", "to be sent"
	case most == throttled:
		name, where = "qps", fmt.Sprintf("for the client, which is throttled to %g QPS", s.QPS)
	case most == parked:
		name, where = "capacity", "as unschedulable"
	case most == inServer && r.Remote:
		name, where = "apiserver", "for the API server to create or bind"
	case most == inServer:
		where = "in a cycle or a binding"
	case server > own && server+own > fullMachine*float64(r.Cores):
		name, where = "apiserver", "in the queue of a scheduler that the API server left short of cores"
	}
	return result.Bottleneck{Name: name, Evidence: fmt.Sprintf("%.0f%% of the waiting was %s; %s", 100*pods[most]/total, where, use)}
}
