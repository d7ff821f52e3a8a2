package flame

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// A Tree is a flame graph of one pod, small enough to put many in a page.
type Tree struct {
	// Unit is nanoseconds or bytes.
	Unit  string   `json:"unit"`
	Names []string `json:"names"`
	// Frames are in depth-first order. Each has its depth, the index of its name, its total, and the baseline's.
	Frames [][4]int64 `json:"frames"`
}

type node struct {
	totals   [2]float64
	children map[string]*node
}

func (n *node) child(name string) *node {
	if n.children[name] == nil {
		n.children[name] = &node{children: map[string]*node{}}
	}
	return n.children[name]
}

// Tree returns nil if there is nothing to draw. The baseline may be the zero value.
func (a PerPod) Tree(baseline PerPod, kind string) *Tree {
	if a.Set[kind] == nil {
		return nil
	}
	root := &node{children: map[string]*node{}}
	for side, arm := range []PerPod{a, baseline} {
		p, scale := arm.Set[kind], arm.scale(kind)
		if p == nil {
			continue
		}
		for _, sample := range p.Sample {
			at, value := root, float64(sample.Value[headline(p)])*scale
			at.totals[side] += value
			for _, location := range slices.Backward(sample.Location) {
				for _, line := range slices.Backward(location.Line) {
					if line.Function != nil {
						at = at.child(shortName(line.Function.Name))
						at.totals[side] += value
					}
				}
			}
		}
	}
	if root.totals[0]+root.totals[1] < 1 {
		return nil
	}
	tree, indexes := &Tree{Unit: a.Set[kind].SampleType[headline(a.Set[kind])].Unit}, map[string]int64{}
	// A narrower frame would be a few pixels wide.
	const narrowest = 0.003
	var add func(name string, n *node, depth int64)
	add = func(name string, n *node, depth int64) {
		if n.totals[0] <= narrowest*root.totals[0] && n.totals[1] <= narrowest*root.totals[1] {
			return
		}
		if _, known := indexes[name]; !known {
			indexes[name], tree.Names = int64(len(tree.Names)), append(tree.Names, name)
		}
		tree.Frames = append(tree.Frames, [4]int64{depth, indexes[name], int64(math.Round(n.totals[0])), int64(math.Round(n.totals[1]))})
		for _, name := range slices.SortedFunc(maps.Keys(n.children), cmp.Compare) {
			add(name, n.children[name], depth+1)
		}
	}
	add("one pod", root, 0)
	return tree
}
