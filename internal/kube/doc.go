// Package kube holds what the harness does differently on each Kubernetes release that it builds against.
//
// Without a build tag it is for the linked release, 1.38. The tags kube136 and kube137 select those
// releases, and kube138 accepts a newer checkout too. The declarations are documented in kube138.go and the files that it shares.
package kube
