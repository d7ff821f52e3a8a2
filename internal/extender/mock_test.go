package extender_test

import (
	"strings"
	"testing"
	"time"

	v1 "k8s.io/api/core/v1"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/backend/cache"

	"github.com/cyclebench/cyclebench/internal/extender"
)

func TestUpstreamsClientGetsEveryVerbAnswered(t *testing.T) {
	const latency = 5 * time.Millisecond
	mock, err := extender.StartMock(latency)
	if err != nil || !strings.HasPrefix(mock.URL, "http://127.0.0.1:") {
		t.Fatal(mock, err)
	}
	defer mock.Close()
	pod := &v1.Pod{Name: "victim", UID: "1", Spec: v1.PodSpec{NodeName: "a"}}
	snapshot := cache.NewSnapshot([]*v1.Pod{pod}, []*v1.Node{{Name: "a"}, {Name: "b"}})
	nodes, _ := snapshot.List()
	for _, sendsNames := range []bool{true, false} {
		settings := config.Extender{FilterVerb: "f", PrioritizeVerb: "p", PreemptVerb: "e", BindVerb: "b", EnableHTTPS: true, NodeCacheCapable: sendsNames}
		extender.Redirect(&settings, mock.URL)
		client, err := scheduler.NewHTTPExtender(&settings)
		if err != nil {
			t.Fatal(err)
		}
		start := time.Now()
		if kept, _, _, err := client.Filter(pod, nodes); err != nil || len(kept) != 2 {
			t.Errorf("filter kept %d: %v", len(kept), err)
		}
		if scores, _, err := client.Prioritize(pod, nodes); err != nil || len(*scores) != 2 {
			t.Errorf("prioritize gave %v: %v", scores, err)
		}
		if victims, err := client.ProcessPreemption(pod, map[string]*extenderv1.Victims{"a": {Pods: []*v1.Pod{pod}}}, snapshot); err != nil || len(victims["a"].Pods) != 1 {
			t.Errorf("preempt gave %v: %v", victims, err)
		}
		if err := client.Bind(&v1.Binding{}); err != nil || time.Since(start) < 4*latency {
			t.Errorf("four calls took %v: %v", time.Since(start), err)
		}
	}
}
