// Package docs_test holds the manual to what the program does.
package docs_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cyclebench/cyclebench/internal/runfolder"
)

const published = "../results/published"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// pages returns the manual's text by path.
func pages() map[string]string {
	all := map[string]string{}
	for _, pattern := range []string{"../*.md", "../results/*.md", "*.md", "reference/*.md"} {
		for _, path := range must(filepath.Glob(pattern)) {
			all[path] = string(must(os.ReadFile(path)))
		}
	}
	return all
}

func TestLinksLeadSomewhere(t *testing.T) {
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	for path, text := range pages() {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target, anchor := filepath.Join(filepath.Dir(path), link[1]), link[2]
			if link[1] == "" {
				target = path
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(must(os.ReadFile(target))), -1), func(found []string) bool {
				return anchor == strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-")
			}) {
				t.Errorf("%s: %s has no heading for #%s", path, target, anchor)
			}
		}
	}
}

func TestQuotedRatiosAreThoseOfThePublishedRun(t *testing.T) {
	measured := map[string]bool{}
	err := filepath.WalkDir(published, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "run.json" {
			return err
		}
		run := must(runfolder.Open(path))
		if !run.Complete {
			t.Errorf("%s does not open whole", path)
		}
		for _, row := range run.Results {
			for digits := 2; digits <= 3 && row.Comparison != nil && row.Interval != nil; digits++ {
				measured[fmt.Sprintf("%.*f (%.*f to %.*f)", digits, row.Speedup, digits, row.Low, digits, row.High)] = true
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	gate, quoted := string(must(os.ReadFile(published+"/gate.txt"))), 0
	for path, text := range pages() {
		for _, ratio := range regexp.MustCompile(`\d+\.\d+ \(\d+\.\d+ to \d+\.\d+\)`).FindAllString(strings.NewReplacer("×", "", "*", "", "\n", " ").Replace(text), -1) {
			if quoted++; !measured[ratio] && !strings.Contains(gate, ratio) {
				t.Errorf("%s quotes %s, which the published run does not have", path, ratio)
			}
		}
	}
	if quoted == 0 {
		t.Error("no ratio is quoted")
	}
}

func TestThePublishedRunIsUnderTenMegabytes(t *testing.T) {
	var size int64
	err := filepath.Walk(published, func(_ string, file fs.FileInfo, err error) error {
		if err == nil && !file.IsDir() {
			size += file.Size()
		}
		return err
	})
	if err != nil || size > 10e6 {
		t.Error(size, err)
	}
}
