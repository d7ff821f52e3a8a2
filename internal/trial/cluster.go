package trial

import (
	"context"
	"runtime"
	"slices"
	"time"

	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/events"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	schedulercache "k8s.io/kubernetes/pkg/scheduler/backend/cache"
	"k8s.io/kubernetes/pkg/scheduler/profile"

	"github.com/cyclebench/cyclebench/internal/audit"
	"github.com/cyclebench/cyclebench/internal/kube"
	"github.com/cyclebench/cyclebench/internal/seam"
	"github.com/cyclebench/cyclebench/internal/variant"
)

// A cluster is the running scheduler with its informers.
type cluster struct {
	*scheduler.Scheduler
	setup
	informers   informers.SharedInformerFactory
	snapshot    *schedulercache.Snapshot
	broadcaster events.EventBroadcaster
	extenders   []fwk.Extender
	pluginTypes []seam.PluginType
	cleanups    []func()
}

func (c *cluster) onStop(cleanup func()) { c.cleanups = append(c.cleanups, cleanup) }

// stop expects the cluster's context to be over.
func (c *cluster) stop() {
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
}

func (t *trial) startCluster(ctx context.Context) (err error) {
	c := t.cluster
	c.setup, err = newSetup(t.Spec, t.Plugins)
	if c.onStop(c.restore); err != nil {
		return err
	}
	c.broadcaster = events.NewBroadcaster(t.engine.Events())
	c.onStop(c.broadcaster.Shutdown)
	if err := c.broadcaster.StartRecordingToSinkWithContext(ctx); err != nil {
		return err
	}
	recorders := profile.NewRecorderFactory(c.broadcaster)
	// Plugins can have changes to custom resources requeue pods.
	var custom dynamicinformer.DynamicSharedInformerFactory
	c.Scheduler, err = t.newScheduler(ctx, &c.setup, func(ctx context.Context, options []scheduler.Option) (*scheduler.Scheduler, error) {
		c.informers = kube.NewInformers(t.engine.Client())
		c.onStop(c.informers.Shutdown)
		if config := t.engine.Config(); config != nil {
			custom = dynamicinformer.NewDynamicSharedInformerFactory(dynamic.NewForConfigOrDie(config), 0)
			c.onStop(custom.Shutdown)
		}
		return scheduler.New(ctx, t.engine.Client(), c.informers, custom, recorders, options...)
	})
	if err != nil {
		return err
	}
	snapshot, err := seam.Snapshot(c.Scheduler)
	if err != nil {
		return err
	}
	c.snapshot = *snapshot
	// The scheduler and all its profiles share this one slice.
	c.extenders = c.Profiles[c.profile].Extenders()
	for i, extender := range c.extenders {
		c.extenders[i] = bindingExtender{extender, t.engine.Client()}
	}
	usesDevices := t.Workload.Creates(resourcev1.GroupName)
	// A server has its own controller.
	if t.hasClaims = usesDevices || t.Workload.Creates(schedulingv1.GroupName); usesDevices && t.Server == nil {
		if err := t.startClaimController(ctx); err != nil {
			return err
		}
	}
	if c.pluginTypes, err = seam.PluginTypes(c.Scheduler); err != nil {
		return err
	}
	if t.Audit {
		if t.audit, err = audit.Attach(c.Scheduler); err != nil {
			return err
		}
	}
	if t.Shadow != nil {
		if err := t.startShadow(ctx, recorders); err != nil {
			return err
		}
	}
	target := variant.Target{Scheduler: c.Scheduler, WorkerCount: int(c.config.Parallelism), Fail: t.fail, OnStop: c.onStop}
	if t.meter.caches, err = t.Variants.Install(target, t.Settings.SelectVariants()); err != nil {
		return err
	}
	if t.pods, err = newTracker(c, t.meter, t.Activity); err != nil {
		return err
	}
	t.meter.countNodes(c.Scheduler)
	t.gate = newGate(ctx, c.Scheduler, t.pods, t.meter)

	c.informers.Start(ctx.Done())
	if custom != nil {
		custom.Start(ctx.Done())
	}
	if err := c.informers.WaitForCacheSyncWithContext(ctx).AsError(); err != nil {
		return err
	}
	// Upstream's wait polls every 100 ms, so let its first look succeed.
	t.quiesce(ctx)
	if err := c.WaitForHandlersSync(ctx); err != nil {
		return err
	}
	var loop wait.Group
	loop.StartWithContext(ctx, c.Run)
	c.onStop(loop.Wait)
	return nil
}

// poll waits for something that has no event to wait on.
func poll(ctx context.Context, done func() bool) error {
	return wait.PollUntilContextCancel(ctx, time.Millisecond, true, func(context.Context) (bool, error) { return done(), nil })
}

// spin is poll for something that is microseconds away.
func spin(ctx context.Context, done func() bool) error {
	for !done() && ctx.Err() == nil {
		runtime.Gosched()
	}
	return context.Cause(ctx)
}
