package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/kube/release"
	"github.com/cyclebench/cyclebench/internal/seam"
	"github.com/cyclebench/cyclebench/workloads"
)

// A source makes a step's objects. It decodes an item once, however often it repeats.
type source[T api.Object] struct {
	workloads.Objects
	namespace string
	repeated  map[int]T
}

func newSource[T api.Object](objects workloads.Objects, namespace string) *source[T] {
	return &source[T]{Objects: objects, namespace: namespace, repeated: map[int]T{}}
}

func (s *source[T]) make(index int) (object T, err error) {
	item := index % len(s.Items)
	if template, ok := s.repeated[item]; ok {
		return api.Clone(template), nil
	}
	if object, err = decodeAs[T](s.Items[item]); err != nil {
		return object, err
	}
	if s.namespace != "" {
		object.SetNamespace(s.namespace)
	}
	if s.Count > len(s.Items) {
		s.repeated[item] = api.Clone(object)
	}
	return object, nil
}

func decodeAs[T api.Object](data []byte) (object T, err error) {
	decoded, err := api.Decode(data)
	var kind metav1.TypeMeta
	if runtime.IsNotRegisteredError(err) && json.Unmarshal(data, &kind) == nil {
		return object, seam.Unsupported(fmt.Sprintf("the workload makes %s %s, which Kubernetes 1.%d does not have", kind.APIVersion, kind.Kind, release.Minor))
	} else if err != nil {
		return object, err
	}
	object, ok := decoded.(T)
	if !ok {
		return object, fmt.Errorf("found a %T where a %T belongs", decoded, object)
	}
	return object, nil
}

func (t *trial) release(objects *workloads.Objects) {
	if t.OwnsWorkload {
		objects.Items = nil
	}
}

// admit gives an object its name, and creates its namespace on first use.
func (t *trial) admit(ctx context.Context, object api.Object) error {
	t.Activity.Add(1)
	if object.GetName() == "" && object.GetGenerateName() != "" {
		object.SetName(api.GeneratedName(object.GetGenerateName(), int(t.names.Add(1))))
	}
	name := ""
	if namespaced, err := t.engine.IsNamespaced(ctx, object); err != nil {
		return err
	} else if namespaced {
		name = cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)
	}
	object.SetNamespace(name)
	if _, known := t.namespaces.Load(name); known || name == "" {
		return context.Cause(ctx)
	}
	err := t.engine.Create(ctx, &v1.Namespace{Name: name})
	if t.namespaces.Store(name, true); apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func (t *trial) createObjects(ctx context.Context, step *workloads.Create) error {
	objects, store := newSource[api.Object](step.Objects, step.Namespace), t.create
	if step.Restore {
		store = t.restore
	}
	running, calls := 0, t.newBatch()
	for i := range step.Count {
		object, err := objects.make(i)
		if err != nil {
			return err
		}
		switch object.(type) {
		case *v1.Namespace:
			// At once, since the next object may be in it.
			if err = store(ctx, &batch{serial: true}, object); apierrors.IsAlreadyExists(err) {
				err = nil
			}
		case *v1.Node:
			err = store(ctx, calls, object)
			t.nodeNames = append(t.nodeNames, object.GetName())
		case *v1.Pod:
			running, err = running+1, store(ctx, calls, object)
		default:
			err = store(ctx, calls, object)
		}
		if err != nil {
			return err
		}
	}
	if err := calls.wait(); err != nil {
		return err
	}
	t.release(&step.Objects)
	if step.Restore {
		if err := poll(ctx, func() bool { known, _ := t.cluster.Cache.PodCount(); return known >= running }); err != nil {
			return err
		}
	}
	return t.catchUp(ctx)
}

func (t *trial) create(ctx context.Context, calls *batch, object api.Object) error {
	if pod, ok := object.(*v1.Pod); ok {
		return t.createPod(ctx, calls, pod, &podRecord{})
	}
	if err := t.admit(ctx, object); err != nil {
		return err
	}
	return calls.do(func() error { return t.engine.Create(ctx, object) })
}

func (t *trial) restore(ctx context.Context, calls *batch, object api.Object) error {
	if err := t.admit(ctx, object); err != nil {
		return err
	}
	return calls.do(func() error { return t.engine.Restore(ctx, object) })
}

// catchUp waits until the scheduler knows of the objects so far, as it would by the time that
// the next request had gone through a real server.
func (t *trial) catchUp(ctx context.Context) error {
	err := poll(ctx, func() bool { return t.cluster.Cache.NodeCount() >= len(t.nodeNames) })
	if t.meter.phaseStart == nil {
		t.quiesce(ctx)
	}
	return err
}
