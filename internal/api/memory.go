package api

import (
	"context"
	"math"
	"time"

	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
)

type memory struct {
	store    *store
	client   kubernetes.Interface
	throttle Throttle
}

// NewMemory returns an engine with no objects and no QPS limit. It measures the scheduler alone.
func NewMemory() Engine {
	m := &memory{store: newStore()}
	m.client = newClient(m)
	return m
}

func (m *memory) Client() kubernetes.Interface { return m.client }

func (*memory) Config() *rest.Config { return nil }

func (m *memory) Throttle() *Throttle { return &m.throttle }

func (*memory) Callers() int { return 1 }

func (*memory) Silence() time.Duration { return math.MaxInt64 }

func (*memory) IsNamespaced(_ context.Context, object Object) (bool, error) {
	return isNamespaced(object), nil
}

func (*memory) Events() events.EventSink { return discardedEvents{} }

func (m *memory) Create(_ context.Context, object Object) error {
	resource, err := resourceOf(object)
	if err != nil {
		return err
	}
	_, err = m.create(resource, object)
	return err
}

func (m *memory) create(resource schema.GroupResource, object Object) (Object, error) {
	object, err := prepareForCreate(object)
	if err != nil {
		return nil, err
	}
	return object, m.store.create(resource, object)
}

func (m *memory) Restore(_ context.Context, object Object) error {
	resource, err := resourceOf(object)
	if err != nil {
		return err
	}
	legacyscheme.Scheme.Default(object)
	return m.store.create(resource, object)
}

func (m *memory) Update(_ context.Context, object Object, subresource string) error {
	k, err := keyOf(object)
	if err != nil {
		return err
	}
	_, err = m.update(k, object, subresource)
	return err
}

func (m *memory) update(k key, object Object, subresource string) (Object, error) {
	return m.store.update(k, func(old Object) (Object, error) {
		return prepareForUpdate(old, object, subresource), nil
	})
}

func (m *memory) Delete(_ context.Context, object Object, graceSeconds *int64) error {
	k, err := keyOf(object)
	if err != nil {
		return err
	}
	return m.store.delete(k, metav1.DeleteOptions{GracePeriodSeconds: graceSeconds})
}

func (m *memory) Pause() (resume func()) {
	m.store.mu.Lock()
	return m.store.mu.Unlock
}

func keyOf(object Object) (key, error) {
	resource, err := resourceOf(object)
	return key{resource, object.GetNamespace(), object.GetName()}, err
}

// discardedEvents lets the scheduler pay for making its events, which nothing reads.
type discardedEvents struct{}

func (discardedEvents) Create(_ context.Context, event *eventsv1.Event) (*eventsv1.Event, error) {
	return event, nil
}

func (discardedEvents) Update(_ context.Context, event *eventsv1.Event) (*eventsv1.Event, error) {
	return event, nil
}

func (discardedEvents) Patch(_ context.Context, event *eventsv1.Event, _ []byte) (*eventsv1.Event, error) {
	return event, nil
}
