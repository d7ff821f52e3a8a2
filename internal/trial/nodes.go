package trial

import (
	"context"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/workloads"
)

func (t *trial) createNodes(ctx context.Context, step *workloads.Nodes) error {
	source := newSource[*v1.Node](step.Objects, "")
	nodes, byName := make([]*v1.Node, step.Count), make(map[string]*v1.Node, step.Count)
	for i := range nodes {
		node, err := source.make(i)
		if err != nil {
			return err
		}
		if err := t.admit(ctx, node); err != nil {
			return err
		}
		metav1.SetMetaDataLabel(&node.ObjectMeta, v1.LabelHostname, node.Name)
		nodes[i], byName[node.Name] = node, node
		t.nodeNames = append(t.nodeNames, node.Name)
	}
	slices.Sort(t.nodeNames)
	calls := t.newBatch()
	for i, name := range t.nodeNames[t.preparedNodes : t.preparedNodes+step.Count] {
		if err := t.prepareNode(ctx, calls, step, i, name, byName[name]); err != nil {
			return err
		}
	}
	t.preparedNodes += step.Count
	t.release(&step.Objects)
	for _, node := range nodes {
		t.Activity.Add(1)
		if err := calls.do(func() error { return t.engine.Create(ctx, node) }); err != nil {
			return err
		}
	}
	if err := calls.wait(); err != nil {
		return err
	}
	return t.catchUp(ctx)
}

// prepareNode takes a nil unborn for a node that an earlier step created.
func (t *trial) prepareNode(ctx context.Context, calls *batch, step *workloads.Nodes, index int, name string, unborn *v1.Node) error {
	if step.CSI != nil {
		t.Activity.Add(1)
		return calls.do(func() error { return t.engine.Create(ctx, csiNode(name, step.CSI)) })
	}
	if step.Label == nil {
		return nil
	}
	value := api.GeneratedName("unique-", t.preparedNodes+index)
	if values := step.Label.Values; len(values) > 0 {
		value = values[index%len(values)]
	}
	if unborn != nil {
		metav1.SetMetaDataLabel(&unborn.ObjectMeta, step.Label.Key, value)
		return nil
	}
	node, err := t.engine.Client().CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	metav1.SetMetaDataLabel(&node.ObjectMeta, step.Label.Key, value)
	return t.engine.Update(ctx, node, "")
}

func csiNode(name string, csi *workloads.NodeCSI) *storagev1.CSINode {
	node := &storagev1.CSINode{
		Name:        name,
		Annotations: map[string]string{v1.MigratedPluginsAnnotationKey: strings.Join(csi.MigratedPlugins, ",")}}
	for _, driver := range slices.Sorted(maps.Keys(csi.VolumeLimits)) {
		node.Spec.Drivers = append(node.Spec.Drivers, storagev1.CSINodeDriver{
			Name: driver, NodeID: name, Allocatable: &storagev1.VolumeNodeResources{Count: csi.VolumeLimits[driver]},
		})
	}
	return node
}
