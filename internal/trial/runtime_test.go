package trial

import (
	"runtime/metrics"
	"strings"
	"testing"
)

func TestCheckRandomSeeding_FailsWhereSeedIsANoOp(t *testing.T) {
	t.Setenv("GODEBUG", SeedableRandom)
	if err := CheckRandomSeeding(); err != nil {
		t.Error(err)
	}
	t.Setenv("GODEBUG", "randseednop=1")
	if err := CheckRandomSeeding(); err == nil {
		t.Error("expected an error")
	}
}

func TestCheckMetricKinds_NamesAMetricThatHasChanged(t *testing.T) {
	for _, name := range []string{"/gc/removed:bytes", "/sched/pauses/total/gc:seconds"} {
		if err := checkMetricKinds(map[string]metrics.ValueKind{name: metrics.KindUint64}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCheckPausesPerGC_AcceptsOnlyTwoPauses(t *testing.T) {
	for pauseCount := range int64(4) {
		var counts collectorCounts
		err := checkPausesPerGC(func() collectorCounts {
			counts.finished++
			counts.pauses += pauseCount
			return counts
		})
		if (err == nil) != (pauseCount == 2) {
			t.Errorf("%d pauses in each cycle: %v", pauseCount, err)
		}
	}
}
