package experiment

import (
	"math"
	"math/rand/v2"
	"time"
)

// DefaultTurn is long next to a context switch and short next to a shared machine's drift.
const DefaultTurn = 50 * time.Millisecond

// A pace is how many trials an arm has got through, and in what time. Until its first is over, it is guessed from its turns.
type pace struct {
	progress float64
	took     time.Duration
	measured bool
}

// addTurn leaves out one that ended a phase, whose progress is not known.
func (p *pace) addTurn(progress float64, length time.Duration) {
	if !p.measured && progress > 0 {
		p.progress, p.took = p.progress+progress, p.took+length
	}
}

func (p *pace) addTrial(took time.Duration) {
	if !p.measured {
		*p = pace{measured: true}
	}
	p.progress, p.took = p.progress+1, p.took+took
}

// in is the progress to expect in so much time, or 0 before the first turn.
func (p pace) in(length time.Duration) float64 {
	return p.progress * float64(length) / float64(max(p.took, 1))
}

// turnLength stretches the turn by as much as the fastest arm outruns the slowest. A trial is slow
// for a few milliseconds after another has had the caches, and that cancels only between arms that are alike.
func turnLength(shortest time.Duration, entrants []*entrant) time.Duration {
	const mostStretch = 8
	slowest, fastest := math.Inf(1), 0.0
	for _, e := range entrants {
		if speed := e.pace.in(time.Second); speed > 0 {
			slowest, fastest = min(slowest, speed), max(fastest, speed)
		}
	}
	return time.Duration(float64(shortest) * min(max(fastest/slowest, 1), mostStretch))
}

// furthestBehind keeps the trials level, so that a fast arm, with its fewer turns, meets the same
// stretch of the machine's drift as a slow one. A random part of each coming turn shuffles the order:
// it is drawn once for that turn, or a long one would get many chances to go early.
func furthestBehind(players []*player, turn time.Duration, random *rand.Rand) (next *player) {
	var least float64
	for _, p := range players {
		if p.luck == 0 {
			p.luck = random.Float64()
		}
		done := p.process.Progress
		if position := done + p.luck*min(p.pace.in(turn), 1-done); next == nil || position < least {
			next, least = p, position
		}
	}
	next.luck = 0
	return next
}
