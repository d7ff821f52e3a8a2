package api

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	discoverycache "k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/events"
)

// ServerQPS is the limit, and the burst, that scheduler_perf gives its client.
const ServerQPS = 5000

// A Connection leads to a control plane that cyclebench has started.
type Connection struct {
	Host       string `json:"host"`
	ServerName string `json:"server_name"`
	CA         []byte `json:"ca"`
	Token      string `json:"token"`
	// Release is the server's Kubernetes, as in "1.37".
	Release string `json:"release"`
}

// A Remote is the engine that is a client of a real API server.
type Remote struct {
	*traffic
	// release is the server's, as in "1.37".
	release  string
	config   *rest.Config
	throttle *Throttle
	// As in kube-scheduler, events have a client and a limit of their own. The workload has no limit.
	client, events, workload kubernetes.Interface
	dynamic                  dynamic.Interface
	mapper                   meta.ResettableRESTMapper
}

// Dial connects to a control plane.
func Dial(to Connection) (*Remote, error) {
	r := &Remote{traffic: &traffic{start: time.Now()}, release: to.Release, throttle: &Throttle{follower: &Throttle{}}}
	r.throttle.Limit(ServerQPS, ServerQPS)
	limitedBy := func(throttle *Throttle) *rest.Config {
		return &rest.Config{
			Host: to.Host, BearerToken: to.Token, ServerName: to.ServerName, CAData: to.CA,
			RateLimiter: throttle, WrapTransport: r.wrap, DisableCompression: true, WarningHandler: rest.NoWarnings{},
		}
	}
	r.config = limitedBy(r.throttle)
	r.config.WrapTransport = r.wrapUnpausable
	var errs [4]error
	r.client, errs[0] = kubernetes.NewForConfig(limitedBy(r.throttle))
	r.events, errs[1] = kubernetes.NewForConfig(limitedBy(r.throttle.follower))
	r.workload, errs[2] = kubernetes.NewForConfig(limitedBy(&Throttle{}))
	r.dynamic, errs[3] = dynamic.NewForConfig(limitedBy(&Throttle{}))
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	r.mapper = restmapper.NewDeferredDiscoveryRESTMapper(discoverycache.NewMemCacheClient(r.workload.Discovery()))
	return r, nil
}

// Client implements [Engine].
func (r *Remote) Client() kubernetes.Interface { return r.client }

// Config implements [Engine].
func (r *Remote) Config() *rest.Config { return rest.CopyConfig(r.config) }

// Throttle implements [Engine].
func (r *Remote) Throttle() *Throttle { return r.throttle }

// Events implements [Engine].
func (r *Remote) Events() events.EventSink {
	return &events.EventSinkImpl{Interface: r.events.EventsV1()}
}

// Callers is as many as create pods in scheduler_perf.
func (*Remote) Callers() int { return 30 }

// mapping waits for the kind of a CustomResourceDefinition that has just been made.
func (r *Remote) mapping(ctx context.Context, kind schema.GroupVersionKind) (found *meta.RESTMapping, err error) {
	const patience = 20 * time.Second
	// A time-out leaves the last error in err.
	_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		if found, err = r.mapper.RESTMapping(kind.GroupKind(), kind.Version); !meta.IsNoMatchError(err) {
			return true, nil
		}
		r.mapper.Reset()
		return false, nil
	})
	return found, err
}

// IsNamespaced implements [Engine].
func (r *Remote) IsNamespaced(ctx context.Context, object Object) (bool, error) {
	if _, custom := object.(*unstructured.Unstructured); !custom {
		return isNamespaced(object), nil
	}
	mapping, err := r.mapping(ctx, object.GetObjectKind().GroupVersionKind())
	return err == nil && mapping.Scope.Name() == meta.RESTScopeNameNamespace, err
}

// call gives request the object in the dynamic client's form, and its resource.
func (r *Remote) call(ctx context.Context, object Object, request func(dynamic.ResourceInterface, *unstructured.Unstructured) error) error {
	kind, err := kindOf(object)
	if err != nil {
		return err
	}
	mapping, err := r.mapping(ctx, kind)
	if err != nil {
		return err
	}
	loose := &unstructured.Unstructured{}
	if loose.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(object); err != nil {
		return err
	}
	loose.SetGroupVersionKind(kind)
	return withoutValues(request(r.dynamic.Resource(mapping.Resource).Namespace(object.GetNamespace()), loose))
}

// Create implements [Engine].
func (r *Remote) Create(ctx context.Context, object Object) (err error) {
	// The two that come by the thousand go as protobuf.
	switch typed := object.(type) {
	case *v1.Pod:
		_, err = r.workload.CoreV1().Pods(typed.Namespace).Create(ctx, typed, metav1.CreateOptions{})
	case *v1.Node:
		_, err = r.workload.CoreV1().Nodes().Create(ctx, typed, metav1.CreateOptions{})
	default:
		return r.call(ctx, object, func(resource dynamic.ResourceInterface, loose *unstructured.Unstructured) error {
			_, err := resource.Create(ctx, loose, metav1.CreateOptions{})
			return err
		})
	}
	return withoutValues(err)
}

// Restore implements [Engine].
func (r *Remote) Restore(ctx context.Context, object Object) error {
	if service, ok := object.(*v1.Service); ok {
		// The scheduler reads only the selector, and the addresses are another cluster's.
		service.Spec = v1.ServiceSpec{Selector: service.Spec.Selector, ClusterIP: v1.ClusterIPNone}
	}
	if err := r.Create(ctx, object); apierrors.IsAlreadyExists(err) {
		// Every server makes its own of a few objects.
		return nil
	} else if err != nil {
		return err
	}
	switch object.(type) {
	case *v1.PersistentVolume, *v1.PersistentVolumeClaim:
		return r.Update(ctx, object, Status)
	}
	return nil
}

// Update implements [Engine].
func (r *Remote) Update(ctx context.Context, object Object, subresource string) error {
	return r.call(ctx, object, func(resource dynamic.ResourceInterface, loose *unstructured.Unstructured) error {
		// Some kinds take no update without the version that it replaces.
		for {
			current, err := resource.Get(ctx, loose.GetName(), metav1.GetOptions{})
			if err != nil {
				return err
			}
			loose.SetResourceVersion(current.GetResourceVersion())
			_, err = resource.Update(ctx, loose, metav1.UpdateOptions{}, strings.Fields(subresource)...)
			if subresource == Status && apierrors.IsNotFound(err) {
				// The kind has no status.
				return nil
			} else if !apierrors.IsConflict(err) {
				return err
			}
		}
	})
}

// Delete implements [Engine].
func (r *Remote) Delete(ctx context.Context, object Object, graceSeconds *int64) error {
	options := metav1.DeleteOptions{GracePeriodSeconds: graceSeconds}
	if _, ok := object.(*v1.Pod); ok {
		return r.workload.CoreV1().Pods(object.GetNamespace()).Delete(ctx, object.GetName(), options)
	}
	return r.call(ctx, object, func(resource dynamic.ResourceInterface, _ *unstructured.Unstructured) error {
		return resource.Delete(ctx, object.GetName(), options)
	})
}

// withoutValues keeps the fields of a refusal and drops their values, since reasons get shared.
func withoutValues(err error) error {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) || refusal.ErrStatus.Details == nil {
		return err
	}
	var fields []string
	for _, cause := range refusal.ErrStatus.Details.Causes {
		fields = append(fields, fmt.Sprintf("%s (%s)", cause.Field, strings.TrimPrefix(string(cause.Type), "FieldValue")))
	}
	return fmt.Errorf("the API server refuses the %s %s: %s", refusal.ErrStatus.Details.Kind, refusal.ErrStatus.Details.Name, strings.Join(fields, ", "))
}
