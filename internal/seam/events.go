package seam

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"k8s.io/client-go/tools/events"
)

// ForgetEvents empties the cache in which a broadcaster keeps each event for up to twelve minutes.
func ForgetEvents(broadcaster events.EventBroadcaster) error {
	lock, err := field[sync.Mutex](broadcaster, "mu")
	if err != nil {
		return err
	}
	cache, err := findField(broadcaster, "eventCache")
	if err != nil {
		return err
	}
	if cache.Kind() != reflect.Map {
		return fmt.Errorf("the private field eventCache of %T has type %v, expected a map: %s", broadcaster, cache.Type(), movedFieldAdvice)
	}
	lock.Lock()
	defer lock.Unlock()
	reflect.NewAt(cache.Type(), unsafe.Pointer(cache.UnsafeAddr())).Elem().Clear()
	return nil
}
