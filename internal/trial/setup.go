package trial

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/apiserver"
	"github.com/cyclebench/cyclebench/internal/extender"
	"github.com/cyclebench/cyclebench/internal/kube"
	"github.com/cyclebench/cyclebench/internal/schedconfig"
	"github.com/cyclebench/cyclebench/internal/seam"
	"github.com/cyclebench/cyclebench/workloads"
)

// Extenders says what answers for a configuration's extenders. With neither field set, such a
// configuration is refused.
type Extenders struct {
	MockURL string `json:"mock_url,omitempty"`
	Live    bool   `json:"live,omitempty"`
}

// A setup is the scheduler's configuration for one arm on one workload. Its gates are in force
// until restore is called.
type setup struct {
	config  *config.KubeSchedulerConfiguration
	profile string
	notes   []string
	restore func()
	// isDefault is set where no file gave the configuration.
	isDefault bool
}

// Check finds what is wrong with a trial's gates and configuration without running it, and says
// what will be translated. What only the workload lacks is no error: its trials are skipped.
func Check(spec Spec, linked frameworkruntime.Registry) (notes []string, err error) {
	if spec.Workload.Skip != "" {
		return nil, nil
	}
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	s, err := newSetup(spec, linked)
	defer s.restore()
	if _, skipped := errors.AsType[seam.Unsupported](err); skipped {
		return nil, nil
	}
	return s.notes, err
}

func (spec Spec) gates() (gates map[string]bool, notes []string, err error) {
	asked := map[string]bool{}
	maps.Copy(asked, spec.Workload.Gates)
	maps.Copy(asked, spec.Settings.Gates)
	return schedconfig.TranslateGates(asked)
}

// ServerRequest describes the control plane that the trial needs on the apiserver engine.
func (spec Spec) ServerRequest() apiserver.Request {
	restores := slices.ContainsFunc(spec.Workload.Steps, func(step workloads.Step) bool { return step.Create != nil && step.Create.Restore })
	return apiserver.Request{WorkloadGates: spec.Workload.Gates, ArmGates: spec.Settings.Gates, Devices: spec.Workload.Creates(resourcev1.GroupName), Restores: restores}
}

func newSetup(spec Spec, linked frameworkruntime.Registry) (s setup, err error) {
	s.restore = func() {}
	gates, notes, err := spec.gates()
	if s.notes = notes; err != nil {
		// The arm's own gates were checked when it was read.
		return s, seam.Unsupported(err.Error())
	}
	if s.restore, err = schedconfig.SetGates(gates); err != nil {
		return s, err
	}
	err = s.configure(spec, linked)
	if unusable, ok := errors.AsType[schedconfig.Unusable](err); ok && spec.Settings.Config == nil {
		err = seam.Unsupported(unusable.Error())
	}
	return s, err
}

func (s *setup) configure(spec Spec, linked frameworkruntime.Registry) (err error) {
	chosen, own := spec.Settings.Config, spec.Workload.SchedulerConfig
	if chosen != nil && own != nil {
		s.notes = append(s.notes, fmt.Sprintf("%s replaces the workload's own %s", chosen.Path, own.Path))
	} else if own != nil {
		if chosen, err = schedconfig.Parse(*own); err != nil {
			return err
		}
	}
	if s.config, err = chosen.Decode(linked); err != nil {
		return err
	}
	s.isDefault = chosen == nil
	if chosen != nil {
		s.notes = slices.Concat(s.notes, chosen.Notes, chosen.UnusedArguments(s.config, linked))
		if spec.Load == nil || spec.Settings.Config == nil {
			s.notes = append(s.notes, "the configuration's client QPS limit is lifted")
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(spec.Settings.Without))) {
		if err := schedconfig.RemovePlugin(s.config, name); err != nil {
			return err
		}
	}
	if spec.Settings.Parallelism > 0 {
		s.config.Parallelism = int32(spec.Settings.Parallelism)
	}
	for i := range s.config.Extenders {
		if spec.Extenders.MockURL != "" {
			extender.Redirect(&s.config.Extenders[i], spec.Extenders.MockURL)
		} else if !spec.Extenders.Live {
			return schedconfig.Unusablef("%s has an extender: give --extender-mock 2ms to stand in for it, or --extender-live to call it", chosen.Path)
		}
	}
	s.profile = s.config.Profiles[0].SchedulerName
	if wanted := spec.Settings.Profile; wanted != "" {
		if s.profile = wanted; !s.hasProfile(wanted) {
			return fmt.Errorf("profile=%s: the configuration has %s", wanted, strings.Join(s.profiles(), ", "))
		}
	}
	return nil
}

// options has one for each setting: scheduler.New takes no configuration, and defaults what it is not told.
func (s setup) options(linked frameworkruntime.Registry) []scheduler.Option {
	return append(kube.ListSchedulerOptions(s.config),
		scheduler.WithProfiles(s.config.Profiles...),
		scheduler.WithParallelism(s.config.Parallelism),
		scheduler.WithPercentageOfNodesToScore(s.config.PercentageOfNodesToScore),
		scheduler.WithPodInitialBackoffSeconds(s.config.PodInitialBackoffSeconds),
		scheduler.WithPodMaxBackoffSeconds(s.config.PodMaxBackoffSeconds),
		scheduler.WithExtenders(s.config.Extenders...),
		scheduler.WithFrameworkOutOfTreeRegistry(linked),
	)
}

func (s setup) profiles() (names []string) {
	for _, profile := range s.config.Profiles {
		names = append(names, profile.SchedulerName)
	}
	return names
}

func (s setup) hasProfile(name string) bool { return slices.Contains(s.profiles(), name) }

// route gives a pod its scheduler. Only a pod that names another profile keeps its own choice.
func (t *trial) route(pod *v1.Pod, measured bool) {
	named, s := pod.Spec.SchedulerName, t.cluster.setup
	isDefault := named == "" || named == v1.DefaultSchedulerName
	switch {
	case measured && (isDefault || t.Settings.Profile != "" || !s.hasProfile(named)):
		pod.Spec.SchedulerName = s.profile
	case !measured && isDefault && !s.hasProfile(v1.DefaultSchedulerName):
		pod.Spec.SchedulerName = s.config.Profiles[0].SchedulerName
	}
	if measured {
		t.profiles.Store(pod.Spec.SchedulerName, true)
		if slices.ContainsFunc(t.cluster.extenders, func(e fwk.Extender) bool { return e.IsInterested(pod) }) {
			t.extended.Store(true)
		}
	}
}

// A bindingExtender also binds in the engine, which the extender itself cannot reach.
type bindingExtender struct {
	fwk.Extender
	client kubernetes.Interface
}

func (e bindingExtender) Bind(binding *v1.Binding) error {
	if err := e.Extender.Bind(binding); err != nil {
		return err
	}
	return e.client.CoreV1().Pods(binding.Namespace).Bind(context.Background(), binding, metav1.CreateOptions{})
}
