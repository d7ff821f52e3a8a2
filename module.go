// Package cyclebench carries the module's own source, so that an installed binary can build the
// API server, and itself against another Kubernetes, from any folder.
package cyclebench

import "embed"

// GoMod is the module's go.mod.
//
//go:embed go.mod
var GoMod string

// Source is all that a build needs.
//
//go:embed go.mod go.sum module.go bench cmd internal workloads *_variants
var Source embed.FS
