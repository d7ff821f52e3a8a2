package workloads

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

const defaultBucket = "Average"

// readThreshold reads a number, or picks the suite's own from a map by topic.
func (s *suite) readThreshold(n yamlfile.Node) (float64, error) {
	if !n.IsMap() {
		return nonNegative(n)
	}
	byTopic, err := yamlfile.Map(nonNegative)(n)
	if err != nil {
		return 0, err
	}
	path, err := filepath.Abs(s.path)
	if err != nil {
		return 0, n.Errorf("finding the file's folder: %w", err)
	}
	// Upstream's tests name a topic after the last folders of its path, with or without
	// underscores: "dra_devicetaints", "topologyspreading".
	squeeze := strings.NewReplacer("_", "", string(filepath.Separator), "").Replace
	for tail := filepath.Dir(path); tail != ""; _, tail, _ = strings.Cut(tail, string(filepath.Separator)) {
		for _, topic := range slices.Sorted(maps.Keys(byTopic)) {
			if squeeze(topic) == squeeze(tail) {
				return byTopic[topic], nil
			}
		}
	}
	return 0, nil
}

// readSelector reads which figure a threshold is for.
func (c *testCase) readSelector(n yamlfile.Node) (*Threshold, error) {
	t := &Threshold{}
	err := n.Decode(yamlfile.Fields{
		"name":        yamlfile.Into(&t.Metric, word),
		"labels":      yamlfile.Into(&t.Labels, textMap),
		"dataBucket":  yamlfile.Into(&t.Bucket, word),
		"expectLower": yamlfile.Into(&t.ExpectLower, yamlfile.Node.Bool),
	}, "name")
	if t.Bucket == "" {
		t.Bucket = defaultBucket
		c.note("a threshold selector without dataBucket is read as Average, as in older releases")
	}
	return t, err
}

// threshold returns the entry's threshold, or nil if it has none.
func (e Entry) threshold() *Threshold {
	if e.variant.threshold == 0 {
		return nil
	}
	t := *cmp.Or(e.variant.selector, e.testCase.selector, &Threshold{Metric: "SchedulingThroughput", Bucket: defaultBucket})
	t.Value = e.variant.threshold
	return &t
}

// readHistograms reads a metricsCollectorConfig.
func (c *testCase) readHistograms(n yamlfile.Node) (map[string]map[string][]string, error) {
	histograms := map[string]map[string][]string{}
	err := n.Decode(yamlfile.Fields{"metrics": func(metrics yamlfile.Node) (err error) {
		if !metrics.IsList() {
			histograms, err = yamlfile.Map(c.readMetricLabels)(metrics)
			return err
		}
		c.note("metricsCollectorConfig.metrics as a list is read as metrics without labels")
		names, err := textList(metrics)
		for _, name := range names {
			histograms[name] = map[string][]string{}
		}
		return err
	}})
	return histograms, err
}

func (c *testCase) readMetricLabels(n yamlfile.Node) (map[string][]string, error) {
	items, err := n.Items()
	if n.IsMap() {
		c.note("a metric's single label in metricsCollectorConfig is read as a list of one")
		items = []yamlfile.Node{n}
	} else if err != nil {
		return nil, err
	}
	labels := map[string][]string{}
	for _, item := range items {
		var label string
		var values []string
		err := item.Decode(yamlfile.Fields{
			"label":  yamlfile.Into(&label, word),
			"values": yamlfile.Into(&values, textList),
		}, "label")
		if err != nil {
			return nil, err
		}
		labels[label] = values
	}
	return labels, nil
}
