package cyclestate_variants

import (
	"hash/maphash"

	fwk "k8s.io/kube-scheduler/framework"
)

// sharded trades a second hash on every access, a larger state and a map for
// nearly every key for locks that different keys seldom share. That helps
// writers. It does little for the filter workers, who all read the same few
// keys and so meet at the same locks.
type sharded struct {
	shards [16]shard
	settings
}

// shard is padded to a 64-byte cache line, so that neighbours' locks don't
// contend.
type shard struct {
	lockedMap
	_ [32]byte
}

var shardSeed = maphash.MakeSeed()

func (s *sharded) shard(key fwk.StateKey) *shard {
	return &s.shards[maphash.String(shardSeed, string(key))%uint64(len(s.shards))]
}

func (s *sharded) Read(key fwk.StateKey) (fwk.StateData, error) { return s.shard(key).Read(key) }
func (s *sharded) Write(key fwk.StateKey, value fwk.StateData)  { s.shard(key).Write(key, value) }
func (s *sharded) Delete(key fwk.StateKey)                      { s.shard(key).Delete(key) }

func (s *sharded) Clone() fwk.CycleState {
	if s == nil {
		return nil
	}
	clone := &sharded{settings: s.settings}
	for i := range s.shards {
		clone.shards[i].values = s.shards[i].cloneValues()
	}
	return clone
}

func (s *sharded) ShouldRecordPluginMetrics() bool { return s != nil && s.recordMetrics }

func (s *sharded) SetRecordPluginMetrics(record bool) {
	if s != nil {
		s.recordMetrics = record
	}
}
