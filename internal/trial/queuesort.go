package trial

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/schedconfig"
)

// A schedulerFactory calls scheduler.New. It must make informers of its own, so that a failed call
// leaves no event handler behind.
type schedulerFactory func(ctx context.Context, options []scheduler.Option) (*scheduler.Scheduler, error)

// newScheduler lets a linked QueueSort plugin replace the default one where no file gave the
// configuration. Only the value that its factory returns shows that a plugin sorts, so the first
// attempt then fails, and a second one has the default plugin removed.
func (t *trial) newScheduler(ctx context.Context, s *setup, create schedulerFactory) (*scheduler.Scheduler, error) {
	sorters, observed := sets.New[string](), frameworkruntime.Registry{}
	for name, factory := range t.Plugins {
		observed[name] = func(ctx context.Context, args runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
			plugin, err := factory(ctx, args, handle)
			if _, sorts := plugin.(fwk.QueueSortPlugin); sorts && err == nil {
				sorters.Insert(name)
			}
			return plugin, err
		}
	}
	firstCtx, cancelFirst := context.WithCancel(ctx)
	t.cluster.onStop(cancelFirst)
	sched, err := create(firstCtx, append(s.options(observed), scheduler.WithKubeConfig(t.kubeConfig())))
	if err == nil || !s.isDefault || len(sorters) == 0 {
		return sched, err
	}
	cancelFirst()
	if len(sorters) > 1 {
		return nil, fmt.Errorf("the linked plugins %s each sort the queue, and a scheduler takes one: leave the others out with without=, or give --config",
			strings.Join(sets.List(sorters), " and "))
	}
	if schedconfig.RemovePlugin(s.config, names.PrioritySort) != nil {
		return nil, err
	}
	return create(ctx, append(s.options(t.Plugins), scheduler.WithKubeConfig(t.kubeConfig())))
}
