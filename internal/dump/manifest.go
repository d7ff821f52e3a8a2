package dump

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

const templateKinds = "Pod, Deployment, ReplicaSet, StatefulSet, DaemonSet, Job or CronJob"

var controllerKinds = map[string]bool{"Deployment": true, "DaemonSet": true, "Job": true, "CronJob": true}

// ReadManifest returns a pod for each pod template in a file, as its controller would make it, and
// the objects beside them that bear on their scheduling. People write these files, so it is strict.
func ReadManifest(path string) (pods, others []Object, err error) {
	text, err := yamlfile.ReadText(path)
	if err != nil {
		return nil, nil, err
	}
	documents, err := yamlfile.ParseAll(path, text)
	if err != nil {
		return nil, nil, err
	}
	for len(documents) > 0 {
		document := documents[0]
		documents = documents[1:]
		if items, _ := document.Field("items").Items(); len(items) > 0 {
			documents = append(items, documents...)
			continue
		}
		made, err := readDocument(document)
		if err != nil {
			return nil, nil, err
		}
		for _, typed := range made {
			object, err := Trim(typed)
			if err != nil {
				return nil, nil, err
			}
			if object.Kind == "Pod" {
				pods = append(pods, object)
			} else {
				others = append(others, object)
			}
		}
	}
	if len(pods) == 0 {
		return nil, nil, yamlfile.Errorf(path, 1, "expected a %s", templateKinds)
	}
	return pods, others, nil
}

func readDocument(document yamlfile.Node) ([]Typed, error) {
	kind, _ := document.Field("kind").Text()
	apiVersion, _ := document.Field("apiVersion").Text()
	kind = kindOf(kind, apiVersion)
	version, isRead := kinds[kind]
	switch {
	case kind == "Table":
		return nil, document.Errorf("found a Table, which has columns instead of objects; expected a %s", templateKinds)
	case kind == "Job" || kind == "CronJob":
		version = batchv1.SchemeGroupVersion
	case controllerKinds[kind]:
		version = appsv1.SchemeGroupVersion
	case !isRead && !strings.Contains(kind, ".") && !isBuiltIn(kind):
		return nil, document.Find("kind").Errorf("unknown kind %q; expected a %s", kind, templateKinds)
	case !isRead || kind == "Node":
		return nil, nil
	}
	object, err := yamlfile.Unmarshal(document, func() runtime.Object {
		// Every kind above is in the scheme.
		fresh, _ := scheme.Scheme.New(version.WithKind(kind))
		return fresh
	})
	if err != nil {
		return nil, err
	}
	object.GetObjectKind().SetGroupVersionKind(version.WithKind(kind))
	made := expand(object.(Typed))
	pod, ok := made[0].(*v1.Pod)
	if !ok {
		return made, nil
	}
	if len(pod.Spec.Containers) == 0 {
		return nil, document.Errorf("the %s has no containers", kind)
	}
	switch kind {
	case "Pod":
	case "CronJob":
		document = document.Find("spec.jobTemplate.spec.template")
	default:
		document = document.Find("spec.template")
	}
	return made, CheckPod(document, pod)
}

func isBuiltIn(kind string) bool {
	for known := range scheme.Scheme.AllKnownTypes() {
		if known.Kind == kind {
			return true
		}
	}
	return false
}

// expand puts a controller's pod first. Default spreading goes by the owner's selector, so an owner follows.
func expand(object Typed) []Typed {
	switch owner := object.(type) {
	case *appsv1.Deployment:
		// Its controller adds this label, and matchLabelKeys often names it.
		metav1.SetMetaDataLabel(&owner.Spec.Template.ObjectMeta, appsv1.DefaultDeploymentUniqueLabelKey, "cyclebench")
		if owner.Spec.Selector != nil {
			metav1.AddLabelToSelector(owner.Spec.Selector, appsv1.DefaultDeploymentUniqueLabelKey, "cyclebench")
		}
		return expand(&appsv1.ReplicaSet{
			APIVersion: "apps/v1", Kind: "ReplicaSet",
			ObjectMeta: owner.ObjectMeta,
			Spec:       appsv1.ReplicaSetSpec{Selector: owner.Spec.Selector, Template: owner.Spec.Template},
		})
	case *appsv1.ReplicaSet:
		return []Typed{podOf(owner, owner.Spec.Template), owner}
	case *appsv1.StatefulSet:
		pod := podOf(owner, owner.Spec.Template)
		for _, claim := range owner.Spec.VolumeClaimTemplates {
			pod.Spec.Volumes = append(pod.Spec.Volumes, v1.Volume{Name: claim.Name, Ephemeral: &v1.EphemeralVolumeSource{}})
		}
		return []Typed{pod, owner}
	case *appsv1.DaemonSet:
		pod := podOf(owner, owner.Spec.Template)
		daemonutil.AddOrUpdateDaemonPodTolerations(&pod.Spec)
		return []Typed{pod}
	case *batchv1.Job:
		return []Typed{podOf(owner, owner.Spec.Template)}
	case *batchv1.CronJob:
		return []Typed{podOf(owner, owner.Spec.JobTemplate.Spec.Template)}
	}
	return []Typed{object}
}

func podOf(owner Typed, template v1.PodTemplateSpec) *v1.Pod {
	owner.SetName(cmp.Or(owner.GetName(), "unnamed"))
	pod := &v1.Pod{APIVersion: "v1", Kind: "Pod", ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Name, pod.Namespace = owner.GetName(), owner.GetNamespace()
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GetObjectKind().GroupVersionKind())}
	return pod
}
