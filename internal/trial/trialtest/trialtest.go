// Package trialtest builds small workloads for tests.
package trialtest

import (
	"encoding/json"
	"regexp"
	"testing"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cyclebench/cyclebench/workloads"
)

// Workload names steps.
func Workload(steps ...workloads.Step) *workloads.Workload {
	return &workloads.Workload{Name: "Test/Small", Steps: steps}
}

// Load resolves the one workload of a source that has this name.
func Load(t testing.TB, source, name string, params map[string]string) *workloads.Workload {
	t.Helper()
	entries, err := workloads.Open(t.Context(), source)
	if err == nil {
		entries, err = workloads.Select(entries, regexp.MustCompile("^"+regexp.QuoteMeta(name)+"$"), nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	resolved, err := workloads.Resolve(entries, params)
	if err != nil {
		t.Fatal(err)
	}
	return resolved[0]
}

// Copies repeats an object that has its apiVersion and kind.
func Copies(count int, object runtime.Object) workloads.Objects {
	encoded, err := json.Marshal(object)
	if err != nil {
		panic(err)
	}
	return workloads.Objects{Count: count, Items: []json.RawMessage{encoded}}
}

// Nodes creates nodes with four CPUs each, in two zones.
func Nodes(count int) workloads.Step {
	node := &v1.Node{
		APIVersion: "v1", Kind: "Node",
		GenerateName: "node-",
		Status:       v1.NodeStatus{Capacity: v1.ResourceList{v1.ResourceCPU: resource.MustParse("4"), v1.ResourcePods: resource.MustParse("110")}},
	}
	zones := &workloads.NodeLabel{Key: v1.LabelTopologyZone, Values: []string{"east", "west"}}
	return workloads.Step{Nodes: &workloads.Nodes{Objects: Copies(count, node), Label: zones}}
}

// Pod returns a pod that asks for this much CPU and leaves at once when it is deleted.
func Pod(cpu string) *v1.Pod {
	return &v1.Pod{
		APIVersion: "v1", Kind: "Pod",
		GenerateName: "pod-", Labels: map[string]string{"app": "web"},
		Spec: v1.PodSpec{
			TerminationGracePeriodSeconds: new(int64(0)),
			Containers: []v1.Container{{Name: "app", Image: "app", Resources: v1.ResourceRequirements{
				Requests: v1.ResourceList{v1.ResourceCPU: resource.MustParse(cpu)},
			}}},
		},
	}
}

// SetUp creates unmeasured pods.
func SetUp(count int, pod *v1.Pod) workloads.Step {
	return workloads.Step{Pods: &workloads.Pods{Objects: Copies(count, pod), Namespace: "test"}}
}

// Measure creates measured pods.
func Measure(count int, pod *v1.Pod) workloads.Step {
	step := SetUp(count, pod)
	step.Pods.Measured = true
	return step
}
