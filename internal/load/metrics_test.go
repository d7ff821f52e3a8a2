package load

import (
	"strings"
	"testing"
)

func TestMetrics_MergesAFamilyWhoseHelpDiffersBetweenReleases(t *testing.T) {
	var merged Metrics
	for arm, stability := range map[string]string{"old": "ALPHA", "new": "BETA"} {
		text := "# HELP scheduler_goroutines [" + stability + "] Goroutines.\n# TYPE scheduler_goroutines gauge\nscheduler_goroutines 3\n"
		merged.Show(&Record{Workload: "w", Arm: arm, metrics: text})
	}
	var written strings.Builder
	if err := WriteText(&written, &merged, "scheduler_"); err != nil || strings.Count(written.String(), `workload="w"} 3`) != 2 {
		t.Errorf("expected a sample for each arm: %v\n%s", err, &written)
	}
}
