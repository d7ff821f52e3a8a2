package runner_variants

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/metrics"
)

// scores are the buffers that RunScorePlugins returns. They hold until the next cycle.
type scores struct {
	nodes []fwk.NodePluginScores
	// cells has a row for each node, with a column for each plugin of named.
	cells []fwk.PluginScore
	named pluginSet
	// alike has, by plugin, the raw score that like nodes get.
	alike [maxPlugins]int64
	// plugins gives each column's plugin, and slots each row's node, or -1 for one not in the snapshot's list.
	plugins, slots []int
	list           fwk.NodeScoreList
	fault          atomic.Pointer[fwk.Status]
}

func (s *scores) row(node int) []fwk.PluginScore {
	start, end := node*len(s.plugins), (node+1)*len(s.plugins)
	// Capped, because extenders' scores get appended.
	return s.cells[start:end:end]
}

func (f *fused) RunScorePlugins(ctx context.Context, state fwk.CycleState, pod *v1.Pod, nodes []fwk.NodeInfo) ([]fwk.NodePluginScores, *fwk.Status) {
	if f.signed || len(nodes) == 0 {
		// Upstream keeps a signed pod's scores for the rest of its batch.
		return f.Framework.RunScorePlugins(ctx, state, pod, nodes)
	}
	start := time.Now()
	status := f.scoreAll(klog.NewContext(ctx, klog.FromContext(ctx)), nodes)
	metrics.FrameworkExtensionPointDuration.WithLabelValues(metrics.Score, status.Code().String(), f.ProfileName()).Observe(metrics.SinceInSeconds(start))
	if status != nil {
		return nil, status
	}
	return f.scores.nodes, nil
}

func (f *fused) scoreAll(ctx context.Context, nodes []fwk.NodeInfo) *fwk.Status {
	s := &f.scores
	f.scoring.skip(f.state.GetSkipScorePlugins())
	f.layOut(nodes)
	f.scoring.alike = f.scoreLikeness()
	for i := range f.scoring.alike.of(nodes[0]).all() {
		f.scoring.counters[i].Inc()
		if s.alike[i] = f.callScore(ctx, i, nodes[0], f.isTimed(0)); s.fault.Load() == nil {
			f.scoring.alike.answered |= only(i)
		}
	}
	f.scoring.run(ctx, f.Framework.Parallelizer(), len(nodes), func(from int, ran []pluginSet) {
		for i := range ran {
			ran[i] = f.score(ctx, from+i, nodes[from+i])
		}
	})
	f.runner.cache.tally(f.table.scorers(), f.scoring.ran)
	if fault := s.fault.Swap(nil); fault != nil {
		return fault
	}
	for column, plugin := range s.plugins {
		if status := f.finishColumn(ctx, column, f.runner.parts.BareScorers[plugin]); status != nil {
			return status
		}
	}
	return nil
}

func (f *fused) layOut(nodes []fwk.NodeInfo) {
	s := &f.scores
	s.nodes, s.slots, s.list = resized(s.nodes, len(nodes)), resized(s.slots, len(nodes)), resized(s.list, len(nodes))
	if cells := len(nodes) * f.scoring.active.len(); s.named != f.scoring.active || cells > len(s.cells) {
		s.named, s.plugins, s.cells = f.scoring.active, s.plugins[:0], resized(s.cells, cells)
		for plugin := range s.named.all() {
			s.plugins = append(s.plugins, plugin)
		}
		for i := range s.cells {
			s.cells[i].Name = f.scoring.plugins[s.plugins[i%len(s.plugins)]]
		}
	}
	// The nodes are those that passed, in order, less any that an extender took out or replaced.
	passed := f.search.passed
	for i, node := range nodes {
		for len(passed) > 0 && f.nodes[passed[0]] != node {
			passed = passed[1:]
		}
		if s.slots[i] = -1; len(passed) > 0 {
			s.slots[i], passed = passed[0], passed[1:]
		}
	}
}

// score fills in a node's row of raw scores, and returns the plugins that it called.
func (f *fused) score(ctx context.Context, position int, node fwk.NodeInfo) (ran pluginSet) {
	s, timed := &f.scores, f.isTimed(position)
	row, slot := s.row(position), s.slots[position]
	s.nodes[position] = fwk.NodePluginScores{Name: node.Node().Name, Scores: row}
	known := f.table.entry(slot, node)
	var cached []int64
	if known != nil {
		cached = f.table.scoresOf(slot)
	}
	toRun := f.scoring.active
	if known != nil {
		toRun &^= known.scored
	}
	ran = toRun &^ f.scoring.alike.covers(node, toRun)
	for column, i := range s.plugins {
		switch {
		case ran.has(i):
			row[column].Score = f.callScore(ctx, i, node, timed)
		case toRun.has(i):
			row[column].Score = s.alike[i]
		default:
			row[column].Score = cached[i]
		}
	}
	if known != nil && toRun&f.table.cachedScorers != 0 && s.fault.Load() == nil {
		for column, i := range s.plugins {
			cached[i] = row[column].Score
		}
		known.scored |= toRun & f.table.cachedScorers
	}
	return ran
}

// callScore notes a fault, and then returns a score that means nothing.
func (f *fused) callScore(ctx context.Context, index int, node fwk.NodeInfo, timed bool) int64 {
	var start time.Time
	if timed {
		start = time.Now()
	}
	plugin := f.runner.parts.BareScorers[index]
	score, status := plugin.Score(ctx, f.state, f.pod, node)
	if timed {
		f.observe(metrics.Score, plugin, status, start)
	}
	if !status.IsSuccess() {
		f.scores.fault.CompareAndSwap(nil, scoreFault(plugin, status.AsError()))
	}
	return score
}

// finishColumn normalizes and weighs one plugin's scores, and adds them to the totals.
func (f *fused) finishColumn(ctx context.Context, column int, plugin fwk.ScorePlugin) *fwk.Status {
	s, width := &f.scores, len(f.scores.plugins)
	extensions := plugin.ScoreExtensions()
	if extensions != nil {
		for i := range s.list {
			s.list[i] = fwk.NodeScore{Name: s.nodes[i].Name, Score: s.cells[i*width+column].Score}
		}
		start := time.Now()
		status := extensions.NormalizeScore(ctx, f.state, f.pod, s.list)
		if f.state.ShouldRecordPluginMetrics() {
			f.observe(metrics.ScoreExtensionNormalize, plugin, status, start)
		}
		if !status.IsSuccess() {
			return scoreFault(plugin, status.AsError())
		}
	}
	weight := int64(f.runner.parts.Weights[plugin.Name()])
	for i := range s.nodes {
		cell := &s.cells[i*width+column]
		score := cell.Score
		if extensions != nil {
			score = s.list[i].Score
		}
		if score < fwk.MinScore || score > fwk.MaxScore {
			return scoreFault(plugin, fmt.Errorf("%d is outside %d to %d", score, fwk.MinScore, fwk.MaxScore))
		}
		cell.Score = score * weight
		s.nodes[i].TotalScore += cell.Score
	}
	return nil
}

func scoreFault(plugin fwk.Plugin, err error) *fwk.Status {
	return fwk.AsStatus(fmt.Errorf("the scorer %s: %w", plugin.Name(), err))
}
