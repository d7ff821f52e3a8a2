package cyclestate_variants

import (
	"maps"
	"sync"

	fwk "k8s.io/kube-scheduler/framework"
)

// rwMutex trades parallel reads for cheap writes and simplicity: one map behind
// one lock. Readers don't wait for each other, but each updates the lock's
// counter twice, so its cache line moves between all the cores that filter.
type rwMutex struct {
	lockedMap
	settings
}

func (s *rwMutex) ShouldRecordPluginMetrics() bool { return s != nil && s.recordMetrics }

func (s *rwMutex) SetRecordPluginMetrics(record bool) {
	if s != nil {
		s.recordMetrics = record
	}
}

func (s *rwMutex) Clone() fwk.CycleState {
	if s == nil {
		return nil
	}
	return &rwMutex{values: s.cloneValues(), settings: s.settings}
}

// lockedMap is a map behind a read-write lock, allocated on the first write.
type lockedMap struct {
	mu     sync.RWMutex
	values map[fwk.StateKey]fwk.StateData
}

func (m *lockedMap) Read(key fwk.StateKey) (fwk.StateData, error) {
	m.mu.RLock()
	value, ok := m.values[key]
	m.mu.RUnlock()
	if !ok {
		return nil, fwk.ErrNotFound
	}
	return value, nil
}

func (m *lockedMap) Write(key fwk.StateKey, value fwk.StateData) {
	m.mu.Lock()
	if m.values == nil {
		m.values = map[fwk.StateKey]fwk.StateData{}
	}
	m.values[key] = value
	m.mu.Unlock()
}

func (m *lockedMap) Delete(key fwk.StateKey) {
	m.mu.Lock()
	delete(m.values, key)
	m.mu.Unlock()
}

func (m *lockedMap) cloneValues() map[fwk.StateKey]fwk.StateData {
	m.mu.RLock()
	values := maps.Clone(m.values)
	m.mu.RUnlock()
	// A value's Clone is plugin code and may use the state, so it runs unlocked.
	for key, value := range values {
		values[key] = value.Clone()
	}
	return values
}
