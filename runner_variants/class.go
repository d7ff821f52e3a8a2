package runner_variants

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	schedutil "k8s.io/kubernetes/pkg/scheduler/util"
)

// A class stands for all pods that some plugins cannot tell apart.
type class [sha256.Size]byte

// classOf digests the part of a pod that matters, whose encoding is the same for equal values.
func classOf(part *v1.Pod, more ...uint64) (class, bool) {
	encoded, err := part.Marshal()
	for _, number := range more {
		encoded = binary.LittleEndian.AppendUint64(encoded, number)
	}
	return sha256.Sum256(encoded), err == nil
}

// These plugins' answers depend on nothing but what resultClass covers and the node's NodeInfo.
// An out-of-tree plugin cannot take one of these names.
var (
	pureFilters = []string{names.NodeName, names.NodeUnschedulable, names.TaintToleration, names.NodeAffinity, names.NodePorts, names.NodeResourcesFit}
	pureScorers = []string{names.TaintToleration, names.NodeAffinity, names.NodeResourcesFit, names.NodeResourcesBalancedAllocation, names.ImageLocality}
)

// requestReaders are the plugins that also count the requests that Filter plugins add for a node.
var requestReaders = []string{names.NodeResourcesFit, names.NodeResourcesBalancedAllocation}

var inTreePlugins = sync.OnceValue(plugins.NewInTreeRegistry)

// mayAddRequests reports whether a Filter plugin of this name may add to the pod's requests.
func mayAddRequests(name string) bool {
	return (name == names.DynamicResources || inTreePlugins()[name] == nil) && canFiltersAddRequests()
}

func cacheable(f *fused) (filters, scorers pluginSet) {
	requestsVary := f.filtering.active&f.filtering.where(mayAddRequests) != 0
	isCacheable := func(pure []string, name string) bool {
		return slices.Contains(pure, name) && (!requestsVary || !slices.Contains(requestReaders, name))
	}
	return f.filtering.where(func(name string) bool { return isCacheable(pureFilters, name) }),
		f.scoring.where(func(name string) bool { return isCacheable(pureScorers, name) })
}

// resultClass covers what the cacheable plugins read of a pod, which is neither its name nor its
// labels. It reports false for a pod that makes them read more.
func resultClass(f *fused, filters, scorers pluginSet) (class, bool) {
	spec := &f.pod.Spec
	if hasRun(f.pod) || usesDeviceClass(f) {
		return class{}, false
	}
	read := v1.Pod{Spec: v1.PodSpec{
		Containers: asRead(spec.Containers), InitContainers: asRead(spec.InitContainers),
		Resources: spec.Resources, Overhead: spec.Overhead, HostNetwork: spec.HostNetwork,
		Tolerations: spec.Tolerations, NodeSelector: spec.NodeSelector,
	}}
	if spec.Affinity != nil {
		read.Spec.Affinity = &v1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
	}
	for _, volume := range spec.Volumes {
		if volume.Image != nil {
			read.Spec.Volumes = append(read.Spec.Volumes, v1.Volume{Image: volume.Image})
		}
	}
	// ImageLocality divides by the number of nodes. How many hold an image is part of each NodeInfo.
	return classOf(&read, uint64(len(f.nodes)), uint64(filters), uint64(scorers))
}

func asRead(containers []v1.Container) []v1.Container {
	read := make([]v1.Container, len(containers))
	for i, c := range containers {
		read[i] = v1.Container{Image: c.Image, Ports: c.Ports, Resources: c.Resources, RestartPolicy: c.RestartPolicy}
	}
	return read
}

// hasRun is true of a pod that is back for a resize, where plugins go by its status.
func hasRun(pod *v1.Pod) bool {
	status := &pod.Status
	return pod.Spec.NodeName != "" || status.Resources != nil || len(status.AllocatedResources) > 0 ||
		len(status.ContainerStatuses)+len(status.InitContainerStatuses) > 0 || hasRequestsInStatus(pod)
}

// usesDeviceClass reports whether a request may be met by devices, which no NodeInfo knows of.
func usesDeviceClass(f *fused) bool {
	manager := f.SharedDRAManager()
	if manager == nil {
		return false
	}
	for _, containers := range [][]v1.Container{f.pod.Spec.InitContainers, f.pod.Spec.Containers, {{Resources: v1.ResourceRequirements{Requests: f.pod.Spec.Overhead}}}} {
		for i := range containers {
			for name := range containers[i].Resources.Requests {
				if schedutil.IsDRAExtendedResourceName(name) && manager.DeviceClassResolver().GetDeviceClass(name) != nil {
					return true
				}
			}
		}
	}
	return false
}
