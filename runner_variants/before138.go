//go:build kube136 || kube137

package runner_variants

import v1 "k8s.io/api/core/v1"

// canFiltersAddRequests reports whether a Filter plugin can add to the pod's requests, node by node.
func canFiltersAddRequests() bool { return false }

// hasRequestsInStatus reports whether an earlier attempt left requests in the pod's status.
func hasRequestsInStatus(pod *v1.Pod) bool {
	return len(pod.Status.NodeAllocatableResourceClaimStatuses) > 0
}
