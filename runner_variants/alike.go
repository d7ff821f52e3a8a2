package runner_variants

import (
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
)

// A likeness says which of an extension point's plugins cannot tell ordinary nodes apart in this
// cycle. Those are asked about the first node, and their answer is used for each one like it.
type likeness struct {
	// always look at no node at all; the others only at a node's taints, or at its cordon.
	always, ifUntainted, ifUncordoned pluginSet
	// answered are those whose answer about the first node holds for others.
	answered pluginSet
}

func (l *likeness) of(node fwk.NodeInfo) pluginSet {
	set, spec := l.always, &node.Node().Spec
	if len(spec.Taints) == 0 {
		set |= l.ifUntainted
	}
	if !spec.Unschedulable {
		set |= l.ifUncordoned
	}
	return set
}

// covers returns those of some plugins that need not be asked about a node.
func (l *likeness) covers(node fwk.NodeInfo, plugins pluginSet) pluginSet {
	if plugins &= l.answered; plugins == 0 {
		return 0
	}
	return plugins & l.of(node)
}

func (p *point) named(name string) pluginSet {
	return p.active & p.where(func(other string) bool { return other == name })
}

func (f *fused) filterLikeness() likeness {
	p := &f.filtering
	return likeness{always: p.named(names.NodeName), ifUntainted: p.named(names.TaintToleration), ifUncordoned: p.named(names.NodeUnschedulable)}
}

func (f *fused) scoreLikeness() likeness {
	p := &f.scoring
	l := likeness{ifUntainted: p.named(names.TaintToleration)}
	// These two score what their filters found, and a pod without claims skips those.
	for _, name := range []string{names.VolumeBinding, names.DynamicResources} {
		if f.state.GetSkipFilterPlugins().Has(name) {
			l.always |= p.named(name)
		}
	}
	return l
}
