// Peer measures Kubernetes' scheduler_perf beside cyclebench, on one of upstream's workloads:
// throughput, the spread between runs, and the time to know a ratio to ±2%. "make peer" runs it.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"text/tabwriter"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/gotool"
	"github.com/cyclebench/cyclebench/internal/result"
)

const suite = "test/integration/scheduler_perf"

type contest struct {
	program, topic, workload string
	runs                     int
	// scratch has scheduler_perf, etcd and what the runs write.
	scratch, kubernetes string
}

func main() {
	var c contest
	flag.StringVar(&c.program, "cyclebench", "bin/cyclebench", "the binary to measure")
	flag.StringVar(&c.topic, "topic", "misc", "the workload's folder under "+suite)
	flag.StringVar(&c.workload, "workload", "SchedulingBasic/5000Nodes", "its name")
	flag.IntVar(&c.runs, "runs", 8, "runs of each tool; at least 2")
	flag.Parse()
	if err := c.run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// A series is repeated runs of one tool.
type series struct{ rates, seconds []float64 }

func (s *series) add(measure func() (float64, error)) error {
	start := time.Now()
	rate, err := measure()
	s.rates, s.seconds = append(s.rates, rate), append(s.seconds, time.Since(start).Seconds())
	return err
}

func (s series) spread() float64 { return stat.StdDev(s.rates, nil) / stat.Mean(s.rates, nil) }

// secondsToPrecision is how long unpaired runs of two sides take to give their ratio to ±2%, at 95%.
func (s series) secondsToPrecision() float64 {
	runsOfEach := max(2*math.Pow(1.96*s.spread()/0.02, 2), 2)
	return 2 * runsOfEach * stat.Mean(s.seconds, nil)
}

func (c *contest) run(ctx context.Context) (err error) {
	if c.runs < 2 {
		return fmt.Errorf("a spread takes 2 runs or more, not %d", c.runs)
	}
	if c.scratch, err = os.MkdirTemp("", "cyclebench-peer-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(c.scratch) }()
	if err := c.build(ctx); err != nil {
		return err
	}
	var peer, server, memory series
	for i := range c.runs {
		log.Printf("run %d of %d", i+1, c.runs)
		// Alternated, so that the machine's drift meets all three.
		for s, measure := range map[*series]func() (float64, error){
			&peer:   func() (float64, error) { return c.schedulerPerf(ctx) },
			&server: func() (float64, error) { return c.throughput(ctx, api.Server) },
			&memory: func() (float64, error) { return c.throughput(ctx, api.Memory) },
		} {
			if err := s.add(measure); err != nil {
				return err
			}
		}
	}
	log.Print("stock against stock, to ±2%")
	paired, err := c.cyclebench(ctx, "compare", "--arm", "stock", "--budget", "10m", "--profile-samples", "0")
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s\tpods/s\tspread\ta run\t±2%% on a ratio\tsooner\n", c.workload)
	row := func(name string, s series, seconds float64, how string) {
		fmt.Fprintf(table, "%s\t%.0f\t%.1f%%\t%.1f s\t%.0f s, %s\t%.0f×\n", name, stat.Mean(s.rates, nil), 100*s.spread(), stat.Mean(s.seconds, nil), seconds, how, peer.secondsToPrecision()/seconds)
	}
	row("scheduler_perf", peer, peer.secondsToPrecision(), "from the spread")
	row("cyclebench, apiserver", server, server.secondsToPrecision(), "from the spread")
	how := "measured"
	if interval := paired.Results[0].Interval; (interval.High-interval.Low)/2/interval.Speedup > 0.02 {
		how = "NOT reached"
	}
	row("cyclebench, memory", memory, paired.Seconds, how)
	return table.Flush()
}

func (c *contest) build(ctx context.Context) (err error) {
	log.Print("building scheduler_perf and etcd, which takes several minutes the first time")
	if c.kubernetes, err = gotool.ModuleDir(ctx, gotool.Kubernetes); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"test", "-c", "-o", filepath.Join(c.scratch, "perf"), gotool.Kubernetes + "/" + suite + "/" + c.topic},
		{"build", "-o", filepath.Join(c.scratch, "etcd"), "go.etcd.io/etcd/server/v3"},
	} {
		if _, err := (gotool.Command{Dir: ".", Args: args}).Output(ctx); err != nil {
			return err
		}
	}
	return nil
}

var averageThroughput = regexp.MustCompile(`([\d.]+) SchedulingThroughput/Average\b`)

func (c *contest) schedulerPerf(ctx context.Context) (float64, error) {
	command := exec.CommandContext(ctx, filepath.Join(c.scratch, "perf"), "-test.run=^$", "-test.benchtime=1x",
		"-test.bench=BenchmarkPerfScheduling/"+c.workload+"$", "-perf-scheduling-label-filter=", "-data-items-dir="+c.scratch)
	command.Dir = filepath.Join(c.kubernetes, suite, c.topic)
	// It starts the etcd that it finds on PATH, and never adopts a running one.
	command.Env = append(os.Environ(), "PATH="+c.scratch, "ARTIFACTS="+c.scratch, "KUBE_CACHE_MUTATION_DETECTOR=false")
	output, err := command.CombinedOutput()
	found := averageThroughput.FindSubmatch(output)
	if found == nil {
		return 0, fmt.Errorf("scheduler_perf gave no throughput (%v):\n%s", err, output[max(len(output)-2000, 0):]) //nolint:errorlint // It may be nil.
	}
	return strconv.ParseFloat(string(found[1]), 64)
}

func (c *contest) throughput(ctx context.Context, engine string) (float64, error) {
	run, err := c.cyclebench(ctx, "run", "--engine", engine)
	if err != nil {
		return 0, err
	}
	return run.Results[0].PodsPerSecond, nil
}

func (c *contest) cyclebench(ctx context.Context, args ...string) (run result.Run, err error) {
	out, err := os.MkdirTemp(c.scratch, "run-")
	if err != nil {
		return run, err
	}
	args = append(args, "upstream", "--match", "^"+regexp.QuoteMeta(c.workload)+"$", "--format", "json", "--out", out)
	output, err := exec.CommandContext(ctx, c.program, args...).Output()
	if err != nil {
		return run, fmt.Errorf("cyclebench %q: %w", args, err)
	}
	if err := json.Unmarshal(output, &run); err != nil {
		return run, err
	}
	if row := run.Results[0]; row.Status != result.OK {
		return run, fmt.Errorf("cyclebench %q: %s", args, row.Reason)
	}
	return run, nil
}
