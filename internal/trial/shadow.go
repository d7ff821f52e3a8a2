package trial

import (
	"context"
	"slices"

	"k8s.io/client-go/informers"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"
	"k8s.io/kubernetes/pkg/scheduler/profile"

	"github.com/cyclebench/cyclebench/internal/kube"
	"github.com/cyclebench/cyclebench/internal/seam"
	"github.com/cyclebench/cyclebench/internal/verify"
)

// startShadow builds the scheduler that checks the arm's. Its frameworks are its own, but see the
// cluster through the arm's snapshot, listers and nominations.
func (t *trial) startShadow(ctx context.Context, recorders profile.RecorderFactory) error {
	c, spec := t.cluster, t.Spec
	spec.Settings = *t.Shadow
	spec.Settings.Parallelism = 1
	var own setup
	if err := own.configure(spec, t.Plugins); err != nil {
		return err
	}
	// Plugins register indexes under their profile's name, which must not clash with the arm's.
	const suffix = "-shadow"
	known := own.profiles()
	for i := range own.config.Profiles {
		own.config.Profiles[i].SchedulerName += suffix
	}
	shadow, err := t.newScheduler(ctx, &own, func(ctx context.Context, options []scheduler.Option) (*scheduler.Scheduler, error) {
		// These informers never start: this is for SchedulePod, its extenders and its share of the nodes.
		idle := informers.NewSharedInformerFactory(t.engine.Client(), 0)
		return scheduler.New(ctx, t.engine.Client(), idle, nil, recorders, options...)
	})
	if err != nil {
		return err
	}
	snapshot, err := seam.Snapshot(shadow)
	if err != nil {
		return err
	}
	*snapshot = c.snapshot
	registry := plugins.NewInTreeRegistry()
	if err := registry.Merge(t.Plugins); err != nil {
		return err
	}
	handle := c.Profiles[c.profile]
	shadow.SchedulingQueue = c.SchedulingQueue
	shadow.Profiles, err = profile.NewMap(ctx, own.config.Profiles, registry, recorders, append(kube.ListShadowOptions(c.snapshot, handle),
		frameworkruntime.WithParallelism(1),
		frameworkruntime.WithClientSet(t.engine.Client()),
		frameworkruntime.WithKubeConfig(t.kubeConfig()),
		frameworkruntime.WithInformerFactory(c.informers),
		frameworkruntime.WithSharedDRAManager(handle.SharedDRAManager()),
		frameworkruntime.WithSharedCSIManager(handle.SharedCSIManager()),
		frameworkruntime.WithPodGroupManager(c.Cache),
		frameworkruntime.WithPodNominator(c.SchedulingQueue),
		frameworkruntime.WithExtenders(shadow.Profiles[own.profile+suffix].Extenders()))...)
	if err != nil {
		return err
	}
	t.shadow = &verify.Shadow{
		Scheduler:   shadow,
		OneWorker:   c.config.Parallelism == 1,
		MoreReasons: slices.Contains(t.Settings.SelectVariants().Runners, "exhaustive"),
		Profile: func(name string) string {
			if name == c.profile || !slices.Contains(known, name) {
				return own.profile + suffix
			}
			return name + suffix
		},
		HoldStill: func(ctx context.Context) func() {
			resume := t.engine.Pause()
			t.quiesce(ctx)
			return resume
		},
	}
	return t.shadow.Attach(c.Scheduler)
}
