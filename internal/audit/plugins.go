package audit

import (
	"context"
	"time"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/cyclebench/cyclebench/internal/seam"
)

// The types in this file stand in a framework's lists, one for each extension point, and do
// nothing but hand their plugin its view.

// The calls that the audit treats apart.
const filter, score, addPod, removePod = "Filter", "Score", "AddPod", "RemovePod"

func (a *Audit) wrap(l seam.Lists) {
	replace(l.PreFilter, func(p fwk.PreFilterPlugin) fwk.PreFilterPlugin { return preFilterPlugin{p, a} })
	replace(l.Filter, func(p fwk.FilterPlugin) fwk.FilterPlugin { return filterPlugin{p, a} })
	replace(l.PostFilter, func(p fwk.PostFilterPlugin) fwk.PostFilterPlugin { return postFilterPlugin{p, a} })
	replace(l.PreScore, func(p fwk.PreScorePlugin) fwk.PreScorePlugin { return preScorePlugin{p, a} })
	replace(l.Score, func(p fwk.ScorePlugin) fwk.ScorePlugin { return scorePlugin{p, a} })
	replace(l.Reserve, func(p fwk.ReservePlugin) fwk.ReservePlugin { return reservePlugin{p, a} })
	replace(l.Permit, func(p fwk.PermitPlugin) fwk.PermitPlugin { return permitPlugin{p, a} })
	replace(l.PreBind, func(p fwk.PreBindPlugin) fwk.PreBindPlugin { return preBindPlugin{p, a} })
	replace(l.Bind, func(p fwk.BindPlugin) fwk.BindPlugin { return bindPlugin{p, a} })
	replace(*l.PostBind, func(p fwk.PostBindPlugin) fwk.PostBindPlugin { return postBindPlugin{p, a} })
	*l.PostBind = append(*l.PostBind, bindingEnd{a})
}

func replace[Plugin fwk.Plugin](list []Plugin, with func(Plugin) Plugin) {
	for i := range list {
		list[i] = with(list[i])
	}
}

// bindingEnd comes after every plugin.
type bindingEnd struct{ audit *Audit }

func (bindingEnd) Name() string { return "CycleStateAudit" }

func (p bindingEnd) PostBind(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ string) {
	p.audit.end(pod)
}

type preFilterPlugin struct {
	fwk.PreFilterPlugin
	audit *Audit
}

func (p preFilterPlugin) PreFilter(ctx context.Context, state fwk.CycleState, pod *v1.Pod, nodes []fwk.NodeInfo) (chosen *fwk.PreFilterResult, status *fwk.Status) {
	p.audit.call(p.Name(), "PreFilter", state, func(view fwk.CycleState) { chosen, status = p.PreFilterPlugin.PreFilter(ctx, view, pod, nodes) })
	return chosen, status
}

func (p preFilterPlugin) PreFilterExtensions() fwk.PreFilterExtensions {
	if p.PreFilterPlugin.PreFilterExtensions() == nil {
		return nil
	}
	return preFilterExtensions(p)
}

type preFilterExtensions preFilterPlugin

func (p preFilterExtensions) AddPod(ctx context.Context, state fwk.CycleState, pod *v1.Pod, other fwk.PodInfo, node fwk.NodeInfo) (status *fwk.Status) {
	p.audit.call(p.Name(), addPod, state, func(view fwk.CycleState) { status = p.PreFilterExtensions().AddPod(ctx, view, pod, other, node) })
	return status
}

func (p preFilterExtensions) RemovePod(ctx context.Context, state fwk.CycleState, pod *v1.Pod, other fwk.PodInfo, node fwk.NodeInfo) (status *fwk.Status) {
	p.audit.call(p.Name(), removePod, state, func(view fwk.CycleState) { status = p.PreFilterExtensions().RemovePod(ctx, view, pod, other, node) })
	return status
}

type filterPlugin struct {
	fwk.FilterPlugin
	audit *Audit
}

func (p filterPlugin) Filter(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) (status *fwk.Status) {
	p.audit.call(p.Name(), filter, state, func(view fwk.CycleState) { status = p.FilterPlugin.Filter(ctx, view, pod, node) })
	return status
}

type postFilterPlugin struct {
	fwk.PostFilterPlugin
	audit *Audit
}

func (p postFilterPlugin) PostFilter(ctx context.Context, state fwk.CycleState, pod *v1.Pod, rejected fwk.NodeToStatusReader) (nominated *fwk.PostFilterResult, status *fwk.Status) {
	p.audit.call(p.Name(), "PostFilter", state, func(view fwk.CycleState) { nominated, status = p.PostFilterPlugin.PostFilter(ctx, view, pod, rejected) })
	return nominated, status
}

type preScorePlugin struct {
	fwk.PreScorePlugin
	audit *Audit
}

func (p preScorePlugin) PreScore(ctx context.Context, state fwk.CycleState, pod *v1.Pod, nodes []fwk.NodeInfo) (status *fwk.Status) {
	p.audit.call(p.Name(), "PreScore", state, func(view fwk.CycleState) { status = p.PreScorePlugin.PreScore(ctx, view, pod, nodes) })
	return status
}

type scorePlugin struct {
	fwk.ScorePlugin
	audit *Audit
}

func (p scorePlugin) Score(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) (points int64, status *fwk.Status) {
	p.audit.call(p.Name(), score, state, func(view fwk.CycleState) { points, status = p.ScorePlugin.Score(ctx, view, pod, node) })
	return points, status
}

func (p scorePlugin) ScoreExtensions() fwk.ScoreExtensions {
	if p.ScorePlugin.ScoreExtensions() == nil {
		return nil
	}
	return scoreExtensions(p)
}

type scoreExtensions scorePlugin

func (p scoreExtensions) NormalizeScore(ctx context.Context, state fwk.CycleState, pod *v1.Pod, scores fwk.NodeScoreList) (status *fwk.Status) {
	p.audit.call(p.Name(), "NormalizeScore", state, func(view fwk.CycleState) { status = p.ScoreExtensions().NormalizeScore(ctx, view, pod, scores) })
	return status
}

type reservePlugin struct {
	fwk.ReservePlugin
	audit *Audit
}

func (p reservePlugin) Reserve(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) (status *fwk.Status) {
	p.audit.call(p.Name(), "Reserve", state, func(view fwk.CycleState) { status = p.ReservePlugin.Reserve(ctx, view, pod, node) })
	return status
}

func (p reservePlugin) Unreserve(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) {
	p.audit.call(p.Name(), "Unreserve", state, func(view fwk.CycleState) { p.ReservePlugin.Unreserve(ctx, view, pod, node) })
}

type permitPlugin struct {
	fwk.PermitPlugin
	audit *Audit
}

func (p permitPlugin) Permit(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) (status *fwk.Status, wait time.Duration) {
	p.audit.call(p.Name(), "Permit", state, func(view fwk.CycleState) { status, wait = p.PermitPlugin.Permit(ctx, view, pod, node) })
	return status, wait
}

type preBindPlugin struct {
	fwk.PreBindPlugin
	audit *Audit
}

func (p preBindPlugin) PreBindPreFlight(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) (plan *fwk.PreBindPreFlightResult, status *fwk.Status) {
	p.audit.call(p.Name(), "PreBindPreFlight", state, func(view fwk.CycleState) { plan, status = p.PreBindPlugin.PreBindPreFlight(ctx, view, pod, node) })
	return plan, status
}

func (p preBindPlugin) PreBind(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) (status *fwk.Status) {
	p.audit.call(p.Name(), "PreBind", state, func(view fwk.CycleState) { status = p.PreBindPlugin.PreBind(ctx, view, pod, node) })
	return status
}

type bindPlugin struct {
	fwk.BindPlugin
	audit *Audit
}

func (p bindPlugin) Bind(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) (status *fwk.Status) {
	p.audit.call(p.Name(), "Bind", state, func(view fwk.CycleState) { status = p.BindPlugin.Bind(ctx, view, pod, node) })
	return status
}

type postBindPlugin struct {
	fwk.PostBindPlugin
	audit *Audit
}

func (p postBindPlugin) PostBind(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node string) {
	p.audit.call(p.Name(), "PostBind", state, func(view fwk.CycleState) { p.PostBindPlugin.PostBind(ctx, view, pod, node) })
}
