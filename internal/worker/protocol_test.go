package worker

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// describeType lists the JSON fields of a message, as far as the types are this module's.
func describeType(t reflect.Type, into *strings.Builder, seen map[reflect.Type]bool) {
	fmt.Fprint(into, t.Kind(), " ")
	switch kind := t.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		describeType(t.Elem(), into, seen)
	case kind == reflect.Struct && !seen[t] && strings.Contains(t.PkgPath(), "cyclebench"):
		seen[t] = true
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "" && !field.Anonymous {
				name = field.Name
			}
			if name != "-" && (field.IsExported() || field.Anonymous) {
				fmt.Fprint(into, name, ":")
				describeType(field.Type, into, seen)
			}
		}
	}
}

// A worker of another commit would ignore a field that it lacks, and measure something else.
func TestProtocolVersion_RisesWhenTheMessagesChange(t *testing.T) {
	const expected = "4 3d3e0f3ca589"
	var description strings.Builder
	describeType(reflect.TypeFor[request](), &description, map[reflect.Type]bool{})
	describeType(reflect.TypeFor[report](), &description, map[reflect.Type]bool{})
	if got := fmt.Sprintf("%d %.6x", protocolVersion, sha256.Sum256([]byte(description.String()))); got != expected {
		t.Errorf("the version and digest are %q, expected %q: if a message has changed, raise protocolVersion, then update this test", got, expected)
	}
}
