package workloads

import (
	"encoding/json"
	"time"
)

// A Workload is a list of steps with every parameter and template resolved. It refers to no
// file and survives a round trip through JSON, so a trial in another process can run it.
type Workload struct {
	// Name is "Case/Workload".
	Name string `json:"name"`
	// Skip, if set, says why the workload cannot be run as written. Steps may then be empty.
	Skip string `json:"skip,omitempty"`
	// NeedsServer, if set, says what the workload does that takes a real API server.
	NeedsServer string `json:"needs_server,omitempty"`
	// Notes say what was translated or left out while reading.
	Notes []string `json:"notes,omitempty"`
	// Gates are the case's feature gates, overridden by the workload's.
	Gates map[string]bool `json:"gates,omitempty"`
	// SchedulerConfig is the file that the case names, if any.
	SchedulerConfig *File `json:"scheduler_config,omitempty"`
	// MockExtender, if not 0, is the latency of a mock that answers for that file's extenders by default.
	MockExtender time.Duration `json:"mock_extender,omitempty"`
	// Histograms, if not nil, replaces the default choice of scheduler histograms to report:
	// metric name to label name to the label's values.
	Histograms map[string]map[string][]string `json:"histograms,omitempty"`
	// Threshold is the file's absolute limit, if it sets one.
	Threshold *Threshold `json:"threshold,omitempty"`
	Steps     []Step     `json:"steps"`
}

// A File is a text file's content as UTF-8, with the path to name in messages.
type File struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// A Threshold is a limit on one figure of one metric.
type Threshold struct {
	Value       float64           `json:"value"`
	Metric      string            `json:"metric"`
	Labels      map[string]string `json:"labels,omitempty"`
	Bucket      string            `json:"bucket"`
	ExpectLower bool              `json:"expect_lower,omitempty"`
}

// A Step is one action. Exactly one field after Origin is set.
type Step struct {
	// Origin is the "file:line" that the step came from.
	Origin string `json:"origin"`

	Create         *Create         `json:"create,omitempty"`
	Update         *Update         `json:"update,omitempty"`
	Nodes          *Nodes          `json:"nodes,omitempty"`
	Pods           *Pods           `json:"pods,omitempty"`
	DeletePods     *DeletePods     `json:"delete_pods,omitempty"`
	Churn          *Churn          `json:"churn,omitempty"`
	Barrier        *Barrier        `json:"barrier,omitempty"`
	Sleep          *time.Duration  `json:"sleep,omitempty"`
	ResourceDriver *ResourceDriver `json:"resource_driver,omitempty"`
	AllocateClaims *AllocateClaims `json:"allocate_claims,omitempty"`
	StartMeasuring *StartMeasuring `json:"start_measuring,omitempty"`
	StopMeasuring  bool            `json:"stop_measuring,omitempty"`
	// StartProfile is the file name that the workload gives its own CPU profile.
	StartProfile string `json:"start_profile,omitempty"`
	StopProfile  bool   `json:"stop_profile,omitempty"`
}

// Objects are Count Kubernetes objects as JSON, each with its apiVersion and kind. Object i is
// Items[i%len(Items)], so that replicas take the room of one.
type Objects struct {
	Count int               `json:"count"`
	Items []json.RawMessage `json:"items"`
}

// Create stores objects of any kind as they are, and waits for none to be scheduled.
type Create struct {
	Objects
	// Namespace, if set, replaces the objects' own. A namespace is created on first use.
	Namespace string `json:"namespace,omitempty"`
	// Restore keeps the objects' status, which a server would clear.
	Restore bool `json:"restore,omitempty"`
}

// Update replaces objects, then their status.
type Update struct {
	Objects
	Namespace    string   `json:"namespace,omitempty"`
	Subresources []string `json:"subresources,omitempty"`
	// PerSecond paces the updates; 0 is as fast as possible.
	PerSecond int `json:"per_second,omitempty"`
}

// Nodes creates nodes, each with its name as its hostname label.
type Nodes struct {
	Objects
	// Label and CSI apply as in scheduler_perf: to Count nodes of the name-sorted list of all
	// nodes, after those that earlier Nodes steps took.
	Label *NodeLabel `json:"label,omitempty"`
	CSI   *NodeCSI   `json:"csi,omitempty"`
}

// NodeLabel hands out Values in turn or, without any, a different value to each node.
type NodeLabel struct {
	Key    string   `json:"key"`
	Values []string `json:"values,omitempty"`
}

// NodeCSI gives each node a CSINode.
type NodeCSI struct {
	// VolumeLimits is by driver name; nil means no limit.
	VolumeLimits    map[string]*int32 `json:"volume_limits,omitempty"`
	MigratedPlugins []string          `json:"migrated_plugins,omitempty"`
}

// Pods creates pods and, unless NoWait is set, waits until each is bound or fits nowhere.
type Pods struct {
	Objects
	// Namespace, if set, replaces the pods' own.
	Namespace string `json:"namespace,omitempty"`
	// SignatureBatch, if not 0, labels pod i "signature=signature-label-<i/SignatureBatch>".
	SignatureBatch int  `json:"signature_batch,omitempty"`
	Measured       bool `json:"measured,omitempty"`
	NoWait         bool `json:"no_wait,omitempty"`
	// SteadyFor, if not 0, replaces each pod as soon as it is bound, for this long.
	SteadyFor time.Duration `json:"steady_for,omitempty"`
	// Traced, for pods from a trace, has when each of Items was created there.
	Traced []time.Duration `json:"traced,omitempty"`
	// Volume and Claim are templates for a bound PersistentVolume and claim for each pod.
	Volume json.RawMessage `json:"volume,omitempty"`
	Claim  json.RawMessage `json:"claim,omitempty"`
}

// DeletePods deletes the pods of a namespace that have all of Labels.
type DeletePods struct {
	Namespace string            `json:"namespace"`
	Labels    map[string]string `json:"labels,omitempty"`
	// PerSecond paces the deletions; 0 is as fast as possible.
	PerSecond  int  `json:"per_second,omitempty"`
	Background bool `json:"background,omitempty"`
}

// Churn creates each of Items once an Interval, in the background, until the workload ends.
type Churn struct {
	Items     []json.RawMessage `json:"items"`
	Namespace string            `json:"namespace"`
	Interval  time.Duration     `json:"interval"`
	// Number is how many of each to create; 0 is unlimited.
	Number int `json:"number,omitempty"`
	// Recreate deletes the Number objects again, one an Interval, and starts over.
	Recreate bool `json:"recreate,omitempty"`
}

// Barrier waits for the pods of earlier NoWait steps.
type Barrier struct {
	// Namespaces is empty for all.
	Namespaces []string          `json:"namespaces,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
	// Attempted is content with one attempt at each pod.
	Attempted bool `json:"attempted,omitempty"`
}

// ResourceDriver publishes a ResourceSlice for each existing node whose name matches NodePattern.
type ResourceDriver struct {
	Name string `json:"name"`
	// NodePattern has the syntax of [path.Match].
	NodePattern string `json:"node_pattern"`
	DeviceCount int    `json:"device_count"`
}

// AllocateClaims allocates a namespace's pending resource claims without the scheduler.
type AllocateClaims struct {
	Namespace string `json:"namespace"`
}

// StartMeasuring starts the clock, and counts the pods of Namespaces that have all of Labels.
type StartMeasuring struct {
	Name       string            `json:"name,omitempty"`
	Namespaces []string          `json:"namespaces"`
	Labels     map[string]string `json:"labels,omitempty"`
}
