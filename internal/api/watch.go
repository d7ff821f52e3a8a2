package api

import (
	"slices"
	"strconv"
	"sync"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
)

// A selector picks the objects of a list or watch.
type selector struct {
	namespace string
	labels    labels.Selector
	fields    fields.Selector
}

func (s selector) matches(object Object) bool {
	return object != nil &&
		(s.namespace == "" || s.namespace == object.GetNamespace()) &&
		(s.labels == nil || s.labels.Matches(labels.Set(object.GetLabels()))) &&
		(s.fields == nil || s.fields.Matches(objectFields{object}))
}

// objectFields offers the fields that schedulers and their plugins select on.
type objectFields struct{ object Object }

func (f objectFields) Has(field string) bool { return f.Get(field) != "" }

func (f objectFields) Get(field string) string {
	pod, isPod := f.object.(*v1.Pod)
	switch {
	case field == "metadata.name":
		return f.object.GetName()
	case field == "metadata.namespace":
		return f.object.GetNamespace()
	case isPod && field == "status.phase":
		return string(pod.Status.Phase)
	case isPod && field == "spec.nodeName":
		return pod.Spec.NodeName
	case isPod && field == "spec.schedulerName":
		return pod.Spec.SchedulerName
	}
	return ""
}

// A watcher queues without bound, where the fake client's panics at 100 events.
type watcher struct {
	selector selector
	result   chan watch.Event
	stopped  chan struct{}
	stop     func()

	mu       sync.Mutex
	backlog  []watch.Event
	draining bool
}

func (s *store) watch(resource schema.GroupResource, selected selector, fromVersion string) (watch.Interface, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.table(resource)
	from := versionNumber(fromVersion)
	if from != 0 && from < t.lastRemoval {
		return nil, apierrors.NewResourceExpired("list again: objects have been removed since version " + fromVersion)
	}
	const buffered = 128
	w := &watcher{selector: selected, result: make(chan watch.Event, buffered), stopped: make(chan struct{})}
	w.stop = sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		t.watchers = slices.DeleteFunc(t.watchers, func(other *watcher) bool { return other == w })
		close(w.stopped)
	})
	for _, object := range t.sorted(selected) {
		if versionNumber(object.GetResourceVersion()) > from {
			w.send(watch.Event{Type: watch.Added, Object: object})
		}
	}
	t.watchers = append(t.watchers, w)
	return w, nil
}

// versionNumber reads "" as 0, which means any version.
func versionNumber(version string) uint64 {
	number, _ := strconv.ParseUint(version, 10, 64)
	return number
}

// notify takes a nil old for a creation and a nil current for a removal.
func (t *table) notify(old, current Object) {
	for _, w := range t.watchers {
		switch was, is := w.selector.matches(old), w.selector.matches(current); {
		case was && is:
			w.send(watch.Event{Type: watch.Modified, Object: current})
		case is:
			w.send(watch.Event{Type: watch.Added, Object: current})
		case was && current != nil:
			w.send(watch.Event{Type: watch.Deleted, Object: current})
		case was:
			w.send(watch.Event{Type: watch.Deleted, Object: old})
		}
	}
}

func (w *watcher) send(event watch.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.draining {
		select {
		case w.result <- event:
			return
		default:
			w.draining = true
			go w.drain()
		}
	}
	w.backlog = append(w.backlog, event)
}

func (w *watcher) drain() {
	for {
		w.mu.Lock()
		events := w.backlog
		w.backlog, w.draining = nil, len(events) > 0
		w.mu.Unlock()
		if len(events) == 0 {
			return
		}
		for _, event := range events {
			select {
			case w.result <- event:
			case <-w.stopped:
				return
			}
		}
	}
}

func (w *watcher) ResultChan() <-chan watch.Event { return w.result }

func (w *watcher) Stop() { w.stop() }
