package trial

import (
	"bytes"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"time"

	"github.com/cyclebench/cyclebench/internal/flame"
)

// Sampled sparsely, so that they disturb the CPU profile of the same trial little.
const (
	mutexFraction = 10
	blockRate     = 100 * time.Microsecond
)

// A profiler covers the measured phases alone.
type profiler struct {
	profiles flame.Set
	// cpu is nil between phases.
	cpu    *bytes.Buffer
	before map[string][]byte
}

func newProfiler() *profiler { return &profiler{profiles: flame.Set{}} }

func (p *profiler) start() (err error) {
	if p.before, err = cumulativeProfiles(); err != nil {
		return err
	}
	cpu := &bytes.Buffer{}
	if err := pprof.StartCPUProfile(cpu); err != nil {
		return err
	}
	p.cpu = cpu
	runtime.SetMutexProfileFraction(mutexFraction)
	runtime.SetBlockProfileRate(int(blockRate))
	return nil
}

// abandon turns profiling off, if it is on.
func (p *profiler) abandon() {
	if p != nil && p.cpu != nil {
		runtime.SetMutexProfileFraction(0)
		runtime.SetBlockProfileRate(0)
		pprof.StopCPUProfile()
		p.cpu = nil
	}
}

func (p *profiler) stop() error {
	cpu := p.cpu
	p.abandon()
	raw, err := cumulativeProfiles()
	if err != nil {
		return err
	}
	raw[flame.CPU] = cpu.Bytes()
	phase, err := flame.Parse(raw)
	if err != nil {
		return err
	}
	before, err := flame.Parse(p.before)
	if err != nil {
		return err
	}
	for kind := range before {
		if phase[kind], err = flame.Delta(before[kind], phase[kind]); err != nil {
			return err
		}
	}
	return p.profiles.Add(phase)
}

func cumulativeProfiles() (map[string][]byte, error) {
	// The allocation profile is as of the last collection.
	runtime.GC()
	raw := map[string][]byte{}
	for _, kind := range []string{flame.Allocs, flame.Mutex, flame.Block} {
		var encoded bytes.Buffer
		if err := pprof.Lookup(kind).WriteTo(&encoded, 0); err != nil {
			return nil, err
		}
		raw[kind] = encoded.Bytes()
	}
	return raw, nil
}

func (p *profiler) encode() (map[string][]byte, error) {
	raw := map[string][]byte{}
	for kind, profile := range p.profiles {
		var encoded bytes.Buffer
		if err := profile.Write(&encoded); err != nil {
			return nil, err
		}
		raw[kind] = encoded.Bytes()
	}
	return raw, nil
}

func (t *trial) stopTrace() {
	if t.tracing != nil {
		trace.Stop()
		t.outcome.Trace, t.tracing = t.tracing.Bytes(), nil
	}
}

// An ownProfile is a CPU profile that the workload's steps start and stop.
type ownProfile struct {
	name string
	// cpu is nil while none is being taken.
	cpu *bytes.Buffer
}

func (t *trial) startOwnProfile(name string) error {
	if !t.OwnProfiles {
		return nil
	}
	t.ownProfile = ownProfile{name, &bytes.Buffer{}}
	return pprof.StartCPUProfile(t.ownProfile.cpu)
}

func (t *trial) stopOwnProfile() {
	if t.ownProfile.cpu == nil {
		return
	}
	pprof.StopCPUProfile()
	if t.outcome.OwnProfiles == nil {
		t.outcome.OwnProfiles = map[string][]byte{}
	}
	t.outcome.OwnProfiles[t.ownProfile.name], t.ownProfile = t.ownProfile.cpu.Bytes(), ownProfile{}
}
