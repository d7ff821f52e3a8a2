package workloads

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// Resolve makes a workload of each entry. Params override the parameters of those names, with
// values in YAML; a name that none of the entries has is an error. An entry that cannot be run as
// written is no error, but a workload with Skip set.
func Resolve(entries []Entry, params map[string]string) ([]*Workload, error) {
	if err := checkOverrides(entries, params); err != nil {
		return nil, err
	}
	// Every entry is planned before any is rendered, so that a refusal comes quickly.
	builders := make([]*builder, len(entries))
	for i, e := range entries {
		builders[i] = newBuilder(e, params)
		if err := builders[i].absorbSkip(builders[i].plan()); err != nil {
			return nil, err
		}
	}
	workloads := make([]*Workload, len(entries))
	for i, b := range builders {
		if err := b.absorbSkip(b.render()); err != nil {
			return nil, err
		}
		workloads[i] = b.workload
	}
	return workloads, nil
}

func checkOverrides(entries []Entry, params map[string]string) error {
	valid := map[string]bool{}
	for _, e := range entries {
		if e.testCase == nil {
			return fmt.Errorf("the entry %q did not come from Open", e.Name)
		}
		maps.Copy(valid, e.testCase.uses)
		for _, name := range e.variant.paramNames() {
			valid[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if valid[name] {
			continue
		}
		if len(valid) == 0 {
			return fmt.Errorf("--param %s: the selected workloads have no parameters", name)
		}
		return fmt.Errorf("--param %s: no such parameter; the selected workloads have %s",
			name, strings.Join(slices.Sorted(maps.Keys(valid)), ", "))
	}
	return nil
}

// A builder turns one entry into a workload.
type builder struct {
	scope
	tallies
	entry    Entry
	workload *Workload
	// at is the op in hand.
	at yamlfile.Node
	// known has the namespaces that exist by now.
	known map[string]bool
	// batches are the objects still to be made from files.
	batches []*batch
}

func newBuilder(e Entry, overrides map[string]string) *builder {
	c := e.testCase
	w := &Workload{Name: e.Name, Notes: slices.Clone(c.notes), Histograms: c.histograms, Threshold: e.threshold()}
	if gates := e.mergeGates(); len(gates) > 0 {
		w.Gates = gates
	}
	return &builder{
		variant: e.variant, overrides: overrides, derived: map[string]int{},
		tallies:  newTallies(),
		entry:    e,
		workload: w,
		known:    map[string]bool{},
	}
}

func (e Entry) mergeGates() map[string]bool {
	gates := map[string]bool{}
	maps.Copy(gates, e.testCase.gates)
	maps.Copy(gates, e.variant.gates)
	// The scheduler_perf of 1.36 turns batching off, unless the file names it or emulates 1.33, which lacks the gate.
	_, namesBatching := gates["OpportunisticBatching"]
	hasHints, namesHints := gates["SchedulerQueueingHints"]
	if e.variant.upstreamMinor == 36 && !namesBatching && (hasHints || !namesHints) {
		gates["OpportunisticBatching"] = false
	}
	return gates
}

// A skipError says why a workload, though well-formed, cannot be run.
type skipError struct{ reason string }

func (e *skipError) Error() string { return e.reason }

// noteCustomKind takes the kinds in the order that the workload makes them.
func (b *builder) noteCustomKind(kind schema.GroupVersionKind) error {
	switch {
	case scheme.Scheme.IsGroupRegistered(kind.Group):
	case kind.GroupKind() == schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}:
		b.workload.NeedsServer = "the workload installs a CustomResourceDefinition"
	case b.workload.NeedsServer == "":
		return &skipError{fmt.Sprintf("needs %s %s, which takes a CustomResourceDefinition: install it with an earlier createAny", kind.GroupVersion(), kind.Kind)}
	}
	return nil
}

// absorbSkip marks the workload as skipped if that is what err calls for, and otherwise returns it.
func (b *builder) absorbSkip(err error) error {
	skip, ok := errors.AsType[*skipError](err)
	if !ok {
		return err
	}
	b.workload.Skip, b.workload.Steps, b.batches = skip.reason, nil, nil
	return nil
}

// plan makes the steps, without the objects that come from files, and checks the limits.
func (b *builder) plan() (err error) {
	c := b.entry.testCase
	if len(c.skips) > 0 {
		return &skipError{strings.Join(c.skips, "; ")}
	}
	for _, op := range c.ops {
		b.at = op.at
		if err := op.plan(b); err != nil {
			return err
		}
	}
	if err := b.entry.checkUnused(); err != nil {
		return err
	}
	if c.config.path != "" {
		b.workload.MockExtender = c.suite.mockExtender
		if b.workload.SchedulerConfig, err = c.suite.load(c.config); err != nil {
			return err
		}
	}
	// A skip outranks an error: pods written for a removed API may have fields that went with it.
	var first error
	for _, batch := range b.batches {
		err := batch.probe(c.suite, &b.tallies)
		if err == nil {
			err = b.noteCustomKind(batch.made)
		}
		if _, skip := errors.AsType[*skipError](err); skip {
			return err
		}
		if first == nil {
			first = err
		}
	}
	return first
}

func (b *builder) render() error {
	for _, batch := range b.batches {
		if err := batch.render(); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) add(step Step) {
	step.Origin = b.at.Origin()
	b.workload.Steps = append(b.workload.Steps, step)
}

// index is the number of the next step. Each op gives one step, and a set of pods one for each of
// its namespaces, so it equals the number in upstream's default names.
func (b *builder) index() int { return len(b.workload.Steps) }

// useNamespace returns name or, without one, the next step's own namespace. Either exists from now on.
func (b *builder) useNamespace(name string) string {
	if name == "" {
		name = fmt.Sprintf("namespace-%d", b.index())
	}
	b.known[name] = true
	return name
}

// count returns a count setting's value, once it is within the limit of t.
func (b *builder) count(s *setting[amount], t *tally) (int, error) {
	n, err := s.get(b.scope)
	if err != nil {
		return 0, err
	}
	return t.add(b.at, n)
}
