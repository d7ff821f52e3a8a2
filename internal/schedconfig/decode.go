package schedconfig

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/scheme"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/validation"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

var removedPlugins = []string{
	"DefaultPodTopologySpread", "NodeLabel",
	"NodePreferAvoidPods", "NodeResourcesLeastAllocated", "NodeResourcesMostAllocated", "RequestedToCapacityRatio",
	"SelectorSpread", "ServiceAffinity",
}

// Decode defaults and validates a configuration under the process's feature gates. Nil stands for
// upstream's default one, with the linked plugins enabled.
func (c *Config) Decode(linked frameworkruntime.Registry) (*config.KubeSchedulerConfiguration, error) {
	if c == nil {
		return defaults(linked)
	}
	object, _, err := scheme.Codecs.UniversalDecoder().Decode(c.JSON, nil, nil)
	if err != nil {
		return nil, c.placeDecodingError(err)
	}
	decoded, ok := object.(*config.KubeSchedulerConfiguration)
	if !ok {
		return nil, c.source.Expected("a " + kind)
	}
	// Conversion clears the version, which validation looks at.
	decoded.APIVersion = configv1.SchemeGroupVersion.String()
	// The engine is the only server, and the trial the only scheduler.
	decoded.ClientConnection.Kubeconfig, decoded.LeaderElection.LeaderElect = "", false
	if err := c.checkPlugins(decoded, linked); err != nil {
		return nil, err
	}
	return decoded, c.validate(decoded)
}

// RemovePlugin takes a plugin out of every profile of a decoded configuration.
func RemovePlugin(from *config.KubeSchedulerConfiguration, name string) error {
	var enabled []string
	for _, profile := range from.Profiles {
		enabled = append(enabled, profile.Plugins.Names()...)
		p := profile.Plugins
		for _, set := range []*config.PluginSet{&p.MultiPoint, &p.PreEnqueue, &p.QueueSort, &p.PreFilter, &p.Filter, &p.PostFilter, &p.PreScore, &p.Score, &p.Reserve, &p.Permit, &p.PreBind, &p.Bind, &p.PostBind} {
			set.Enabled = slices.DeleteFunc(set.Enabled, func(plugin config.Plugin) bool {
				enabled = append(enabled, plugin.Name)
				return plugin.Name == name
			})
		}
		if slices.Contains(p.Names(), name) {
			return fmt.Errorf("without=%s: it is enabled for pod groups, where it cannot be taken out", name)
		}
	}
	if slices.Sort(enabled); !slices.Contains(enabled, name) {
		return fmt.Errorf("without=%s: no such plugin is enabled; the nearest is %s", name, strings.Join(yamlfile.Nearest(name, slices.Compact(enabled), 1), ""))
	}
	return nil
}

// defaults enables the linked plugins before upstream's defaulting, which gives each one the
// default arguments that it has registered.
func defaults(linked frameworkruntime.Registry) (*config.KubeSchedulerConfiguration, error) {
	enabled := &configv1.Plugins{}
	for _, name := range slices.Sorted(maps.Keys(linked)) {
		enabled.MultiPoint.Enabled = append(enabled.MultiPoint.Enabled, configv1.Plugin{Name: name})
	}
	versioned := &configv1.KubeSchedulerConfiguration{Profiles: []configv1.KubeSchedulerProfile{{Plugins: enabled}}}
	scheme.Scheme.Default(versioned)
	decoded := &config.KubeSchedulerConfiguration{}
	return decoded, scheme.Scheme.Convert(versioned, decoded, nil)
}

var (
	// argsPath and fieldPath pick apart the messages of upstream's decoder, which has no other way to say where.
	argsPath  = regexp.MustCompile(`profiles\[\d+\]\.pluginConfig\[\d+\]`)
	fieldPath = regexp.MustCompile(`(?:unknown|duplicate) field "([^"]+)"|struct field \w*\.(\S+) of type`)
)

func (c *Config) placeDecodingError(err error) error {
	if strict, ok := runtime.AsStrictDecodingError(err); ok {
		err = strict.Errors()[0]
	}
	at := c.source
	if args := argsPath.FindString(err.Error()); args != "" {
		at = at.Find(args + ".args")
	}
	if path := fieldPath.FindStringSubmatch(err.Error()); path != nil {
		at = at.Find(path[1] + path[2])
	}
	return at.Errorf("%w", err)
}

func pluginNames(linked frameworkruntime.Registry) []string {
	return slices.Concat(slices.Collect(maps.Keys(plugins.NewInTreeRegistry())), slices.Collect(maps.Keys(linked)))
}

// UnusedArguments gives a note for each pluginConfig that names no plugin, which upstream passes over in silence.
func (c *Config) UnusedArguments(decoded *config.KubeSchedulerConfiguration, linked frameworkruntime.Registry) (notes []string) {
	available := pluginNames(linked)
	for _, profile := range decoded.Profiles {
		for _, arguments := range profile.PluginConfig {
			if !slices.Contains(available, arguments.Name) {
				notes = append(notes, fmt.Sprintf("%s: the pluginConfig of %s has no effect, as no plugin has that name; the nearest is %s",
					c.Path, arguments.Name, yamlfile.Nearest(arguments.Name, available, 1)[0]))
			}
		}
	}
	return notes
}

func (c *Config) checkPlugins(decoded *config.KubeSchedulerConfiguration, linked frameworkruntime.Registry) error {
	available := pluginNames(linked)
	for i, profile := range decoded.Profiles {
		enabled := profile.Plugins.Names()
		for _, plugin := range profile.Plugins.MultiPoint.Enabled {
			enabled = append(enabled, plugin.Name)
		}
		slices.Sort(enabled)
		missing := slices.DeleteFunc(slices.Compact(enabled), func(name string) bool { return slices.Contains(available, name) })
		if len(missing) == 0 {
			continue
		}
		at := c.source.Find(fmt.Sprintf("profiles[%d].plugins", i))
		if removed := slices.IndexFunc(missing, func(name string) bool { return slices.Contains(removedPlugins, name) }); removed >= 0 {
			return Unusable{at.Errorf("the plugin %s has been removed from Kubernetes; --config takes a configuration without it", missing[removed])}
		}
		if hint := yamlfile.Hint(missing[0], available); strings.Contains(hint, "did you mean") {
			return Unusable{at.Errorf("no plugin %s is linked in; %s", missing[0], hint)}
		}
		return Unusable{at.Errorf("not linked into this program: the plugin %s; build one whose main is bench.Main(bench.WithPlugin(%q, New)), as docs/plugins.md shows",
			strings.Join(missing, " and the plugin "), missing[0])}
	}
	return nil
}

func (c *Config) validate(decoded *config.KubeSchedulerConfiguration) error {
	var problems []error
	if invalid := validation.ValidateKubeSchedulerConfiguration(decoded); invalid != nil {
		problems = append(problems, invalid)
	}
	// Upstream leaves these to the plugin's constructor, which would be a failed trial.
	for i, profile := range decoded.Profiles {
		for j, plugin := range profile.PluginConfig {
			if args, ok := plugin.Args.(*config.NodeResourcesFitArgs); ok {
				path := field.NewPath("profiles").Index(i).Child("pluginConfig").Index(j).Child("args")
				problems = append(problems, validation.ValidateNodeResourcesFitArgs(path, args))
			}
		}
	}
	all := utilerrors.Flatten(utilerrors.NewAggregate(problems))
	if all == nil {
		return nil
	}
	first, at := all.Errors()[0], c.source
	if invalid, ok := errors.AsType[*field.Error](first); ok {
		at = at.Find(invalid.Field)
	}
	return at.Errorf("%w", first)
}
