package trial

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/seam"
)

// countPhase counts only pods that got an answer: others would raise the throughput for free.
// Where the phase was a stretch of time, it is natural that some got none.
func (t *trial) countPhase(timed bool) {
	t.pods.each(func(pod *podRecord) {
		switch {
		case !pod.measured || pod.state == gone:
		case pod.reached && pod.state == bound:
			t.outcome.Scheduled++
		case pod.failure != nil && !pod.earlier:
			t.outcome.Unschedulable++
			t.outcome.Rejections = addRejections(t.outcome.Rejections, pod.failure.rejections)
		case !timed:
			t.unreached++
		}
		pod.fromPodsStep, pod.measured = pod.fromPodsStep && !pod.measured, false
	})
}

func (t *trial) judgeCounts() error {
	const why = "name a node, have scheduling gates, or wait for a claim or a pod group"
	if t.unreached > 0 && t.outcome.Pods() == 0 {
		return seam.Unsupported("no measured pod reached the scheduler: they " + why)
	}
	if t.outcome.Pods() == 0 && !t.outcome.Timed {
		return seam.Unsupported("the workload measures no pods")
	}
	if len(t.cluster.extenders) > 0 && !t.extended.Load() {
		t.warn("no extender was called for a measured pod: none asks for their managedResources")
	}
	if t.unreached > 0 {
		t.warn(fmt.Sprintf("%d measured pods are not counted, as they never reached the scheduler: they %s", t.unreached, why))
	}
	unplaced := 0
	t.pods.each(func(pod *podRecord) {
		if pod.state == rejected && pod.fromPodsStep && !pod.unawaited {
			unplaced++
		}
	})
	if unplaced > 0 {
		t.warn(fmt.Sprintf("%d pods of the set-up fit nowhere", unplaced))
	}
	if t.outcome.Unschedulable*10 > t.outcome.Pods() {
		t.warn("over a tenth of the measured pods fit nowhere, so this run measures rejection")
	}
	slices.SortFunc(t.outcome.Rejections, func(a, b result.Rejection) int {
		return cmp.Or(b.Pods-a.Pods, b.Nodes-a.Nodes, cmp.Compare(a.Reason, b.Reason))
	})
	return nil
}

// warnOfIdlePlugins finds the linked plugins that the measured pods never met, whose cost would read as nothing.
func (t *trial) warnOfIdlePlugins() {
	failures, _ := t.pods.history()
	met := slices.Clone(t.Settings.Without)
	for name := range t.profiles.Range {
		enabled := t.cluster.Profiles[name.(string)].ListPlugins()
		if failures == 0 {
			enabled.PostFilter.Enabled = nil
		}
		met = append(met, enabled.Names()...)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Plugins)) {
		isIt := func(p seam.PluginType) bool { return p.Plugin == name }
		if !slices.Contains(met, name) && !slices.ContainsFunc(t.cluster.pluginTypes, isIt) {
			t.warn(fmt.Sprintf("the plugin %s was never called: the configuration does not enable it", name))
		} else if !slices.Contains(met, name) {
			t.warn(fmt.Sprintf("the plugin %s was never called: it is at no extension point that the measured pods reached; check its methods' signatures, and that Name returns %[1]s", name))
		}
	}
}

func (t *trial) warn(warning string) { t.outcome.Warnings = append(t.outcome.Warnings, warning) }

// A failure sums up a failed attempt. The attempt's own status holds one for every node, and
// keeping those would swell the heap that is being measured.
type failure struct {
	// fault is set if the attempt ended in an error, not in a rejection.
	fault      error
	rejections []result.Rejection
}

func summarize(status *fwk.Status) *failure {
	if !status.IsRejected() {
		return &failure{fault: status.AsError()}
	}
	f := &failure{}
	noFit, ok := errors.AsType[*framework.FitError](status.AsError())
	if !ok || noFit.Diagnosis.NodeToStatus == nil {
		f.add(status, 0)
		return f
	}
	byNode := noFit.Diagnosis.NodeToStatus
	byNode.ForEachExplicitNode(func(_ string, status *fwk.Status) { f.add(status, 1) })
	if rest := noFit.NumAllNodes - byNode.Len(); rest > 0 {
		f.add(byNode.AbsentNodesStatus(), rest)
	}
	return f
}

func (f *failure) add(status *fwk.Status, nodes int) {
	for _, reason := range status.Reasons() {
		f.rejection(status.Plugin(), reason).Nodes += nodes
	}
}

func (f *failure) rejection(plugin, reason string) *result.Rejection {
	for i := range f.rejections {
		if known := &f.rejections[i]; known.Reason == reason && known.Plugin == plugin {
			return known
		}
	}
	// Reasons that name a node or a claim would otherwise make the list as long as the cluster.
	const most, others = 20, "other reasons"
	if len(f.rejections) >= most && reason != others {
		return f.rejection("", others)
	}
	f.rejections = append(f.rejections, result.Rejection{Plugin: plugin, Reason: reason})
	return &f.rejections[len(f.rejections)-1]
}

func addRejections(sofar, onePods []result.Rejection) []result.Rejection {
	all := failure{rejections: sofar}
	for _, rejection := range onePods {
		total := all.rejection(rejection.Plugin, rejection.Reason)
		total.Pods, total.Nodes = total.Pods+1, max(total.Nodes, rejection.Nodes)
	}
	return all.rejections
}
