package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

const figures = `\d+(?:[ \t]+(?:[-+]?[\d.,]+(?:[eE][-+]?\d+)?|NaN|[-+]?Inf)[ \t]+[^\s\d]\S*)+`

var (
	// A line may start with a CI system's timestamp, or be indented as in an issue.
	prefix      = regexp.MustCompile(`^\s*(?:\d{4}-\d\d-\d\dT\S+ +)?`)
	colour      = regexp.MustCompile(`\x1b\[[\d;]*m`)
	nameFirst   = regexp.MustCompile(`^(Benchmark[^\sa-z]\S*)(?:[ \t]+(.*))?$`)
	onlyFigures = regexp.MustCompile(`^` + figures + `$`)
	declaration = regexp.MustCompile(`^(pkg: |Unit \S+ better=)`)
)

// joinLines keeps the lines that matter, in their places, and mends the results that a log has
// split: go test prints a benchmark's name before it runs, and its figures after.
func joinLines(text []byte) []byte {
	var kept bytes.Buffer
	name := ""
	for line := range strings.Lines(colour.ReplaceAllString(string(text), "")) {
		line = strings.TrimSpace(line[len(prefix.FindString(line)):])
		if found := nameFirst.FindStringSubmatch(line); found != nil {
			name, line = found[1], found[2]
		}
		if name != "" && onlyFigures.MatchString(line) {
			kept.WriteString(name + " " + line)
			name = ""
		} else if declaration.MatchString(line) {
			kept.WriteString(line)
		}
		kept.WriteByte('\n')
	}
	return kept.Bytes()
}

// inPackage parts a name from its package while files are being read.
const inPackage = "\x00"

var failure = regexp.MustCompile(`(?m)^(?:\S+Z )?\s*(--- FAIL|FAIL\b|panic: )`)

func (s *Side) readLines(path string, text []byte) error {
	if found := failure.FindSubmatchIndex(text); found != nil {
		s.cutOff = true
		s.notes = append(s.notes, fmt.Sprintf("%s:%d: the benchmarks failed, so their results are not complete", path, yamlfile.LineAfter(text[:found[2]])))
	}
	reader := benchfmt.NewReader(bytes.NewReader(joinLines(text)), path)
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			return yamlfile.Errorf(path, record.Line, "%s", record.Msg)
		case *benchfmt.UnitMetadata:
			s.declared[record.OrigUnit] = map[string]int{"higher": 1, "lower": -1}[record.Value]
		case *benchfmt.Result:
			for _, value := range record.Values {
				s.add(string(record.Name)+inPackage+record.GetConfig("pkg"), cmp.Or(value.OrigUnit, value.Unit), cmp.Or(value.OrigValue, value.Value))
			}
		}
	}
	return reader.Err()
}

// namePackages keeps a package in a name only where two packages have that name.
func (s *Side) namePackages() {
	packages := map[string]int{}
	for _, full := range s.names {
		name, _, _ := strings.Cut(full, inPackage)
		packages[name]++
	}
	s.rename(func(full string) string {
		name, in, _ := strings.Cut(full, inPackage)
		if packages[name] > 1 {
			return in + "." + name
		}
		return name
	})
}
