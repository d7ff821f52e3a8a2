package dump

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// kinds are those that the default plugins read.
var kinds = map[string]schema.GroupVersion{
	"Node": v1.SchemeGroupVersion, "Pod": v1.SchemeGroupVersion, "Namespace": v1.SchemeGroupVersion,
	"Service": v1.SchemeGroupVersion, "ReplicationController": v1.SchemeGroupVersion,
	"PersistentVolume": v1.SchemeGroupVersion, "PersistentVolumeClaim": v1.SchemeGroupVersion,
	"ReplicaSet": appsv1.SchemeGroupVersion, "StatefulSet": appsv1.SchemeGroupVersion,
	"StorageClass": storagev1.SchemeGroupVersion, "CSINode": storagev1.SchemeGroupVersion, "CSIDriver": storagev1.SchemeGroupVersion,
	"PodDisruptionBudget": policyv1.SchemeGroupVersion, "PriorityClass": schedulingv1.SchemeGroupVersion,
}

// kindOf tells a custom resource from the built-in kind whose name it shares, and forgives letter case.
func kindOf(kind, apiVersion string) string {
	group, _, isGrouped := strings.Cut(apiVersion, "/")
	for known, version := range kinds {
		if strings.EqualFold(kind, known) {
			kind, isGrouped = known, isGrouped && group != version.Group
		}
	}
	if isGrouped && strings.Contains(group, ".") && kind != "Table" && !strings.HasSuffix(kind, "List") {
		return kind + "." + group
	}
	return kind
}

// kindOfPlural reads names such as "nodes", "storage-classes" and "pvcs".
func kindOfPlural(name string) string {
	if kind := listKeys[name]; kind != "" {
		return kind
	}
	for kind, version := range kinds {
		if plural, _ := meta.UnsafeGuessKindToResource(version.WithKind(kind)); plural.Resource == strings.ReplaceAll(name, "-", "") {
			return kind
		}
	}
	return ""
}

// An Object is kept as JSON, which takes a fraction of the room of its Go value.
type Object struct {
	Kind, Namespace, Name string
	JSON                  json.RawMessage
	// Node is where a pod runs, or the node that a CSINode describes.
	Node string
	// Finished marks a pod that takes no room. Pinned marks one of a DaemonSet, or a static one.
	Finished, Pinned bool
	// Created is how far into a trace the object was created, if the trace says.
	Created *time.Duration
}

// Typed is a decoded object.
type Typed interface {
	runtime.Object
	metav1.Object
}

// Decode returns the object's Go value.
func (o Object) Decode() (Typed, error) {
	kind := kinds[o.Kind].WithKind(o.Kind)
	fresh, err := scheme.Scheme.New(kind)
	if err != nil {
		return nil, err
	}
	// Not strict: a dump may come from an older or newer release.
	if err := json.Unmarshal(o.JSON, fresh); err != nil {
		return nil, fmt.Errorf("invalid %s: %w", o.Kind, err)
	}
	fresh.GetObjectKind().SetGroupVersionKind(kind)
	return fresh.(Typed), nil
}

func trimmed(kind string, data []byte) (Object, error) {
	typed, err := Object{Kind: kind, JSON: data}.Decode()
	if err != nil {
		return Object{}, err
	}
	if typed.GetName() == "" {
		return Object{}, fmt.Errorf("the %s has no metadata.name", kind)
	}
	return Trim(typed)
}

// Trim cuts an object, which must have its kind, down to what matters for scheduling.
func Trim(typed Typed) (o Object, err error) {
	o = Object{Kind: typed.GetObjectKind().GroupVersionKind().Kind, Namespace: typed.GetNamespace(), Name: typed.GetName()}
	typed.SetManagedFields(nil)
	typed.SetResourceVersion("")
	typed.SetUID("")
	typed.SetFinalizers(nil)
	typed.SetDeletionTimestamp(nil)
	typed.SetDeletionGracePeriodSeconds(nil)
	delete(typed.GetAnnotations(), v1.LastAppliedConfigAnnotation)
	switch object := typed.(type) {
	case *v1.Pod:
		_, isStatic := object.Annotations[v1.MirrorPodAnnotationKey]
		o.Pinned = isStatic || slices.ContainsFunc(object.OwnerReferences, func(owner metav1.OwnerReference) bool {
			return owner.Kind == "DaemonSet" || owner.Kind == "Node"
		})
		o.Node, o.Finished = object.Spec.NodeName, object.Status.Phase == v1.PodSucceeded || object.Status.Phase == v1.PodFailed
		trimPod(object)
	case *storagev1.CSINode:
		o.Node = object.Name
	case *appsv1.ReplicaSet:
		object.Spec.Template = bareTemplate(object.Spec.Template)
	case *appsv1.StatefulSet:
		object.Spec.Template = bareTemplate(object.Spec.Template)
	case *v1.ReplicationController:
		if object.Spec.Template != nil {
			object.Spec.Template = new(bareTemplate(*object.Spec.Template))
		}
	}
	o.JSON, err = json.Marshal(typed)
	return o, err
}

// bareTemplate is the least that a server accepts. The scheduler reads only a controller's selector.
func bareTemplate(template v1.PodTemplateSpec) v1.PodTemplateSpec {
	return v1.PodTemplateSpec{Labels: template.Labels, Spec: v1.PodSpec{Containers: []v1.Container{{Name: "main", Image: "none"}}}}
}

func trimPod(pod *v1.Pod) {
	for _, containers := range [][]v1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i, c := range containers {
			containers[i] = v1.Container{Name: c.Name, Image: c.Image, Ports: c.Ports, Resources: c.Resources, RestartPolicy: c.RestartPolicy}
		}
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.Projected != nil {
			volume.Projected.Sources = nil
		}
	}
	pod.Spec.EphemeralContainers = nil
	// No kubelet runs to end a grace period, so a preempted pod would otherwise never leave.
	pod.Spec.TerminationGracePeriodSeconds = new(int64(0))
	pod.Status = v1.PodStatus{Phase: pod.Status.Phase}
}
