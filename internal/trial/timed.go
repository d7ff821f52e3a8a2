package trial

import (
	"cmp"
	"context"
	"time"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/workloads"
)

// paced calls act count times, or without end if count is negative, an interval before each.
func (t *trial) paced(ctx context.Context, count int, interval time.Duration, act func(int) error) error {
	start := time.Now()
	for i := 0; i != count; i++ {
		if err := sleep(ctx, time.Until(start.Add(time.Duration(i+1)*interval))); err != nil {
			return err
		}
		if err := act(i); err != nil {
			return err
		}
	}
	return nil
}

func sleep(ctx context.Context, length time.Duration) error {
	if length > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(length):
		}
	}
	return context.Cause(ctx)
}

// rest sleeps without seeming stuck.
func (t *trial) rest(ctx context.Context, length time.Duration) (err error) {
	const nap = 200 * time.Millisecond
	for end := time.Now().Add(length); err == nil && time.Now().Before(end); t.Activity.Add(1) {
		err = sleep(ctx, min(nap, time.Until(end)))
	}
	return err
}

func intervalOf(perSecond int) time.Duration {
	if perSecond == 0 {
		return 0
	}
	return time.Second / time.Duration(perSecond)
}

func (t *trial) updateObjects(ctx context.Context, step *workloads.Update) error {
	objects := newSource[api.Object](step.Objects, step.Namespace)
	return t.paced(ctx, step.Count, intervalOf(step.PerSecond), func(i int) error {
		t.Activity.Add(1)
		object, err := objects.make(i)
		if err != nil {
			return err
		}
		if pod, ok := object.(*v1.Pod); ok {
			t.keepRoute(pod)
		}
		subresource := ""
		if len(step.Subresources) > 0 {
			subresource = step.Subresources[0]
		}
		if err := t.engine.Update(ctx, api.Clone(object), subresource); err != nil {
			return err
		}
		return t.engine.Update(ctx, object, api.Status)
	})
}

// keepRoute leaves a pod that is being replaced with the scheduler that it was given.
func (t *trial) keepRoute(pod *v1.Pod) {
	if current, err := t.engine.Client().CoreV1().Pods(pod.Namespace).Get(context.Background(), pod.Name, metav1.GetOptions{}); err == nil {
		pod.Spec.SchedulerName = current.Spec.SchedulerName
	}
}

func (t *trial) deletePods(ctx context.Context, step *workloads.DeletePods) error {
	pods, err := t.engine.Client().CoreV1().Pods(step.Namespace).List(ctx, metav1.ListOptions{LabelSelector: labels.Set(step.Labels).String()})
	if err != nil {
		return err
	}
	names := make([]api.Object, len(pods.Items))
	for i, pod := range pods.Items {
		names[i] = &v1.Pod{Namespace: pod.Namespace, Name: pod.Name}
	}
	remove := func() error {
		calls := t.newBatch()
		err := t.paced(ctx, len(names), intervalOf(step.PerSecond), func(i int) error {
			t.Activity.Add(1)
			return calls.do(func() error { return t.delete(ctx, names[i], nil) })
		})
		return cmp.Or(calls.wait(), err)
	}
	if step.Background {
		t.inTheBackground(remove)
		return nil
	}
	return remove()
}

// delete minds no object that is gone already, as a preempted pod may be.
func (t *trial) delete(ctx context.Context, object api.Object, graceSeconds *int64) error {
	if err := t.engine.Delete(ctx, object, graceSeconds); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

func (t *trial) churn(ctx context.Context, step *workloads.Churn) error {
	ticks := step.Number
	if step.Recreate || ticks == 0 {
		ticks = -1
	}
	templates := make([]api.Object, len(step.Items))
	for i, item := range step.Items {
		template, err := api.Decode(item)
		if err != nil {
			return err
		}
		// A kind without namespaces loses this again.
		template.SetNamespace(step.Namespace)
		templates[i] = template
	}
	made := map[int][]api.Object{}
	t.inTheBackground(func() error {
		return t.paced(ctx, ticks, step.Interval, func(tick int) (err error) {
			if !step.Recreate {
				_, err = t.createChurn(ctx, templates)
				return err
			}
			slot := tick % step.Number
			if made[slot] == nil {
				made[slot], err = t.createChurn(ctx, templates)
				return err
			}
			for _, object := range made[slot] {
				if err := t.delete(ctx, object, nil); err != nil {
					return err
				}
			}
			delete(made, slot)
			return nil
		})
	})
	return nil
}

// createChurn minds no name that is still taken, as scheduler_perf does not.
func (t *trial) createChurn(ctx context.Context, templates []api.Object) (made []api.Object, err error) {
	for _, template := range templates {
		object := api.Clone(template)
		if err := t.create(ctx, &batch{serial: true}, object); err == nil {
			made = append(made, object)
		} else if !apierrors.IsAlreadyExists(err) {
			return nil, err
		}
	}
	return made, nil
}
