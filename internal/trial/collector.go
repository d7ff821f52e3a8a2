package trial

import (
	"os"
	"runtime"
	"runtime/metrics"
)

var garbage []byte

// enterCollectorCycle brings the heap to a given point between two collections. A trial holds
// only a few, so trials that all started at one point would all repeat one rounding error.
func enterCollectorCycle(phase float64) collectorWatch {
	runtime.GC()
	watch := watchFromRest(readCollector())
	heap := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	goal, live := heap[0].Value.Uint64(), heap[1].Value.Uint64()
	// With GOGC=off there is no cycle to speak of.
	const longestCycle = 8 << 30
	if goal < live || goal-live > longestCycle {
		return watch
	}
	// One whole cycle more, so that the pages that the heap grows into are mapped by now.
	const piece = 16 << 10
	for made := 0.0; made < (1+phase)*float64(goal-live); made += piece {
		garbage = make([]byte, piece)
		for i := 0; i < piece; i += os.Getpagesize() {
			garbage[i] = 1
		}
	}
	return watch
}

// collectorCounts are the collections that have finished, and the pauses that all have made.
type collectorCounts struct{ finished, pauses int64 }

func readCollector() collectorCounts {
	samples := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}, {Name: "/sched/pauses/total/gc:seconds"}}
	metrics.Read(samples)
	counts := collectorCounts{finished: int64(samples[0].Value.Uint64())}
	for _, inBucket := range samples[1].Value.Float64Histogram().Counts {
		counts.pauses += int64(inBucket)
	}
	return counts
}

// A collectorWatch tells when a process can be stopped. The collector paces itself by the wall clock:
// stopped in a collection, it mistimes the next few, and on a small machine takes every core to catch up.
//
// A collection pauses the program as it starts and as it ends, so a spare pause means that one is under
// way. Rarely, one needs a third; that costs a wait for the end of the next, and is then allowed for.
type collectorWatch struct {
	sparePauses int64
	// awaited is the number of the collection under way, or 0.
	awaited int64
}

func watchFromRest(now collectorCounts) collectorWatch {
	return collectorWatch{sparePauses: now.pauses - 2*now.finished}
}

func (w *collectorWatch) mustWait(now collectorCounts) bool {
	if rested := watchFromRest(now); rested.sparePauses <= w.sparePauses || w.awaited != 0 && now.finished >= w.awaited {
		*w = rested
		return false
	}
	w.awaited = now.finished + 1
	return true
}
