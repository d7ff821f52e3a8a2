package load

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"k8s.io/client-go/util/workqueue"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/workloads"
)

const (
	namePrefix = "cyclebench-load-"
	// mostWaiting bounds the memory of a scheduler that is overloaded. Pods beyond it are due, and
	// age, like any other, but stay with the generator.
	mostWaiting = 100_000
)

var errOver = errors.New("the load is over")

type arrival struct {
	number, template int
	due              time.Duration
}

type generator struct {
	Plan
	Offer
	engine api.Engine
	ledger *ledger
	// room has an element for each pod that has been sent and is not bound.
	room chan struct{}
}

// Generate creates pods as they fall due, and deletes each once it is bound, so that the cluster
// stays as full as it began. It calls report at intervals, and last with the final figures.
func Generate(ctx context.Context, engine api.Engine, plan Plan, offer Offer, report func(Reading)) error {
	g := &generator{Plan: plan, Offer: offer, engine: engine, room: make(chan struct{}, mostWaiting)}
	// From here on the clock is monotonic, though the start may have come from another process.
	g.ledger = newLedger(time.Now().Add(time.Until(offer.Start)), 0)
	if plan.Objective != nil {
		g.ledger.limit = plan.Objective.Limit
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(errOver)
	bindings, err := g.watchBindings(ctx)
	if err != nil {
		return err
	}
	toCreate, toDelete := workqueue.NewTyped[arrival](), workqueue.NewTyped[cache.ObjectName]()
	var running sync.WaitGroup
	for range g.callers() {
		running.Go(func() { serve(ctx, toCreate, g.create, end) })
		running.Go(func() { serve(ctx, toDelete, g.delete, end) })
	}
	running.Go(func() { end(g.follow(bindings, toDelete.Add)) })
	allDue := make(chan struct{})
	running.Go(func() {
		defer close(allDue)
		g.dispatch(ctx, toCreate.Add)
	})

	g.readUntilOver(ctx, allDue, report)
	end(errOver)
	toCreate.ShutDown()
	toDelete.ShutDown()
	running.Wait()
	if err := context.Cause(ctx); !errors.Is(err, errOver) {
		return err
	}
	return nil
}

// callers are several times a workload's, so that a slow answer does not hold up the next arrival.
func (g *generator) callers() int { return 4 * g.engine.Callers() }

func serve[Item comparable](ctx context.Context, queue *workqueue.Typed[Item], act func(context.Context, Item) error, fail func(error)) {
	for ctx.Err() == nil {
		item, over := queue.Get()
		if over {
			return
		}
		if err := act(ctx, item); err != nil {
			fail(err)
		}
		queue.Done(item)
	}
}

// dispatch does nothing that could wait for the cluster.
func (g *generator) dispatch(ctx context.Context, send func(arrival)) {
	number := 0
	for due, template := range g.arrivals(len(g.Templates), g.Traced) {
		if early := time.Until(g.ledger.start.Add(due)); early > 0 {
			select {
			case <-ctx.Done():
			case <-time.After(early):
			}
		}
		if ctx.Err() != nil {
			return
		}
		g.ledger.due(number, due)
		send(arrival{number, template, due})
		number++
	}
}

func (g *generator) create(ctx context.Context, a arrival) error {
	if len(g.room) == cap(g.room) {
		g.ledger.edit(func(t *Traffic) { t.Withheld = true })
	}
	select {
	case g.room <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	pod := g.Templates[a.template].DeepCopy()
	pod.Name = namePrefix + strconv.Itoa(a.number)
	workloads.LabelSignature(pod, a.number, g.SignatureBatch)
	g.ledger.sent(a.due)
	if err := g.engine.Create(ctx, pod); err != nil {
		return fmt.Errorf("creating a pod: %w", err)
	}
	g.ledger.edit(func(t *Traffic) { t.Created++ })
	return nil
}

func (g *generator) delete(ctx context.Context, name cache.ObjectName) error {
	pod := &v1.Pod{Namespace: name.Namespace, Name: name.Name}
	if err := g.engine.Delete(ctx, pod, new(int64(0))); err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting a pod: %w", err)
	}
	g.ledger.edit(func(t *Traffic) { t.Deleted++ })
	return nil
}

func (g *generator) watchBindings(ctx context.Context) (watch.Interface, error) {
	pods := g.engine.Client().CoreV1().Pods(metav1.NamespaceAll)
	// A list of nothing, for the version to watch from.
	none, err := pods.List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + namePrefix})
	if err != nil {
		return nil, err
	}
	return watchtools.NewRetryWatcherWithContext(ctx, none.ResourceVersion, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = "spec.nodeName!="
			return pods.Watch(ctx, options)
		},
	})
}

func (g *generator) follow(bindings watch.Interface, leave func(cache.ObjectName)) error {
	for event := range bindings.ResultChan() {
		pod, ok := event.Object.(*v1.Pod)
		if !ok {
			return fmt.Errorf("watching pods: %w", apierrors.FromObject(event.Object))
		}
		digits, ours := strings.CutPrefix(pod.Name, namePrefix)
		if number, err := strconv.Atoi(digits); ours && err == nil && g.ledger.bound(number) {
			<-g.room
			leave(cache.MetaObjectToName(pod))
		}
	}
	return errors.New("the watch of pods ended")
}

// readUntilOver returns once all is bound after the last arrival, the grace has run out, or the objective is lost.
func (g *generator) readUntilOver(ctx context.Context, allDue <-chan struct{}, report func(Reading)) {
	for at, over := time.Duration(0), false; !over; {
		if at < g.Duration {
			at = min(at+g.Interval(), g.Duration)
		} else {
			at = min(at+g.grace()/4, g.Duration+g.grace())
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(g.ledger.start.Add(at))):
		}
		if at >= g.Duration {
			<-allDue
		}
		now, late := g.ledger.read(g.Objective)
		now.Saturated = now.Sent-now.Created > g.callers()/2
		report(Reading{Traffic: now})
		over = ctx.Err() != nil || g.isLost(late) || at >= g.Duration && (now.backlog() == 0 || now.At >= g.Duration+g.grace())
	}
}

// isLost allows for a pattern that brings more pods than its mean.
func (g *generator) isLost(late int) bool {
	const allowance = 2
	return g.Objective != nil && float64(late) > allowance*g.Rate*g.Duration.Seconds()*(1-g.Objective.Percent/100)+1
}
