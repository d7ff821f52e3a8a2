package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cyclebench/cyclebench/internal/result"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const awkward = "</script><img src=x onerror=alert(1)>|\x1b[2J\n[a](../b) _c_\u202e"

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got; -update accepts it):\n%s", name, diff)
	}
}

func row(workload, arm string, rate float64) result.Row {
	return result.Row{Workload: workload, Arm: arm, Status: result.OK, Figures: &result.Figures{
		Nodes: 5000, Scheduled: 1000, Costs: &result.Costs{PodsPerSecond: rate, CycleP50Ms: 900 / rate, CycleP99Ms: 4000 / rate,
			CPUMsPerPod: 1800 / rate, BytesPerPod: 5e8 / rate, AllocsPerPod: 8400},
	}}
}

func compared(row result.Row, speedup float64, verdict result.Verdict) result.Row {
	row.Comparison = &result.Comparison{
		Interval: &result.Interval{Speedup: speedup, Low: speedup * 0.985, High: speedup * 1.015},
		Verdict:  verdict, Pairs: 9, Method: "turns",
	}
	return row
}

func newRun(kind string, rows ...result.Row) result.Run {
	return result.Run{
		Format: result.Format, Kind: result.Kind(kind), Results: rows, Command: "cyclebench " + kind + " --seed 42", Seed: 42,
		Started: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Seconds: 83.26, Complete: true, Engine: "memory",
		Machine:  result.Machine{OS: "linux", Arch: "amd64", CPU: "Example CPU", Cores: 2},
		Versions: result.Versions{Cyclebench: "devel", Kubernetes: "v1.37.2", Go: "go1.26.0"},
	}
}

func comparisonRun() result.Run {
	const basic, churn = "Basic/5000Nodes", "Churn/5000Nodes_1000Pods"
	onePair := row(churn, "store=flat", 41.5)
	onePair.Unschedulable = 3
	onePair.Warnings = []string{"the arms scheduled different numbers of pods"}
	onePair.Comparison = &result.Comparison{Verdict: result.Unsure, Pairs: 1, Method: "whole trials", MethodReason: "the workload is driven by time"}
	run := newRun("compare",
		compared(row(basic, "stock", 701), 1.001, result.Same),
		compared(row(basic, "pool=perpiece", 567), 0.81, result.Slower),
		compared(row(basic, "store=sharded,pool=persistent,parallelism=4,gogc=400", 1400), 2, result.Faster),
		result.Row{Workload: basic, Arm: "procs=1", Status: result.Failed, Reason: strings.Repeat("the trial crashed, ", 7) + "at length"},
		onePair,
		result.Row{Workload: "Claims/Small", Arm: "stock", Status: result.Skipped, Reason: "needs an API server"},
		result.Row{Workload: "Claims/Small", Arm: "store=flat", Status: result.Skipped, Reason: "needs an API server"},
	)
	run.Baselines = []result.Row{row(basic, "stock", 700), row(churn, "stock", 40)}
	run.Baselines[0].Profiles = "profiles/Basic_5000Nodes/baseline"
	run.Notes, run.Complete = []string{"the QPS limit is lifted"}, false
	return run
}

func profileRun() result.Run {
	run := newRun("profile",
		row("Basic/5000Nodes", "stock", 700),
		row("PreferredTopologySpreading/5000Nodes_5000Pods_QueueingHintsEnabled", "stock", 8.25),
		row("基本/100Nodes", "pool=serial", 12000),
		result.Row{Workload: "Claims/Small", Arm: "stock", Status: result.Skipped, Reason: "needs an API server"},
	)
	run.Results[0].Profiles = "profiles/Basic_5000Nodes/stock"
	return run
}

func awkwardRun() result.Run {
	run := newRun("compare",
		compared(row(awkward, awkward, 700), 1, "<b>|"),
		row(awkward, "script", 700),
		result.Row{Workload: awkward, Arm: "b", Status: result.Failed, Reason: awkward},
	)
	run.Results[0].Warnings, run.Results[0].Profiles = []string{awkward}, "../outside"
	run.Results[1].Profiles = "javascript:alert(1)"
	run.Notes, run.Command, run.Machine.CPU, run.Engine = []string{awkward}, awkward, awkward, awkward
	return run
}

// render returns the run in each format, by file extension.
func render(t *testing.T, run result.Run) map[string]string {
	t.Helper()
	var page strings.Builder
	if err := HTML(&page, run, nil); err != nil {
		t.Fatal(err)
	}
	outputs := map[string]string{"html": page.String()}
	for extension, format := range map[string]string{"txt": Table, "md": Markdown, "json": JSON} {
		var out strings.Builder
		if err := Write(&out, format, run, "out"); err != nil {
			t.Fatal(err)
		}
		outputs[extension] = out.String()
	}
	return outputs
}

func TestGolden(t *testing.T) {
	for name, run := range map[string]result.Run{"compare": comparisonRun(), "profile": profileRun(), "awkward": awkwardRun()} {
		outputs := render(t, run)
		for extension, got := range outputs {
			// A page is mostly drawings, which a test in a browser looks at.
			if extension != "html" {
				golden(t, name+"."+extension, got)
			}
		}
		for line := range strings.SplitSeq(outputs["txt"], "\n") {
			if displayWidth(line) > pageWidth {
				t.Errorf("%s: too wide: %s", name, line)
			}
		}
		var back result.Run
		if err := json.Unmarshal([]byte(outputs["json"]), &back); err != nil || !cmp.Equal(run, back) {
			t.Errorf("%s: JSON does not give the run back: %v", name, err)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	outputs := render(t, awkwardRun())
	outputs["md"] = strings.Replace(outputs["md"], "\nCommand:\n\n    "+Printable(awkward)+"\n\n", "", 1)
	for extension, forbidden := range map[string][]string{
		"txt":  {"\u202e"},
		"md":   {"\u202e", "<", "[a]", "&gt;|", " _c"},
		"html": {"\u202e", "<img", "</script", `href="..`, `href="javascript`},
		"json": {"<"},
	} {
		for _, text := range append(forbidden, "\x1b", "\n[a]") {
			if strings.Contains(outputs[extension], text) {
				t.Errorf("%s has %q", extension, text)
			}
		}
	}
}

func TestAPictureIsWellFormedWhateverItsLabels(t *testing.T) {
	pictures, err := Pictures(newRun("compare",
		compared(row("two", "<a>&\x1b\uffff", 1), 2, result.Faster), compared(row("two", "b", 1), 1, result.Same),
		compared(row("one", "b", 1), 1, result.Same)))
	if err != nil || len(pictures) != 1 {
		t.Fatal(len(pictures), err)
	}
	var picture struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Labels  []string `xml:"g>text"`
	}
	if err := xml.Unmarshal([]byte(pictures[0].SVG), &picture); err != nil || !strings.Contains(strings.Join(picture.Labels, ""), `<a>&\x1b`) {
		t.Error(picture.Labels, err)
	}
}

func TestRunWithoutRows(t *testing.T) {
	if got := render(t, result.Run{})["json"]; !strings.Contains(got, `"results": []`) || !strings.Contains(got, `"format": 1`) {
		t.Errorf("got %s", got)
	}
}

func TestBenchPrintsTheSamples(t *testing.T) {
	const samples = "BenchmarkBasic/arm=stock 1 2 ns/op\n"
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, SamplesFile), []byte(samples), 0o644); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := Write(&out, Bench, result.Run{}, folder); err != nil || out.String() != samples {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestList(t *testing.T) {
	var out strings.Builder
	for _, format := range Formats {
		out.WriteString("== " + format + "\n")
		if err := List(&out, format, []string{"Basic/100Nodes", awkward}, [][]string{{"short", "a|b"}}); err != nil {
			t.Fatal(err)
		}
	}
	golden(t, "list.txt", out.String())
}

func TestUnknownFormatNamesTheChoices(t *testing.T) {
	var out bytes.Buffer
	for _, err := range []error{Write(&out, "csv", result.Run{}, ""), List(&out, "csv", nil, nil)} {
		if err == nil || !strings.Contains(err.Error(), "table, json, markdown, bench") {
			t.Errorf("got %v", err)
		}
	}
}
