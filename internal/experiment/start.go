package experiment

import (
	"context"
	"sync"
	"time"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/apiserver"
	"github.com/cyclebench/cyclebench/internal/load"
	"github.com/cyclebench/cyclebench/internal/trial"
	"github.com/cyclebench/cyclebench/internal/worker"
)

// start starts a trial on the plan's engine. On an API server it takes no turns, so it is over when
// start returns. A load's readings go to record.
func (c *contest) start(ctx context.Context, e *entrant, spec trial.Spec, record *load.Record) (process *worker.Process, err error) {
	job := worker.Job{Program: e.Program, Spec: spec, Patience: c.Patience, Observe: record.Add}
	if c.Server == "" {
		return worker.Start(ctx, job)
	}
	err = apiserver.Use(ctx, c.Server, spec.ServerRequest(), func(serving context.Context, server *apiserver.Server) (err error) {
		if job.Spec.Server = server.Connection; spec.Load != nil {
			process, err = generateFor(serving, job, server, record)
		} else {
			process, err = worker.Start(serving, job)
		}
		return err
	})
	return process, err
}

// generateFor runs a load's generator in this process, so that nothing in the scheduler's can hold it up.
func generateFor(ctx context.Context, job worker.Job, server *apiserver.Server, record *load.Record) (*worker.Process, error) {
	engine, err := api.Dial(*server.Connection)
	if err != nil {
		return nil, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	var generating sync.WaitGroup
	defer generating.Wait()
	defer fail(context.Canceled)
	over := make(chan struct{})
	var serverBefore time.Duration
	job.LoadOver, job.Observe = over, func(reading load.Reading) {
		if reading.Scheduler != nil {
			reading.Scheduler.ServerCPU = max(server.CPU()-serverBefore, 0)
		}
		if record.Add(reading); reading.Offer == nil {
			return
		}
		serverBefore = server.CPU()
		generating.Go(func() {
			if err := load.Generate(ctx, engine, *job.Spec.Load, *reading.Offer, record.Add); err != nil {
				fail(err)
				return
			}
			close(over)
		})
	}
	return worker.Start(ctx, job)
}
