// Package seam swaps parts of a built scheduler for variants. It is the only package that uses
// reflect or unsafe. Every swap checks that it took effect, since one that silently did nothing
// would be measured as "same".
package seam

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// findField follows a path of field names, joined by dots, from the struct that owner points to.
func findField[Owner any](owner Owner, path string) (reflect.Value, error) {
	value := reflect.ValueOf(owner)
	for name := range strings.SplitSeq(path, ".") {
		if value.Kind() == reflect.Pointer && value.Elem().Kind() == reflect.Struct {
			value = value.Elem().FieldByName(name)
		} else {
			value = reflect.Value{}
		}
	}
	if !value.IsValid() {
		return value, fmt.Errorf("%T has no private field %s: %s", owner, path, movedFieldAdvice)
	}
	return value, nil
}

const movedFieldAdvice = `this Kubernetes has changed it; see "Adding a Kubernetes release" in cyclebench's docs/architecture.md`

// field returns the address of the private field at a path from owner, which must have type T.
func field[T, Owner any](owner Owner, path string) (*T, error) {
	found, err := findField(owner, path)
	if err != nil {
		return nil, err
	}
	if expected := reflect.TypeFor[T](); found.Type() != expected {
		return nil, fmt.Errorf("the private field %s of %T has type %v, expected %v: %s", path, owner, found.Type(), expected, movedFieldAdvice)
	}
	return address[T](found), nil
}

// read copies the private field at a path from owner.
func read[T, Owner any](owner Owner, path string, into *T) error {
	value, err := field[T](owner, path)
	if err == nil {
		*into = *value
	}
	return err
}

// fieldsOfType returns the addresses of all fields of type T, if owner points to a struct.
func fieldsOfType[T, Owner any](owner Owner) []*T {
	value := reflect.ValueOf(owner)
	if value.Kind() != reflect.Pointer || value.Elem().Kind() != reflect.Struct {
		return nil
	}
	var found []*T
	for _, candidate := range value.Elem().Fields() {
		if candidate.Type() == reflect.TypeFor[T]() {
			found = append(found, address[T](candidate))
		}
	}
	return found
}

func address[T any](value reflect.Value) *T {
	return (*T)(unsafe.Pointer(value.UnsafeAddr()))
}

// Unsupported says why a trial cannot run a workload as written.
type Unsupported string

func (u Unsupported) Error() string { return string(u) }
