package trial_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	configv1 "k8s.io/kube-scheduler/config/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	conversion "k8s.io/kubernetes/pkg/scheduler/apis/config/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/queuesort"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/trial"
	tt "github.com/cyclebench/cyclebench/internal/trial/trialtest"
)

// SorterArgs are the registered arguments of the plugin Sorter.
type SorterArgs struct {
	metav1.TypeMeta
	Limit int
}

func (a *SorterArgs) DeepCopyObject() runtime.Object { return new(*a) }

func init() {
	scheme := conversion.GetPluginArgConversionScheme()
	scheme.AddKnownTypes(configv1.SchemeGroupVersion, &SorterArgs{})
	scheme.AddKnownTypes(config.SchemeGroupVersion, &SorterArgs{})
	scheme.AddTypeDefaultingFunc(&SorterArgs{}, func(args any) { args.(*SorterArgs).Limit = 7 })
}

// A countingSorter is generic because the type of a queue's entries differs between releases.
type countingSorter[Entry any] struct {
	name      string
	less      func(a, b Entry) bool
	callCount *atomic.Int64
}

func (s countingSorter[Entry]) Name() string { return s.name }

func (s countingSorter[Entry]) Less(a, b Entry) bool {
	s.callCount.Add(1)
	return s.less(a, b)
}

func newSorterFactory[Entry any](name string, less func(a, b Entry) bool, callCount *atomic.Int64) frameworkruntime.PluginFactory {
	return func(_ context.Context, args runtime.Object, _ fwk.Handle) (fwk.Plugin, error) {
		if typed, ok := args.(*SorterArgs); name == "Sorter" && (!ok || typed.Limit != 7) {
			return nil, fmt.Errorf("expected the default arguments, got %#v", args)
		}
		return countingSorter[Entry]{name, less, callCount}, nil
	}
}

func TestLinkedPlugin_GetsItsDefaultArgumentsAndSortsTheQueue(t *testing.T) {
	var callCount atomic.Int64
	less := new(queuesort.PrioritySort).Less
	plugins := frameworkruntime.Registry{"Sorter": newSorterFactory("Sorter", less, &callCount), "Other": newSorterFactory("Other", less, new(atomic.Int64))}
	spec := trial.Spec{Workload: tt.Workload(tt.Nodes(4), tt.Measure(20, tt.Pod("10m")))}
	if _, err := trial.Run(t.Context(), spec, trial.Hooks{Plugins: plugins}); err == nil || !strings.Contains(err.Error(), "Other and Sorter each sort the queue") {
		t.Errorf("two QueueSort plugins: %v", err)
	}
	spec.Settings.Without = []string{"Other"}
	spec.Shadow = &arm.Settings{Without: spec.Settings.Without}
	if outcome := run(t, spec, trial.Hooks{Plugins: plugins}); outcome.Scheduled != 20 || outcome.Verification.Mismatches != 0 || callCount.Load() == 0 {
		t.Errorf("%d pods scheduled, %d calls of Less, %+v", outcome.Scheduled, callCount.Load(), outcome.Verification)
	}
}

func TestWorkload_IsSkippedIfThisReleaseLacksAField(t *testing.T) {
	step := tt.Measure(1, tt.Pod("1"))
	step.Pods.Items[0] = []byte(strings.Replace(string(step.Pods.Items[0]), `"image":`, `"futureField":{"size":1},"emptyField":{},"image":`, 1))
	if outcome := runSteps(t, tt.Nodes(1), step); !strings.Contains(outcome.Skip, "spec.containers[0].futureField.size") {
		t.Errorf("skip reason %q", outcome.Skip)
	}
}
