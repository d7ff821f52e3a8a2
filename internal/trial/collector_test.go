package trial

import (
	"math/rand/v2"
	"testing"
)

func TestTheWatchWaitsOutEachCollectionAndNothingElse(t *testing.T) {
	counts := collectorCounts{finished: 3, pauses: 8}
	watch := watchFromRest(counts)
	for range 10 {
		if watch.mustWait(counts) {
			t.Fatalf("waits at rest: %+v", counts)
		}
		counts.pauses++
		for range 2 {
			if !watch.mustWait(counts) {
				t.Fatalf("does not wait in a collection: %+v", counts)
			}
		}
		counts.pauses++
		counts.finished++
	}
}

func TestTheWatchGetsOverThirdPauses(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var watch collectorWatch
		var counts collectorCounts
		// Each look may come at any point of any later collection.
		for range 20 {
			waited := watch.mustWait(counts)
			collections := random.Int64N(3)
			counts = collectorCounts{counts.finished + collections, counts.pauses + 2*collections + random.Int64N(2)}
			if waited && collections > 0 && watch.mustWait(counts) {
				t.Fatalf("seed %d: waits for a second collection", seed)
			}
		}
		for range 2 {
			watch.mustWait(counts)
			counts = collectorCounts{counts.finished + 1, counts.pauses + 2}
		}
		if watch.mustWait(counts) || !watch.mustWait(collectorCounts{counts.finished, counts.pauses + 1}) {
			t.Fatalf("seed %d: still misled at %+v", seed, counts)
		}
	}
}
