package arm_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/variant"
)

var parser = arm.NewParser(variant.NewBuiltinRegistry())

func TestExpandCrossesAndInherits(t *testing.T) {
	got, err := parser.Expand([]string{"stock", "Store = Flat, handicap=5%", "stock"}, []string{"pool=serial,atomic", "procs=1"}, arm.Settings{GOGC: 50})
	want := []arm.Arm{
		{Name: "stock", GOGC: 50},
		{Name: "Store = Flat, handicap=5%", GOGC: 50, Store: "flat", Handicap: 0.05},
		{Name: "pool=serial,procs=1", GOGC: 50, Pool: "serial", Procs: 1},
		{Name: "pool=atomic,procs=1", GOGC: 50, Pool: "atomic", Procs: 1},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestErrorsGiveTheChoices(t *testing.T) {
	for text, want := range map[string]string{
		"store=map":              "syncmap, rwmutex",
		"stor=flat":              "the keys are store, pool",
		"flat":                   "did you mean store=flat",
		"":                       "the keys are",
		"parallelism=0":          "from 1 to",
		"handicap=0.05":          "such as 5%",
		"handicap=NaN%":          "such as 5%",
		"store=flat,store=flat2": "twice",
	} {
		if _, err := parser.Parse(text, arm.Settings{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := parser.Expand(nil, []string{"gogc"}, arm.Settings{}); err == nil || !strings.Contains(err.Error(), "gogc=50,200") {
		t.Errorf("--vary gogc: %v", err)
	}
}

// FuzzExpand checks that an arm is refused, or means the same when its name is given again.
func FuzzExpand(f *testing.F) {
	f.Add("tuned,parallelism=4,gate=OpportunisticBatching:false,handicap=5%", "pool")
	f.Add("Runner = fused+ecache, without=A, profile=b,kube=v1.36.3,pgo=auto", "gogc=50,200")
	f.Fuzz(func(t *testing.T, given, varied string) {
		if strings.Contains(given+varied, "/") {
			t.Skip("it could name any file on the machine")
		}
		arms, err := parser.Expand([]string{given}, strings.Fields(varied), arm.Settings{})
		if err != nil {
			return
		}
		for _, a := range arms {
			again, err := parser.Parse(a.Name, arm.Settings{})
			if inRange := a.Handicap >= 0 && a.Handicap <= 1 && min(a.Parallelism, a.GOGC, a.Procs) >= 0; err != nil || !inRange || !cmp.Equal(a, again) {
				t.Errorf("%+v, then %+v: %v", a, again, err)
			}
		}
	})
}

func TestAPluginsCostNeedsAnArmThatDiffersInNothingElse(t *testing.T) {
	for text, want := range map[string]int{"without=A": 1, "without=A,without=B": 2, "tuned,without=A": 0, "without=A,gogc=50": 0} {
		if a, err := parser.Parse(text, arm.Settings{}); err != nil || len(a.OnlyWithout(arm.Settings{})) != want {
			t.Errorf("%s: %v, %v", text, a.OnlyWithout(arm.Settings{}), err)
		}
	}
}

func TestTuned_IsExpandedByTheTrial(t *testing.T) {
	parsed, err := parser.Parse("tuned,pool=serial", arm.Settings{Store: "sharded"})
	if expected := (arm.Settings{Tuned: true, Pool: "serial"}); err != nil || !cmp.Equal(parsed.Settings, expected) {
		t.Errorf("settings = %+v, %v; expected %+v", parsed.Settings, err, expected)
	}
	expected := variant.Selection{Store: "flat", Pool: "serial", Runners: []string{"fused", "ecache", "incremental"}}
	if diff := cmp.Diff(expected, parsed.SelectVariants()); diff != "" {
		t.Error(diff)
	}
}

func TestParser_AcceptsOnlyTheVariantsOfItsRegistry(t *testing.T) {
	custom := arm.NewParser(variant.Registry{Stores: []variant.Variant{{Name: "custom"}}})
	if _, err := custom.Parse("store=custom", arm.Settings{}); err != nil {
		t.Error(err)
	}
	if _, err := custom.Parse("store=flat", arm.Settings{}); err == nil {
		t.Error("store=flat was accepted, though the registry lacks it")
	}
}

func TestStock_InheritsEverythingButTheVariants(t *testing.T) {
	parsed, err := parser.Parse("stock", arm.Settings{Tuned: true, Pool: "serial", GOGC: 50})
	if expected := (arm.Settings{GOGC: 50}); err != nil || !cmp.Equal(parsed.Settings, expected) {
		t.Errorf("settings = %+v, %v; expected %+v", parsed.Settings, err, expected)
	}
}
