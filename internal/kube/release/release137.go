//go:build kube137

package release

// Minor is the N of Kubernetes 1.N.
const Minor = 37
