//go:build knownanswers

package experiment

// These check the method against answers that are known beforehand. They time the real scheduler,
// so they need an idle machine and stay out of CI: run them with `make known-answers`.

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/internal/runfolder"
	"github.com/cyclebench/cyclebench/internal/stats"
	"github.com/cyclebench/cyclebench/internal/trial"
	"github.com/cyclebench/cyclebench/internal/trial/trialtest"
	"github.com/cyclebench/cyclebench/internal/variant"
	"github.com/cyclebench/cyclebench/internal/worker"
	"github.com/cyclebench/cyclebench/workloads"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == worker.Command {
		os.Exit(worker.Serve(nil, variant.NewBuiltinRegistry()))
	}
	m.Run()
}

func basic(t *testing.T, pods int) *workloads.Workload {
	return trialtest.Load(t, "upstream", "SchedulingBasic/5000Nodes", map[string]string{"measurePods": strconv.Itoa(pods)})
}

func prepare(t *testing.T, pods int, seed uint64, precision float64, turn time.Duration, arms ...string) *contest {
	parsed, err := arm.NewParser(variant.NewBuiltinRegistry()).Expand(arms, nil, arm.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	folder, err := runfolder.Create(t.TempDir(), "compare")
	if err == nil {
		err = folder.Save(result.Run{Format: result.Format})
	}
	if err != nil {
		t.Fatal(err)
	}
	plan := Plan{Arms: parsed, Baseline: &arm.Arm{Name: arm.Stock}, Seed: seed, Precision: precision, Budget: 150 * time.Second, Turn: turn, Patience: time.Minute}
	c := newContest(plan, basic(t, pods), folder, func(Progress) {})
	c.save = func() error { return nil }
	return c
}

func ratios(t *testing.T, c *contest) (all []stats.Ratio) {
	if err := c.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, e := range c.arms {
		ratio := stats.Paired(e.logRatios)
		t.Logf("%s: %.3f [%.3f, %.3f], %d pairs in %.0f s %s", e.Name, ratio.Speedup, ratio.Low, ratio.High, ratio.Pairs, time.Since(c.started).Seconds(), e.reason)
		all = append(all, ratio)
	}
	return all
}

func expectNear(t *testing.T, got stats.Ratio, want, tolerance float64) {
	if math.Abs(got.Speedup-want) > tolerance {
		t.Errorf("got %.3f, want %.3f within %v", got.Speedup, want, tolerance)
	}
}

// expectAgreement alternates the rounds of two contests: a ratio itself can shift with the state
// of a shared machine, so two runs one after the other need not agree.
func expectAgreement(t *testing.T, tolerance float64, first, second *contest) {
	first.pilot(t.Context())
	second.pilot(t.Context())
	var gaps []float64
	for !stats.Paired(gaps).Reached(tolerance/2) && (len(gaps) < stats.MinPairs || !first.isOverBudget()) {
		for _, c := range []*contest{first, second} {
			if err := c.record(c.round(t.Context(), c.running())); err != nil {
				t.Fatal(err)
			}
		}
		gaps = append(gaps, first.arms[0].logRatios[len(gaps)]-second.arms[0].logRatios[len(gaps)])
	}
	gap := stats.Paired(gaps)
	t.Logf("%.3f and %.3f; the first over the second is %.3f [%.3f, %.3f], from %d rounds of each",
		stats.Paired(first.arms[0].logRatios).Speedup, stats.Paired(second.arms[0].logRatios).Speedup, gap.Speedup, gap.Low, gap.High, gap.Pairs)
	if math.Abs(gap.Speedup-1) > tolerance && (gap.Low > 1 || gap.High < 1) {
		t.Error("they disagree")
	}
}

func TestKnownAnswerSameAgainstSame(t *testing.T) {
	covered := 0
	for seed := range uint64(20) {
		if ratio := ratios(t, prepare(t, 1000, seed, 0.02, DefaultTurn, "stock"))[0]; ratio.Low <= 1 && 1 <= ratio.High {
			covered++
		}
	}
	if t.Logf("%d of 20 intervals contain 1", covered); covered < 17 {
		t.Error("too few")
	}
}

func TestKnownAnswerHandicap(t *testing.T) {
	expectNear(t, ratios(t, prepare(t, 1000, 1, 0.007, DefaultTurn, "handicap=5%"))[0], 1/1.05, 0.01)
}

// Spinning is not scheduling, so this handicaps an arm with real work.
func TestKnownAnswerUncountedPods(t *testing.T) {
	c := prepare(t, 1000, 2, 0, DefaultTurn, "stock")
	c.pilot(t.Context())
	entrants, longer := c.running(), basic(t, 1050)
	var logRatios []float64
	for !stats.Paired(logRatios).Reached(0.007) && !c.isOverBudget() {
		specs := []trial.Spec{c.spec(entrants[0]), c.spec(entrants[1])}
		specs[1].Seed, specs[1].Workload = specs[0].Seed, longer
		outcomes := c.takeTurns(t.Context(), entrants, specs)
		logRatios = append(logRatios, math.Log(float64(outcomes[entrants[0]].Elapsed)/float64(outcomes[entrants[1]].Elapsed)))
	}
	ratio := stats.Paired(logRatios)
	t.Logf("%+v", ratio)
	expectNear(t, ratio, 1/1.05, 0.01)
}

func TestKnownAnswerATrialRunsOnlyOnTheClock(t *testing.T) {
	process, err := worker.Start(t.Context(), worker.Job{Spec: trial.Spec{Workload: basic(t, 10000), InTurns: true}, Patience: time.Minute})
	if err == nil {
		// The first turn finishes the set-up.
		err = process.Turn(t.Context(), time.Nanosecond)
	}
	start := time.Now()
	for err == nil && process.Outcome == nil {
		err = process.Turn(t.Context(), DefaultTurn)
	}
	if err != nil {
		t.Fatal(err)
	}
	share := process.Outcome.Elapsed.Seconds() / time.Since(start).Seconds()
	if t.Logf("%.1f%% of the turns' time was on the clock", 100*share); share < 0.985 {
		t.Error("too little")
	}
}

func TestKnownAnswerTurnsAgreeWithWholeTrials(t *testing.T) {
	for _, test := range []struct {
		arm  string
		pods int
	}{{"pool=perpiece", 1000}, {"tuned", 1000}, {"tuned", 10000}} {
		t.Run(fmt.Sprintf("%s/%dpods", test.arm, test.pods), func(t *testing.T) {
			expectAgreement(t, 0.03, prepare(t, test.pods, 3, 0, DefaultTurn, test.arm), prepare(t, test.pods, 4, 0, 0, test.arm))
		})
	}
}

func TestKnownAnswerCollectorAtTwoLengths(t *testing.T) {
	expectAgreement(t, 0.02, prepare(t, 1000, 5, 0, DefaultTurn, "gogc=110"), prepare(t, 10000, 6, 0, DefaultTurn, "gogc=110"))
}

func TestKnownAnswerTheSeamIsFree(t *testing.T) {
	for _, ratio := range ratios(t, prepare(t, 1000, 7, 0.01, DefaultTurn, "store=syncmap", "pool=chunked")) {
		expectNear(t, ratio, 1, 0.02)
	}
}
