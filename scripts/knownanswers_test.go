//go:build knownanswers

package scripts_test

import (
	"slices"
	"strings"
	"testing"
)

// injectedLoss spins for a ninth of the time since the last cycle's spin, which costs a tenth of the
// throughput. A longer gap is the wait between two turns.
const injectedLoss = `
	if elapsed := time.Since(lastSpinEnd); elapsed < 5*time.Millisecond {
		for end := time.Now().Add(elapsed / 9); time.Now().Before(end); {
		}
	}
	lastSpinEnd = time.Now()
	return chosen, status, choosers
}

var lastSpinEnd time.Time
`

func TestKnownAnswer_PullRequestGateFailsATenPercentLoss(t *testing.T) {
	result := runPullRequestGate(t, "", runnerFile, "\treturn chosen, status, choosers\n}\n", injectedLoss)
	t.Log(result.summary)
	if !slices.Equal(result.failedSteps, []string{"Gate"}) || !strings.Contains(result.summary, "The gate fails") {
		t.Errorf("failed steps %q\n%s", result.failedSteps, result.log)
	}
}

func TestKnownAnswer_PullRequestGatePassesAComment(t *testing.T) {
	result := runPullRequestGate(t, "", runnerFile, runnerStatement, runnerStatement+" // Nothing changes.")
	t.Log(result.summary)
	if len(result.failedSteps) > 0 || !strings.Contains(result.summary, "The gate passes") {
		t.Errorf("failed steps %q\n%s", result.failedSteps, result.log)
	}
}
