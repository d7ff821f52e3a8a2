package bench_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	fwk "k8s.io/kube-scheduler/framework"

	"github.com/cyclebench/cyclebench/cyclestate_variants"
	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/trial"
	"github.com/cyclebench/cyclebench/internal/trial/trialtest"
	"github.com/cyclebench/cyclebench/workloads"
)

// A plain pod stores about 8 keys; 64 shows where a linear search loses.
var (
	storeKeyCounts    = []int{8, 64}
	storeReaderCounts = []int{1, 2, 16}
)

// storeValue is its own clone, like most in-tree plugins' values.
type storeValue struct{ _ int }

func (v *storeValue) Clone() fwk.StateData { return v }

// storeKeys makes keys like the plugins': one prefix, and a spread of lengths.
func storeKeys(prefix string, n int) []fwk.StateKey {
	plugins := []string{"NodePorts", "NodeAffinity", "VolumeBinding", "TaintToleration", "NodeResourcesFit", "InterPodAffinity", "PodTopologySpread", "VolumeRestrictions"}
	keys := make([]fwk.StateKey, n)
	for i := range keys {
		keys[i] = fwk.StateKey(fmt.Sprint(prefix, plugins[i%len(plugins)], i/len(plugins)))
	}
	return keys
}

var storedValue = new(storeValue)

func filledStore(store cyclestate_variants.Variant, keys []fwk.StateKey) fwk.CycleState {
	state := store.New()
	for _, key := range keys {
		state.Write(key, storedValue)
	}
	return state
}

// benchStores runs bench for each key count and store, named name/store=...,
// where name is a format that takes the key count.
func benchStores(b *testing.B, name string, bench func(*testing.B, cyclestate_variants.Variant, []fwk.StateKey)) {
	for _, n := range storeKeyCounts {
		keys := storeKeys("PreFilter", n)
		for _, store := range cyclestate_variants.All {
			b.Run(fmt.Sprintf(name, n)+"/store="+store.Name, func(b *testing.B) {
				b.ReportAllocs()
				bench(b, store, keys)
			})
		}
	}
}

// readStore shares reads among readers, each going round keys. RunParallel
// won't do, as it ties the number of readers to GOMAXPROCS.
func readStore(b *testing.B, state fwk.CycleState, keys []fwk.StateKey, reads, readers int, wantHit bool) {
	var group sync.WaitGroup
	for reader := range readers {
		group.Go(func() {
			next := 0
			for range (reads + reader) / readers {
				if _, err := state.Read(keys[next]); (err == nil) != wantHit {
					b.Errorf("Read(%q) returned error %v", keys[next], err)
					return
				}
				if next++; next == len(keys) {
					next = 0
				}
			}
		})
	}
	group.Wait()
}

// BenchmarkStoreRead reports the wall time per read, over all the readers.
func BenchmarkStoreRead(b *testing.B) {
	for _, result := range []string{"hit", "miss"} {
		for _, readers := range storeReaderCounts {
			name := fmt.Sprintf("result=%s/keys=%%d/readers=%d", result, readers)
			benchStores(b, name, func(b *testing.B, store cyclestate_variants.Variant, keys []fwk.StateKey) {
				state := filledStore(store, keys)
				if result == "miss" {
					keys = storeKeys("PreScore", len(keys))
				}
				b.ResetTimer()
				readStore(b, state, keys, b.N, readers, result == "hit")
			})
		}
	}
}

// BenchmarkStoreWrite times making a state and writing every key once, which is
// how plugins write.
func BenchmarkStoreWrite(b *testing.B) {
	benchStores(b, "keys=%d", func(b *testing.B, store cyclestate_variants.Variant, keys []fwk.StateKey) {
		for b.Loop() {
			filledStore(store, keys)
		}
	})
}

// BenchmarkStoreOverwrite times replacing one value, the worst case for a
// copy-on-write store.
func BenchmarkStoreOverwrite(b *testing.B) {
	benchStores(b, "keys=%d", func(b *testing.B, store cyclestate_variants.Variant, keys []fwk.StateKey) {
		state, key := filledStore(store, keys), keys[len(keys)/2]
		for b.Loop() {
			state.Write(key, storedValue)
		}
	})
}

// BenchmarkStoreClone times what preemption and nominated pods pay per node.
func BenchmarkStoreClone(b *testing.B) {
	benchStores(b, "keys=%d", func(b *testing.B, store cyclestate_variants.Variant, keys []fwk.StateKey) {
		state := filledStore(store, keys)
		for b.Loop() {
			state.Clone()
		}
	})
}

// measuredTraffic is how upstream's plugins use the state of one of the default workload's pods.
func measuredTraffic(b *testing.B) []result.Traffic {
	workload := trialtest.Load(b, "builtin", workloads.Default, map[string]string{"initPods": "1", "measurePods": "20"})
	outcome, err := trial.Run(b.Context(), trial.Spec{Workload: workload, Settings: arm.Settings{Parallelism: 1}, Audit: true}, trial.Hooks{})
	if err != nil {
		b.Fatal(err)
	}
	return outcome.Audit.Traffic
}

// BenchmarkStoreCycle times one pod's use of a state, with the keys and counts that an audit measures.
func BenchmarkStoreCycle(b *testing.B) {
	var written, read []fwk.StateKey
	var reads float64
	for _, use := range measuredTraffic(b) {
		if use.Misses+use.Deletes+use.Clones > 0 {
			b.Fatalf("the mix has no place for %+v", use)
		}
		written = append(written, slices.Repeat([]fwk.StateKey{fwk.StateKey(use.Key)}, int(use.Writes))...)
		// Once for each time that it is read on a node, so that the keys take turns.
		const nodesTried = 500
		read, reads = append(read, slices.Repeat([]fwk.StateKey{fwk.StateKey(use.Key)}, int(use.Reads/nodesTried+0.5))...), reads+use.Reads
	}
	for _, readers := range storeReaderCounts {
		for _, store := range cyclestate_variants.All {
			b.Run(fmt.Sprintf("keys=%d/readers=%d/store=%s", len(written), readers, store.Name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					readStore(b, filledStore(store, written), read, int(reads), readers, true)
				}
				b.ReportMetric(reads, "reads/op")
			})
		}
	}
}
