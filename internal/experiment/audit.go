package experiment

import (
	"context"
	"slices"

	"github.com/cyclebench/cyclebench/internal/result"
)

// audit gives each arm a trial of its plugins, on upstream's store, pool and runner. Arms with the same plugins share one.
func (c *contest) audit(ctx context.Context) {
	var done []*entrant
	for _, e := range c.running() {
		same := func(other *entrant) bool {
			return e.PlacesLike(other.Settings) && e.Profile == other.Profile && slices.Equal(e.Without, other.Without)
		}
		if i := slices.IndexFunc(done, same); i >= 0 {
			e.audited = done[i].audited
			continue
		}
		c.announce("auditing " + e.Name)
		spec := c.spec(e)
		spec.Audit = true
		spec.Settings.Parallelism = 1
		spec.Settings.ResetVariants()
		if outcome := c.runWhole(ctx, e, spec); outcome != nil {
			if e.audited, done = outcome.Audit, append(done, e); e.last == nil {
				e.last, e.measurements = outcome, []result.Measurement{outcome.Measurement}
			}
		}
	}
}

// addAudit puts the findings only in a run that verifies.
func (c *contest) addAudit(row *result.Row, e *entrant) {
	if row.Traffic = e.audited.Traffic; !c.Verifies {
		return
	}
	verified := result.Verification{Cycles: e.audited.Cycles}
	if row.Verification != nil {
		verified = *row.Verification
	}
	verified.Findings = slices.Concat([]result.Finding{}, e.audited.Findings, verified.Findings)
	if row.Verification = &verified; verified.Findings == nil {
		verified.Findings = []result.Finding{}
	}
}
