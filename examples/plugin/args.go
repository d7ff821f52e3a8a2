package plugin

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/scheme"
	conversion "k8s.io/kubernetes/pkg/scheduler/apis/config/v1"
)

// HeadroomArgs are the plugin's arguments. Upstream looks for the plugin's name with Args after it.
type HeadroomArgs struct {
	metav1.TypeMeta `json:",inline"`
	// Percent of each node's CPU stays free. The default is 10.
	Percent *int64 `json:"percent,omitempty"`
}

// DeepCopyObject makes HeadroomArgs a runtime.Object.
func (a *HeadroomArgs) DeepCopyObject() runtime.Object {
	copied := *a
	if a.Percent != nil {
		copied.Percent = new(*a.Percent)
	}
	return &copied
}

func setDefaults(args *HeadroomArgs) {
	if args.Percent == nil {
		args.Percent = new(int64(10))
	}
}

// One type serves as both the versioned and the internal form, so it needs no conversion.
func init() {
	for _, s := range []*runtime.Scheme{scheme.Scheme, conversion.GetPluginArgConversionScheme()} {
		s.AddKnownTypes(configv1.SchemeGroupVersion, &HeadroomArgs{})
		s.AddKnownTypes(config.SchemeGroupVersion, &HeadroomArgs{})
		s.AddTypeDefaultingFunc(&HeadroomArgs{}, func(args any) { setDefaults(args.(*HeadroomArgs)) })
	}
}
