package experiment

import (
	"slices"
	"time"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/stats"
)

// contending lists the arms that need more pairs: under a gate, only those that it has not decided on.
func (c *contest) contending() []*entrant {
	running := c.running()
	if len(running) == 0 {
		return nil
	}
	return slices.DeleteFunc(running[1:], func(e *entrant) bool { return e.decision != "" })
}

// look lets the gate decide on each arm that is still open. A decision is final.
func (c *contest) look() {
	if c.Gate == nil {
		return
	}
	// Rounds get shorter as arms are decided, so this plans for the shortest: one arm and the baseline.
	pair := 2 * time.Since(c.firstRound) / time.Duration(c.trials)
	looks, over := int(c.Budget/max(pair, 1))-stats.MinPairs+1, c.isOverBudget()
	for _, e := range c.contending() {
		estimate := stats.FromPairs(e.logRatios)
		switch early := c.Gate.Early(estimate, looks); {
		case len(e.logRatios) < stats.MinPairs:
		case e.unequal:
			e.decision = result.Undecided
		case early != result.Undecided:
			e.decision = early
		case over:
			e.decision = c.Gate.Final(estimate)
		}
	}
}
