package experiment

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/cyclebench/cyclebench/internal/worker"
)

// goingAt makes entrants that get through so many trials a second.
func goingAt(speeds ...float64) (entrants []*entrant) {
	for _, speed := range speeds {
		e := &entrant{}
		e.pace.addTurn(speed/10, time.Second/10)
		e.pace.addTurn(-0.9, time.Minute)
		entrants = append(entrants, e)
	}
	return entrants
}

func TestTurnsStretchWithTheGapBetweenArms(t *testing.T) {
	for _, test := range []struct {
		speeds  []float64
		stretch time.Duration
	}{
		{[]float64{0, 0}, 1}, {[]float64{0, 5}, 1}, {[]float64{2, 2}, 1},
		{[]float64{1, 6}, 6}, {[]float64{6, 0, 3, 2}, 3}, {[]float64{1, 1000}, 8},
	} {
		if got := turnLength(DefaultTurn, goingAt(test.speeds...)); got.Round(time.Microsecond) != test.stretch*DefaultTurn {
			t.Errorf("speeds %v: turns of %v", test.speeds, got)
		}
	}
}

func TestFinishedTrialsReplaceAGuessedPace(t *testing.T) {
	entrants := goingAt(30, 0)
	entrants[0].pace.addTrial(100 * time.Millisecond)
	entrants[0].pace.addTurn(0.9, DefaultTurn)
	entrants[1].pace.addTrial(20 * time.Millisecond)
	entrants[1].pace.addTrial(30 * time.Millisecond)
	if got := turnLength(DefaultTurn, entrants); got.Round(time.Microsecond) != 4*DefaultTurn {
		t.Errorf("turns of %v", got)
	}
}

func TestAnArmThatNeedsOneTurnTakesItAnywhereInTheRound(t *testing.T) {
	const rounds = 1000
	entrants, random := goingAt(0.7, 4.2), rand.New(rand.NewPCG(1, 0))
	turn := turnLength(DefaultTurn, entrants)
	var mean float64
	for range rounds {
		slow, fast := &player{entrant: entrants[0], process: &worker.Process{}}, &player{entrant: entrants[1], process: &worker.Process{}}
		for slow.process.Progress < 1 && furthestBehind([]*player{slow, fast}, turn, random) == slow {
			slow.process.Progress = min(slow.process.Progress+slow.pace.in(turn), 1)
		}
		mean += slow.process.Progress / rounds
	}
	if math.Abs(mean-0.5) > 0.05 {
		t.Errorf("on average it went with the other %.0f%% done", 100*mean)
	}
}
