//go:build !kube136 && !kube137

package runner_variants

import (
	v1 "k8s.io/api/core/v1"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/features"
)

func canFiltersAddRequests() bool {
	return utilfeature.DefaultFeatureGate.Enabled(features.DRANodeAllocatableResources)
}

func hasRequestsInStatus(pod *v1.Pod) bool { return len(pod.Status.ExtraNodeAllocatableResources) > 0 }
