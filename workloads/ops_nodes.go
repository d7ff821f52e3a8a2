package workloads

import (
	"fmt"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

func readCreateNodes(r opReader) (planFunc, error) {
	count, from := r.count(), r.template("nodeTemplatePath", shape{kind: nodeKind, fallback: defaultNode})
	var csi *NodeCSI
	var label, unique *NodeLabel
	err := r.decode(yamlfile.Fields{
		"nodeAllocatableStrategy":  yamlfile.Into(&csi, r.readAllocatableStrategy),
		"labelNodePrepareStrategy": yamlfile.Into(&label, r.readLabelStrategy),
		"uniqueNodeLabelStrategy":  yamlfile.Into(&unique, readUniqueStrategy),
	})
	if csi != nil && (label != nil || unique != nil) || label != nil && unique != nil {
		r.note("of several node strategies in one op, only one applies, as in scheduler_perf: " +
			"nodeAllocatableStrategy, or else labelNodePrepareStrategy")
	}
	if csi != nil {
		label = nil
	} else if label == nil {
		label = unique
	}

	return func(b *builder) error {
		n, err := b.count(count, &b.nodes)
		if err != nil {
			return err
		}
		from := *from
		from.prefix = fmt.Sprintf("node-%d-", b.index())
		nodes := &Nodes{Label: label, CSI: csi}
		b.add(Step{Nodes: nodes})
		return b.later(from, n, storeIn(&nodes.Objects))
	}, err
}

func (c *testCase) readAllocatableStrategy(n yamlfile.Node) (*NodeCSI, error) {
	csi := &NodeCSI{}
	return csi, n.Decode(yamlfile.Fields{
		"csiNodeAllocatable": yamlfile.Into(&csi.VolumeLimits, yamlfile.Map(readVolumeLimit)),
		"migratedPlugins":    yamlfile.Into(&csi.MigratedPlugins, textList),
		"nodeAllocatable": func(resources yamlfile.Node) error {
			c.note("nodeAllocatable is left out: an API server discards it in scheduler_perf too")
			_, err := textMap(resources)
			return err
		},
	})
}

func readVolumeLimit(n yamlfile.Node) (limit *int32, err error) {
	err = n.Decode(yamlfile.Fields{"count": func(count yamlfile.Node) error {
		value, err := smallInt(count)
		limit = new(int32(value))
		return err
	}})
	return limit, err
}

func (c *testCase) readLabelStrategy(n yamlfile.Node) (*NodeLabel, error) {
	label := &NodeLabel{}
	err := n.Decode(yamlfile.Fields{
		"labelKey":    yamlfile.Into(&label.Key, word),
		"labelValues": yamlfile.Into(&label.Values, textList),
		"labelValue": func(old yamlfile.Node) error {
			c.note("labelNodePrepareStrategy.labelValue is read as labelValues with one value")
			if !n.Field("labelValues").IsNull() {
				return old.Errorf("expected labelValue or labelValues, found both")
			}
			value, err := old.Text()
			label.Values = []string{value}
			return err
		},
	}, "labelKey")
	if err == nil && len(label.Values) == 0 {
		err = n.Errorf("expected labelValues with at least one value")
	}
	return label, err
}

func readUniqueStrategy(n yamlfile.Node) (*NodeLabel, error) {
	label := &NodeLabel{}
	return label, n.Decode(yamlfile.Fields{"labelKey": yamlfile.Into(&label.Key, word)}, "labelKey")
}
