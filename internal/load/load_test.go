package load

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/result"
)

func TestPatternsKeepTheirRateAndOrder(t *testing.T) {
	traced := []time.Duration{100 * time.Second, 0, time.Second, 2 * time.Second, 3 * time.Second}
	for seed := range uint64(20) {
		for _, pattern := range Patterns {
			plan := Plan{Pattern: pattern, Rate: 50 + float64(seed)*37, Duration: 60 * time.Second, BurstEvery: 5 * time.Second, Seed: seed}
			var due []time.Duration
			for at := range plan.arrivals(len(traced), traced) {
				due = append(due, at)
			}
			want := plan.Rate * 60
			if pattern == Ramp {
				want /= 2
			}
			if math.Abs(float64(len(due))-want) > 4*math.Sqrt(want) || !slices.IsSorted(due) || due[len(due)-1] >= plan.Duration {
				t.Errorf("%+v: %d arrivals, sorted: %v", plan, len(due), slices.IsSorted(due))
			}
			if moments := len(slices.Compact(due)); pattern == Bursts && moments != 12 {
				t.Errorf("%d bursts", moments)
			}
		}
	}
}

func TestATraceKeepsItsShape(t *testing.T) {
	traced := []time.Duration{100 * time.Second, 0, 10 * time.Second}
	var due []time.Duration
	var order []int
	for at, template := range (Plan{Pattern: Trace, SpeedUp: 100, Duration: 1200 * time.Millisecond}).arrivals(3, traced) {
		due, order = append(due, at.Round(time.Millisecond)), append(order, template)
	}
	if !slices.Equal(due, []time.Duration{0, 100 * time.Millisecond, time.Second}) || !slices.Equal(order, []int{1, 2, 0}) {
		t.Error(due, order)
	}
}

func TestPodsThatNothingBindsCountAtTheirAgeAndTheLoadEndsOnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine := api.NewMemory()
		if err := engine.Create(t.Context(), &v1.Namespace{Name: "default"}); err != nil {
			t.Fatal(err)
		}
		record := &Record{Pattern: Steady, Rate: 10, Duration: 10 * time.Second}
		offer := Offer{Start: time.Now(), Templates: []*v1.Pod{{Namespace: "default"}}}
		if err := Generate(t.Context(), engine, record.Plan, offer, record.Add); err != nil {
			t.Fatal(err)
		}
		s := record.Summarize()
		if time.Since(offer.Start) != 11*time.Second || s.Unbound != 100 || !s.Overloaded || math.Abs(s.Latency.P50-6000) > 10 || math.Abs(s.Latency.P99-10900) > 10 {
			t.Errorf("after %v: %d unbound, %+v", time.Since(offer.Start), s.Unbound, s.Latency)
		}
	})
}

func TestTheBottleneckIsWhereThePodsWaited(t *testing.T) {
	for _, c := range []struct {
		want string
		pile func(n int, t *Traffic, s *Scheduler)
	}{
		{"none", func(_ int, t *Traffic, _ *Scheduler) { t.Bound = t.Due }},
		{"scheduler", func(n int, _ *Traffic, s *Scheduler) { s.Queued, s.CPU = n, 2*s.At }},
		{"apiserver", func(n int, _ *Traffic, s *Scheduler) { s.Queued, s.CPU, s.ServerCPU = n, s.At/2, 3*s.At/2 }},
		{"apiserver", func(int, *Traffic, *Scheduler) {}},
		{"apiserver", func(n int, t *Traffic, _ *Scheduler) { t.Sent, t.Saturated = t.Due-n, true }},
		{"generator", func(n int, t *Traffic, _ *Scheduler) { t.Sent = t.Due - n }},
		{"qps", func(n int, _ *Traffic, s *Scheduler) { s.Throttled = n }},
		{"capacity", func(n int, _ *Traffic, s *Scheduler) { s.Parked = n }},
	} {
		record := &Record{Rate: 100, Duration: 20 * time.Second, Remote: true, Cores: 2}
		for second := 1; second <= 20; second++ {
			at := time.Duration(second) * time.Second
			traffic, scheduler := &Traffic{At: at, Due: 100 * second, Sent: 100 * second, Bound: 50 * second}, &Scheduler{At: at}
			c.pile(50*second, traffic, scheduler)
			record.Add(Reading{Traffic: traffic})
			record.Add(Reading{Scheduler: scheduler})
		}
		s := record.Summarize()
		if s.Bottleneck.Name != c.want || c.want == "generator" && !slices.ContainsFunc(s.Warnings, func(w string) bool { return w[:13] == "the generator" }) {
			t.Errorf("want %s: %+v, %q", c.want, s.Bottleneck, s.Warnings)
		}
	}
}

func TestTheSearchBracketsAnyCapacity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		capacity, search := math.Exp(random.Float64()*13-1), &result.Search{}
		for rate := 2000.0; rate > 0; {
			held := rate <= capacity
			last := &Summary{Rate: rate, Probe: result.Probe{Held: held}, BoundPerSecond: min(rate, capacity*(0.6+0.8*random.Float64()))}
			if rate = NextRate(search, last); len(search.Tried) > 20 {
				t.Fatalf("capacity %v: no end", capacity)
			}
		}
		switch {
		case capacity < MinRate && search.Held == 0, capacity > MaxRate && search.Held == MaxRate:
		case search.Held > capacity || search.Missed <= capacity || search.Missed > max(search.Held*bracket, search.Held+0.11):
			t.Errorf("capacity %v: held %v, missed %v", capacity, search.Held, search.Missed)
		}
	}
}
