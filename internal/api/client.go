package api

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/fake"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	clienttesting "k8s.io/client-go/testing"
)

var podsResource = v1.Resource("pods")

// client is client-go's fake with the engine behind it. It embeds the concrete type because
// informers look for a method of it that kubernetes.Interface lacks.
type client struct {
	*fake.Clientset
	engine *memory
	// clearing is set while a goroutine is on its way to drop the fake's record of every call.
	clearing atomic.Bool
}

func newClient(engine *memory) *client {
	c := &client{Clientset: fake.NewSimpleClientset(), engine: engine}
	c.PrependReactor("*", "*", func(action clienttesting.Action) (bool, runtime.Object, error) {
		c.forgetCalls()
		engine.throttle.Accept()
		object, err := c.serve(action)
		if object == nil || err != nil {
			return true, nil, err
		}
		return true, object.DeepCopyObject(), nil
	})
	c.PrependWatchReactor("*", func(action clienttesting.Action) (bool, watch.Interface, error) {
		asked := action.(clienttesting.WatchAction).GetWatchRestrictions()
		selected := selector{action.GetNamespace(), asked.Labels, asked.Fields}
		watcher, err := engine.store.watch(action.GetResource().GroupResource(), selected, asked.ResourceVersion)
		return true, watcher, err
	})
	return c
}

// forgetCalls cannot clear them itself: reactors run under the fake's lock.
func (c *client) forgetCalls() {
	if c.clearing.CompareAndSwap(false, true) {
		go func() {
			c.clearing.Store(false)
			c.ClearActions()
		}()
	}
}

func (c *client) serve(action clienttesting.Action) (runtime.Object, error) {
	store := c.engine.store
	k := key{resource: action.GetResource().GroupResource(), namespace: action.GetNamespace()}
	switch call := action.(type) {
	case clienttesting.GetActionImpl:
		k.name = call.Name
		return store.get(k)
	case clienttesting.ListActionImpl:
		return c.list(k, call)
	case clienttesting.CreateActionImpl:
		object, err := asObject(call.Object)
		if err != nil || call.Subresource != "" {
			break
		}
		object.SetNamespace(k.namespace)
		return c.engine.create(k.resource, object)
	case clienttesting.UpdateActionImpl:
		object, err := asObject(call.Object)
		if err != nil {
			return nil, err
		}
		k.name = object.GetName()
		object.SetNamespace(k.namespace)
		return c.engine.update(k, object, call.Subresource)
	case clienttesting.PatchActionImpl:
		k.name = call.Name
		return store.update(k, func(old Object) (Object, error) {
			edited, err := patched(old, call.PatchType, call.Patch)
			if err != nil {
				return nil, err
			}
			return prepareForUpdate(old, edited, call.Subresource), nil
		})
	case clienttesting.DeleteActionImpl:
		k.name = call.Name
		return nil, store.delete(k, call.DeleteOptions)
	}
	return nil, apierrors.NewMethodNotSupported(k.resource, action.GetVerb()+" "+action.GetSubresource())
}

func (c *client) list(k key, call clienttesting.ListActionImpl) (runtime.Object, error) {
	list, err := clientscheme.Scheme.New(call.Kind.GroupVersion().WithKind(call.Kind.Kind + "List"))
	if err != nil {
		return nil, err
	}
	asked := call.ListRestrictions
	objects, version := c.engine.store.list(k.resource, selector{k.namespace, asked.Labels, asked.Fields})
	items := make([]runtime.Object, len(objects))
	for i, object := range objects {
		items[i] = object
	}
	list.(metav1.ListInterface).SetResourceVersion(version)
	return list, meta.SetList(list, items)
}

func patched(old Object, patchType types.PatchType, patch []byte) (Object, error) {
	document, err := json.Marshal(old)
	if err != nil {
		return nil, err
	}
	switch patchType {
	// With one writer for each field, an apply is a strategic merge.
	case types.StrategicMergePatchType, types.ApplyPatchType:
		document, err = strategicpatch.StrategicMergePatch(document, patch, old)
	case types.MergePatchType:
		document, err = jsonpatch.MergePatch(document, patch)
	case types.JSONPatchType:
		var operations jsonpatch.Patch
		if operations, err = jsonpatch.DecodePatch(patch); err == nil {
			document, err = operations.Apply(document)
		}
	default:
		err = fmt.Errorf("patch type %s is not supported", patchType)
	}
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	kinds, _, err := clientscheme.Scheme.ObjectKinds(old)
	if err != nil {
		return nil, err
	}
	edited, _, err := clientscheme.Codecs.UniversalDeserializer().Decode(document, &kinds[0], nil)
	if err != nil {
		return nil, err
	}
	edited.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	return asObject(edited)
}

// CoreV1 leads binds around the fake, which copies each call twice under one lock.
func (c *client) CoreV1() corev1client.CoreV1Interface {
	return coreClient{c.Clientset.CoreV1(), c.engine}
}

type coreClient struct {
	corev1client.CoreV1Interface
	engine *memory
}

func (c coreClient) Pods(namespace string) corev1client.PodInterface {
	return podClient{c.CoreV1Interface.Pods(namespace), c.engine, namespace}
}

type podClient struct {
	corev1client.PodInterface
	engine    *memory
	namespace string
}

func (c podClient) Bind(_ context.Context, binding *v1.Binding, _ metav1.CreateOptions) error {
	k := key{podsResource, c.namespace, binding.Name}
	c.engine.throttle.Accept()
	_, err := c.engine.store.change(k, func(old Object) (Object, error) {
		if err := checkUID(k, old, binding.UID); err != nil {
			return nil, err
		}
		pod, err := bound(old.(*v1.Pod), binding.Target.Name)
		if err != nil {
			return nil, apierrors.NewConflict(podsResource, k.name, err)
		}
		return pod, nil
	})
	return err
}
