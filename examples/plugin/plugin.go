// Package plugin is an example of an out-of-tree scheduler plugin: Headroom keeps a share of each
// node's CPU free.
package plugin

import (
	"context"
	"fmt"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/resource"
	fwk "k8s.io/kube-scheduler/framework"
)

// Name is the plugin's name in a configuration.
const Name = "Headroom"

const stateKey fwk.StateKey = Name

type headroom struct{ percent int64 }

// A wrong signature would otherwise leave the plugin out of that extension point, in silence.
var (
	_ fwk.PreFilterPlugin = headroom{}
	_ fwk.FilterPlugin    = headroom{}
)

// New is the plugin's factory. Without a pluginConfig, arguments is nil.
func New(_ context.Context, arguments runtime.Object, _ fwk.Handle) (fwk.Plugin, error) {
	args, ok := arguments.(*HeadroomArgs)
	if arguments == nil {
		args = &HeadroomArgs{}
		setDefaults(args)
	} else if !ok {
		return nil, fmt.Errorf("got %T in place of HeadroomArgs", arguments)
	}
	if *args.Percent < 0 || *args.Percent > 100 {
		return nil, fmt.Errorf("percent must be from 0 to 100, not %d", *args.Percent)
	}
	return headroom{*args.Percent}, nil
}

func (headroom) Name() string { return Name }

// milliCPU is what the pod asks for. Nothing changes it, so it is its own clone.
type milliCPU int64

func (m milliCPU) Clone() fwk.StateData { return m }

func (headroom) PreFilter(_ context.Context, state fwk.CycleState, pod *v1.Pod, _ []fwk.NodeInfo) (*fwk.PreFilterResult, *fwk.Status) {
	requests := resource.PodRequests(pod, resource.PodResourcesOptions{})
	state.Write(stateKey, milliCPU(requests.Cpu().MilliValue()))
	return nil, nil
}

func (headroom) PreFilterExtensions() fwk.PreFilterExtensions { return nil }

func (h headroom) Filter(_ context.Context, state fwk.CycleState, _ *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	wanted, err := state.Read(stateKey)
	if err != nil {
		return fwk.AsStatus(err)
	}
	if node.GetRequested().GetMilliCPU()+int64(wanted.(milliCPU)) > node.GetAllocatable().GetMilliCPU()*(100-h.percent)/100 {
		return fwk.NewStatus(fwk.Unschedulable, "too little headroom")
	}
	return nil
}
