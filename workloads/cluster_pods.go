package workloads

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/labels"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
	systemclasses "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/cyclebench/cyclebench/internal/dump"
)

// measure adds the step that goes round the templates until it has made the pods asked for.
func (b *clusterBuilder) measure(templates []dump.Object) error {
	templates = templates[:min(len(templates), b.Pods)]
	pods, homes := make([]*v1.Pod, len(templates)), make([][]string, len(templates))
	distinct := len(templates)
	for i, template := range templates {
		typed, err := template.Decode()
		if err != nil {
			return err
		}
		pods[i] = typed.(*v1.Pod)
		if err := b.renew(pods[i]); err != nil {
			return err
		}
		if template.Pinned {
			if homes[i], err = b.daemonNodes(pods[i]); err != nil {
				return err
			}
			distinct = b.Pods
		}
	}
	items := make([]json.RawMessage, distinct)
	for i := range items {
		pod := pods[i%len(pods)]
		if nodes := homes[i%len(pods)]; nodes != nil {
			pod.Spec.Affinity = daemonutil.ReplaceDaemonSetPodNodeNameNodeAffinity(pod.Spec.Affinity, nodes[i/len(pods)%len(nodes)])
		}
		var err error
		if items[i], err = json.Marshal(pod); err != nil {
			return err
		}
	}
	step := &Pods{Count: b.Pods, Items: items, Measured: true}
	if !slices.ContainsFunc(templates, func(template dump.Object) bool { return template.Created == nil }) {
		for _, template := range templates {
			step.Traced = append(step.Traced, *template.Created)
		}
	}
	b.workload.Steps = append(b.workload.Steps, Step{Origin: cmp.Or(b.PodPath, b.Path), Pods: step})
	return nil
}

// renew makes a pod into one that is yet to be created, less what would hold it back for want
// of a controller or of objects that are not here.
func (b *clusterBuilder) renew(pod *v1.Pod) error {
	pod.GenerateName, pod.Name = strings.TrimSuffix(cmp.Or(pod.Name, pod.GenerateName, "pod"), "-")+"-", ""
	pod.CreationTimestamp.Reset()
	pod.Spec.NodeName = ""
	if len(pod.Spec.SchedulingGates)+len(pod.Spec.ResourceClaims) > 0 || pod.Spec.SchedulingGroup != nil {
		pod.Spec.SchedulingGates, pod.Spec.ResourceClaims, pod.Spec.SchedulingGroup = nil, nil, nil
		b.note("the measured pods go without their scheduling gates, resource claims and pod groups")
	}
	pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(volume v1.Volume) bool {
		lacking := volume.Ephemeral != nil || volume.PersistentVolumeClaim != nil && !b.isBound(pod.Namespace, volume.PersistentVolumeClaim.ClaimName)
		if lacking {
			b.note("the measured pods go without those volumes for which the cluster has no bound claim")
		}
		return lacking
	})
	if pod.Spec.Priority == nil && pod.Spec.PriorityClassName != "" {
		return b.resolvePriority(pod)
	}
	return nil
}

func (b *clusterBuilder) isBound(namespace, name string) bool {
	found := b.find("PersistentVolumeClaim", namespace, name)
	if found == nil {
		return false
	}
	claim, err := found.Decode()
	return err == nil && b.find("PersistentVolume", "", claim.(*v1.PersistentVolumeClaim).Spec.VolumeName) != nil
}

// resolvePriority does what a server's admission would.
func (b *clusterBuilder) resolvePriority(pod *v1.Pod) error {
	classes := systemclasses.SystemPriorityClasses()
	if found := b.find("PriorityClass", "", pod.Spec.PriorityClassName); found != nil {
		class, err := found.Decode()
		if err != nil {
			return err
		}
		classes = append(classes, class.(*schedulingv1.PriorityClass))
	}
	for _, class := range classes {
		if class.Name == pod.Spec.PriorityClassName {
			pod.Spec.Priority, pod.Spec.PreemptionPolicy = &class.Value, class.PreemptionPolicy
			return nil
		}
	}
	b.note("the cluster has no PriorityClass %s, so its pods have priority 0", pod.Spec.PriorityClassName)
	return nil
}

// daemonNodes lists the nodes that a DaemonSet's controller would make this pod for.
func (b *clusterBuilder) daemonNodes(pod *v1.Pod) (names []string, err error) {
	required, suits := nodeaffinity.GetRequiredNodeAffinity(pod), make([]bool, len(b.nodes))
	for i, object := range b.nodes {
		typed, err := object.Decode()
		if err != nil {
			return nil, err
		}
		node := typed.(*v1.Node)
		_, repels := corev1helpers.FindMatchingUntoleratedTaint(klog.Background(), node.Spec.Taints, pod.Spec.Tolerations,
			func(taint *v1.Taint) bool { return taint.Effect != v1.TaintEffectPreferNoSchedule }, false)
		matches, _ := required.Match(node)
		suits[i] = matches && !repels
	}
	for i, name := range b.nodeNames {
		if suits[i%len(suits)] {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil, fmt.Errorf("%s: the DaemonSet's node selector (%s), affinity and tolerations suit no node", b.PodPath, labels.Set(pod.Spec.NodeSelector))
	}
	return names, nil
}
