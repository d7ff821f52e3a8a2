package runfolder

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/cyclebench/cyclebench/internal/result"
)

const dataItemsPrefix = "BenchmarkPerfScheduling_benchmark_cyclebench_"

// WriteDataItems writes scheduler_perf's JSON under a name that perf-dash looks for.
func (f *Folder) WriteDataItems(started time.Time, items []result.DataItem) error {
	// perf-dash wants every label on every item.
	absent := map[string]string{}
	for _, item := range items {
		for label := range item.Labels {
			absent[label] = "not applicable"
		}
	}
	items = slices.Clone(items)
	for i, item := range items {
		items[i].Labels = maps.Clone(absent)
		maps.Copy(items[i].Labels, item.Labels)
	}
	encoded, err := json.MarshalIndent(struct {
		Version   string            `json:"version"`
		DataItems []result.DataItem `json:"dataItems"`
	}{"v1", items}, "", "  ")
	if err != nil {
		return err
	}
	return f.replace(dataItemsPrefix+started.UTC().Format("20060102T150405Z")+".json", encoded)
}
