package api

import (
	v1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/cyclebench/cyclebench/internal/kube"
)

// Status is the subresource through which alone an object's status changes.
const Status = "status"

// prepareForCreate does to a new object what a server would.
func prepareForCreate(object Object) (Object, error) {
	legacyscheme.Scheme.Default(object)
	switch typed := object.(type) {
	case *v1.Pod:
		return admitted(typed)
	case *v1.PersistentVolume:
		typed.Status = v1.PersistentVolumeStatus{Phase: v1.VolumePending}
	case *v1.PersistentVolumeClaim:
		typed.Status = v1.PersistentVolumeClaimStatus{Phase: v1.ClaimPending}
	case *resourcev1.ResourceClaim:
		typed.Status = resourcev1.ResourceClaimStatus{}
	}
	return object, nil
}

// prepareForUpdate takes from edited only the part that the subresource may change.
func prepareForUpdate(old, edited Object, subresource string) Object {
	legacyscheme.Scheme.Default(edited)
	if subresource != Status {
		copyStatus(edited, old)
		return edited
	}
	kept := Clone(old)
	kept.SetResourceVersion(edited.GetResourceVersion())
	kept.SetUID(edited.GetUID())
	copyStatus(kept, edited)
	return kept
}

// copyStatus knows the kinds whose status the scheduler reads.
func copyStatus(to, from Object) {
	switch typed := to.(type) {
	case *v1.Pod:
		typed.Status = from.(*v1.Pod).Status
	case *v1.Node:
		typed.Status = from.(*v1.Node).Status
	case *v1.PersistentVolume:
		typed.Status = from.(*v1.PersistentVolume).Status
	case *v1.PersistentVolumeClaim:
		typed.Status = from.(*v1.PersistentVolumeClaim).Status
	case *resourcev1.ResourceClaim:
		typed.Status = from.(*resourcev1.ResourceClaim).Status
	default:
		kube.CopyGroupStatus(to, from)
	}
}
