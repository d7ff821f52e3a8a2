package runfolder

import (
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cyclebench/cyclebench/internal/flame"
	"github.com/cyclebench/cyclebench/internal/result"
)

// format1 is a folder as format 1 has it. It is never regenerated: old runs must stay readable.
const format1 = "testdata/format1"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

// started returns a new folder in which format1's run is saved.
func started(t *testing.T) (*Folder, result.Run) {
	t.Helper()
	run, err := Load(format1)
	must(t, err)
	f, err := Create(t.TempDir(), string(run.Kind))
	must(t, err)
	must(t, f.Save(run))
	return f, run
}

func TestFormat1Loads(t *testing.T) {
	f, run := started(t)
	row := run.Results[0]
	if row.Arm != "store=flat" || row.PodsPerSecond != 500 || row.Speedup != 0.5 || row.Verdict != result.Unsure || run.Seed != 42 {
		t.Errorf("loaded %+v", run)
	}
	again, err := Load(f.Path())
	must(t, err)
	if diff := cmp.Diff(run, again); diff != "" {
		t.Errorf("saving changed the run:\n%s", diff)
	}
}

func TestLoadRefuses(t *testing.T) {
	for content, want := range map[string]string{`{"format": 2}`: "format 2", `{"format":`: runFile} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, runFile), []byte(content), fileMode))
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a mention of %s", content, err, want)
		}
	}
}

func TestNeverOverwrites(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "notes")
	must(t, os.WriteFile(file, nil, fileMode))
	for _, path := range []string{dir, file, filepath.Join(file, "below")} {
		_, err := Create(path, "run")
		if checked := Check(path); err == nil || checked == nil || err.Error() != checked.Error() {
			t.Errorf("%s: Create gave %v, and Check %v", path, err, checked)
		}
	}
	must(t, Check(filepath.Join(dir, "new")))
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder now holds %v", entries)
	}
}

func TestRunsAtOnceNeverShareAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	const runs = 16
	for path, want := range map[string]int{"": runs, "a/b": 1} {
		created := make(chan string, runs)
		var group sync.WaitGroup
		for range runs {
			group.Go(func() {
				if f, err := Create(path, "compare"); err == nil {
					created <- f.Path()
				}
			})
		}
		group.Wait()
		close(created)
		count, distinct := len(created), map[string]bool{}
		for path := range created {
			distinct[path] = true
		}
		if count != want || len(distinct) != want {
			t.Errorf("Create(%q): %d runs got %d folders, want %d", path, count, len(distinct), want)
		}
	}
}

func TestProfilesStayInsideAndApart(t *testing.T) {
	f, _ := started(t)
	var raw strings.Builder
	must(t, pprof.Lookup("goroutine").WriteTo(&raw, 0))
	profiles, err := flame.Parse(map[string][]byte{flame.CPU: []byte(raw.String())})
	must(t, err)

	seen := map[string]bool{}
	for _, name := range []string{"a/b", "a_b", "..", "../../x", "/", "", "\x00\n", strings.Repeat("long", 200)} {
		for _, baseline := range []bool{true, false} {
			dir, err := f.WriteProfiles(name, name, baseline, profiles)
			must(t, err)
			if seen[dir] || !strings.HasPrefix(dir, "profiles/") || strings.Count(dir, "/") != 2 {
				t.Errorf("%q went to %s", name, dir)
			}
			seen[dir] = true
			for _, file := range []string{"cpu.pprof", "cpu.html", "block.html"} {
				if read(t, f.Path(), dir, file) == "" {
					t.Errorf("%s/%s is empty", dir, file)
				}
			}
		}
	}
}

func TestFinishWithoutGo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	f, run := started(t)
	must(t, f.Finish(t.Context(), run))
	if got := read(t, f.Path(), benchstatFile); !strings.Contains(got, "No round finished") {
		t.Errorf("without samples, benchstat.txt is %q", got)
	}
	must(t, f.AppendRound(round(1, "Basic/100Nodes", "store=flat")))
	must(t, f.Finish(t.Context(), run))
	if got := read(t, f.Path(), benchstatFile); !strings.Contains(got, "-col /arm samples.txt") {
		t.Errorf("benchstat.txt lacks the command: %q", got)
	}
	if !strings.Contains(read(t, f.Path(), "report.html"), "store=flat") {
		t.Error("report.html lacks the arm")
	}
}
