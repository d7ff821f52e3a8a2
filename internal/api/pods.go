package api

import (
	"fmt"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	internalpod "k8s.io/kubernetes/pkg/api/pod"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
	"k8s.io/kubernetes/pkg/apis/core"
	coreconversion "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/features"

	"github.com/cyclebench/cyclebench/internal/kube"
)

// admitted returns a new pod as a server would store it. Upstream's pod strategy does this too,
// but importing it would link in etcd's client and the server's storage layer.
func admitted(submitted *v1.Pod) (*v1.Pod, error) {
	var internal core.Pod
	if err := coreconversion.Convert_v1_Pod_To_core_Pod(submitted, &internal, nil); err != nil {
		return nil, err
	}
	internal.Status = core.PodStatus{Phase: core.PodPending}
	internalpod.DropDisabledPodFields(&internal, nil)
	kube.DefaultNewPod(&internal)
	pod := &v1.Pod{}
	if err := coreconversion.Convert_core_Pod_To_v1_Pod(&internal, pod, nil); err != nil {
		return nil, err
	}
	if len(pod.Spec.SchedulingGates) > 0 {
		podutil.UpdatePodCondition(&pod.Status, &v1.PodCondition{Type: v1.PodScheduled, Status: v1.ConditionFalse, Reason: v1.PodReasonSchedulingGated})
	}
	mergeLabelKeys(pod)
	return pod, nil
}

// mergeLabelKeys turns matchLabelKeys and mismatchLabelKeys into the selector terms that plugins read.
func mergeLabelKeys(pod *v1.Pod) {
	merge := func(selector *metav1.LabelSelector, keys []string, operator metav1.LabelSelectorOperator) {
		for _, key := range keys {
			if value, ok := pod.Labels[key]; ok && selector != nil {
				selector.MatchExpressions = append(selector.MatchExpressions,
					metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
			}
		}
	}
	mergeTerms := func(terms []v1.PodAffinityTerm, weighted []v1.WeightedPodAffinityTerm) {
		terms = slices.Clip(terms)
		for _, preferred := range weighted {
			terms = append(terms, preferred.PodAffinityTerm)
		}
		for _, term := range terms {
			merge(term.LabelSelector, term.MatchLabelKeys, metav1.LabelSelectorOpIn)
			merge(term.LabelSelector, term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
		}
	}
	if affinity := pod.Spec.Affinity; affinity != nil {
		if near := affinity.PodAffinity; near != nil {
			mergeTerms(near.RequiredDuringSchedulingIgnoredDuringExecution, near.PreferredDuringSchedulingIgnoredDuringExecution)
		}
		if apart := affinity.PodAntiAffinity; apart != nil {
			mergeTerms(apart.RequiredDuringSchedulingIgnoredDuringExecution, apart.PreferredDuringSchedulingIgnoredDuringExecution)
		}
	}
	if utilfeature.DefaultFeatureGate.Enabled(features.MatchLabelKeysInPodTopologySpreadSelectorMerge) {
		for _, constraint := range pod.Spec.TopologySpreadConstraints {
			merge(constraint.LabelSelector, constraint.MatchLabelKeys, metav1.LabelSelectorOpIn)
		}
	}
}

// bound returns the pod on its node. It copies only what changes: binding is on the measured path.
func bound(pod *v1.Pod, node string) (*v1.Pod, error) {
	switch {
	case pod.DeletionTimestamp != nil:
		return nil, fmt.Errorf("pod %s is terminating", pod.Name)
	case pod.Spec.NodeName != "":
		return nil, fmt.Errorf("pod %s is on node %s already", pod.Name, pod.Spec.NodeName)
	case len(pod.Spec.SchedulingGates) > 0:
		return nil, fmt.Errorf("pod %s has scheduling gates", pod.Name)
	}
	placed := *pod
	placed.Spec.NodeName = node
	placed.Status.NominatedNodeName = ""
	placed.Status.Conditions = slices.Clone(pod.Status.Conditions)
	podutil.UpdatePodCondition(&placed.Status, &v1.PodCondition{Type: v1.PodScheduled, Status: v1.ConditionTrue})
	return &placed, nil
}

// markDeleted starts an object's deletion. No kubelet runs, so a bound pod with a grace period
// stays terminating.
func markDeleted(object Object, requestedGrace *int64) Object {
	var grace int64
	if pod, ok := object.(*v1.Pod); ok && pod.Spec.NodeName != "" && !podutil.IsPodTerminal(pod) {
		if requestedGrace == nil {
			requestedGrace = pod.Spec.TerminationGracePeriodSeconds
		}
		if requestedGrace != nil {
			grace = *requestedGrace
		}
	}
	if earlier := object.GetDeletionGracePeriodSeconds(); earlier != nil && *earlier <= grace {
		return object
	}
	marked := Clone(object)
	marked.SetDeletionGracePeriodSeconds(&grace)
	marked.SetDeletionTimestamp(&metav1.Time{Time: time.Now().Add(time.Duration(grace) * time.Second)})
	return marked
}
