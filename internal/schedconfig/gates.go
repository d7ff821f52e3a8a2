package schedconfig

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	"k8s.io/klog/v2"

	"github.com/cyclebench/cyclebench/internal/kube/release"
	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// graduated are gates that older files set, and that were removed once their feature was always on.
var graduated = []string{
	"CSIMigration", "CSIMigrationAWS", "CSIMigrationAzureDisk", "CSIMigrationAzureFile", "CSIMigrationGCE",
	"CSIMigrationOpenStack", "CSIMigrationPortworx", "CSIMigrationvSphere", "CSINodeInfo", "CSIStorageCapacity",
	"DefaultPodTopologySpread", "DynamicResourceAllocation", "EvenPodsSpread", "InPlacePodVerticalScaling",
	"MatchLabelKeysInPodAffinity", "MinDomainsInPodTopologySpread", "NonPreemptingPriority",
	"PodAffinityNamespaceSelector", "PodDisruptionConditions", "PodOverhead", "PodSchedulingReadiness",
	"PreferNominatedNode", "ReadWriteOncePod", "SchedulerQueueingHints", "SidecarContainers",
}

// TranslateGates drops the gates that ask for what is now always so, with a note for each, and
// checks the rest. It changes nothing in the process.
func TranslateGates(asked map[string]bool) (gates map[string]bool, notes []string, err error) {
	trial := utilfeature.DefaultMutableFeatureGate.DeepCopy()
	known := trial.GetAll()
	gates = map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		_, exists := known[featuregate.Feature(name)]
		switch gone := slices.Contains(graduated, name); {
		case exists:
			gates[name] = asked[name]
		case gone && asked[name]:
			notes = append(notes, fmt.Sprintf("the feature gate %s is dropped: its feature is always on", name))
		case gone:
			return nil, nil, fmt.Errorf("the feature gate %s has been removed, and its feature cannot be turned off", name)
		default:
			names := make([]string, 0, len(known))
			for feature := range known {
				names = append(names, string(feature))
			}
			return nil, nil, fmt.Errorf("there is no feature gate %s in Kubernetes 1.%d; the nearest is %s", name, release.Minor, yamlfile.Nearest(name, names, 1)[0])
		}
	}
	return gates, notes, set(trial, gates)
}

// SetGates sets the process's feature gates, and returns what undoes that.
func SetGates(gates map[string]bool) (restore func(), err error) {
	if len(gates) == 0 {
		return func() {}, nil
	}
	process := utilfeature.DefaultMutableFeatureGate
	before := process.DeepCopy()
	restore = func() {
		// These put back what was valid before.
		for feature := range process.GetAll() {
			if process.ExplicitlySet(feature) && !before.ExplicitlySet(feature) {
				_ = process.ResetFeatureValueToDefault(feature)
			}
		}
		_ = emulate(process, before.EmulationVersion())
	}
	return restore, set(process, gates)
}

// quiet keeps the gate from logging that a setting is no longer needed.
var quiet klog.Logger

// lockedGates are locked on, and scheduler_perf turns them off by emulating an earlier release.
// The oldest release comes last, so that it is the one emulated if several are off.
var lockedGates = []struct {
	name              string
	lastUnlockedMinor uint
}{{"NodeDeclaredFeatures", 36}, {"SchedulerQueueingHints", 33}}

func set(target featuregate.MutableVersionedFeatureGate, gates map[string]bool) error {
	for _, locked := range lockedGates {
		if on, isSet := gates[locked.name]; isSet && !on {
			if err := emulate(target, version.MajorMinor(1, locked.lastUnlockedMinor)); err != nil {
				return err
			}
		}
	}
	// As in scheduler_perf, turning a feature off takes along those that need it.
	all := maps.Clone(gates)
	for found := true; found; {
		found = false
		for feature, needs := range target.Dependencies() {
			_, isSet := all[string(feature)]
			isOff := func(needed featuregate.Feature) bool { on, isSet := all[string(needed)]; return isSet && !on }
			if !isSet && slices.ContainsFunc(needs, isOff) && target.Enabled(feature) {
				all[string(feature)], found = false, true
			}
		}
	}
	logged, ok := target.(featuregate.MutableFeatureGateWithLogger)
	if !ok {
		return errors.New("the feature gates cannot be set")
	}
	return logged.SetFromMapWithLogger(quiet, all)
}

func emulate(target featuregate.MutableVersionedFeatureGate, emulated *version.Version) error {
	if target.EmulationVersion().EqualTo(emulated) {
		return nil
	}
	return target.SetEmulationVersionAndMinCompatibilityVersion(emulated, emulated.SubtractMinor(1))
}
