// Package bench runs the real kube-scheduler from Go: as a benchmark with [Run], or as the whole
// cyclebench command with [Main]. Both can link in plugins of your own.
package bench

import (
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/cli"
	"github.com/cyclebench/cyclebench/internal/variant"
	"github.com/cyclebench/cyclebench/workloads"
)

// An Option adjusts [Run]. [Main] heeds only [WithPlugin], and takes the rest from its command line.
type Option func(*options)

type options struct {
	source, workload, arm, engine string
	params                        map[string]string
	plugins                       frameworkruntime.Registry
	variants                      variant.Registry
}

func newOptions(opts []Option) options {
	o := options{source: "builtin", workload: workloads.Default, arm: arm.Stock, engine: api.Memory, params: map[string]string{}, plugins: frameworkruntime.Registry{}}
	o.variants = variant.NewBuiltinRegistry()
	for _, apply := range opts {
		apply(&o)
	}
	return o
}

// WithPlugin links in an out-of-tree plugin. Without a scheduler configuration, it is enabled at multiPoint.
func WithPlugin(name string, factory frameworkruntime.PluginFactory) Option {
	return func(o *options) { o.plugins[name] = factory }
}

// Main runs the cyclebench command and exits. It starts each trial by running the program again,
// so call it first thing in main.
func Main(opts ...Option) {
	o := newOptions(opts)
	cli.Main(o.plugins, o.variants)
}
