package api

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestADrainedThrottleHasNoBurst(t *testing.T) {
	for _, test := range []struct {
		name              string
		before, meanwhile int
		ahead             time.Duration
	}{{"unused", 0, 0, 0}, {"after a request", 1, 0, 0}, {"ahead of time", 0, 0, time.Second}, {"with a request meanwhile", 0, 1, time.Second}} {
		synctest.Test(t, func(t *testing.T) {
			var throttle Throttle
			throttle.Limit(50, 100)
			defer throttle.Stop()
			for range test.before {
				throttle.Accept()
			}
			start := time.Now().Add(test.ahead)
			throttle.Drain(start)
			for range test.meanwhile {
				throttle.Accept()
			}
			time.Sleep(time.Until(start))
			for range 100 {
				throttle.Accept()
			}
			if took := time.Since(start); took < 1990*time.Millisecond || took > 2030*time.Millisecond {
				t.Errorf("%s: 100 requests at 50 a second took %v", test.name, took)
			}
		})
	}
}
