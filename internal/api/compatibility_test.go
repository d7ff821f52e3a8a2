package api

import (
	"encoding/json"
	"testing"
)

func TestFindDroppedField(t *testing.T) {
	for _, test := range []struct{ sent, received, expected string }{
		{`{"a": 1}`, `{"a": 2, "defaulted": 3}`, ""},
		{`{"a": 0, "b": "", "c": false, "d": {}, "e": [], "f": null}`, `{}`, ""},
		{`{"a": {"b": true}}`, `{"a": {}}`, "spec.a.b"},
		{`{"a": [{"b": 1}, {"b": 2}]}`, `{"a": [{"b": 1}]}`, "spec.a[1].b"},
		{`{"a": "text"}`, `null`, "spec.a"},
	} {
		var sent, received any
		if json.Unmarshal([]byte(test.sent), &sent) != nil || json.Unmarshal([]byte(test.received), &received) != nil {
			t.Fatalf("invalid JSON in %+v", test)
		}
		if got := findDroppedField("spec", sent, received); got != test.expected {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
