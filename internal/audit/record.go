package audit

import (
	"cmp"
	"maps"
	"strings"

	fwk "k8s.io/kube-scheduler/framework"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/seam"
)

// recordKey is where a state carries its record, so that a clone of the state gets a clone of that.
const recordKey fwk.StateKey = "cyclebench/audit"

// A record is what is known of one state. Its methods need the audit's lock, but for Clone.
type record struct {
	audit *Audit
	cycle *cycle
	state fwk.CycleState
	// original is the state that this one was cloned from, if any.
	original fwk.CycleState
	writers  map[fwk.StateKey]write
	// views last, so that a plugin sees one state throughout a cycle.
	views map[string]*view
	// point is the extension point of the call that is going on.
	point string
	phase phase
}

type write struct{ plugin, source string }

// A phase is a run of Filter calls, or of Score calls, during which no value may change.
type phase struct {
	point        string
	fingerprints map[fwk.StateKey]uint64
	// readers has the plugins that have read each key since it was checked, and calls counts each plugin's.
	readers map[fwk.StateKey][]string
	calls   map[string]int
}

func (a *Audit) recordOf(state fwk.CycleState) *record {
	if data, err := state.Read(recordKey); err == nil {
		return data.(*record)
	}
	r := &record{audit: a, cycle: &cycle{}, state: state, writers: map[fwk.StateKey]write{}, views: map[string]*view{}}
	state.Write(recordKey, r)
	return r
}

func (r *record) Clone() fwk.StateData {
	r.audit.mu.Lock()
	defer r.audit.mu.Unlock()
	for key, w := range r.writers {
		r.audit.use(w.plugin, key).clones++
	}
	return &record{audit: r.audit, cycle: r.cycle, original: r.state, writers: maps.Clone(r.writers), views: map[string]*view{}}
}

func isParallel(point string) bool { return point == filter || point == score }

func changesAClone(point string) bool { return point == addPod || point == removePod }

func fingerprint(state fwk.CycleState, key fwk.StateKey, despiteLock bool) uint64 {
	// A key that is gone has the fingerprint of nil.
	value, _ := state.Read(key)
	return seam.Fingerprint(value, despiteLock)
}

// enter starts a plugin's call, and returns the state to hand it.
func (r *record) enter(plugin, point string) *view {
	if r.point = point; r.phase.point != point {
		r.endPhase(r.state)
		if isParallel(point) {
			r.phase = phase{point, map[fwk.StateKey]uint64{}, map[fwk.StateKey][]string{}, map[string]int{}}
			for key := range r.writers {
				r.phase.fingerprints[key] = fingerprint(r.state, key, false)
			}
		}
	}
	v := r.viewFor(plugin)
	clear(v.read)
	return v
}

func (r *record) viewFor(plugin string) *view {
	if r.views[plugin] == nil {
		r.views[plugin] = &view{CycleState: r.state, record: r, plugin: plugin, read: map[fwk.StateKey]uint64{}}
	}
	return r.views[plugin]
}

// leave ends a call. Only a plugin's first calls of a phase are checked one by one, since a
// fingerprint can cost as much as the whole phase; its end catches the rest.
func (r *record) leave(v *view) {
	const checkedCalls = 2
	switch point := r.point; {
	case isParallel(point) && r.phase.point == point:
		r.phase.calls[v.plugin]++
		for key := range v.read {
			if _, suspect := r.audit.unsolved[key]; suspect || r.phase.calls[v.plugin] <= checkedCalls {
				r.checkUnchanged(r.state, key)
			}
		}
	case changesAClone(point) && r.original != nil:
		for key, before := range v.read {
			if fingerprint(r.original, key, true) != before {
				r.audit.find(AliasedClone, v.plugin, key, r.cycle, r.audit.readAt[readOf{useOf{v.plugin, key}, point}],
					point+" on a clone changed the original too: the value's Clone must copy what "+point+" changes")
			}
		}
	}
	r.point = ""
}

func (r *record) endPhase(state fwk.CycleState) {
	for key := range r.phase.fingerprints {
		r.checkUnchanged(state, key)
	}
	r.phase = phase{}
}

// checkUnchanged blames whoever has read the key since its last check. If that is several, the key
// is checked after every call from then on, to tell them apart.
func (r *record) checkUnchanged(state fwk.CycleState, key fwk.StateKey) {
	before, known := r.phase.fingerprints[key]
	readers := r.phase.readers[key]
	delete(r.phase.readers, key)
	if !known || fingerprint(state, key, false) == before {
		return
	}
	delete(r.phase.fingerprints, key)
	plugin, detail := r.writers[key].plugin, "the value changed during "+r.phase.point+", where all workers share it, and has no lock of its own"
	if len(readers) > 1 && r.audit.solved[key] {
		return
	} else if len(readers) > 1 {
		r.audit.unsolved[key] = result.Finding{
			Kind: Mutated, Plugin: plugin, Key: string(key), Pod: r.cycle.pod, Source: r.writers[key].source,
			Detail: detail + "; this plugin wrote it, and one of " + strings.Join(readers, ", ") + " changed it",
		}
		return
	} else if len(readers) == 1 {
		plugin = readers[0]
	}
	delete(r.audit.unsolved, key)
	source := cmp.Or(r.audit.readAt[readOf{useOf{plugin, key}, r.phase.point}], r.writers[key].source)
	r.audit.find(Mutated, plugin, key, r.cycle, source, detail)
	r.audit.solved[key] = true
}
