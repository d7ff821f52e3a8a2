// Package arm reads arms: ways to run the scheduler, written as key=value settings.
package arm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/cyclebench/cyclebench/internal/kubebuild"
	"github.com/cyclebench/cyclebench/internal/schedconfig"
	"github.com/cyclebench/cyclebench/internal/variant"
)

// Stock names the arm with upstream's own store, pool and runner, whatever the baseline has.
const Stock = "stock"

// Tuned names the fastest store, pool and runners that decide as stock does.
const Tuned = "tuned"

// SelectVariants returns the arm's store, pool and runners. A trial calls it in its own process, so
// that under harness= the arm tuned means what it does at that commit.
func (s Settings) SelectVariants() variant.Selection {
	selection := variant.Selection{Store: s.Store, Pool: s.Pool, Runners: s.Runners}
	if s.Tuned {
		selection.Store, selection.Pool = cmp.Or(s.Store, "flat"), cmp.Or(s.Pool, "persistent")
		if s.Runners == nil {
			selection.Runners = []string{"fused", "ecache", "incremental"}
		}
	}
	return selection
}

// ResetVariants selects upstream's own store, pool and runner.
func (s *Settings) ResetVariants() { s.Tuned, s.Store, s.Pool, s.Runners = false, "", "", nil }

// Settings say how an arm differs from upstream's scheduler. Zero values change nothing.
type Settings struct {
	// Tuned fills in those of Store, Pool and Runners that are empty.
	Tuned       bool     `json:"tuned,omitempty"`
	Store       string   `json:"store,omitempty"`
	Pool        string   `json:"pool,omitempty"`
	Runners     []string `json:"runners,omitempty"`
	Parallelism int      `json:"parallelism,omitempty"`
	GOGC        int      `json:"gogc,omitempty"`
	Procs       int      `json:"procs,omitempty"`
	// Config replaces the workload's own.
	Config  *schedconfig.Config `json:"config,omitempty"`
	Profile string              `json:"profile,omitempty"`
	// Without names plugins to take out of every profile.
	Without []string `json:"without,omitempty"`
	// Gates override the workload's.
	Gates map[string]bool `json:"gates,omitempty"`
	// Build is the parent's to make.
	Build kubebuild.Spec `json:"-"`
	// Handicap is the share of the measured time that is spent again, spinning.
	Handicap float64 `json:"handicap,omitempty"`
}

// PlacesLike reports whether two arms have the same code, plugins and gates, and so fill a cluster alike.
func (s Settings) PlacesLike(other Settings) bool {
	return s.Config == other.Config && s.Build == other.Build && maps.Equal(s.Gates, other.Gates)
}

// OnlyWithout returns the plugins that s leaves out and base has, if that is all that the two differ in.
func (s Settings) OnlyWithout(base Settings) []string {
	lacking, sameConfig := s.Without[len(base.Without):], s.Config == base.Config
	if s.Without, s.Config, base.Config = base.Without, nil, nil; !sameConfig || !equality.Semantic.DeepEqual(s, base) {
		return nil
	}
	return lacking
}

// AutoPGO has a build guided by a profile of the run's own workloads.
const AutoPGO = "auto"

// IsBuilt reports whether the arm needs a binary of its own.
func (s Settings) IsBuilt() bool { return s.Build != kubebuild.Spec{} }

// HasOwnKubernetes reports whether the arm may know other gates and plugins than the running binary.
func (s Settings) HasOwnKubernetes() bool {
	return s.Build.ChangesKubernetes() || s.Build.Harness != ""
}

// An Arm is settings under the name that the user gave them.
type Arm struct {
	Name string
	Settings
	// Program runs the arm's trials; empty for the running one.
	Program string
	// Skip, if not empty, says why Program cannot run the arm's trials.
	Skip string
}

// A Parser reads arms that may name the variants of one registry.
type Parser struct{ keys []key }

// NewParser returns a parser for the variants in registry.
func NewParser(registry variant.Registry) Parser { return Parser{listKeys(registry)} }

// Parse reads "key=value,key=value" on top of base.
func (p Parser) Parse(text string, base Settings) (Arm, error) {
	arm := Arm{Name: text, Settings: base}
	var seen []string
	for position, setting := range strings.Split(text, ",") {
		name, value, hasValue := strings.Cut(setting, "=")
		name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
		if name == Stock && !hasValue {
			if position == 0 {
				arm.ResetVariants()
			}
			continue
		}
		if name == Tuned && !hasValue {
			if len(seen) > 0 {
				return Arm{}, fmt.Errorf("arm %q: put tuned first, so that the other settings apply on top of it", text)
			}
			arm.ResetVariants()
			arm.Tuned = true
			continue
		}
		k, err := p.findKey(name)
		if err != nil {
			return Arm{}, fmt.Errorf("arm %q: %w", text, err)
		}
		if slices.Contains(seen, name) && !k.repeats {
			return Arm{}, fmt.Errorf("arm %q sets %s twice; give each value an arm of its own", text, name)
		}
		seen = append(seen, name)
		if err := k.set(&arm.Settings, value); err != nil {
			return Arm{}, fmt.Errorf("arm %q: %s %w", text, name, err)
		}
	}
	if _, _, err := schedconfig.TranslateGates(arm.Gates); err != nil && !arm.HasOwnKubernetes() {
		return Arm{}, fmt.Errorf("arm %q: %w", text, err)
	}
	return arm, nil
}

// maxArms keeps a crossing of several keys from running for days.
const maxArms = 256

// Expand returns the arms given one by one, then the crossing of the varied keys.
func (p Parser) Expand(given, varied []string, base Settings) ([]Arm, error) {
	var crossed []string
	for _, vary := range varied {
		settings, err := p.listVariations(vary)
		if err != nil {
			return nil, fmt.Errorf("--vary %q: %w", vary, err)
		}
		if crossed = cross(crossed, settings); len(crossed) > maxArms {
			return nil, fmt.Errorf("--vary makes %d arms; the limit is %d", len(crossed), maxArms)
		}
	}
	var arms []Arm
	for _, text := range slices.Concat(given, crossed) {
		arm, err := p.Parse(text, base)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(arms, func(other Arm) bool { return other.Name == text }) {
			arms = append(arms, arm)
		}
	}
	return arms, nil
}

func (p Parser) listVariations(vary string) ([]string, error) {
	name, list, chosen := strings.Cut(vary, "=")
	k, err := p.findKey(strings.ToLower(strings.TrimSpace(name)))
	if err != nil {
		return nil, err
	}
	values := k.values
	if chosen {
		values = strings.Split(list, ",")
	} else if len(values) == 0 {
		return nil, fmt.Errorf("name the values, as in %s=%s", k.name, k.example)
	}
	settings := make([]string, len(values))
	for i, value := range values {
		settings[i] = k.name + "=" + strings.TrimSpace(value)
	}
	return settings, nil
}

func cross(left, right []string) []string {
	if len(left) == 0 {
		return right
	}
	var both []string
	for _, l := range left {
		for _, r := range right {
			both = append(both, l+","+r)
		}
	}
	return both
}

// StoresAndPools returns an arm for each store and for each pool.
func (p Parser) StoresAndPools(base Settings) []Arm {
	// Both keys exist, and their own values are valid.
	stores, _ := p.Expand(nil, []string{"store"}, base)
	pools, _ := p.Expand(nil, []string{"pool"}, base)
	return append(stores, pools...)
}
