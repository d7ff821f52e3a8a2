package flame

import (
	"bytes"
	"context"
	"regexp"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

const markup = `</script><img src=x onerror=alert(1)>$1`

func cpuProfile(function string, ticks int64) *profile.Profile {
	fn := &profile.Function{ID: 1, Name: function}
	location := &profile.Location{ID: 1, Line: []profile.Line{{Function: fn}}}
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	return &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, cpu},
		PeriodType: cpu,
		Function:   []*profile.Function{fn},
		Location:   []*profile.Location{location},
		Sample:     []*profile.Sample{{Location: []*profile.Location{location}, Value: []int64{ticks, ticks * 1e7}}},
	}
}

func allocsNow(t *testing.T) *profile.Profile {
	t.Helper()
	runtime.GC()
	var raw bytes.Buffer
	if err := pprof.Lookup(Allocs).WriteTo(&raw, 0); err != nil {
		t.Fatal(err)
	}
	set, err := Parse(map[string][]byte{Allocs: raw.Bytes()})
	if err != nil {
		t.Fatal(err)
	}
	return set[Allocs]
}

func TestAdd(t *testing.T) {
	total, trial := Set{}, Set{CPU: cpuProfile("filter", 7)}
	for range 3 {
		if err := total.Add(trial); err != nil {
			t.Fatal(err)
		}
	}
	if err := total.Add(Set{CPU: allocsNow(t)}); err == nil {
		t.Error("merged profiles of different kinds")
	}
	if total.CPUSamples() != 21 || trial.CPUSamples() != 7 {
		t.Errorf("the total has %d samples and the trial %d, want 21 and 7", total.CPUSamples(), trial.CPUSamples())
	}
}

func TestParseNamesTheBrokenProfile(t *testing.T) {
	if _, err := Parse(map[string][]byte{Mutex: []byte("junk")}); err == nil || !strings.Contains(err.Error(), Mutex) {
		t.Errorf("got %v", err)
	}
}

var sink []byte

// These allocate so much that the heap profiler is sure to sample it.
func duringSetUp()                      { sink = make([]byte, 32<<20) }
func duringMeasurement(context.Context) { sink = make([]byte, 32<<20) }

func TestDeltaKeepsTheMeasuredPhaseAlone(t *testing.T) {
	duringSetUp()
	before := allocsNow(t)
	pprof.Do(t.Context(), pprof.Labels(), duringMeasurement)
	allocsNow(t)
	delta, err := Delta(before, allocsNow(t))
	if err != nil {
		t.Fatal(err)
	}
	if err := delta.CheckValid(); err != nil {
		t.Fatal(err)
	}
	text := delta.String()
	for part, want := range map[string]bool{
		"duringMeasurement": true, "alloc_space": true, "alloc_objects": true,
		"duringSetUp": false, "inuse_": false, "WriteTo": false,
	} {
		if strings.Contains(text, part) != want {
			t.Errorf("has %s: %t, want %t", part, !want, want)
		}
	}
	if page, err := Page(delta, "allocs"); !bytes.Contains(page, []byte("duringMeasurement")) {
		t.Errorf("the page lacks the measured function: %v", err)
	}
}

func TestPage(t *testing.T) {
	external := regexp.MustCompile(`<(script|img|link|iframe)[^>]*(src|href)=|@import`)
	for name, test := range map[string]struct {
		profile *profile.Profile
		home    string
		want    []string
	}{
		"samples":          {cpuProfile("runFilters", 5), t.TempDir(), []string{"runFilters", offlineHead, `id="details">&lt;/script`}},
		"markup in a name": {cpuProfile(markup, 5), t.TempDir(), []string{"stackViewer("}},
		"empty":            {&profile.Profile{}, t.TempDir(), []string{"no samples"}},
		"nil":              {nil, t.TempDir(), []string{"no samples"}},
		"no home":          {cpuProfile("runFilters", 5), "", []string{"go tool pprof"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("PATH", "") // no Graphviz
			t.Setenv("HOME", test.home)
			t.Setenv("XDG_CONFIG_HOME", test.home)
			page, err := Page(test.profile, markup)
			if err != nil {
				t.Fatal(err)
			}
			for _, want := range append(test.want, "<title>&lt;/script&gt;", "$1</title>") {
				if !bytes.Contains(page, []byte(want)) {
					t.Errorf("the page lacks %q", want)
				}
			}
			if found := external.Find(page); found != nil {
				t.Errorf("the page loads something: %s", found)
			}
		})
	}
}
