// Sweep times everything that users call, and prints a Markdown table. "make sweep" runs it.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/cyclebench/cyclebench/internal/gotool"
	"github.com/cyclebench/cyclebench/internal/runfolder"
)

func main() {
	program := flag.String("cyclebench", "bin/cyclebench", "the binary to measure")
	samples := flag.String("samples", os.Getenv("CYCLEBENCH_SAMPLES"), "the folder with trace-openb and dump-sbctl; without it, they are left out")
	only := flag.String("match", "", "only the rows whose interface and input match this regular expression")
	flag.Parse()
	match, err := regexp.Compile(*only)
	if err == nil {
		err = sweep(context.Background(), *program, *samples, match)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func sweep(ctx context.Context, program, samples string, match *regexp.Regexp) error {
	scratch, err := os.MkdirTemp("", "cyclebench-sweep-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	with := programs{program, filepath.Join(scratch, "plugin"), filepath.Join(scratch, "benchmarks")}
	if err := with.build(ctx, scratch); err != nil {
		return err
	}
	fmt.Println("| interface | input | whole call | on the clock | pods/s | a trial's memory |\n|---|---|--:|--:|--:|--:|")
	for i, c := range with.calls(samples) {
		if match.MatchString(c.name + " " + c.input) {
			cells, err := c.measure(ctx, filepath.Join(scratch, fmt.Sprint(i)))
			if err != nil {
				return fmt.Errorf("%s, %s: %w", c.name, c.input, err)
			}
			fmt.Printf("| %s | %s | %s |\n", c.name, c.input, cells)
		}
	}
	return nil
}

// build makes what a call would otherwise make on its first use.
func (p programs) build(ctx context.Context, scratch string) error {
	for _, command := range []gotool.Command{
		{Dir: "examples/plugin", Args: []string{"build", "-o", p.plugin, "./cmd/cyclebench"}},
		{Dir: ".", Args: []string{"test", "-c", "-o", p.benchmarks, "./bench"}},
	} {
		if _, err := command.Output(ctx); err != nil {
			return err
		}
	}
	warm := call{args: []string{p.cyclebench, "run", "--engine", "apiserver", "--param", "nodes=100", "--param", "measurePods=1"}, writes: true}
	_, err := warm.measure(ctx, filepath.Join(scratch, "warm"))
	return err
}

// measure returns the call's cells of the table.
func (c call) measure(ctx context.Context, out string) (string, error) {
	args := c.args
	if c.writes {
		args = slices.Concat(args, []string{"--out", out})
	}
	var output bytes.Buffer
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Stdout, command.Stderr = &output, &output
	start := time.Now()
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, &output)
	}
	cells, lines := fmt.Sprintf("%.2f s", time.Since(start).Seconds()), output.Bytes()
	if c.writes {
		run, err := runfolder.Open(out)
		if err != nil {
			return "", err
		}
		if lines = run.Samples; run.Redrawn {
			lines = nil
		}
		if row := run.Results[0]; row.Reason != "" {
			return cells + " | " + string(row.Status) + " | |", nil
		}
	}
	return cells + " | " + clocked(lines), nil
}

// clocked sums benchmark lines. What a call takes beyond that is set-up, uncounted trials and reports.
func clocked(lines []byte) string {
	var pods, seconds, peak float64
	for reader := benchfmt.NewReader(bytes.NewReader(lines), ""); reader.Scan(); {
		if line, ok := reader.Result().(*benchfmt.Result); ok {
			each, _ := line.Value("sec/op")
			memory, _ := line.Value("peak-B")
			pods, seconds, peak = pods+float64(line.Iters), seconds+each*float64(line.Iters), max(peak, memory)
		}
	}
	switch {
	case seconds == 0:
		return "| |"
	case peak == 0:
		return fmt.Sprintf("%.1f s | %.0f |", seconds, pods/seconds)
	}
	return fmt.Sprintf("%.1f s | %.0f | %.0f MB", seconds, pods/seconds, peak/1e6)
}
