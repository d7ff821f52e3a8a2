package workloads

import (
	"bytes"
	"slices"
	"strconv"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Creates reports whether a step creates objects of an API group.
func (w *Workload) Creates(group string) bool {
	return slices.ContainsFunc(w.Steps, func(step Step) bool {
		return step.Create != nil && len(step.Create.Items) > 0 && bytes.Contains(step.Create.Items[0], []byte(`"`+group+`/v1`))
	})
}

// FirstMeasured returns the first step whose pods are measured, or nil.
func (w *Workload) FirstMeasured() *Pods {
	for _, step := range w.Steps {
		if step.Pods != nil && step.Pods.Measured {
			return step.Pods
		}
	}
	return nil
}

// LabelSignature labels a step's pod as [Pods.SignatureBatch] says.
func LabelSignature(pod *v1.Pod, index, batch int) {
	if batch > 0 {
		metav1.SetMetaDataLabel(&pod.ObjectMeta, "signature", "signature-label-"+strconv.Itoa(index/batch))
	}
}
