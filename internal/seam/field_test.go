package seam

import (
	"strings"
	"testing"

	"k8s.io/client-go/tools/events"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/profile"
)

func TestField_FollowsAPathAndNamesWhatIsMissing(t *testing.T) {
	type algorithm struct{ index int }
	owner := &struct{ present, absent *algorithm }{present: &algorithm{index: 7}}
	if index, err := field[int](owner, "present.index"); err != nil || index != &owner.present.index {
		t.Errorf("field returned %p, %v; expected %p", index, err, &owner.present.index)
	}
	for _, path := range []string{"index", "present.moved", "absent.index", "present.index.deeper"} {
		if _, err := field[int](owner, path); err == nil || !strings.Contains(err.Error(), "has no private field "+path+":") {
			t.Errorf("%s: %v", path, err)
		}
	}
	if _, err := field[int64](owner, "present.index"); err == nil || !strings.Contains(err.Error(), "has type int, expected int64") {
		t.Errorf("a field of another type: %v", err)
	}
}

// These stand for upstream's types after a release has moved all their private fields.
type (
	restructuredFramework   struct{ framework.Framework }
	restructuredBroadcaster struct{ events.EventBroadcaster }
)

func TestInjection_NamesEachFieldThatHasMoved(t *testing.T) {
	moved := &restructuredFramework{}
	sched := &scheduler.Scheduler{Profiles: profile.Map{"default": moved}}
	_, runnerErr := SwapRunner(sched, []string{"fused"}, nil)
	_, listsErr := PluginLists(moved)
	_, typesErr := PluginTypes(sched)
	for _, test := range []struct {
		err        error
		fieldNames string
	}{
		{SwapPool(sched, nil), "parallelizer"},
		{runnerErr, "nLock nominatedPodToNode preFilterPlugins filterPlugins scorePlugins scorePluginWeight metricsRecorder"},
		{listsErr, "preFilterPlugins postFilterPlugins reservePlugins permitPlugins preBindPlugins bindPlugins postBindPlugins"},
		{typesErr, "pluginsMap"},
		{ForgetEvents(&restructuredBroadcaster{}), "mu"},
	} {
		for name := range strings.FieldsSeq(test.fieldNames) {
			if test.err == nil || !strings.Contains(test.err.Error(), "private field "+name+":") {
				t.Errorf("expected an error that names %s, got %v", name, test.err)
			}
		}
	}
}
