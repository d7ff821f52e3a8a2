package workloads

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1beta1 "k8s.io/api/scheduling/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/cyclebench/cyclebench/internal/dump"
	"github.com/cyclebench/cyclebench/internal/kube/release"
	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

var (
	namespaceKind         = corev1.SchemeGroupVersion.WithKind("Namespace")
	nodeKind              = corev1.SchemeGroupVersion.WithKind("Node")
	podKind               = corev1.SchemeGroupVersion.WithKind("Pod")
	volumeKind            = corev1.SchemeGroupVersion.WithKind("PersistentVolume")
	volumeClaimKind       = corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim")
	resourceClaimKind     = resourcev1.SchemeGroupVersion.WithKind("ResourceClaim")
	podGroupKind          = schedulingv1beta1.SchemeGroupVersion.WithKind("PodGroup")
	compositePodGroupKind = schedulingv1beta1.SchemeGroupVersion.WithKind("CompositePodGroup")
)

// A shape is what an op expects of its objects.
type shape struct {
	// kind, if set, replaces what the file says, except its API version with ownVersion.
	kind       schema.GroupVersionKind
	ownVersion bool
	// fallback is the text to use if the op names no file.
	fallback string
	// plain files are not Go templates.
	plain bool
	// prefix is the generateName of an object without any name.
	prefix string
	// anyName is for objects that get their names later.
	anyName bool
	// exists is for objects to update: each needs a name, and may come up more than once.
	exists bool
}

type objectName struct{ namespace, name string }

// An object is one that passed every check.
type object struct {
	objectName
	kind schema.GroupVersionKind
	json json.RawMessage
}

// decode checks a text against its type. The JSON is made from the typed value, so that no later
// reader has to forgive what upstream's does, such as a number for a string.
func (s shape) decode(path string, text []byte) (object, error) {
	root, err := yamlfile.Parse(path, text)
	if err != nil {
		return object{}, err
	}
	if !root.IsMap() {
		return object{}, root.Expected("a Kubernetes object")
	}
	kind, err := s.kindOf(root)
	if err != nil {
		return object{}, err
	}
	blank, err := newObject(root, kind)
	if err != nil {
		return object{}, err
	}
	typed, err := yamlfile.Unmarshal(root, blank.DeepCopyObject)
	if err != nil {
		if said, _ := root.Field("kind").Text(); said != "" && said != kind.Kind {
			return object{}, root.Field("kind").Expected(kind.Kind)
		}
		return object{}, err
	}
	typed.GetObjectKind().SetGroupVersionKind(kind)
	meta, ok := typed.(metav1.Object)
	if !ok {
		return object{}, root.Field("kind").Expected("the kind of a single object")
	}
	if err := s.complete(root, meta); err != nil {
		return object{}, err
	}
	if pod, ok := typed.(*corev1.Pod); ok {
		if err := dump.CheckPod(root, pod); err != nil {
			return object{}, err
		}
	}
	data, err := json.Marshal(typed)
	if err != nil {
		return object{}, root.Errorf("encoding the %s: %w", kind.Kind, err)
	}
	return object{objectName: objectName{meta.GetNamespace(), meta.GetName()}, kind: kind, json: data}, nil
}

func (s shape) kindOf(root yamlfile.Node) (schema.GroupVersionKind, error) {
	version := root.Field("apiVersion")
	if !s.kind.Empty() && (!s.ownVersion || version.IsNull()) {
		return s.kind, nil
	}
	text, _ := version.Text()
	groupVersion, err := schema.ParseGroupVersion(text)
	if err != nil || groupVersion.Version == "" {
		return s.kind, version.Expected(`an API version such as "v1"`)
	}
	if !s.kind.Empty() {
		return groupVersion.WithKind(s.kind.Kind), nil
	}
	name, err := word(root.Field("kind"))
	return groupVersion.WithKind(name), err
}

// complete gives an object the op's prefix if it needs one, and refuses what no server would take.
func (s shape) complete(root yamlfile.Node, meta metav1.Object) error {
	switch {
	case meta.GetName() != "" || s.anyName:
	case s.exists:
		return root.Field("metadata").Errorf("expected metadata.name, to say which object to update")
	case meta.GetGenerateName() != "":
	case s.prefix != "":
		meta.SetGenerateName(s.prefix)
	default:
		return root.Field("metadata").Errorf("expected metadata.name or metadata.generateName")
	}
	if pod, ok := meta.(*corev1.Pod); ok && len(pod.Spec.Containers) == 0 {
		return root.Field("spec").Errorf("expected at least one container in spec.containers")
	}
	return nil
}

// newObject returns an empty object of a kind, or a *skipError if a server would not have it.
func newObject(root yamlfile.Node, kind schema.GroupVersionKind) (runtime.Object, error) {
	skip := func(why string) error {
		return &skipError{fmt.Sprintf("needs %s %s, %s", kind.GroupVersion(), kind.Kind, why)}
	}
	unservedReason := fmt.Sprintf("which Kubernetes 1.%d does not serve", release.Minor)
	blank, err := scheme.Scheme.New(kind)
	if err == nil {
		// Client-go keeps the types of an API long after servers have stopped serving it.
		if dated, ok := blank.(interface{ APILifecycleRemoved() (int, int) }); ok {
			if _, minor := dated.APILifecycleRemoved(); minor <= release.Minor {
				return nil, skip(unservedReason)
			}
		}
		return blank, nil
	}

	stable := !strings.Contains(kind.Version, "alpha") && !strings.Contains(kind.Version, "beta")
	switch {
	case !scheme.Scheme.IsGroupRegistered(kind.Group):
		return &unstructured.Unstructured{}, nil
	case !stable:
		return nil, skip(unservedReason)
	case !scheme.Scheme.IsVersionRegistered(kind.GroupVersion()):
		return nil, root.Field("apiVersion").Expected("a version that Kubernetes has")
	}
	// Kinds never leave a stable API, so this is a slip.
	const few = 5
	kinds := slices.Collect(maps.Keys(scheme.Scheme.KnownTypes(kind.GroupVersion())))
	return nil, root.Field("kind").Errorf("%s has no kind %.40q; the nearest are %s",
		kind.GroupVersion(), kind.Kind, strings.Join(yamlfile.Nearest(kind.Kind, kinds, few), ", "))
}
