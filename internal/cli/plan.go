package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/experiment"
	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/runfolder"
	"github.com/cyclebench/cyclebench/internal/schedconfig"
	"github.com/cyclebench/cyclebench/internal/stats"
	"github.com/cyclebench/cyclebench/workloads"
)

// plan finds every fault of usage or input, before there is a run folder.
func (m *measurement) plan(ctx context.Context, args []string, builds *experiment.BuildCache) (plan experiment.Plan, err error) {
	plan = experiment.Plan{Seed: m.seed, Budget: m.budget, Patience: m.patience, ProfileSamples: m.profileSamples,
		LiveExtenders: m.liveExtenders, Memory: m.memory.Value()}
	switch {
	case m.budget <= 0:
		return plan, errors.New("--budget must be above 0, such as 2m")
	case m.patience < time.Second:
		return plan, errors.New("--stall-timeout must be 1s or more")
	case m.profileSamples < 0:
		return plan, errors.New("--profile-samples must be 0 or more")
	case m.trace && m.profileSamples == 0:
		return plan, errors.New("--trace goes beside an arm's profiles, so --profile-samples must be above 0")
	case plan.Memory < 0:
		return plan, errors.New("--memory must be above 0, such as 8Gi")
	}
	if m.mockLatency != "" {
		latency, err := time.ParseDuration(m.mockLatency)
		if plan.MockLatency = &latency; err != nil || latency < 0 {
			return plan, fmt.Errorf("--extender-mock takes a latency such as 2ms, not %q", m.mockLatency)
		}
	}
	if err := oneOf("format", m.format, report.Formats); err != nil {
		return plan, err
	}
	if err := oneOf("engine", m.engine, api.Names); err != nil {
		return plan, err
	}
	if m.kind.IsPaired() {
		var loss float64
		if plan.Precision, loss, err = m.percentages(); err != nil {
			return plan, err
		} else if loss > 0 {
			plan.Gate = &stats.Gate{Loss: loss}
		}
		if m.turns {
			plan.Turn = experiment.DefaultTurn
		}
	}
	base, err := m.parseBase()
	if err != nil {
		return plan, err
	}
	if plan.Arms, err = m.planArms(base); err != nil {
		return plan, err
	}
	if m.kind.IsPaired() || m.kind == result.KindVerify || m.kind == result.KindProfile {
		plan.Baseline = &base
	}
	plan.Verifies, plan.Trace = m.kind == result.KindVerify, m.trace
	plan.Audits = plan.Verifies || m.kind == result.KindProfile
	switch {
	case plan.Verifies && m.auditsOnly():
		plan.Baseline = nil
	case plan.Verifies:
		plan.Shadow, plan.Baseline = plan.Baseline, nil
	case m.kind == result.KindProfile:
		// The baseline is added only if it is not among the arms.
		plan.Reference = plan.Baseline.Name
		if slices.ContainsFunc(plan.Arms, func(a arm.Arm) bool { return a.Name == plan.Reference }) {
			plan.Baseline = nil
		}
	}
	if m.kind == result.KindLoad {
		if err := m.load.check(plan.Arms); err != nil {
			return plan, err
		}
	}
	if err := runfolder.Check(m.out); err != nil {
		return plan, err
	}
	plan.Workloads, err = m.resolve(ctx, args, base.Settings, func() (string, error) {
		err := builds.BuildArms(ctx, slices.Insert(plan.AllArms(), 0, &base))
		if base.Skip != "" {
			return "", err
		}
		return base.Program, err
	})
	// What a large dump took to read would otherwise be held while the trials need it.
	debug.FreeOSMemory()
	plan.Memory = cmp.Or(plan.Memory, experiment.AvailableMemory())
	switch {
	case err != nil:
	case m.kind == result.KindLoad:
		err = m.load.addTo(&plan)
	case m.kind == result.KindCalibrate:
		err = repeat(&plan, m.repeats)
	case plan.Gate != nil:
		// Counted before any sharding, so that the shards' rows are those of the whole.
		plan.Gate.Comparisons = len(plan.Workloads) * len(plan.Arms)
	}
	return plan, err
}

// auditsOnly is for a plugin's author, who has not asked about any variant.
func (m *measurement) auditsOnly() bool { return len(m.plugins) > 0 && len(m.arms)+len(m.varied) == 0 }

func (m *measurement) parseBase() (base arm.Arm, err error) {
	if m.config != "" {
		if base.Config, err = schedconfig.Read(m.config); err != nil {
			return base, err
		}
	}
	if base, err = m.parser.Parse(m.base, base.Settings); err != nil {
		return base, fmt.Errorf("--base: %w", err)
	}
	return base, nil
}

func (m *measurement) planArms(base arm.Arm) ([]arm.Arm, error) {
	switch {
	case len(m.arms)+len(m.varied) > 0:
		return m.parser.Expand(m.arms, m.varied, base.Settings)
	case m.kind.IsPaired():
		return m.parser.StoresAndPools(base.Settings), nil
	case m.kind == result.KindVerify && !m.auditsOnly():
		return m.parser.Expand([]string{arm.Tuned}, nil, base.Settings)
	}
	return []arm.Arm{base}, nil
}

// takeShard leaves the plan with every nth workload, so that no pair is split.
func takeShard(plan *experiment.Plan, text string) (*result.Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(first))
	count, countErr := strconv.Atoi(strings.TrimSpace(second))
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > result.MostShards {
		return nil, fmt.Errorf("--shard takes i/n, with i from 0 to n-1 and n up to %d, not %q", result.MostShards, text)
	}
	shard := &result.Shard{Indexes: []int{index}, Count: count}
	for _, a := range plan.AllArms() {
		shard.Arms = append(shard.Arms, a.Name)
	}
	var own []*workloads.Workload
	for i, workload := range plan.Workloads {
		if shard.Workloads = append(shard.Workloads, workload.Name); i%count == index {
			own = append(own, workload)
		}
	}
	plan.Workloads = own
	return shard, nil
}
