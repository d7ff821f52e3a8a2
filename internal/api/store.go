package api

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

type key struct {
	resource        schema.GroupResource
	namespace, name string
}

// A store holds versioned objects. A stored object is never changed, so watchers share it
// with the store, and the engine adds next to nothing to the heap that the collector marks.
type store struct {
	mu         sync.Mutex
	version    uint64
	tables     map[schema.GroupResource]*table
	dependents map[types.UID][]key
}

type table struct {
	objects  map[types.NamespacedName]Object
	watchers []*watcher
	// lastRemoval bounds how far back a watch can start: removed objects leave no trace.
	lastRemoval uint64
}

func newStore() *store {
	return &store{tables: map[schema.GroupResource]*table{}, dependents: map[types.UID][]key{}}
}

func (k key) id() types.NamespacedName {
	return types.NamespacedName{Namespace: k.namespace, Name: k.name}
}

func (s *store) table(resource schema.GroupResource) *table {
	t := s.tables[resource]
	if t == nil {
		t = &table{objects: map[types.NamespacedName]Object{}}
		s.tables[resource] = t
	}
	return t
}

func (s *store) get(k key) (Object, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.find(k)
}

func (s *store) find(k key) (Object, error) {
	object, ok := s.table(k.resource).objects[k.id()]
	if !ok {
		return nil, apierrors.NewNotFound(k.resource, k.name)
	}
	return object, nil
}

// list returns the selected objects in a server's order, and the version that they are as of.
func (s *store) list(resource schema.GroupResource, selected selector) ([]Object, string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.table(resource).sorted(selected), strconv.FormatUint(s.version, 10)
}

func (t *table) sorted(selected selector) []Object {
	var objects []Object
	for _, object := range t.objects {
		if selected.matches(object) {
			objects = append(objects, object)
		}
	}
	slices.SortFunc(objects, func(a, b Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects
}

func (s *store) create(resource schema.GroupResource, object Object) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if object.GetName() == "" {
		if object.GetGenerateName() == "" {
			return apierrors.NewBadRequest(resource.String() + ": name or generateName is required")
		}
		object.SetName(GeneratedName(object.GetGenerateName(), int(s.version)))
	}
	k := key{resource, object.GetNamespace(), object.GetName()}
	if _, exists := s.table(resource).objects[k.id()]; exists {
		return apierrors.NewAlreadyExists(resource, k.name)
	}
	object.SetUID(types.UID(fmt.Sprintf("00000000-0000-4000-8000-%012x", s.version)))
	if created := object.GetCreationTimestamp(); created.IsZero() {
		object.SetCreationTimestamp(metav1.Now())
	}
	for _, owner := range object.GetOwnerReferences() {
		s.dependents[owner.UID] = append(s.dependents[owner.UID], k)
	}
	s.commit(k, nil, object)
	return nil
}

// GeneratedName completes a generateName prefix. Names sort in the order of their numbers.
func GeneratedName(prefix string, number int) string {
	const longestPrefix = 55
	return fmt.Sprintf("%.*s%07d", longestPrefix, prefix, number)
}

// change replaces an object with what edit makes of it. Edit must leave its argument alone.
func (s *store) change(k key, edit func(old Object) (Object, error)) (Object, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, err := s.find(k)
	if err != nil {
		return nil, err
	}
	edited, err := edit(old)
	if err != nil || edited == old {
		return edited, err
	}
	s.replace(k, old, edited)
	return edited, nil
}

// update is change for a client's own version of the object, which may be stale or the same.
func (s *store) update(k key, edit func(old Object) (Object, error)) (Object, error) {
	return s.change(k, func(old Object) (Object, error) {
		edited, err := edit(old)
		if err != nil {
			return nil, err
		}
		if version := edited.GetResourceVersion(); version != "" && version != old.GetResourceVersion() {
			return nil, apierrors.NewConflict(k.resource, k.name, errors.New("the object has changed"))
		}
		if err := checkUID(k, old, edited.GetUID()); err != nil {
			return nil, err
		}
		edited.SetResourceVersion(old.GetResourceVersion())
		edited.SetUID(old.GetUID())
		edited.SetCreationTimestamp(old.GetCreationTimestamp())
		edited.SetDeletionTimestamp(old.GetDeletionTimestamp())
		edited.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
		if equality.Semantic.DeepEqual(old, edited) {
			return old, nil
		}
		return edited, nil
	})
}

func checkUID(k key, object Object, want types.UID) error {
	if want != "" && want != object.GetUID() {
		return apierrors.NewConflict(k.resource, k.name, errors.New("another object has that name"))
	}
	return nil
}

func (s *store) delete(k key, options metav1.DeleteOptions) error {
	_, err := s.change(k, func(old Object) (Object, error) {
		if options.Preconditions != nil && options.Preconditions.UID != nil {
			if err := checkUID(k, old, *options.Preconditions.UID); err != nil {
				return nil, err
			}
		}
		return markDeleted(old, options.GracePeriodSeconds), nil
	})
	return err
}

// replace stores edited, or removes it once it is deleted and nothing holds it back.
func (s *store) replace(k key, old, edited Object) {
	grace := edited.GetDeletionGracePeriodSeconds()
	if grace == nil || *grace > 0 || len(edited.GetFinalizers()) > 0 {
		s.commit(k, old, edited)
		return
	}
	s.version++
	edited.SetResourceVersion(strconv.FormatUint(s.version, 10))
	t := s.table(k.resource)
	delete(t.objects, k.id())
	t.lastRemoval = s.version
	t.notify(edited, nil)

	// This stands in for the garbage collector, which removes a pod's generated claims.
	dependents := s.dependents[old.GetUID()]
	delete(s.dependents, old.GetUID())
	for _, dependent := range dependents {
		if object, err := s.find(dependent); err == nil {
			if marked := markDeleted(object, nil); marked != object {
				s.replace(dependent, object, marked)
			}
		}
	}
}

func (s *store) commit(k key, old, object Object) {
	s.version++
	object.SetResourceVersion(strconv.FormatUint(s.version, 10))
	t := s.table(k.resource)
	t.objects[k.id()] = object
	t.notify(old, object)
}
