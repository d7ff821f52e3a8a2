package dump

import (
	"regexp"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/core"
	coreconversion "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/apis/core/validation"

	"github.com/cyclebench/cyclebench/internal/kube"
	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// schedulingField matches the parts of a pod where a bad value would change what is measured.
var schedulingField = regexp.MustCompile(`^spec\.(affinity|topologySpreadConstraints|tolerations|nodeSelector|overhead|\w*[cC]ontainers\[\d+\]\.resources\.(requests|limits)\[)`)

// CheckPod refuses a pod, written at a node, whose scheduling fields a server would refuse.
func CheckPod(at yamlfile.Node, pod *v1.Pod) error {
	pod = pod.DeepCopy()
	coreconversion.SetObjectDefaults_Pod(pod)
	var internal core.Pod
	if err := coreconversion.Convert_v1_Pod_To_core_Pod(pod, &internal, nil); err != nil {
		return at.Errorf("%w", err)
	}
	options := kube.GetPodValidationOptions(&internal)
	// A workload's gates may allow these.
	options.AllowTaintTolerationComparisonOperators = true
	for _, fault := range validation.ValidatePodSpec(&internal.Spec, &internal.ObjectMeta, field.NewPath("spec"), options) {
		if schedulingField.MatchString(fault.Field) {
			return at.Find(fault.Field).Errorf("%w", fault)
		}
	}
	return nil
}
