package workloads

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cyclebench/cyclebench/internal/dump"
	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// A Cluster names the files of a workload that is made from a real cluster or a trace.
type Cluster struct {
	// Path is a dump, as a file or folder, or a CSV of nodes. Without it, the nodes are the built-in ones.
	Path string
	// PodPath is a manifest with pod templates, or a CSV of pods. Without it, the dump's own pods are copied.
	PodPath string
	// Pods is how many to measure.
	Pods int
	// Params may have "nodes", to grow or shrink the cluster.
	Params map[string]string
}

const builtinNodes = 5000

// FromCluster makes a workload that loads a cluster as it was, and then measures new pods on it.
func FromCluster(c Cluster) (*Workload, error) {
	size, err := c.size()
	if err != nil {
		return nil, err
	}
	b := &clusterBuilder{Cluster: c, workload: &Workload{Name: "Cluster/" + filepath.Base(cmp.Or(c.Path, c.PodPath))}}
	// The smaller file first, so that its faults are found quickly.
	templates, beside, err := c.readPods()
	if err != nil {
		return nil, err
	}
	if err := b.readNodes(); err != nil {
		return nil, err
	}
	b.addBeside(beside)
	if c.PodPath == "" {
		if templates, err = b.ownPods(); err != nil {
			return nil, err
		}
	}
	if c.Path == "" {
		size = cmp.Or(size, builtinNodes)
	}
	if err := b.load(cmp.Or(size, len(b.nodes))); err != nil {
		return nil, err
	}
	return b.workload, b.measure(templates)
}

// size is the number of nodes asked for, or 0.
func (c Cluster) size() (nodes int, err error) {
	if c.Pods < 1 || c.Pods > MaxPods {
		return 0, fmt.Errorf("--pods must be from 1 to the limit of %s", commas(MaxPods))
	}
	for name, value := range c.Params {
		if name != "nodes" {
			return 0, fmt.Errorf("--param %s: no such parameter; a cluster has nodes", name)
		}
		if nodes, err = strconv.Atoi(value); err != nil || nodes < 1 || nodes > MaxNodes {
			return 0, fmt.Errorf("--param nodes must be a whole number from 1 to the limit of %s", commas(MaxNodes))
		}
	}
	return nodes, nil
}

func (c Cluster) readPods() (templates, beside []dump.Object, err error) {
	switch {
	case dump.IsTrace(c.PodPath):
		templates, err = dump.ReadPodTrace(c.PodPath)
	case c.PodPath != "":
		templates, beside, err = dump.ReadManifest(c.PodPath)
	}
	return templates, beside, err
}

type clusterBuilder struct {
	Cluster
	workload            *Workload
	nodes, pods, others []dump.Object
	// nodeNames are those of the loaded cluster.
	nodeNames []string
}

func (b *clusterBuilder) note(format string, arguments ...any) {
	b.workload.Notes = appendNew(b.workload.Notes, fmt.Sprintf(format, arguments...))
}

func (b *clusterBuilder) readNodes() (err error) {
	var found *dump.Dump
	switch {
	case b.Path == "":
		found, err = builtinNode()
	case dump.IsTrace(b.Path):
		found, err = dump.ReadNodeTrace(b.Path)
	default:
		found, err = dump.Read(b.Path)
	}
	if err != nil {
		return err
	}
	for _, object := range found.Objects {
		switch object.Kind {
		case "Node":
			b.nodes = append(b.nodes, object)
		case "Pod":
			b.pods = append(b.pods, object)
		default:
			b.others = append(b.others, object)
		}
	}
	if len(b.nodes) == 0 {
		return yamlfile.Errorf(b.Path, 1, "the dump has no nodes; make one with: kubectl get nodes,pods -A -o yaml")
	}
	b.workload.Notes = found.Notes
	if found.SchedulerConfig != nil {
		return b.adoptConfig(found.SchedulerConfig)
	}
	return nil
}

func builtinNode() (*dump.Dump, error) {
	document, err := yamlfile.Parse("the default node", []byte(defaultNode))
	if err != nil {
		return nil, err
	}
	node, err := yamlfile.Unmarshal(document, func() *v1.Node { return &v1.Node{} })
	if err != nil {
		return nil, err
	}
	node.APIVersion, node.Kind, node.Name, node.Labels = "v1", "Node", "node", map[string]string{v1.LabelHostname: "node"}
	object, err := dump.Trim(node)
	return &dump.Dump{Objects: []dump.Object{object}}, err
}

func (b *clusterBuilder) adoptConfig(config json.RawMessage) error {
	fields := map[string]json.RawMessage{"apiVersion": []byte(`"kubescheduler.config.k8s.io/v1"`), "kind": []byte(`"KubeSchedulerConfiguration"`)}
	if err := json.Unmarshal(config, &fields); err != nil {
		return yamlfile.Errorf(b.Path, 1, "schedulerConfig: %w", err)
	}
	text, err := json.Marshal(fields)
	b.workload.SchedulerConfig = &File{Path: b.Path, Text: string(text)}
	return err
}

// addBeside adds a manifest's other objects, unless the cluster has them already.
func (b *clusterBuilder) addBeside(objects []dump.Object) {
	for _, object := range objects {
		if b.find(object.Kind, object.Namespace, object.Name) == nil {
			b.others = append(b.others, object)
		}
	}
}

func (b *clusterBuilder) find(kind, namespace, name string) *dump.Object {
	orDefault := func(namespace string) string { return cmp.Or(namespace, metav1.NamespaceDefault) }
	i := slices.IndexFunc(b.others, func(o dump.Object) bool {
		return o.Name == name && o.Kind == kind && orDefault(o.Namespace) == orDefault(namespace)
	})
	if i < 0 {
		return nil
	}
	return &b.others[i]
}

// ownPods picks evenly among the pods that the scheduler would have placed.
func (b *clusterBuilder) ownPods() ([]dump.Object, error) {
	own := slices.DeleteFunc(slices.Clone(b.pods), func(pod dump.Object) bool { return pod.Pinned || pod.Finished })
	if len(own) == 0 {
		return nil, yamlfile.Errorf(b.Path, 1, "there are no pods to copy, DaemonSet, static and finished ones aside; name some with --pod")
	}
	picked := make([]dump.Object, min(len(own), b.Pods))
	for i := range picked {
		picked[i] = own[i*len(own)/len(picked)]
	}
	return picked, nil
}

// load adds the steps that restore size nodes, going round the dump's as often as it takes.
func (b *clusterBuilder) load(size int) error {
	onNode, err := b.residents(size)
	if err != nil {
		return err
	}
	var cluster, residents []json.RawMessage
	// Namespaces come first, or their objects would bring them into being without their labels.
	slices.SortStableFunc(b.others, func(x, y dump.Object) int { return rank(x) - rank(y) })
	for _, object := range b.others {
		if object.Node == "" {
			cluster = append(cluster, object.JSON)
		}
	}
	copies := copier{}
	for i := range size {
		node, round := b.nodes[i%len(b.nodes)], i/len(b.nodes)
		for j, object := range slices.Concat([]dump.Object{node}, onNode[node.Name]) {
			encoded, err := copies.of(object, round)
			if err != nil {
				return err
			}
			if j == 0 {
				cluster = append(cluster, encoded)
			} else {
				residents = append(residents, encoded)
			}
		}
		b.nodeNames = append(b.nodeNames, copyName(node.Name, round))
	}
	for _, items := range [][]json.RawMessage{cluster, residents} {
		b.workload.Steps = append(b.workload.Steps, Step{Origin: b.Path, Create: &Create{Count: len(items), Items: items, Restore: true}})
	}
	return nil
}

func rank(object dump.Object) int {
	if object.Kind == "Namespace" {
		return 0
	}
	return 1
}

// residents returns what is on each node, once it is sure that size nodes are within the limits.
func (b *clusterBuilder) residents(size int) (map[string][]dump.Object, error) {
	onNode := make(map[string][]dump.Object, len(b.nodes))
	for _, node := range b.nodes {
		onNode[node.Name] = nil
	}
	homeless := 0
	for _, object := range slices.Concat(b.pods, b.others) {
		if _, known := onNode[object.Node]; known && !object.Finished {
			onNode[object.Node] = append(onNode[object.Node], object)
		} else if object.Kind == "Pod" && !object.Finished {
			homeless++
		}
	}
	if homeless > 0 {
		b.note("%s: %d pods are pending or on nodes that the dump lacks, and take no room", b.Path, homeless)
	}
	if size > MaxNodes {
		return nil, yamlfile.Errorf(b.Path, 1, "%s nodes are over the limit of %s", commas(amount(size)), commas(MaxNodes))
	}
	pods := b.Pods
	for i := range size {
		pods += len(onNode[b.nodes[i%len(b.nodes)].Name])
	}
	if pods > MaxPods {
		return nil, yamlfile.Errorf(b.Path, 1, "%s pods are over the limit of %s", commas(amount(pods)), commas(MaxPods))
	}
	return onNode, nil
}

// A copier renames a node, or what is on it, for a later round. It decodes each original once.
type copier map[*byte]dump.Typed

func copyName(name string, round int) string {
	if round == 0 {
		return name
	}
	return fmt.Sprintf("%s-copy-%d", name, round)
}

func (c copier) of(original dump.Object, round int) (encoded json.RawMessage, err error) {
	if round == 0 {
		return original.JSON, nil
	}
	id := &original.JSON[0]
	if c[id] == nil {
		if c[id], err = original.Decode(); err != nil {
			return nil, err
		}
	}
	c[id].SetName(copyName(original.Name, round))
	switch object := c[id].(type) {
	case *v1.Node:
		metav1.SetMetaDataLabel(&object.ObjectMeta, v1.LabelHostname, object.Name)
	case *v1.Pod:
		object.Spec.NodeName = copyName(original.Node, round)
	}
	return json.Marshal(c[id])
}
