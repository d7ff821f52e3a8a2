package cyclestate_variants

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
)

func TestStoresConform(t *testing.T) {
	for _, v := range All {
		t.Run(v.Name, func(t *testing.T) {
			if err := Check(v); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestShardFillsACacheLine(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		t.Skip("the padding is sized for 64-bit machines")
	}
	if size := unsafe.Sizeof(shard{}); size != 64 {
		t.Errorf("a shard takes %d bytes, want 64", size)
	}
}

// fault replaces the methods of a flat store for which it has a function.
type fault struct {
	read   func(*flat, fwk.StateKey) (fwk.StateData, error)
	write  func(*flat, fwk.StateKey, fwk.StateData)
	delete func(*flat, fwk.StateKey)
	clone  func(*flat) *flat
}

type faulty struct {
	*flat
	fault fault
}

func (f fault) variant() Variant {
	return Variant{Name: "broken", New: func() State { return faulty{new(flat), f} }}
}

func cloneFlat(s *flat) *flat { return s.Clone().(*flat) }

func (f faulty) Read(key fwk.StateKey) (fwk.StateData, error) {
	if f.fault.read != nil {
		return f.fault.read(f.flat, key)
	}
	return f.flat.Read(key)
}

func (f faulty) Write(key fwk.StateKey, value fwk.StateData) {
	if f.fault.write != nil {
		f.fault.write(f.flat, key, value)
		return
	}
	f.flat.Write(key, value)
}

func (f faulty) Delete(key fwk.StateKey) {
	if f.fault.delete != nil {
		f.fault.delete(f.flat, key)
		return
	}
	f.flat.Delete(key)
}

func (f faulty) Clone() fwk.CycleState {
	if f.fault.clone != nil {
		return faulty{f.fault.clone(f.flat), f.fault}
	}
	return faulty{cloneFlat(f.flat), f.fault}
}

func afterClone(spoil func(*flat)) Variant {
	return fault{clone: func(s *flat) *flat {
		clone := cloneFlat(s)
		spoil(clone)
		return clone
	}}.variant()
}

func TestCheckFindsFaults(t *testing.T) {
	if err := Check(fault{}.variant()); err != nil {
		t.Fatalf("with no fault: %v", err)
	}
	defer func(d time.Duration) { deadlockAfter = d }(deadlockAfter)
	deadlockAfter = 200 * time.Millisecond

	tests := []struct {
		name    string
		variant Variant
		want    string
	}{
		{"ignores deletes", fault{delete: func(*flat, fwk.StateKey) {}}.variant(), "after Delete"},
		{"wraps ErrNotFound", fault{read: func(s *flat, key fwk.StateKey) (fwk.StateData, error) {
			value, err := s.Read(key)
			if err != nil {
				err = fmt.Errorf("wrapped: %w", err)
			}
			return value, err
		}}.variant(), "Err:wrapped"},
		{"clone shares values", fault{clone: func(s *flat) *flat {
			clone, entries := &flat{settings: s.settings}, slices.Clone(s.load())
			clone.entries.Store(&entries)
			return clone
		}}.variant(), "after Clone: Read"},
		{"clone is another type", Variant{New: func() State { return struct{ State }{new(flat)} }}, "a clone is a *cyclestate_variants.flat"},
		{"clone drops a flag", afterClone(func(s *flat) { s.skipPostFilter = false }), "ShouldSkipAllPostFilterPlugins() = false"},
		{"clone drops the parents", afterClone(func(s *flat) { s.groupState = groupState{} }), "() = <nil>"},
		{"clone drops a set", afterClone(func(s *flat) { s.skipPreBind = nil }), "GetSkipPreBindPlugins() = []"},
		{"clone copies a set", afterClone(func(s *flat) { s.skipScore = sets.New(sets.List(s.skipScore)...) }), "SkipScorePlugins is copied"},
		{"panics when nil", Variant{New: All[0].New, Nil: (*faulty)(nil)}, "nil receiver: panic"},
		{"clones under its lock", fault{clone: func(s *flat) *flat {
			s.writing.Lock()
			defer s.writing.Unlock()
			return cloneFlat(s)
		}}.variant(), "re-entrant clone: deadlock"},
		{"writers take no lock", fault{write: func(s *flat, key fwk.StateKey, value fwk.StateData) {
			entries := slices.DeleteFunc(slices.Clone(s.load()), func(e entry) bool { return e.key == key })
			entries = append(entries, entry{key, value})
			runtime.Gosched()
			s.entries.Store(&entries)
		}}.variant(), "concurrent use"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if err := Check(test.variant); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("Check() = %v, want an error with %q", err, test.want)
			}
		})
	}
}
