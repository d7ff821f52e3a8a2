package experiment

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/stats"
)

func (c *contest) addRows(run *result.Run) {
	var compared []*result.Comparison
	var ratios []stats.Ratio
	var unequal []bool
	run.Results = slices.Clip(run.Results)
	for _, e := range c.arms {
		row := c.row(e)
		if c.isPaired() && row.Status == result.OK {
			row.Without = e.OnlyWithout(c.baseline.Settings)
			var ratio stats.Ratio
			row.Comparison, ratio = c.comparison(e)
			compared, ratios, unequal = append(compared, row.Comparison), append(ratios, ratio), append(unequal, e.unequal)
			if e.unequal {
				row.Warnings = append(row.Warnings, "it scheduled a different number of pods than the baseline, so the two did different work")
			}
		}
		run.Results = append(run.Results, row)
	}
	for i, verdict := range stats.Verdicts(ratios, c.Precision) {
		if !unequal[i] {
			compared[i].Verdict = verdict
		}
	}
	if len(compared) > 0 || c.baseline != nil && !c.isPaired() {
		run.Baselines = append(slices.Clip(run.Baselines), c.row(c.baseline))
	}
}

func (c *contest) row(e *entrant) result.Row {
	row := result.Row{Workload: c.workload.Name, Arm: e.Name, Status: e.status, Reason: e.reason}
	switch {
	case e.loaded != nil:
		c.addLoad(&row, e)
	case e.status != "":
	case c.baseline != nil && c.baseline.status != "" && e.last == nil:
		row.Status, row.Reason = c.baseline.status, "the baseline: "+c.baseline.reason
	case e.last == nil:
		row.Status, row.Reason = result.Skipped, "the run ended before a trial of it did"
	default:
		row.Status = result.OK
		row.Figures = new(stats.Summarize(e.measurements))
		row.Warnings = slices.Clone(e.last.Warnings)
		row.Profile, row.Rejections, row.Threshold = e.last.SchedulerProfile, e.last.Rejections, judge(c.workload.Threshold, e.last.DataItems)
		row.Profiles, row.CPUSamples = e.profilesDir, e.profiles.CPUSamples()
		if row.Verification = e.last.Verification; c.Verifies {
			row.Costs, row.Threshold = nil, nil
		} else {
			row.Breakdown, row.CycleDistribution = e.breakdown, e.last.Cycles
		}
		if e.audited != nil {
			c.addAudit(&row, e)
		}
		row.Warnings = append(row.Warnings, c.caveats(e)...)
	}
	return row
}

func (c *contest) caveats(e *entrant) (warnings []string) {
	if c.baseline != nil && c.baseline.status != "" {
		warnings = append(warnings, "its rounds ended early, as the baseline's trials did")
	}
	if samples := e.profiles.CPUSamples(); e.profileFault != "" {
		warnings = append(warnings, "a profiled trial failed: "+e.profileFault)
	} else if e.profilesDir != "" && c.ProfileSamples > 1 && samples < c.ProfileSamples {
		warnings = append(warnings, fmt.Sprintf("the budget allowed %d of the %d CPU samples wanted", samples, c.ProfileSamples))
	}
	if cores := Cores(); e.Procs > cores {
		warnings = append(warnings, fmt.Sprintf("procs=%d is more than this machine's %d cores", e.Procs, cores))
	}
	return warnings
}

// Cores is how many a trial gets: the machine's, or fewer under a CPU quota.
func Cores() int { return min(runtime.NumCPU(), runtime.GOMAXPROCS(0)) }

func (c *contest) comparison(e *entrant) (*result.Comparison, stats.Ratio) {
	comparison, ratio := stats.Compare(e.logRatios)
	if comparison.Method = "turns"; c.Gate != nil {
		comparison.Gate = cmp.Or(e.decision, result.Undecided)
	}
	if c.noTurns != "" {
		comparison.Method, comparison.MethodReason = "whole trials", c.noTurns
	}
	return comparison, ratio
}
