package experiment

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"k8s.io/client-go/util/workqueue"

	"github.com/cyclebench/cyclebench/internal/trial"
	"github.com/cyclebench/cyclebench/internal/worker"
)

// round runs one trial of each entrant, in fresh processes. It returns nothing for a round
// that turned out to need whole trials.
func (c *contest) round(ctx context.Context, entrants []*entrant) map[*entrant]*trial.Outcome {
	c.random.Shuffle(len(entrants), func(i, j int) { entrants[i], entrants[j] = entrants[j], entrants[i] })
	seed := c.random.Uint64()
	specs := make([]trial.Spec, len(entrants))
	for i, e := range entrants {
		specs[i] = c.spec(e)
		specs[i].Seed = seed
	}
	if c.noTurns == "" {
		return c.takeTurns(ctx, entrants, specs)
	}
	outcomes := map[*entrant]*trial.Outcome{}
	for i, e := range entrants {
		if outcome := c.runWhole(ctx, e, specs[i]); outcome != nil {
			outcomes[e] = outcome
		}
	}
	return outcomes
}

// A player is a trial that is taking turns.
type player struct {
	*entrant
	process *worker.Process
	err     error
	// luck places its coming turn, and is 0 until it is drawn.
	luck float64
}

func (c *contest) takeTurns(ctx context.Context, entrants []*entrant, specs []trial.Spec) map[*entrant]*trial.Outcome {
	players := make([]*player, len(entrants))
	// Set-up is not timed, so it may share the machine.
	workqueue.ParallelizeUntil(context.WithoutCancel(ctx), runtime.GOMAXPROCS(0), len(players), func(i int) {
		specs[i].InTurns = true
		process, err := c.start(ctx, entrants[i], specs[i], nil)
		players[i] = &player{entrant: entrants[i], process: process, err: err}
	})
	for _, p := range players {
		if p.process != nil {
			defer p.process.Kill()
		}
	}

	outcomes := map[*entrant]*trial.Outcome{}
	isOut := func(p *player) bool {
		if !p.survives(ctx, p.process, p.err) {
			return true
		}
		if outcome := p.process.Outcome; outcome != nil {
			outcomes[p.entrant] = outcome
			p.pace.addTrial(outcome.Elapsed)
			if outcome.NoTurns != "" {
				if c.noTurns = outcome.NoTurns; c.rounds > 0 {
					c.noTurns += fmt.Sprintf("; the first %d rounds took turns", c.rounds)
				}
			}
		}
		return p.process.Outcome != nil
	}
	for {
		players = slices.DeleteFunc(players, isOut)
		if c.noTurns != "" || c.baseline.status != "" || ctx.Err() != nil {
			return nil
		}
		if len(players) == 0 {
			return outcomes
		}
		turn := turnLength(c.Turn, entrants)
		p := furthestBehind(players, turn, c.random)
		before := p.process.Progress
		p.err = p.process.Turn(ctx, turn)
		p.pace.addTurn(p.process.Progress-before, turn)
	}
}
