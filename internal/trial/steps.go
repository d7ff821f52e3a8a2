package trial

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/cyclebench/cyclebench/workloads"
)

func (t *trial) runStep(ctx context.Context, index int, step workloads.Step) error {
	if t.Pilot && (step.StartMeasuring != nil || step.Pods != nil && step.Pods.Measured) {
		t.outcome.Placement = t.placement(t.Workload.Steps[:index])
		t.outcome.NoTurns = t.reasonAgainstTurns()
		return errEndedEarly
	}
	switch {
	case t.Load != nil && step.Pods != nil && step.Pods.Measured:
		return t.takeLoad(ctx, step.Pods)
	case createsDefinitions(step):
		// prepareEngine has run it.
		return nil
	case step.Create != nil:
		return t.createObjects(ctx, step.Create)
	case step.Nodes != nil:
		return t.createNodes(ctx, step.Nodes)
	case step.Pods != nil:
		return t.createPods(ctx, index, step.Pods)
	case step.Barrier != nil:
		return t.barrier(ctx, step.Barrier)
	case step.Update != nil:
		return t.updateObjects(ctx, step.Update)
	case step.DeletePods != nil:
		return t.deletePods(ctx, step.DeletePods)
	case step.Churn != nil:
		return t.churn(ctx, step.Churn)
	case step.Sleep != nil:
		return t.rest(ctx, *step.Sleep)
	case step.ResourceDriver != nil:
		return t.createResourceSlices(ctx, step.ResourceDriver)
	case step.AllocateClaims != nil:
		return t.allocateClaims(ctx, step.AllocateClaims)
	case step.StartMeasuring != nil:
		return t.startMeasuring(ctx, step.StartMeasuring)
	case step.StopMeasuring:
		return t.stopMeasuring()
	case step.StartProfile != "":
		return t.startOwnProfile(step.StartProfile)
	case step.StopProfile:
		t.stopOwnProfile()
		return nil
	}
	return errors.New("the step has nothing to do")
}

// A podFilter picks pods by namespace, any if there is none, and by labels.
type podFilter struct {
	namespaces []string
	labels     labels.Set
}

func (f podFilter) matches(pod *podRecord) bool {
	return (len(f.namespaces) == 0 || slices.Contains(f.namespaces, pod.id.Namespace)) &&
		labels.ValidatedSetSelector(f.labels).Matches(labels.Set(pod.labels))
}

func (t *trial) barrier(ctx context.Context, step *workloads.Barrier) error {
	filter := podFilter{step.Namespaces, step.Labels}
	var pods []*podRecord
	t.pods.each(func(pod *podRecord) {
		if pod.unawaited && filter.matches(pod) {
			pods = append(pods, pod)
			pod.unawaited = step.Attempted
		}
	})
	condition := allPlaced
	if step.Attempted {
		condition = allTried
	}
	return t.waitFor(ctx, pods, condition)
}

func (t *trial) waitFor(ctx context.Context, pods []*podRecord, condition func(tally) bool) error {
	t.pods.await(pods)
	_, err := t.waitUntil(ctx, condition)
	return err
}
