//go:build kube136 || kube137

package kube

import (
	fwk "k8s.io/kube-scheduler/framework"
	podutil "k8s.io/kubernetes/pkg/api/pod"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
)

const AlgorithmPath = ""

var AssumedPodStateKey fwk.StateKey = names.DynamicResources

func ListSchedulerOptions(*config.KubeSchedulerConfiguration) []scheduler.Option { return nil }

func GetPodValidationOptions(pod *core.Pod) validation.PodValidationOptions {
	return podutil.GetValidationOptionsFromPodSpecAndMeta(&pod.Spec, nil, &pod.ObjectMeta, nil)
}

func ShareBatchingMode(_, _ framework.Framework) {}
