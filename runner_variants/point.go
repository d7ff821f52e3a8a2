package runner_variants

import (
	"context"
	"iter"
	"math/bits"
	"runtime"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	basemetrics "k8s.io/component-base/metrics"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/metrics"
)

// A pluginSet has a bit for each plugin of an extension point, in the profile's order.
type pluginSet uint64

const (
	maxPlugins = 63
	// bypassed marks a node that went through upstream's own loop, which counts its calls itself.
	bypassed pluginSet = 1 << maxPlugins
)

func only(plugin int) pluginSet { return 1 << plugin }

func (s pluginSet) has(plugin int) bool { return s&only(plugin) != 0 }

func (s pluginSet) len() int { return bits.OnesCount64(uint64(s)) }

func (s pluginSet) first() int { return bits.TrailingZeros64(uint64(s)) }

func (s pluginSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0 && yield(rest.first()); {
			rest &= rest - 1
		}
	}
}

// A point is Filter or Score: its plugins, their counters, and how to share out its nodes.
type point struct {
	name     string
	plugins  []string
	counters []basemetrics.CounterMetric
	// active are the plugins that the current cycle has not skipped.
	active pluginSet
	alike  likeness
	// ran has, for each node of the current pass, the plugins that were called.
	ran []pluginSet
	// perNode is what a node has cost lately.
	perNode   time.Duration
	stretches []stretch
}

func newPoint[Plugin fwk.Plugin](parts Parts, name string, plugins []Plugin) point {
	p := point{name: name}
	for _, plugin := range plugins {
		p.plugins = append(p.plugins, plugin.Name())
		p.counters = append(p.counters, metrics.PluginEvaluationTotal.WithLabelValues(plugin.Name(), name, parts.Framework.ProfileName()))
	}
	return p
}

// where returns the plugins whose names meet a condition.
func (p *point) where(holds func(name string) bool) (set pluginSet) {
	for i, name := range p.plugins {
		if holds(name) {
			set |= only(i)
		}
	}
	return set
}

func (p *point) skip(skipped sets.Set[string]) {
	p.active = p.where(func(name string) bool { return !skipped.Has(name) })
}

const (
	// worthSharing is the least work for which waking other cores gains more than it costs.
	worthSharing = 60 * time.Microsecond
	// blockTime is long next to claiming a block, and short enough for workers to finish together.
	blockTime = 10 * time.Microsecond
	maxBlock  = 64
)

// run has visit fill in ran for stretches of the positions 0 to nodes-1, and adds the calls that
// it reports to upstream's counters.
func (p *point) run(ctx context.Context, pool fwk.Parallelizer, nodes int, visit func(start int, ran []pluginSet)) {
	p.ran = resized(p.ran, nodes)
	ran, perNode := p.ran, max(p.perNode, 1)
	size := int(min(max(blockTime/perNode, 1), maxBlock))
	blocks := (nodes + size - 1) / size
	visitBlock := func(block int) {
		start, end := block*size, min((block+1)*size, nodes)
		if block != blocks/2 {
			visit(start, ran[start:end])
			return
		}
		began := time.Now()
		visit(start, ran[start:end])
		// Capped, so that a worker that lost its core does not make nodes look dear.
		p.perNode = (3*perNode + min(time.Since(began)/time.Duration(end-start), 4*perNode+time.Microsecond)) / 4
	}
	// Every result is needed, so no block may be skipped.
	switch ctx, cores := context.WithoutCancel(ctx), runtime.GOMAXPROCS(0); {
	case time.Duration(nodes)*perNode < worthSharing:
		for block := range blocks {
			visitBlock(block)
		}
	case size == 1:
		// Nodes this dear may be waiting on something, where more workers than cores do help.
		pool.Until(ctx, blocks, visitBlock, p.name)
	default:
		p.share(ctx, pool, blocks, min(cores, blocks), visitBlock)
	}
	p.count()
}

// A stretch is one worker's blocks, on a cache line of its own.
type stretch struct {
	next atomic.Int64
	end  int64
	_    [48]byte
}

// share gives each worker its own stretch first, so that a node tends to be scored on the core
// that has just filtered it. A worker that has finished helps the others.
func (p *point) share(ctx context.Context, pool fwk.Parallelizer, blocks, workers int, visit func(block int)) {
	p.stretches = resized(p.stretches, workers)
	for i := range p.stretches {
		p.stretches[i].next.Store(int64(i * blocks / workers))
		p.stretches[i].end = int64((i + 1) * blocks / workers)
	}
	pool.Until(ctx, workers, func(worker int) {
		for i := range workers {
			s := &p.stretches[(worker+i)%workers]
			for block := s.next.Add(1) - 1; block < s.end; block = s.next.Add(1) - 1 {
				visit(int(block))
			}
		}
	}, p.name)
}

// count adds up runs of like nodes, which keeps it to a comparison a node.
func (p *point) count() {
	var calls [maxPlugins + 1]int
	for start, end := 0, 0; start < len(p.ran); start = end {
		for end < len(p.ran) && p.ran[end] == p.ran[start] {
			end++
		}
		for plugin := range p.ran[start].all() {
			calls[plugin] += end - start
		}
	}
	for plugin, counter := range p.counters {
		if calls[plugin] > 0 {
			counter.Add(float64(calls[plugin]))
		}
	}
}

// resized returns a slice of this length, with whatever the old one held.
func resized[T any](old []T, length int) []T {
	if cap(old) < length {
		return make([]T, length)
	}
	return old[:length]
}
