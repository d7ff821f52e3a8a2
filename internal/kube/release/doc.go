// Package release identifies the Kubernetes release that the build tags select. It imports almost
// nothing, so a wrong tag is reported before the scheduler's packages have been compiled.
package release
