//go:build !kube136 && !kube137 && !kube138

package release

import "k8s.io/component-base/version"

// On another release the two keys are equal, and the compiler prints the line directive's text as the error's position.
//
//line this Kubernetes is not 1.38, so build with -tags kube136 for 1.36, -tags kube137 for 1.37 or -tags kube138 for a newer one:1
var _ = map[bool]struct{}{false: {}, version.DefaultKubeBinaryVersion == "1.38": {}}
