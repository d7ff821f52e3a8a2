package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cyclebench/cyclebench/internal/result"
)

func TestTheGateCatchesFivePercentWithoutCryingWolf(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	simulate := func(comparisons int, speedup float64) map[result.Decision]float64 {
		return Gate{0.03, comparisons}.Simulate(4000, 22, func() float64 { return math.Log(speedup) + 0.034*random.NormFloat64() })
	}
	same, slower, one := simulate(1, 1), simulate(1, 1/1.05), simulate(20, 1)
	t.Logf("unchanged: %v; 5%% slower: %v; one of 20 unchanged: %v", same, slower, one)
	if same[result.Fail] >= 0.01 || same[result.Pass] < 0.95 || slower[result.Fail] < 0.98 || 20*one[result.Fail] >= 0.016 {
		t.Error("want under 1% false alarms, alone or among 20, with 95% passed and 98% caught")
	}
}

func TestTheGateWaitsForSixPairs(t *testing.T) {
	gate := Gate{0.03, 1}
	for speedup, want := range map[float64]result.Decision{2: result.Pass, 0.5: result.Fail} {
		pairs := slices.Repeat([]float64{math.Log(speedup)}, MinPairs)
		few, enough := FromPairs(pairs[1:]), FromPairs(pairs)
		if gate.Early(few, 1) != result.Undecided || gate.Final(few) != result.Undecided || gate.Early(enough, 1) != want || gate.Final(enough) != want {
			t.Errorf("at %v×: %s, then %s", speedup, gate.Final(few), gate.Final(enough))
		}
	}
}

func TestWelchsIntervalCoversWithUnequalSides(t *testing.T) {
	coverage := share(func(random *rand.Rand) bool {
		r := FromSides(noise(random, 6, 0.1), noise(random, 20, 0.01)).Ratio()
		return r.Low < 1 && 1 < r.High
	})
	if coverage < 0.945 || coverage > 0.975 {
		t.Errorf("coverage %v", coverage)
	}
}

func noise(random *rand.Rand, count int, spread float64) []float64 {
	series := make([]float64, count)
	for i := range series {
		series[i] = spread * random.NormFloat64()
	}
	return series
}

func step(series []float64, at int, by float64) []float64 {
	for i := at; i < len(series); i++ {
		series[i] += math.Log(by)
	}
	return series
}

func TestAThreePercentStepIsPlacedWithinANight(t *testing.T) {
	const nights, series = 60, 1000
	for name, place := range map[string]func(*rand.Rand) int{
		"anywhere":   func(random *rand.Rand) int { return 5 + random.IntN(nights-9) },
		"at the end": func(*rand.Rand) int { return nights - 5 },
	} {
		random, placed := rand.New(rand.NewPCG(5, 6)), 0
		for range series {
			at := place(random)
			if found := Shifts(WithoutOutliers(step(noise(random, nights, 0.01), at, 0.97))); len(found) == 1 && found[0] >= at-1 && found[0] <= at+1 {
				placed++
			}
		}
		if t.Logf("%s: %d of %d", name, placed, series); placed < 950 {
			t.Errorf("%s: want 95%%", name)
		}
	}
}

func TestAFlatSeriesSeldomAlarmsOnAnyNight(t *testing.T) {
	random, alarmed := rand.New(rand.NewPCG(7, 8)), 0
	for range 1000 {
		series := noise(random, 60, 0.01)
		for night := range series {
			if Shifts(WithoutOutliers(series[:night+1])) != nil {
				alarmed++
				break
			}
		}
	}
	if t.Logf("%d of 1000 ever alarmed", alarmed); alarmed > 50 {
		t.Error("want at most 5%")
	}
}

func TestBadNightsNeitherHideAShiftNorPassForOne(t *testing.T) {
	series := step(step(noise(rand.New(rand.NewPCG(9, 10)), 60, 0.005), 30, 0.97), 58, 0.5)
	series[10] = math.Log(0.8)
	if found := Shifts(WithoutOutliers(series)); !slices.Equal(found, []int{30}) {
		t.Error(found)
	}
}

func TestARegressionThatWasUndoneStaysInTheHistory(t *testing.T) {
	series := step(step(noise(rand.New(rand.NewPCG(9, 10)), 60, 0.005), 25, 0.96), 33, 1/0.96)
	if found := Shifts(series); !slices.Equal(found, []int{25, 33}) {
		t.Error(found)
	}
}
