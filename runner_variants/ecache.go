package runner_variants

import (
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	fwk "k8s.io/kube-scheduler/framework"
)

// ecache trades memory for plugin calls. It is the equivalence cache that Kubernetes had until
// 2018, less the invalidation that made that one wrong: a result is kept with the generation of
// the node that it was computed on, and is simply not used on any other.
//
// It gains nothing where pods all differ, or where more classes take turns than it has room for.
type ecache struct {
	// seen has the classes of recent pods. A class gets a table only when it comes again, so that
	// pods which all differ pay for none.
	seen          *simplelru.LRU[class, struct{}]
	tables        *simplelru.LRU[class, *table]
	lookups, hits atomic.Int64
}

const (
	// maxEntries bounds all tables together, at about 100 bytes an entry.
	maxEntries = 160_000
	maxSeen    = 256
)

func (r *Runner) cacheResults() {
	r.fuse()
	r.cache = &ecache{seen: newLRU[struct{}](maxSeen), tables: newLRU[*table](maxSeen)}
}

func newLRU[Value any](size int) *simplelru.LRU[class, Value] {
	// Only a size below 1 is an error.
	cache, _ := simplelru.NewLRU[class, Value](size, nil)
	return cache
}

// A table has one class's results, by slot. Generations are unique across nodes, so a node that
// moves to another slot can only miss.
type table struct {
	cachedFilters, cachedScorers pluginSet
	entries                      []entry
	// scores has a row for each slot, with a column for each of the profile's scorers.
	scores []int64
	width  int
}

type entry struct {
	generation     int64
	passed, scored pluginSet
	// rejection, if not nil, is the answer of the filter rejectedBy.
	rejection  *fwk.Status
	rejectedBy int
}

// tableFor returns the table of the cycle's pod, or nil.
func (c *ecache) tableFor(f *fused) *table {
	if c == nil {
		return nil
	}
	filters, scorers := cacheable(f)
	key, ok := resultClass(f, filters, scorers)
	if !ok {
		return nil
	}
	if t, ok := c.tables.Get(key); ok {
		return t
	}
	if !c.seen.Remove(key) {
		c.seen.Add(key, struct{}{})
		return nil
	}
	t := &table{}
	for room := max(maxEntries/len(f.nodes), 1); c.tables.Len() >= room; {
		_, t, _ = c.tables.RemoveOldest()
	}
	t.cachedFilters, t.cachedScorers, t.width = filters, scorers, len(f.scoring.plugins)
	t.entries, t.scores = resized(t.entries, len(f.nodes)), resized(t.scores, len(f.nodes)*t.width)
	clear(t.entries)
	c.tables.Add(key, t)
	return t
}

// entry returns what is known of a node as it is now, or nil if nothing can be kept for it.
func (t *table) entry(slot int, node fwk.NodeInfo) *entry {
	if t == nil || slot < 0 {
		return nil
	}
	e := &t.entries[slot]
	if generation := node.GetGeneration(); e.generation != generation {
		*e = entry{generation: generation}
	}
	return e
}

func (t *table) scoresOf(slot int) []int64 { return t.scores[slot*t.width:][:t.width] }

// record leaves out errors, and rejections that carry the reasons of other plugins.
func (e *entry) record(filter int, status *fwk.Status, exhaustive bool) {
	if status == nil {
		e.passed |= only(filter)
	} else if status.IsRejected() && !exhaustive {
		e.rejection, e.rejectedBy = status, filter
	}
}

func (t *table) filters() pluginSet {
	if t == nil {
		return 0
	}
	return t.cachedFilters
}

func (t *table) scorers() pluginSet {
	if t == nil {
		return 0
	}
	return t.cachedScorers
}

// tally counts a pass in which these plugins could have been answered from the cache.
func (c *ecache) tally(cached pluginSet, ran []pluginSet) {
	if c == nil {
		return
	}
	hits := 0
	for _, called := range ran {
		if cached != 0 && called&(cached|bypassed) == 0 {
			hits++
		}
	}
	c.lookups.Add(int64(len(ran)))
	c.hits.Add(int64(hits))
}
