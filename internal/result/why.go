package result

// An Audit is what watching the plugins' use of CycleState found.
type Audit struct {
	Cycles   int       `json:"cycles"`
	Findings []Finding `json:"findings"`
	Traffic  []Traffic `json:"traffic"`
}

// Traffic is one plugin's use of one key, for each measured pod.
type Traffic struct {
	Key     string  `json:"key"`
	Plugin  string  `json:"plugin"`
	Reads   float64 `json:"reads"`
	Misses  float64 `json:"misses"`
	Writes  float64 `json:"writes"`
	Deletes float64 `json:"deletes"`
	Clones  float64 `json:"clones"`
	// CloneNs is what one Clone of the value takes; nil for a plugin that does not write it.
	CloneNs *float64 `json:"clone_ns"`
}

// A Breakdown says where an arm's CPU time went, by its profiles.
type Breakdown struct {
	// ProfiledPods is how many pods the profiles cover.
	ProfiledPods int `json:"profiled_pods"`
	// Parts sum to the whole, the largest first.
	Parts []Part `json:"time_by_plugin"`
	// Against names the arm that Changes and Moved are against. They have the largest first.
	Against string `json:"against,omitempty"`
	Changes []Move `json:"changes_by_plugin,omitempty"`
	Moved   []Move `json:"changes_by_function,omitempty"`
}

// A Place is a plugin at an extension point, some other part of the process, or a function.
type Place struct {
	Point    string `json:"extension_point,omitempty"`
	Plugin   string `json:"plugin,omitempty"`
	Function string `json:"function,omitempty"`
}

// A Part is what a place costs for each pod.
type Part struct {
	Place
	CPUMs float64 `json:"cpu_ms_per_pod"`
	Share float64 `json:"share"`
	Bytes float64 `json:"bytes_per_pod"`
}

// A Move is a place's cost for each pod in two arms.
type Move struct {
	Place
	BaselineMs float64 `json:"baseline_ms"`
	ArmMs      float64 `json:"arm_ms"`
	// MarginMs is two standard errors of the difference, from the sampling alone.
	MarginMs  float64 `json:"margin_ms"`
	MoreBytes float64 `json:"more_bytes"`
	// NetMs is the change with the collector's time given to those who made the garbage. Moves are ranked by it.
	NetMs float64 `json:"net_ms"`
}
