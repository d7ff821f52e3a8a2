package cli_test

import (
	"testing"

	"github.com/cyclebench/cyclebench/internal/result"
)

func TestVerify_FollowsTheRankedSearchOfPodGroupPreemption(t *testing.T) {
	run, _ := measure(t, 0, "verify", "upstream", "--match", "^GangPreemptionHeroWorkload/10Nodes_", "--arm", "stock")
	if row := run.Results[0]; row.Status != result.OK || row.Cycles == 0 {
		t.Errorf("%+v", row)
	}
}

func TestCompositePodGroups_RunOnBothEngines(t *testing.T) {
	privateTemp(t)
	const name = "3LevelCompositePodGroupsScheduling/10Nodes_2Trees_3Level_16PodGroups_48Pods"
	for _, engine := range []string{"memory", "apiserver"} {
		if run, _ := measure(t, 0, "run", "upstream", "--match", "^"+name+"$", "--engine", engine); run.Results[0].Scheduled != 48 {
			t.Errorf("on %s: %+v", engine, run.Results[0])
		}
	}
}
