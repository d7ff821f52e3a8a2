package api

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/cyclebench/cyclebench/internal/kube/release"
)

// The functions in this file find what would be lost between a workload, a scheduler and an API
// server that are of different releases.

// FindUnknownField returns the path of a field in an object's spec that this release's type for it
// lacks, or "".
func FindUnknownField(data []byte) string {
	decoded, _, err := clientscheme.Codecs.UniversalDeserializer().Decode(data, nil, nil)
	if err != nil {
		// A custom resource has no type.
		return ""
	}
	var sent, received struct{ Spec any }
	encoded, err := json.Marshal(decoded)
	if err != nil || json.Unmarshal(data, &sent) != nil || json.Unmarshal(encoded, &received) != nil {
		return ""
	}
	return findDroppedField("spec", sent.Spec, received.Spec)
}

// findDroppedField returns the path of a JSON value that is set in sent and missing in received, or "".
func findDroppedField(path string, sent, received any) string {
	switch value := sent.(type) {
	case nil:
	case map[string]any:
		receivedFields, _ := received.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if dropped := findDroppedField(path+"."+name, value[name], receivedFields[name]); dropped != "" {
				return dropped
			}
		}
	case []any:
		receivedItems, _ := received.([]any)
		receivedItems = append(receivedItems, make([]any, len(value))...)
		for i, item := range value {
			if dropped := findDroppedField(fmt.Sprintf("%s[%d]", path, i), item, receivedItems[i]); dropped != "" {
				return dropped
			}
		}
	default:
		// Encoding omits a zero value.
		if received == nil && value != "" && value != false && value != 0.0 && value != int64(0) {
			return path
		}
	}
	return ""
}

// OnUnserved has report called when an informer asks for a built-in API that the server lacks, and
// so would wait for ever. It must precede the first request.
func (r *Remote) OnUnserved(report func(reason string)) {
	r.onNotFound = func(path string) {
		resource := strings.TrimPrefix(path, "/apis/")
		if group, _, _ := strings.Cut(resource, "/"); clientscheme.Scheme.IsGroupRegistered(group) {
			report(fmt.Sprintf("the scheduler watches %s, which the API server of Kubernetes %s does not serve", resource, r.release))
		}
	}
}

// FindUnserved says why the server cannot store an object of a built-in kind as it is, or returns
// "". It checks only a server of another release than the scheduler's, by a dry run.
func (r *Remote) FindUnserved(ctx context.Context, object Object) (reason string) {
	kind, err := kindOf(object)
	if err != nil || !clientscheme.Scheme.IsGroupRegistered(kind.Group) || r.release == fmt.Sprint("1.", release.Minor) {
		return ""
	}
	if _, err := r.mapper.RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) {
		return fmt.Sprintf("the workload makes %s %s, which the API server of Kubernetes %s does not serve", kind.GroupVersion(), kind.Kind, r.release)
	}
	// The object's own namespace does not exist yet.
	if isNamespaced(object) {
		object.SetNamespace(metav1.NamespaceDefault)
	}
	// Any other refusal is reported when the object is created.
	_ = r.call(ctx, object, func(resource dynamic.ResourceInterface, sent *unstructured.Unstructured) error {
		received, err := resource.Create(ctx, sent, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if err != nil {
			return err
		}
		if path := findDroppedField("spec", sent.Object["spec"], received.Object["spec"]); path != "" {
			reason = fmt.Sprintf("the workload sets %s of a %s, which the API server of Kubernetes %s drops", path, kind.Kind, r.release)
		}
		return nil
	})
	return reason
}

// InstallDefinition creates a CustomResourceDefinition, and waits until its kind is served.
func (r *Remote) InstallDefinition(ctx context.Context, definition *unstructured.Unstructured) error {
	if err := r.Create(ctx, definition); err != nil {
		return err
	}
	// The server has validated both fields.
	group, _, _ := unstructured.NestedString(definition.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(definition.Object, "spec", "names", "kind")
	_, err := r.mapping(ctx, schema.GroupVersionKind{Group: group, Kind: kind})
	return err
}
