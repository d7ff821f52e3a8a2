// Package api holds the engines: what plays the API server in a trial.
package api

import (
	"context"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
)

// The engines' names.
const (
	// Memory keeps objects in the trial's own process.
	Memory = "memory"
	// Server is kube-apiserver on etcd, in another process.
	Server = "apiserver"
)

// Names lists the engines.
var Names = []string{Memory, Server}

// An Engine serves the scheduler through Client, and the workload through the other methods.
// Those take objects of any kind and own them afterwards: the caller must not change them.
type Engine interface {
	Client() kubernetes.Interface
	// Config is nil for an engine that cannot be dialled.
	Config() *rest.Config
	Events() events.EventSink
	// Throttle holds back Client's requests, and no others.
	Throttle() *Throttle

	IsNamespaced(ctx context.Context, object Object) (bool, error)
	Create(ctx context.Context, object Object) error
	// Restore is Create for an object that has been through a server already: it keeps its status.
	Restore(ctx context.Context, object Object) error
	Update(ctx context.Context, object Object, subresource string) error
	// Delete takes a nil grace period for the object's own.
	Delete(ctx context.Context, object Object, graceSeconds *int64) error
	// Callers is how many of those calls are worth making at once.
	Callers() int

	// Pause keeps what the scheduler sees from changing until resume is called.
	Pause() (resume func())
	// Silence is how long no request or event has been on its way between processes.
	Silence() time.Duration
}
