package cyclestate_variants

import "k8s.io/apimachinery/pkg/util/sets"

// settings is all of a state but its keys and values. A store embeds it and
// clones it by assignment, which shares the sets and parents as upstream does.
//
// Each store declares the two methods for recordMetrics itself: they must
// accept a nil receiver, and a promoted method can't.
type settings struct {
	recordMetrics   bool
	skipPostFilter  bool
	skipFilter      sets.Set[string]
	skipScore       sets.Set[string]
	skipPreBind     sets.Set[string]
	parallelPreBind sets.Set[string]
	groupState
}

func (s *settings) ShouldSkipAllPostFilterPlugins() bool  { return s.skipPostFilter }
func (s *settings) SetSkipAllPostFilterPlugins(skip bool) { s.skipPostFilter = skip }

func (s *settings) GetSkipFilterPlugins() sets.Set[string]      { return s.skipFilter }
func (s *settings) GetSkipScorePlugins() sets.Set[string]       { return s.skipScore }
func (s *settings) GetSkipPreBindPlugins() sets.Set[string]     { return s.skipPreBind }
func (s *settings) GetParallelPreBindPlugins() sets.Set[string] { return s.parallelPreBind }

func (s *settings) SetSkipFilterPlugins(names sets.Set[string])      { s.skipFilter = names }
func (s *settings) SetSkipScorePlugins(names sets.Set[string])       { s.skipScore = names }
func (s *settings) SetSkipPreBindPlugins(names sets.Set[string])     { s.skipPreBind = names }
func (s *settings) SetParallelPreBindPlugins(names sets.Set[string]) { s.parallelPreBind = names }

func (s *settings) IsPodGroupSchedulingCycle() bool { return s.podGroup != nil }
