package audit

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	fwk "k8s.io/kube-scheduler/framework"
)

// A view is a state as one plugin is handed it.
type view struct {
	fwk.CycleState
	record *record
	plugin string
	// read has the keys of the current call. In AddPod and RemovePod, each has the fingerprint of the original's value.
	read map[fwk.StateKey]uint64
}

// call hands a plugin its view for as long as run takes.
func (a *Audit) call(plugin, point string, state fwk.CycleState, run func(fwk.CycleState)) {
	// A plugin may hand its view back to the framework, as preemption does.
	if handed, ok := state.(*view); ok {
		state = handed.CycleState
	}
	r := a.recordOf(state)
	a.mu.Lock()
	r.state = state
	v := r.enter(plugin, point)
	a.mu.Unlock()
	run(v)
	a.mu.Lock()
	defer a.mu.Unlock()
	r.leave(v)
}

// touch takes the lock, and reports the use of a state whose cycle is over.
func (v *view) touch(key fwk.StateKey) (*Audit, *record) {
	r := v.record
	if r.audit.mu.Lock(); r.cycle.ended {
		r.audit.find(Stale, v.plugin, key, r.cycle, caller(), "the state was used after its pod's binding, or failed attempt, had ended")
	}
	return r.audit, r
}

func (v *view) Read(key fwk.StateKey) (fwk.StateData, error) {
	value, err := v.CycleState.Read(key)
	a, r := v.touch(key)
	defer a.mu.Unlock()
	u := a.use(v.plugin, key)
	if u.reads++; err != nil {
		u.misses++
		return value, err
	}
	if _, known := r.writers[key]; !known {
		return value, nil
	}
	if at := (readOf{useOf{v.plugin, key}, r.point}); a.readAt[at] == "" {
		a.readAt[at] = caller()
	}
	switch _, again := v.read[key]; {
	case isParallel(r.point) && r.phase.point == r.point:
		if v.read[key] = 0; !slices.Contains(r.phase.readers[key], v.plugin) {
			r.phase.readers[key] = append(r.phase.readers[key], v.plugin)
		}
	case changesAClone(r.point) && r.original != nil && !again:
		v.read[key] = fingerprint(r.original, key, true)
	}
	return value, nil
}

func (v *view) Write(key fwk.StateKey, value fwk.StateData) {
	v.CycleState.Write(key, value)
	a, r := v.touch(key)
	defer a.mu.Unlock()
	a.use(v.plugin, key).writes++
	source := caller()
	if earlier, known := r.writers[key]; known && earlier.plugin != v.plugin {
		a.find(Collision, v.plugin, key, r.cycle, source, fmt.Sprintf("%s has written this key too, at %s", earlier.plugin, earlier.source))
	}
	r.writers[key] = write{v.plugin, source}
	v.checkSerial(key, "Write")
}

func (v *view) Delete(key fwk.StateKey) {
	v.CycleState.Delete(key)
	a, r := v.touch(key)
	defer a.mu.Unlock()
	a.use(v.plugin, key).deletes++
	delete(r.writers, key)
	v.checkSerial(key, "Delete")
}

func (v *view) checkSerial(key fwk.StateKey, method string) {
	if r := v.record; isParallel(r.point) {
		// That the key has another value now is this same fault.
		delete(r.phase.fingerprints, key)
		r.audit.find(WriteInParallel, v.plugin, key, r.cycle, caller(), method+" from "+r.point+" races with the other workers, and is lost where the state is a clone")
	}
}

func (v *view) Clone() fwk.CycleState {
	clone := v.CycleState.Clone()
	r := v.record.audit.recordOf(clone)
	a, _ := v.touch("")
	defer a.mu.Unlock()
	r.state = clone
	return r.viewFor(v.plugin)
}

// caller is the place outside this package that called a view. It names only the file's own
// folder, since findings get shared.
func caller() string {
	var stack [8]uintptr
	for frames := runtime.CallersFrames(stack[:runtime.Callers(2, stack[:])]); ; {
		frame, more := frames.Next()
		if !more || !strings.Contains(frame.Function, "/internal/audit.") {
			return fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(frame.File)), path.Base(frame.File), frame.Line)
		}
	}
}
