package arm

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/cyclebench/cyclebench/internal/kubebuild"
	"github.com/cyclebench/cyclebench/internal/schedconfig"
	"github.com/cyclebench/cyclebench/internal/variant"
)

type key struct {
	name, help string
	// values is set for a key with a fixed choice, example for the others.
	values  []string
	example string
	// repeats allows the key more than once in an arm.
	repeats bool
	set     func(s *Settings, value string) error
}

func listKeys(registry variant.Registry) []key {
	getName := func(v variant.Variant) string { return v.Name }
	return append([]key{
		choice("store", "the CycleState store", func(s *Settings) *string { return &s.Store }, names(registry.Stores, getName)),
		choice("pool", "the worker pool", func(s *Settings) *string { return &s.Pool }, names(registry.Pools, getName)),
		{name: "runner", help: "the filter and score runner; + combines", values: registry.RunnerNames,
			set: func(s *Settings, value string) error { return setRunners(s, value, registry.RunnerNames) }},
	}, fixedKeys...)
}

// fixedKeys are the keys whose values do not depend on the registry.
var fixedKeys = []key{
	number("parallelism", "the pool's workers", "1,4,16", 4096, func(s *Settings) *int { return &s.Parallelism }),
	{name: "config", help: "a KubeSchedulerConfiguration", example: "a.yaml,b.yaml", set: setConfig},
	{name: "profile", help: "the profile for the measured pods", example: "bin-packing,default-scheduler", set: setProfile},
	{name: "without", help: "a plugin to leave out, which gives its cost; repeatable", example: "ImageLocality,PodTopologySpread", repeats: true,
		set: func(s *Settings, name string) error {
			if s.Without = append(slices.Clip(s.Without), name); name == "" {
				return errors.New("must name a plugin")
			}
			return nil
		}},
	{name: "gate", help: "a feature gate; repeatable", example: "OpportunisticBatching:false,OpportunisticBatching:true", repeats: true, set: setGate},
	{name: "kube", help: "another Kubernetes: a release, a checkout, or checkout@ref", example: "v1.36.8,v1.37.4",
		set: func(s *Settings, value string) error {
			s.Build.Kube = value
			return kubebuild.Check(value)
		}},
	{name: "patch", help: "a patch to Kubernetes", example: "a.patch,b.patch", set: func(s *Settings, path string) error {
		s.Build.Patch = path
		return checkFile(path)
	}},
	{name: "pgo", help: "a CPU profile to guide the compiler, or auto to take one", example: "auto,cpu.pprof", set: func(s *Settings, path string) error {
		if s.Build.PGO = path; path == AutoPGO {
			return nil
		}
		return checkFile(path)
	}},
	{name: "harness", help: "this program's own source: a checkout, or checkout@ref", example: ".@main,.",
		set: func(s *Settings, value string) error {
			s.Build.Harness = value
			return kubebuild.CheckTree(value)
		}},
	number("gogc", "the collector's GOGC", "50,200", 10000, func(s *Settings) *int { return &s.GOGC }),
	number("procs", "GOMAXPROCS", "1,2", 1024, func(s *Settings) *int { return &s.Procs }),
	{name: "handicap", help: "a known slowdown, to check the method", example: "3%,5%",
		set: func(s *Settings, value string) (err error) {
			s.Handicap, err = ParsePercent(value)
			return err
		}},
}

func names[Variant any](variants []Variant, name func(Variant) string) []string {
	all := make([]string, len(variants))
	for i, variant := range variants {
		all[i] = name(variant)
	}
	return all
}

func choice(name, help string, field func(*Settings) *string, values []string) key {
	return key{name: name, help: help, values: values, set: func(s *Settings, value string) error {
		if !slices.Contains(values, strings.ToLower(value)) {
			return fmt.Errorf("must be one of %s", strings.Join(values, ", "))
		}
		*field(s) = strings.ToLower(value)
		return nil
	}}
}

func number(name, help, example string, most int, field func(*Settings) *int) key {
	return key{name: name, help: help, example: example, set: func(s *Settings, value string) error {
		n, err := strconv.Atoi(value)
		if err != nil || n < 1 || n > most {
			return fmt.Errorf("must be a whole number from 1 to %d", most)
		}
		*field(s) = n
		return nil
	}}
}

func setRunners(s *Settings, value string, runnerNames []string) error {
	s.Runners = nil
	for name := range strings.SplitSeq(strings.ToLower(value), "+") {
		if name = strings.TrimSpace(name); !slices.Contains(runnerNames, name) || slices.Contains(s.Runners, name) {
			return fmt.Errorf("must be one or more of %s, joined by +", strings.Join(runnerNames, ", "))
		}
		s.Runners = append(s.Runners, name)
	}
	return nil
}

func setConfig(s *Settings, path string) (err error) {
	if path == "" {
		return errors.New("must name a file")
	}
	s.Config, err = schedconfig.Read(path)
	return err
}

func checkFile(path string) error {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return fmt.Errorf("must name a file, and there is none at %q", path)
	}
	return nil
}

func setProfile(s *Settings, name string) error {
	if s.Profile = name; name == "" {
		return errors.New("must name a profile")
	}
	return nil
}

func setGate(s *Settings, value string) error {
	name, state, _ := strings.Cut(value, ":")
	on, err := strconv.ParseBool(state)
	if err != nil {
		return errors.New("must be Name:true or Name:false")
	}
	// The map may be the baseline's.
	gates := map[string]bool{}
	maps.Copy(gates, s.Gates)
	gates[name], s.Gates = on, gates
	return nil
}

// ParsePercent reads "5%" as 0.05. It wants the sign, since a bare 0.5 could mean either.
func ParsePercent(text string) (float64, error) {
	digits, hasSign := strings.CutSuffix(strings.TrimSpace(text), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if inRange := percent > 0 && percent <= 100; !hasSign || err != nil || !inRange {
		return 0, fmt.Errorf("must be a percentage above 0%% and up to 100%%, such as 5%%, not %q", text)
	}
	return percent / 100, nil
}

func (p Parser) findKey(name string) (key, error) {
	for _, k := range p.keys {
		if k.name == name {
			return k, nil
		}
		if slices.Contains(k.values, name) {
			return key{}, fmt.Errorf("%q is no key; did you mean %s=%s?", name, k.name, name)
		}
	}
	return key{}, fmt.Errorf("unknown key %q; the keys are %s, and stock and tuned stand alone", name, strings.Join(p.Keys(), ", "))
}

// Keys lists the keys.
func (p Parser) Keys() []string {
	return names(p.keys, func(k key) string { return k.name })
}

// Completions lists each fixed choice as a setting, and the other keys as "key=".
func (p Parser) Completions() []string {
	all := []string{Stock, Tuned}
	for _, k := range p.keys {
		for _, value := range k.values {
			all = append(all, k.name+"="+value)
		}
		if len(k.values) == 0 {
			all = append(all, k.name+"=")
		}
	}
	return all
}

// Help describes the keys, one a line.
func (p Parser) Help() string {
	var help strings.Builder
	for _, k := range p.keys {
		values := strings.Join(k.values, ", ")
		if values == "" {
			first, _, _ := strings.Cut(k.example, ",")
			values = "as in " + k.name + "=" + first
		}
		fmt.Fprintf(&help, "  %-12s %s: %s\n", k.name, k.help, values)
	}
	return help.String()
}
