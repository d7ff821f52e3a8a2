package verify

import (
	"context"
	"fmt"
	"slices"

	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/cyclebench/cyclebench/internal/kube"
	"github.com/cyclebench/cyclebench/internal/result"
)

// A cycle is one pod as the arm and its shadow each decided it.
type cycle struct {
	*Shadow
	pod          *framework.QueuedPodInfo
	arm, stock   *witness
	hasExtenders bool
	findings     []result.Finding
}

func (c *cycle) decideAgain(ctx context.Context) {
	f := c.Scheduler.Profiles[c.Profile(c.pod.Pod.Spec.SchedulerName)]
	state := framework.NewCycleState()
	state.Write(framework.PodsToActivateKey, framework.NewPodsToActivate())
	kube.ShareGroupState(state, c.arm.state)
	kube.ShareBatchingMode(f, c.arm.Framework)
	c.hasExtenders = len(c.arm.Extenders())+len(f.Extenders()) > 0
	c.stock = &witness{Framework: f, state: state, follow: &witness{}}
	if f.SignPod(ctx, c.pod.Pod) != nil {
		c.stock.follow = c.arm
	}
	c.stock.result, c.stock.err = c.Scheduler.SchedulePod(ctx, c.stock, state, c.pod)
}

func (c *cycle) report(kind, plugin, node, arm, stock string) {
	c.findings = append(c.findings, result.Finding{
		Kind: kind, Plugin: plugin, Pod: c.pod.Pod.Namespace + "/" + c.pod.Pod.Name, Node: node, Arm: arm, Stock: stock,
	})
}

func (c *cycle) compare(ctx context.Context) {
	if c.compareStatus("", c.arm.preFilter, c.stock.preFilter); len(c.findings) > 0 || !c.arm.preFilter.IsSuccess() {
		return
	}
	if c.compareFilters(ctx); len(c.findings) > 0 {
		return
	}
	arm, stock := c.arm.result, c.stock.result
	// An extender thins out whichever nodes the workers happened to find.
	countsMustMatch := !c.hasExtenders || c.OneWorker
	if countsMustMatch && ((c.arm.err == nil) != (c.stock.err == nil) || arm.FeasibleNodes != stock.FeasibleNodes) {
		c.report("kept", "", "", c.arm.kept(), c.stock.kept())
		return
	}
	if c.arm.err != nil {
		c.compareEvictions(ctx)
		return
	}
	// The same nodes in the same order leave nothing to chance but an extender's tie-break.
	sameNodes := slices.EqualFunc(c.arm.scored, c.stock.scored, func(a, b fwk.NodeInfo) bool { return a.Node().Name == b.Node().Name })
	if c.compareScores(ctx, sameNodes); len(c.findings) > 0 {
		return
	}
	mustAgree := c.OneWorker && !c.arm.narrowed
	switch {
	case mustAgree && (!sameNodes || arm.EvaluatedNodes != stock.EvaluatedNodes):
		c.report("kept", "", "", fmt.Sprint("other nodes, of ", arm.EvaluatedNodes, " examined"), fmt.Sprint(stock.EvaluatedNodes, " examined"))
	case (mustAgree || sameNodes && len(c.arm.scored) > 0) && !c.hasExtenders && arm.SuggestedHost != stock.SuggestedHost:
		c.report("choice", "", "", arm.SuggestedHost, stock.SuggestedHost)
	}
}

func (w *witness) kept() string {
	if _, noFit := w.err.(*framework.FitError); w.err != nil && !noFit { //nolint:errorlint // As upstream tells them apart.
		return "an error: " + w.err.Error()
	}
	return fmt.Sprint(w.result.FeasibleNodes, " nodes")
}

// compareFilters asks the shadow about any node that the arm's workers reached and its own did not.
func (c *cycle) compareFilters(ctx context.Context) {
	known := make(map[fwk.NodeInfo]*fwk.Status, len(c.stock.filtered))
	for _, answer := range c.stock.filtered {
		known[answer.node] = answer.status
	}
	answers := c.arm.filtered
	if !c.arm.HasFilterPlugins() {
		// Upstream then keeps nodes without asking.
		for _, node := range c.arm.scored {
			answers = append(answers, filtered{node: node})
		}
	}
	for _, answer := range answers {
		status, ok := known[answer.node]
		if !ok {
			status = c.stock.Framework.RunFilterPluginsWithNominatedPods(ctx, c.stock.state, c.pod.Pod, answer.node)
		}
		if c.compareStatus(answer.node.Node().Name, answer.status, status); len(c.findings) > 0 {
			return
		}
	}
}

// compareEvictions tries a few nodes without their pods, as preemption is about to do with the arm's state.
func (c *cycle) compareEvictions(ctx context.Context) {
	// These filters would note their findings in data that clones share with the real cycle.
	if skipped := c.arm.state.GetSkipFilterPlugins(); !skipped.HasAll(names.DynamicResources, names.VolumeBinding) {
		return
	}
	const nodesTried = 8
	for _, answer := range c.arm.filtered[:min(len(c.arm.filtered), nodesTried)] {
		c.compareStatus(answer.node.Node().Name+" without its pods", c.arm.filterEmptied(ctx, c.pod.Pod, answer.node), c.stock.filterEmptied(ctx, c.pod.Pod, answer.node))
	}
}

func (c *cycle) compareStatus(node string, arm, stock *fwk.Status) {
	if arm.IsSuccess() && stock.IsSuccess() {
		return
	}
	culprit := stock
	if stock.IsSuccess() {
		culprit = arm
	}
	if arm.Code() == stock.Code() && arm.Plugin() == stock.Plugin() {
		reasons := arm.Reasons()
		if c.MoreReasons {
			reasons = reasons[:min(len(reasons), len(stock.Reasons()))]
		}
		// NodeResourcesFit lists extended resources in a map's order.
		if arm.Code() == fwk.Error || slices.Equal(slices.Sorted(slices.Values(reasons)), slices.Sorted(slices.Values(stock.Reasons()))) {
			return
		}
	}
	c.report("filter", culprit.Plugin(), node, describe(arm), describe(stock))
}

func describe(status *fwk.Status) string {
	if status.IsSuccess() {
		return "passes"
	}
	return fmt.Sprintf("%s by %s (%s)", status.Code(), status.Plugin(), status.Message())
}

// compareScores has the shadow score the arm's nodes, as a normalized score depends on the others.
func (c *cycle) compareScores(ctx context.Context, sameNodes bool) {
	if len(c.arm.scored) == 0 {
		return
	}
	if !sameNodes {
		c.stock.scores = nil
		if c.stock.RunPreScorePlugins(ctx, c.stock.state, c.pod.Pod, c.arm.scored).IsSuccess() {
			c.stock.RunScorePlugins(ctx, c.stock.state, c.pod.Pod, c.arm.scored)
		}
	}
	if len(c.arm.scores) != len(c.stock.scores) {
		c.report("score", "", "", fmt.Sprint(len(c.arm.scores), " nodes scored"), fmt.Sprint(len(c.stock.scores), " nodes scored"))
		return
	}
	for i, arm := range c.arm.scores {
		stock := c.stock.scores[i]
		if slices.Equal(arm, stock) {
			continue
		}
		for _, plugin := range slices.Concat(stock[:len(stock)-1], arm) {
			if mine, theirs := scoreBy(plugin.Name, arm), scoreBy(plugin.Name, stock); mine != theirs {
				c.report("score", plugin.Name, c.arm.scored[i].Node().Name, mine, theirs)
				return
			}
		}
	}
}

func scoreBy(plugin string, scores []fwk.PluginScore) string {
	if i := slices.IndexFunc(scores, func(s fwk.PluginScore) bool { return s.Name == plugin }); i >= 0 {
		return fmt.Sprint(scores[i].Score)
	}
	return "no score"
}
