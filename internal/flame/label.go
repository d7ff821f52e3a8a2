package flame

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/cyclebench/cyclebench/internal/seam"
)

// The labels that Label gives samples.
const (
	pointLabel  = "extension_point"
	pluginLabel = "plugin"
	// ownerLabel is the innermost function of a plugin or of the scheduler, which answers for the libraries that it calls.
	ownerLabel = "owner"
)

// Two parts of the process that are no extension point.
const (
	Collector    = "collector"
	Unattributed = "other"
)

const schedulerPackages = `k8s\.io/kubernetes/pkg/scheduler`

type rule struct {
	name     string
	function *regexp.Regexp
}

func rules(namesAndPatterns ...string) (all []rule) {
	for pair := range slices.Chunk(namesAndPatterns, 2) {
		all = append(all, rule{pair[0], regexp.MustCompile(pair[1])})
	}
	return all
}

func match(all []rule, function string) string {
	for _, r := range all {
		if r.function.MatchString(function) {
			return r.name
		}
	}
	return ""
}

// A labeller works a sample's place out from its stack alone, so that the trial pays nothing for it.
type labeller struct {
	plugins []seam.PluginType
	// In a stack, the outermost function that points has a rule for decides. Failing that, the first of parts that any function has.
	points, parts          []rule
	collector, ownsItsTime *regexp.Regexp
	frames                 map[*profile.Function]*frame
	// calledFrom has the extension point under which a plugin's function was seen, for its closures on the pool's workers.
	calledFrom map[string]string
}

// A frame is what one function says about a sample.
type frame struct {
	function, file, point, part, plugin string
	isCollector, isOwner                bool
}

func newLabeller(plugins []seam.PluginType) *labeller {
	const run, runner = `/framework/runtime\.\(\*frameworkImpl\)\.[rR]un`, `/runner_variants\.`
	slices.SortFunc(plugins, func(a, b seam.PluginType) int { return cmp.Compare(a.Plugin, b.Plugin) })
	return &labeller{
		plugins: slices.Compact(plugins), frames: map[*profile.Function]*frame{}, calledFrom: map[string]string{},
		collector:   regexp.MustCompile(`^runtime\.(gcBgMarkWorker|gcAssistAlloc|bgsweep|bgscavenge|gcStart|gcMarkTermination|_GC$)`),
		ownsItsTime: regexp.MustCompile(`^` + schedulerPackages + `|/cyclebench/\w+_variants\.`),
		points: rules(
			"PostFilter", run+`(PodGroup)?PostFilter|/framework/preemption\.`,
			"PreFilter", run+`PreFilterPlugin|`+runner+`.*PreFilter`,
			"Filter", run+`Filter|/scheduler\.(\(\*Scheduler\)\.)?findNodesThatPassFilters|`+runner+`.*([fF]ilter|[sS]earch)`,
			"PreScore", run+`PreScore`,
			"Score", run+`(Raw)?Score|\(\*frameworkImpl\)\.[nN]ormalizeScores|`+runner+`.*[sS]cor`,
			"Reserve", run+`Reserve`, "Permit", run+`Permit|\)\.WaitOnPermit`,
			"PreBind", run+`PreBind`, "Bind", run+`Bind`, "PostBind", run+`PostBind`,
			"extenders", `/scheduler\.\(\*HTTPExtender\)`,
			"queue", schedulerPackages+`/backend/queue\.`, "snapshot", `\)\.UpdateSnapshot`,
		),
		parts: rules(
			"cache", schedulerPackages+`/backend/cache\.`,
			"Score", `/scheduler\.prioritizeNodes`,
			"harness", `/cyclebench/internal/trial\.\(\*(meter|tracker|trial|gate)\)\.(record|change|wait|observe|popped|isMeas|hold)|^runtime/pprof\.`,
			"pool", `/parallel_variants\.|/workqueue\.ParallelizeUntil`,
			"cycle", `^`+schedulerPackages+`|`+runner,
			"API client", `^k8s\.io/(client-go|apimachinery)|/cyclebench/internal/api\.|^(net|crypto|golang\.org/x/net)[/.]`,
			"Go runtime", `^runtime\.(mcall|mstart|schedule|morestack|newstack|goexit0|_System|sysmon|systemstack|newproc|gopreempt)`,
		),
	}
}

var closure = regexp.MustCompile(`(\.(func|gowrap)?\d+|-range\d+)+$`)

// pluginOf names the plugin whose method a function is or, failing that, the only one in its package.
func (l *labeller) pluginOf(function string) (plugin string, inPackage bool) {
	var byType, byPackage []string
	for _, p := range l.plugins {
		// The linker escapes the dots in a path's last element.
		dir, name := path.Split(p.Package)
		if rest, ok := strings.CutPrefix(function, dir+strings.ReplaceAll(name, ".", "%2e")+"."); ok {
			byPackage = append(byPackage, p.Plugin)
			if strings.HasPrefix(rest, "(*"+p.Type+").") || strings.HasPrefix(rest, p.Type+".") {
				byType = append(byType, p.Plugin)
			}
		}
	}
	// A main package is the root of the process too.
	if byType == nil && len(byPackage) == 1 && function != "main.main" {
		byType = byPackage
	}
	return strings.Join(byType, "+"), byPackage != nil
}

func (l *labeller) stack(sample *profile.Sample) (outermostFirst []*frame) {
	for _, location := range slices.Backward(sample.Location) {
		for _, line := range slices.Backward(location.Line) {
			if line.Function == nil {
				continue
			}
			f, name := l.frames[line.Function], line.Function.Name
			if f == nil {
				f = &frame{function: name, file: path.Base(line.Function.Filename), point: match(l.points, name), part: match(l.parts, name), isCollector: l.collector.MatchString(name)}
				f.plugin, f.isOwner = l.pluginOf(name)
				f.isOwner, l.frames[line.Function] = f.isOwner || l.ownsItsTime.MatchString(name), f
			}
			outermostFirst = append(outermostFirst, f)
		}
	}
	return outermostFirst
}

// place returns a stack's extension point or part, its innermost plugin, and its owner.
func (l *labeller) place(stack []*frame) (point, plugin, owner string) {
	var entry *frame
	for _, f := range stack {
		if f.isCollector {
			return Collector, "", ""
		}
		if point = cmp.Or(point, f.point); f.plugin != "" {
			if plugin, entry = f.plugin, cmp.Or(entry, f); point != "" {
				l.calledFrom[f.function] = cmp.Or(l.calledFrom[f.function], point)
			}
		}
		if f.isOwner {
			owner = f.function
		}
	}
	if point == "" && entry != nil {
		// In-tree plugins share out their PreFilter and PreScore from these two files.
		point = cmp.Or(l.calledFrom[closure.ReplaceAllString(entry.function, "")], map[string]string{"filtering.go": "PreFilter", "scoring.go": "PreScore"}[entry.file], "background")
	}
	for _, r := range l.parts {
		if point == "" && slices.ContainsFunc(stack, func(f *frame) bool { return f.part == r.name }) {
			point = r.name
		}
	}
	if owner == "" && len(stack) > 0 {
		owner = stack[len(stack)-1].function
	}
	return cmp.Or(point, Unattributed), plugin, owner
}

// Label gives every sample its extension point, plugin and owner.
func (s Set) Label(plugins []seam.PluginType) {
	l := newLabeller(plugins)
	// The first pass learns which functions are called from where.
	for range 2 {
		for _, p := range s {
			for _, sample := range p.Sample {
				point, plugin, owner := l.place(l.stack(sample))
				if sample.Label == nil {
					sample.Label = map[string][]string{}
				}
				for label, value := range map[string]string{pointLabel: point, pluginLabel: plugin, ownerLabel: owner} {
					if value != "" {
						sample.Label[label] = []string{value}
					}
				}
			}
		}
	}
}
