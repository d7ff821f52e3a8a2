package runfolder

import (
	"bytes"
	"errors"
	"math"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/cyclebench/cyclebench/internal/result"
)

// roundEnd needs its line break: without one, the count may have lost a digit.
var roundEnd = regexp.MustCompile(`(?m)^# end of round (\d+), samples=(\d+)\n`)

// readRounds reads samples.txt up to its last whole round, and returns that much of the text too.
func readRounds(text []byte) (rounds [][]result.Sample, whole []byte) {
	start := 0
	for _, end := range roundEnd.FindAllSubmatchIndex(text, -1) {
		// The pattern lets only digits through; too many of them make a count that fits no round.
		number, _ := strconv.Atoi(string(text[end[2]:end[3]]))
		count, _ := strconv.Atoi(string(text[end[4]:end[5]]))
		samples, err := readSamples(text[start:end[0]], number)
		if err != nil || len(samples) != count || count == 0 {
			break
		}
		rounds, start = append(rounds, samples), end[1]
	}
	return rounds, text[:start]
}

func readSamples(text []byte, round int) (samples []result.Sample, err error) {
	reader := benchfmt.NewReader(bytes.NewReader(text), "")
	for reader.Scan() {
		line, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			continue
		}
		sample := result.Sample{Round: round, Measurement: measurementOf(line)}
		workload, arm, named := strings.Cut(string(line.Name), armKey+"=")
		arm, sample.Baseline = strings.CutPrefix(arm, baselinePrefix)
		var workloadErr, armErr error
		sample.Workload, workloadErr = url.PathUnescape(workload)
		sample.Arm, armErr = url.PathUnescape(arm)
		if !named || workloadErr != nil || armErr != nil || sample.Elapsed <= 0 {
			return nil, errors.New("not a trial's line")
		}
		samples = append(samples, sample)
	}
	return samples, reader.Err()
}

// measurementOf undoes what metrics did.
func measurementOf(line *benchfmt.Result) result.Measurement {
	scaled := func(unit string, by int) int64 {
		value, _ := line.Value(unit)
		return int64(math.Round(value * float64(by)))
	}
	const second = int(time.Second)
	pods := line.Iters
	return result.Measurement{
		Scheduled: int(scaled("scheduled", 1)), Unschedulable: int(scaled("unschedulable", 1)),
		Elapsed: time.Duration(scaled("sec/op", pods*second)), CPU: time.Duration(scaled("cpu-sec/op", pods*second)),
		CycleP50: time.Duration(scaled("p50-sec/cycle", second)), CycleP99: time.Duration(scaled("p99-sec/cycle", second)),
		Bytes: scaled("B/op", pods), Allocs: scaled("allocs/op", pods), NodesFiltered: scaled("nodes-filtered/op", pods),
		PluginCalls: scaled("plugin-calls/op", pods), Collections: scaled("collections", 1), PeakMemory: scaled("peak-B", 1),
	}
}
