package experiment

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/flame"
	"github.com/cyclebench/cyclebench/internal/gotool"
	"github.com/cyclebench/cyclebench/internal/kubebuild"
	"github.com/cyclebench/cyclebench/internal/variant"
	"github.com/cyclebench/cyclebench/internal/worker"
	"github.com/cyclebench/cyclebench/workloads"
)

// A BuildCache compiles each distinct build of a run once.
type BuildCache struct {
	// HasPlugins is set if the running program links plugins, whose module is then what gets built.
	HasPlugins bool
	Log        func(line string)
	// ReportProgress is called as each package of an arm starts to compile.
	ReportProgress func(armName string, compiledCount, totalCount int)

	builder *kubebuild.Builder
	// sources are by Spec without its PGO.
	sources  map[kubebuild.Spec]*kubebuild.Build
	programs map[kubebuild.Spec]string
}

// Close removes the builds' temporary files. The programs stay.
func (c *BuildCache) Close() {
	for _, build := range c.sources {
		build.Close()
	}
}

// BuildArms sets each arm's Program; for pgo=auto, that is the program to profile. The first call
// decides which kinds of variant are compiled in, so it must have every arm of the run.
func (c *BuildCache) BuildArms(ctx context.Context, arms []*arm.Arm) (err error) {
	if c.builder == nil {
		var selections []variant.Selection
		for _, a := range arms {
			selections = append(selections, a.SelectVariants())
		}
		if c.builder, err = kubebuild.NewBuilder(ctx, c.HasPlugins, variant.ListExclusionTags(selections)); err != nil {
			return err
		}
		c.sources, c.programs = map[kubebuild.Spec]*kubebuild.Build{}, map[kubebuild.Spec]string{}
	}
	// Every arm is checked before any is compiled, and the baseline last, so that an error is found soonest.
	for _, step := range []func(context.Context, *arm.Arm) error{c.prepareSource, c.checkSource, c.compileWithoutAutoPGO} {
		for _, a := range slices.Backward(arms) {
			if err := step(ctx, a); err != nil {
				return fmt.Errorf("arm %q: %w", a.Name, err)
			}
		}
	}
	return nil
}

func removePGO(spec kubebuild.Spec) kubebuild.Spec {
	spec.PGO = ""
	return spec
}

func (c *BuildCache) prepareSource(ctx context.Context, a *arm.Arm) error {
	spec := removePGO(a.Build)
	if c.sources[spec] != nil {
		return nil
	}
	build, err := c.builder.Prepare(ctx, spec)
	if err == nil {
		c.sources[spec] = build
	}
	return err
}

func (c *BuildCache) checkSource(ctx context.Context, a *arm.Arm) error {
	build := c.sources[removePGO(a.Build)]
	if build.Flags() != nil {
		// An earlier arm has the same source.
		return nil
	}
	c.Log("checking the source of " + a.Name)
	if err := build.SelectModules(ctx, slices.Collect(maps.Values(c.sources))); err != nil {
		return err
	}
	return build.CheckTypes(ctx)
}

func (c *BuildCache) compileWithoutAutoPGO(ctx context.Context, a *arm.Arm) error {
	if a.Build.PGO == arm.AutoPGO {
		return c.compile(ctx, a, "")
	}
	return c.compile(ctx, a, a.Build.PGO)
}

func (c *BuildCache) compile(ctx context.Context, a *arm.Arm, pgoPath string) (err error) {
	spec := a.Build
	spec.PGO = pgoPath
	if c.programs[spec] == "" {
		c.Log("building " + a.Name)
		reportProgress := func(compiledCount, totalCount int) { c.ReportProgress(a.Name, compiledCount, totalCount) }
		if c.programs[spec], err = c.sources[removePGO(spec)].Compile(ctx, pgoPath, reportProgress); err != nil {
			return err
		}
	}
	a.Program = c.programs[spec]
	if spec.Harness != "" {
		a.Skip, err = worker.CompareProtocols(ctx, a.Program)
	}
	return err
}

// Build gives each arm its program, if any arm asks for a build. The others are then built too,
// since the running binary may have come from another toolchain or other flags.
func (p *Plan) Build(ctx context.Context, builds *BuildCache) (notes []string, err error) {
	arms := p.AllArms()
	if !slices.ContainsFunc(arms, func(a *arm.Arm) bool { return a.IsBuilt() }) || len(p.Workloads) == 0 {
		return nil, nil
	}
	if err := builds.BuildArms(ctx, arms); err != nil {
		return nil, err
	}
	for _, a := range arms {
		if a.Build.PGO != arm.AutoPGO || a.Skip != "" {
			continue
		}
		pgoPath, err := p.guidingProfile(ctx, *a, builds.Log)
		if err == nil {
			err = builds.compile(ctx, a, pgoPath)
		}
		if err != nil {
			return nil, fmt.Errorf("arm %q: %w", a.Name, err)
		}
	}
	for _, a := range p.Arms {
		if p.Baseline != nil && a.Build != p.Baseline.Build && a.Program == p.Baseline.Program {
			notes = append(notes, a.Name+" compiles to the same code as the baseline")
		}
	}
	return append(notes, "every arm was built with "+builds.builder.Toolchain()+" and the same flags"), nil
}

// guidingProfile profiles an arm on the plan's workloads. The profile is cached, since each new
// one has everything compiled again.
func (p *Plan) guidingProfile(ctx context.Context, a arm.Arm, say func(string)) (string, error) {
	const name, samples = "cpu.pprof", 1000
	inputs, err := json.Marshal(struct {
		Workloads []*workloads.Workload
		Settings  arm.Settings
	}{p.Workloads, a.Settings})
	if err != nil {
		return "", err
	}
	dir, err := gotool.Cached("profile-"+gotool.Digest(a.Program, p.Server, string(inputs)), func(dir string) error {
		say("profiling " + a.Name + " to guide its build")
		all := flame.Set{}
		for _, workload := range p.Workloads {
			c := newContest(*p, workload, nil, nil)
			e := &entrant{Arm: a, profiles: flame.Set{}}
			if err := c.gatherSamples(ctx, e, samples/len(p.Workloads)+1); err != nil {
				return err
			}
			if err := all.Add(e.profiles); err != nil {
				return err
			}
		}
		if ctx.Err() != nil || all.CPUSamples() == 0 {
			return errors.New("pgo=auto: no workload gave a profile")
		}
		var encoded bytes.Buffer
		if err := all[flame.CPU].Write(&encoded); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), encoded.Bytes(), 0o644)
	})
	return filepath.Join(dir, name), err
}

func (c *contest) gatherSamples(ctx context.Context, e *entrant, samples int) error {
	stop, err := c.startMock()
	if err != nil {
		return err
	}
	defer stop()
	for err == nil && ctx.Err() == nil && e.profileFault == "" && e.profiles.CPUSamples() < samples && !c.isOverBudget() {
		err = c.profileOnce(ctx, e)
	}
	return err
}
