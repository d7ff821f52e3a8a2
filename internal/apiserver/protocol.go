// Package apiserver starts and stops cyclebench-apiserver, the control plane of the apiserver engine.
// It links none of that program's dependencies.
package apiserver

import (
	"github.com/cyclebench/cyclebench/internal/api"
)

// Protocol is the program's one argument. It names the version of the messages below.
const Protocol = "cyclebench-apiserver/2"

// A Request is the one line that the program reads.
type Request struct {
	// Dir takes all of the control plane's files.
	Dir string `json:"dir"`
	// WorkloadGates must all be settable. ArmGates override them, and may have gates that only the arm's scheduler knows.
	WorkloadGates map[string]bool `json:"workload_gates,omitempty"`
	ArmGates      map[string]bool `json:"arm_gates,omitempty"`
	// Devices is set if the workload uses the resource API, and Restores if it loads a dump.
	Devices  bool `json:"devices,omitempty"`
	Restores bool `json:"restores,omitempty"`
}

// An Answer is the one line that it writes, once it is serving or has failed to.
type Answer struct {
	Kubernetes string          `json:"kubernetes"`
	Connection *api.Connection `json:"connection,omitempty"`
	Error      string          `json:"error,omitempty"`
	// Unserved takes the place of Error where the request asks for what this release lacks.
	Unserved UnservedError `json:"unserved,omitempty"`
}

// An UnservedError says why the server cannot serve a workload, which is then skipped.
type UnservedError string

func (e UnservedError) Error() string { return string(e) }
