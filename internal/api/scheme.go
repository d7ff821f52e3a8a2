package api

import (
	"fmt"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	// The groups that the scheduler reads, for their defaults and conversions.
	_ "k8s.io/kubernetes/pkg/apis/apps/install"
	_ "k8s.io/kubernetes/pkg/apis/core/install"
	_ "k8s.io/kubernetes/pkg/apis/policy/install"
	_ "k8s.io/kubernetes/pkg/apis/resource/install"
	_ "k8s.io/kubernetes/pkg/apis/scheduling/install"
	_ "k8s.io/kubernetes/pkg/apis/storage/install"
)

// An Object is a Kubernetes object: typed, unless it is a custom resource or the definition of one.
type Object interface {
	runtime.Object
	metav1.Object
}

// Decode reads one object from JSON, in the version that the scheduler watches.
func Decode(data []byte) (Object, error) {
	decoded, kind, err := clientscheme.Codecs.UniversalDeserializer().Decode(data, nil, nil)
	if runtime.IsNotRegisteredError(err) && !clientscheme.Scheme.IsGroupRegistered(kind.Group) {
		custom := &unstructured.Unstructured{}
		return custom, custom.UnmarshalJSON(data)
	} else if err != nil {
		return nil, err
	}
	watched := resourcev1.SchemeGroupVersion
	if !clientscheme.Scheme.Recognizes(watched.WithKind(kind.Kind)) {
		// A kind that is still in beta, as DeviceTaintRule is in 1.36.
		watched.Version = "v1beta2"
	}
	if kind.Group == watched.Group && kind.Version != watched.Version {
		if decoded, err = convert(decoded, watched); err != nil {
			return nil, err
		}
	}
	// A typed client's objects carry no kind.
	decoded.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	return asObject(decoded)
}

func convert(object runtime.Object, to schema.GroupVersion) (runtime.Object, error) {
	legacyscheme.Scheme.Default(object)
	internal, err := legacyscheme.Scheme.ConvertToVersion(object, runtime.InternalGroupVersioner)
	if err != nil {
		return nil, err
	}
	return legacyscheme.Scheme.ConvertToVersion(internal, to)
}

// Clone deep-copies an object.
func Clone[T Object](object T) T {
	return object.DeepCopyObject().(T)
}

func asObject(object runtime.Object) (Object, error) {
	typed, ok := object.(Object)
	if !ok {
		return nil, fmt.Errorf("%T has no metadata", object)
	}
	return typed, nil
}

func kindOf(object runtime.Object) (schema.GroupVersionKind, error) {
	kinds, _, err := clientscheme.Scheme.ObjectKinds(object)
	if err != nil {
		return schema.GroupVersionKind{}, err
	}
	return kinds[0], nil
}

func resourceOf(object runtime.Object) (schema.GroupResource, error) {
	kind, err := kindOf(object)
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	return resource.GroupResource(), err
}

// clusterWide are the resources without a namespace that a workload may create.
var clusterWide = sets.New("nodes", "namespaces", "persistentvolumes", "storageclasses", "csinodes", "csidrivers", "volumeattachments",
	"volumeattributesclasses", "priorityclasses", "runtimeclasses", "deviceclasses", "resourceslices", "devicetaintrules")

func isNamespaced(object Object) bool {
	resource, err := resourceOf(object)
	return err != nil || !clusterWide.Has(resource.Resource)
}
