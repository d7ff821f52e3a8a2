package api_test

import (
	"fmt"
	"testing"
	"time"

	v1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/cyclebench/cyclebench/internal/api"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newPod(name string) *v1.Pod {
	return &v1.Pod{
		Name: name, Namespace: "ns",
		Spec: v1.PodSpec{Containers: []v1.Container{{Name: "app", Resources: v1.ResourceRequirements{
			Limits: v1.ResourceList{v1.ResourceCPU: resource.MustParse("1")},
		}}}},
	}
}

func podsOfNewEngine() corev1client.PodInterface { return api.NewMemory().Client().CoreV1().Pods("ns") }

func bind(t *testing.T, pods corev1client.PodInterface, name string, uid types.UID) error {
	return pods.Bind(t.Context(), &v1.Binding{Name: name, UID: uid, Target: v1.ObjectReference{Name: "node"}}, metav1.CreateOptions{})
}

func next(t *testing.T, w watch.Interface) watch.Event {
	t.Helper()
	select {
	case event := <-w.ResultChan():
		return event
	case <-time.After(10 * time.Second):
		t.Fatal("no event")
		return watch.Event{}
	}
}

func TestCreateDoesWhatAServerWould(t *testing.T) {
	pod := newPod("")
	pod.GenerateName, pod.Labels, pod.Status.NominatedNodeName = "web-", map[string]string{"hash": "a1"}, "node"
	pod.Spec.TopologySpreadConstraints = []v1.TopologySpreadConstraint{{LabelSelector: &metav1.LabelSelector{}, MatchLabelKeys: []string{"hash", "absent"}}}
	pod.Spec.Affinity = &v1.Affinity{PodAntiAffinity: &v1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []v1.WeightedPodAffinityTerm{
		{PodAffinityTerm: v1.PodAffinityTerm{LabelSelector: &metav1.LabelSelector{}, MismatchLabelKeys: []string{"hash"}}},
	}}}
	got := must(podsOfNewEngine().Create(t.Context(), pod, metav1.CreateOptions{}))

	if got.Name == "" || got.UID == "" || got.ResourceVersion == "" || got.Spec.SchedulerName != v1.DefaultSchedulerName {
		t.Errorf("not defaulted: %+v", got.ObjectMeta)
	}
	if got.Spec.Containers[0].Resources.Requests.Cpu().Value() != 1 || got.Status.NominatedNodeName != "" {
		t.Errorf("requests %v, status %+v", got.Spec.Containers[0].Resources.Requests, got.Status)
	}
	spread := metav1.FormatLabelSelector(got.Spec.TopologySpreadConstraints[0].LabelSelector)
	apart := metav1.FormatLabelSelector(got.Spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution[0].PodAffinityTerm.LabelSelector)
	if spread != "hash in (a1)" || apart != "hash notin (a1)" {
		t.Errorf("selectors %q and %q", spread, apart)
	}
}

func TestBind(t *testing.T) {
	pods := podsOfNewEngine()
	gated := newPod("gated")
	gated.Spec.SchedulingGates = []v1.PodSchedulingGate{{Name: "wait"}}
	must(pods.Create(t.Context(), gated, metav1.CreateOptions{}))
	pod := must(pods.Create(t.Context(), newPod("plain"), metav1.CreateOptions{}))

	if bind(t, pods, "gated", "") == nil || bind(t, pods, "plain", "another") == nil || bind(t, pods, "absent", "") == nil {
		t.Error("a gated, replaced or absent pod was bound")
	}
	if err := bind(t, pods, "plain", pod.UID); err != nil {
		t.Fatal(err)
	}
	if got := must(pods.Get(t.Context(), "plain", metav1.GetOptions{})); got.Spec.NodeName != "node" || got.Status.Conditions[0].Status != v1.ConditionTrue {
		t.Errorf("node %q, conditions %v", got.Spec.NodeName, got.Status.Conditions)
	}
	if bind(t, pods, "plain", pod.UID) == nil {
		t.Error("a pod was bound twice")
	}
}

func TestStatusAndSpecChangeApart(t *testing.T) {
	pods := podsOfNewEngine()
	stale := must(pods.Create(t.Context(), newPod("a"), metav1.CreateOptions{}))
	patch := []byte(`{"spec":{"priority":5},"status":{"nominatedNodeName":"node"}}`)
	got := must(pods.Patch(t.Context(), "a", types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status"))
	if got.Spec.Priority != nil || got.Status.NominatedNodeName != "node" {
		t.Errorf("status patch gave priority %v and nomination %q", got.Spec.Priority, got.Status.NominatedNodeName)
	}
	got.Status.NominatedNodeName = ""
	if same := must(pods.Update(t.Context(), got, metav1.UpdateOptions{})); same.ResourceVersion != got.ResourceVersion {
		t.Error("an update that changes nothing but the status made a new version")
	}
	if _, err := pods.Update(t.Context(), stale, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
		t.Errorf("stale update: %v", err)
	}
}

func TestWatchKeepsOrderWithoutAReader(t *testing.T) {
	pods := podsOfNewEngine()
	w := must(pods.Watch(t.Context(), metav1.ListOptions{FieldSelector: "spec.nodeName="}))
	defer w.Stop()
	const count = 2000
	for i := range count {
		must(pods.Create(t.Context(), newPod(fmt.Sprint(i)), metav1.CreateOptions{}))
	}
	for i := range count {
		if event := next(t, w); event.Type != watch.Added || event.Object.(*v1.Pod).Name != fmt.Sprint(i) {
			t.Fatalf("event %d is %s of %s", i, event.Type, event.Object.(*v1.Pod).Name)
		}
	}
	if err := bind(t, pods, "7", ""); err != nil {
		t.Fatal(err)
	}
	if event := next(t, w); event.Type != watch.Deleted {
		t.Errorf("a pod that left the selector gave %s", event.Type)
	}
}

func TestDeletion(t *testing.T) {
	for name, test := range map[string]struct {
		edit  func(*v1.Pod)
		grace *int64
		stays bool
	}{
		"unbound":         {edit: func(*v1.Pod) {}},
		"bound":           {edit: func(p *v1.Pod) { p.Spec.NodeName = "node" }, stays: true},
		"bound, no grace": {edit: func(p *v1.Pod) { p.Spec.NodeName = "node" }, grace: new(int64(0))},
		"finalizer":       {edit: func(p *v1.Pod) { p.Finalizers = []string{"example.com/keep"} }, stays: true},
	} {
		t.Run(name, func(t *testing.T) {
			client := api.NewMemory().Client()
			pods, claims := client.CoreV1().Pods("ns"), client.ResourceV1().ResourceClaims("ns")
			pod := newPod("a")
			test.edit(pod)
			owner := metav1.OwnerReference{UID: must(pods.Create(t.Context(), pod, metav1.CreateOptions{})).UID}
			must(claims.Create(t.Context(), &resourcev1.ResourceClaim{Name: "a", OwnerReferences: []metav1.OwnerReference{owner}}, metav1.CreateOptions{}))
			if err := pods.Delete(t.Context(), "a", metav1.DeleteOptions{GracePeriodSeconds: test.grace}); err != nil {
				t.Fatal(err)
			}
			left, owned := must(pods.List(t.Context(), metav1.ListOptions{})).Items, must(claims.List(t.Context(), metav1.ListOptions{})).Items
			if test.stays != (len(left) == 1) || len(owned) != len(left) || test.stays && left[0].DeletionTimestamp == nil {
				t.Errorf("%d pods and %d claims are left", len(left), len(owned))
			}
		})
	}
}
