package seam

import (
	"hash/maphash"
	"math"
	"reflect"
	"regexp"
	"sync"

	fwk "k8s.io/kube-scheduler/framework"
)

// Fingerprint sums up all the memory that a value leads to, so that a change to any of it shows.
// It leaves out what may change safely: atomics, and structs that have a lock of their own. With
// despiteLock, it does look at atomics, and into the value itself when that is such a struct.
func Fingerprint(value fwk.StateData, despiteLock bool) uint64 {
	f := fingerprinter{seen: map[place]bool{}, despiteLock: despiteLock}
	if t := reflect.TypeOf(value); despiteLock && t != nil && t.Kind() == reflect.Pointer {
		f.unlocked = t.Elem()
	}
	own := f.inline(reflect.ValueOf(value))
	return own + f.sum
}

// A fingerprinter hashes a reference by its address, and adds up what references lead to. That
// makes the result independent of the order of maps, and ends cycles.
type fingerprinter struct {
	sum         uint64
	seen        map[place]bool
	despiteLock bool
	unlocked    reflect.Type
}

type place struct {
	address uintptr
	length  int
	of      reflect.Type
}

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

func (f *fingerprinter) inline(v reflect.Value) (hash uint64) {
	switch kind := v.Kind(); {
	case !v.IsValid():
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return math.Float64bits(v.Float())
	case kind == reflect.Bool && v.Bool():
		return 1
	case kind == reflect.String:
		return maphash.String(seed, v.String())
	case kind == reflect.Interface:
		return f.inline(v.Elem())
	case kind == reflect.Array:
		return f.elements(v)
	case kind == reflect.Struct && (v.Type() == f.unlocked || f.despiteLock && v.Type().PkgPath() == "sync/atomic" || !isOffLimits(v.Type())):
		for _, field := range v.Fields() {
			hash = mix(hash, f.inline(field))
		}
	case kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Slice:
		return f.reference(v)
	}
	return hash
}

func (f *fingerprinter) elements(v reflect.Value) (hash uint64) {
	for i := range v.Len() {
		hash = mix(hash, f.inline(v.Index(i)))
	}
	return hash
}

func (f *fingerprinter) reference(v reflect.Value) uint64 {
	at := place{address: v.Pointer(), of: v.Type()}
	if v.Kind() == reflect.Slice {
		at.length = v.Len()
	}
	address := mix(uint64(at.address), uint64(at.length))
	if v.IsNil() || f.seen[at] {
		return address
	}
	f.seen[at] = true
	var content uint64
	switch v.Kind() {
	case reflect.Pointer:
		content = f.inline(v.Elem())
	case reflect.Slice:
		content = f.elements(v)
	default:
		for entry := v.MapRange(); entry.Next(); {
			content += mix(f.inline(entry.Key()), f.inline(entry.Value()))
		}
	}
	f.sum += mix(address, content)
	return address
}

// machinery matches, as package and name, the types that a value may point to but that are not a cycle's own: the
// scheduler, its clients and logs, and the runtime's means of sharing.
var machinery = regexp.MustCompile(`^((sync|sync/atomic|context|internal/[a-z/]+) |time Location$|k8s\.io/kubernetes/pkg/scheduler/framework NodeInfo$|` +
	`(go\.opentelemetry\.io|k8s\.io/client-go|k8s\.io/klog|github\.com/go-logr|github\.com/prometheus|k8s\.io/kubernetes/pkg/scheduler/(backend|framework/runtime))[/ ])`)

var offLimits sync.Map

func isOffLimits(t reflect.Type) bool {
	if known, ok := offLimits.Load(t); ok {
		return known.(bool)
	}
	off := machinery.MatchString(t.PkgPath() + " " + t.Name())
	for field := range t.Fields() {
		guard := field.Type
		if guard.Kind() == reflect.Pointer {
			guard = guard.Elem()
		}
		off = off || guard == reflect.TypeFor[sync.Mutex]() || guard == reflect.TypeFor[sync.RWMutex]() || guard == reflect.TypeFor[sync.Once]() || guard == reflect.TypeFor[sync.Locker]()
	}
	offLimits.Store(t, off)
	return off
}
