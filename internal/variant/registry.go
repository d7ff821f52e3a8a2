// Package variant is the registry of stores, pools and runners, and installs them into a scheduler.
//
// It is the harness's only link to the variant packages. A build tag leaves each kind out, so a
// Kubernetes change that breaks one kind does not stop a comparison that does not use it.
package variant

import (
	"fmt"
	"slices"

	"k8s.io/kubernetes/pkg/scheduler"

	"github.com/cyclebench/cyclebench/internal/seam"
)

// A Registry lists the variants that arms can name. Its zero value has none.
type Registry struct {
	Stores, Pools []Variant
	RunnerNames   []string
	// installRunners takes several names, because runners combine.
	installRunners func(target Target, names []string) ([]CacheCounter, error)
}

// A Variant is a store or a pool.
type Variant struct {
	Name    string
	Install func(Target) error
}

// A Target is a scheduler that is built and not yet running.
type Target struct {
	Scheduler   *scheduler.Scheduler
	WorkerCount int
	// Fail receives the errors that occur once pods are being scheduled.
	Fail func(error)
	// OnStop registers a function to call after the scheduler has stopped.
	OnStop func(cleanup func())
}

// A CacheCounter counts the lookups and hits of a runner's result cache.
type CacheCounter interface {
	CacheUse() (lookups, hits int64)
}

// A Selection names the variants of one scheduler. An empty field keeps upstream's own.
type Selection struct {
	Store, Pool string
	Runners     []string
}

// builtinLoaders has a function from each file of this package that the build tags include.
var builtinLoaders []func(*Registry)

// NewBuiltinRegistry returns the variants that this build has.
func NewBuiltinRegistry() (registry Registry) {
	for _, load := range builtinLoaders {
		load(&registry)
	}
	return registry
}

// ListExclusionTags returns the build tags that leave out each kind of variant that no selection uses.
func ListExclusionTags(selections []Selection) (tags []string) {
	if !slices.ContainsFunc(selections, func(s Selection) bool { return s.Store != "" }) {
		tags = append(tags, "nostores")
	}
	if !slices.ContainsFunc(selections, func(s Selection) bool { return s.Pool != "" }) {
		tags = append(tags, "nopools")
	}
	if !slices.ContainsFunc(selections, func(s Selection) bool { return len(s.Runners) > 0 }) {
		tags = append(tags, "norunners")
	}
	return tags
}

// Install swaps in the pool, then the runners, then the store: each needs the frameworks before the next wraps them.
func (r Registry) Install(target Target, selection Selection) (caches []CacheCounter, err error) {
	if err := installByName(target, "pool", r.Pools, selection.Pool); err != nil {
		return nil, err
	}
	for _, name := range selection.Runners {
		if !slices.Contains(r.RunnerNames, name) {
			return nil, newMissingError("runner", name)
		}
	}
	if len(selection.Runners) > 0 {
		if caches, err = r.installRunners(target, selection.Runners); err != nil {
			return nil, err
		}
	}
	return caches, installByName(target, "store", r.Stores, selection.Store)
}

func installByName(target Target, kind string, variants []Variant, name string) error {
	if name == "" {
		return nil
	}
	index := slices.IndexFunc(variants, func(v Variant) bool { return v.Name == name })
	if index < 0 {
		return newMissingError(kind, name)
	}
	return variants[index].Install(target)
}

// newMissingError skips the trial: another commit of the harness may lack a variant.
func newMissingError(kind, name string) error {
	return seam.Unsupported(fmt.Sprintf("this build of cyclebench has no %s %q", kind, name))
}
