package experiment

import (
	"maps"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/result"
	"github.com/cyclebench/cyclebench/workloads"
)

// dataItems returns each entrant's last trial for perf-dash. Stock's have scheduler_perf's own labels alone.
func (c *contest) dataItems() (items []result.DataItem) {
	for _, e := range c.running() {
		if e.last == nil || c.Verifies {
			continue
		}
		for _, item := range e.last.DataItems {
			item.Labels, item.Data = maps.Clone(item.Labels), maps.Clone(item.Data)
			if e.Name != arm.Stock || c.baseline != nil && e != c.baseline {
				item.Labels["Arm"] = e.Name
			}
			if limit := c.workload.Threshold; applies(limit, item) {
				item.Data[limit.Bucket+"Threshold"] = limit.Value
			}
			items = append(items, item)
		}
	}
	return items
}

func applies(limit *workloads.Threshold, item result.DataItem) bool {
	return limit != nil && item.Labels["Metric"] == limit.Metric && labels.ValidatedSetSelector(limit.Labels).Matches(labels.Set(item.Labels))
}

// judge sets the limit against the worst of the figures that it applies to.
func judge(limit *workloads.Threshold, items []result.DataItem) *result.Threshold {
	if limit == nil {
		return nil
	}
	isBetter := func(a, b float64) bool { return a != b && a < b == limit.ExpectLower }
	judged := &result.Threshold{Metric: limit.Metric, Bucket: limit.Bucket, Limit: limit.Value}
	for _, item := range items {
		if value, ok := item.Data[limit.Bucket]; ok && applies(limit, item) && (judged.Value == nil || isBetter(*judged.Value, value)) {
			judged.Value, judged.Met = &value, isBetter(value, limit.Value)
		}
	}
	return judged
}
