//go:build !kube136 && !kube137

package release

// Minor is the N of Kubernetes 1.N.
const Minor = 38
