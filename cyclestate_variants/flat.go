package cyclestate_variants

import (
	"slices"
	"sync"
	"sync/atomic"

	fwk "k8s.io/kube-scheduler/framework"
)

// flat trades time that grows with the number of keys for reads that hash
// nothing and write nothing: they scan an immutable slice, which writers
// replace. It suits the handful of keys that a cycle has, and loses to a map
// when there are dozens or they are often overwritten.
type flat struct {
	entries atomic.Pointer[[]entry]
	writing sync.Mutex
	settings
}

type entry struct {
	key   fwk.StateKey
	value fwk.StateData
}

// usualKeys is room for what the default plugins store for a plain pod.
const usualKeys = 8

func (s *flat) load() []entry {
	if entries := s.entries.Load(); entries != nil {
		return *entries
	}
	return nil
}

func indexOf(entries []entry, key fwk.StateKey) int {
	for i := range entries {
		if entries[i].key == key {
			return i
		}
	}
	return -1
}

func (s *flat) Read(key fwk.StateKey) (fwk.StateData, error) {
	entries := s.load()
	if i := indexOf(entries, key); i >= 0 {
		return entries[i].value, nil
	}
	return nil, fwk.ErrNotFound
}

func (s *flat) Write(key fwk.StateKey, value fwk.StateData) {
	s.writing.Lock()
	defer s.writing.Unlock()
	entries := s.load()
	if entries == nil {
		entries = make([]entry, 0, usualKeys)
	}
	if i := indexOf(entries, key); i >= 0 {
		entries = slices.Clone(entries)
		entries[i].value = value
	} else {
		// A new key needs no copy: no reader looks past the length it loaded.
		entries = append(entries, entry{key, value})
	}
	s.entries.Store(&entries)
}

func (s *flat) Delete(key fwk.StateKey) {
	s.writing.Lock()
	defer s.writing.Unlock()
	entries := s.load()
	if i := indexOf(entries, key); i >= 0 {
		rest := slices.Concat(entries[:i], entries[i+1:])
		s.entries.Store(&rest)
	}
}

func (s *flat) Clone() fwk.CycleState {
	if s == nil {
		return nil
	}
	entries := slices.Clone(s.load())
	for i := range entries {
		entries[i].value = entries[i].value.Clone()
	}
	clone := &flat{settings: s.settings}
	clone.entries.Store(&entries)
	return clone
}

func (s *flat) ShouldRecordPluginMetrics() bool { return s != nil && s.recordMetrics }

func (s *flat) SetRecordPluginMetrics(record bool) {
	if s != nil {
		s.recordMetrics = record
	}
}
