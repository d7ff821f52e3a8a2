package seam

import (
	"errors"
	"reflect"

	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework"
)

// Lists are a framework's own lists of the plugins that are handed a pod's CycleState.
// Replacing an element takes effect there.
type Lists struct {
	PreFilter  []fwk.PreFilterPlugin
	Filter     []fwk.FilterPlugin
	PostFilter []fwk.PostFilterPlugin
	PreScore   []fwk.PreScorePlugin
	Score      []fwk.ScorePlugin
	Reserve    []fwk.ReservePlugin
	Permit     []fwk.PermitPlugin
	PreBind    []fwk.PreBindPlugin
	Bind       []fwk.BindPlugin
	// PostBind can be appended to as well.
	PostBind *[]fwk.PostBindPlugin
}

// PluginLists needs a framework that no swap has wrapped.
func PluginLists(f framework.Framework) (l Lists, err error) {
	l.PostBind, err = field[[]fwk.PostBindPlugin](f, "postBindPlugins")
	return l, errors.Join(err,
		read(f, "preFilterPlugins", &l.PreFilter), read(f, "filterPlugins", &l.Filter), read(f, "postFilterPlugins", &l.PostFilter),
		read(f, "preScorePlugins", &l.PreScore), read(f, "scorePlugins", &l.Score), read(f, "reservePlugins", &l.Reserve),
		read(f, "permitPlugins", &l.Permit), read(f, "preBindPlugins", &l.PreBind), read(f, "bindPlugins", &l.Bind))
}

// A PluginType says which Go type is behind a plugin's name.
type PluginType struct{ Plugin, Package, Type string }

// PluginTypes needs frameworks that no swap has wrapped.
func PluginTypes(sched *scheduler.Scheduler) (types []PluginType, err error) {
	for _, f := range sched.Profiles {
		var plugins map[string]fwk.Plugin
		if err := read(f, "pluginsMap", &plugins); err != nil {
			return nil, err
		}
		for name, plugin := range plugins {
			t := reflect.TypeOf(plugin)
			if t.Kind() == reflect.Pointer {
				t = t.Elem()
			}
			types = append(types, PluginType{name, t.PkgPath(), t.Name()})
		}
	}
	return types, nil
}
