// Package verify runs a second scheduler as an arm's shadow, on the same snapshot, and compares
// their answers in every cycle.
package verify

import (
	"context"
	"sync"

	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/seam"
)

// A Shadow decides every cycle again, and changes nothing.
type Shadow struct {
	// Scheduler has one worker, its own frameworks, and the arm's snapshot and queue. It does not run.
	Scheduler *scheduler.Scheduler
	// Profile names the shadow's profile for the pods of one of the arm's.
	Profile func(string) string
	// HoldStill keeps the cluster from changing, until the function that it returns is called.
	HoldStill func(context.Context) (release func())
	// OneWorker is set if the arm has one worker too, and so must keep the very same nodes.
	OneWorker bool
	// MoreReasons allows the arm's rejections further reasons after the shadow's.
	MoreReasons bool

	mu    sync.Mutex
	found result.Verification
}

// keptFindings is enough to see a pattern.
const keptFindings = 20

// Attach must come before any swap that wraps SchedulePod, so that it sees what upstream's is given.
func (s *Shadow) Attach(arm *scheduler.Scheduler) error {
	armStart, err := seam.NextStart(arm)
	if err != nil {
		return err
	}
	shadowStart, err := seam.NextStart(s.Scheduler)
	if err != nil {
		return err
	}
	schedulePod := arm.SchedulePod
	arm.SchedulePod = func(ctx context.Context, f framework.Framework, state fwk.CycleState, pod *framework.QueuedPodInfo) (scheduler.ScheduleResult, error) {
		defer s.HoldStill(ctx)()
		c := &cycle{Shadow: s, pod: pod, arm: &witness{Framework: f, state: state}}
		*shadowStart = *armStart
		c.arm.result, c.arm.err = schedulePod(ctx, c.arm, state, pod)
		c.decideAgain(ctx)
		if c.compare(ctx); ctx.Err() == nil {
			s.add(c.findings)
		}
		return c.arm.result, c.arm.err
	}
	return nil
}

func (s *Shadow) add(findings []result.Finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.found.Cycles++; len(findings) > 0 {
		s.found.Mismatches++
		// The first of a cycle is the cause, and the rest mostly follow from it.
		s.found.Findings = append(s.found.Findings, findings[:min(1, keptFindings-len(s.found.Findings))]...)
	}
}

// Result returns what has been found so far.
func (s *Shadow) Result() *result.Verification {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.found
	found.Findings = append([]result.Finding{}, found.Findings...)
	return &found
}
