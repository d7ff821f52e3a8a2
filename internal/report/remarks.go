package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cyclebench/cyclebench/internal/result"
)

// A remark is a line below the tables. Its label is never users' text.
type remark struct{ Label, Text string }

// rowRemarks are the things that can be said of a row, in the order that they are printed.
var rowRemarks = []struct {
	label string
	texts func(result.Row) []string
}{
	{"failed", reasonIf(result.Failed)},
	{"skipped", reasonIf(result.Skipped)},
	{"misuse", misuses},
	{"mismatch", mismatches},
	{"shift", shifts},
	{"slo", aboutLoad(describeSearch)},
	{"bottleneck", aboutLoad(describeBottleneck)},
	{"backlog", aboutLoad(describeBacklog)},
	{"warning", func(row result.Row) []string { return row.Warnings }},
	{"unschedulable", func(row result.Row) []string {
		if !measured(row) || row.Unschedulable == 0 {
			return nil
		}
		return []string{counted(row.Unschedulable, "pod") + " found no node"}
	}},
	{"rejected", func(row result.Row) (texts []string) {
		const shown = 5
		for _, r := range row.Rejections[:min(len(row.Rejections), shown)] {
			texts = append(texts, fmt.Sprintf("%s, on up to %s: %s (%s)", counted(r.Pods, "pod"), counted(r.Nodes, "node"), r.Reason, cmp.Or(r.Plugin, "no one plugin")))
		}
		return texts
	}},
	{"cache", func(row result.Row) []string {
		if !measured(row) || row.CacheHitRate == nil {
			return nil
		}
		return []string{fmt.Sprintf("%.1f%% hits", *row.CacheHitRate*100)}
	}},
	{"threshold", func(row result.Row) []string {
		t := row.Threshold
		if t == nil {
			return nil
		}
		found := "was not measured"
		if t.Value != nil {
			found = "is " + figure(*t.Value) + map[bool]string{true: " and meets", false: " and misses"}[t.Met] + " it"
		}
		return []string{fmt.Sprintf("the file sets %s for its own hardware; %s/%s %s", figure(t.Limit), t.Metric, t.Bucket, found)}
	}},
	{"profile", func(row result.Row) []string {
		if row.Profile == "" {
			return nil
		}
		return []string{"the measured pods went to " + row.Profile}
	}},
	{"method", func(row result.Row) []string {
		if row.Comparison == nil || row.MethodReason == "" {
			return nil
		}
		return []string{fmt.Sprintf("%s (%s)", row.Method, row.MethodReason)}
	}},
}

func misuses(row result.Row) (texts []string) {
	for _, f := range cmp.Or(row.Verification, &result.Verification{}).Findings {
		if f.Detail != "" {
			texts = append(texts, fmt.Sprintf("%s, plugin %s, key %q, at %s: %s", f.Kind, f.Plugin, f.Key, f.Source, f.Detail))
		}
	}
	return texts
}

func mismatches(row result.Row) (texts []string) {
	if row.Verification == nil {
		return nil
	}
	const shown = 3
	for _, f := range first(slices.DeleteFunc(slices.Clone(row.Findings), func(f result.Finding) bool { return f.Detail != "" }), shown) {
		where := "pod " + f.Pod
		if f.Node != "" {
			where += ", node " + f.Node
		}
		if f.Plugin != "" {
			where += ", plugin " + f.Plugin
		}
		texts = append(texts, fmt.Sprintf("%s: %s: the arm has %s; stock has %s", where, f.Kind, f.Arm, f.Stock))
	}
	return texts
}

func reasonIf(status result.Status) func(result.Row) []string {
	return func(row result.Row) []string {
		if row.Status != status {
			return nil
		}
		return []string{row.Reason}
	}
}

func remarks(run result.Run) []remark {
	var all []remark
	names := workloads(run)
	for _, kind := range rowRemarks {
		for _, workload := range names {
			for _, text := range sayOnce(workload, rowsOf(workload, run), kind.texts) {
				all = append(all, remark{kind.label, Printable(text)})
			}
		}
	}
	for _, row := range run.Results {
		if cost := pluginCost(run, row); cost != "" && len(run.Results) > 1 {
			all = append(all, remark{"cost", Printable(cost)})
		}
	}
	for _, note := range run.Notes {
		all = append(all, remark{"note", Printable(note)})
	}
	if shard := run.Shard; shard != nil && shard.Missing() != nil {
		all = append(all, remark{"shard", fmt.Sprintf("this is %v of %d shards, counted from 0; it lacks %v", shard.Indexes, shard.Count, shard.Missing())})
	}
	if !run.Complete {
		all = append(all, remark{"interrupted", "the run did not finish; the figures are from the rounds that did"})
	}
	return all
}

// sayOnce gives each distinct text about a workload's rows once. It names the arms that the
// text is about, unless that is all of them.
func sayOnce(workload string, rows []result.Row, textsOf func(result.Row) []string) []string {
	var texts []string
	arms := map[string][]string{}
	for _, row := range rows {
		for _, text := range textsOf(row) {
			if arms[text] == nil {
				texts = append(texts, text)
			}
			arms[text] = append(arms[text], row.Arm)
		}
	}
	for i, text := range texts {
		subject := workload
		if len(arms[text]) != len(rows) {
			subject += " with " + strings.Join(arms[text], "; ")
		}
		texts[i] = subject + ": " + text
	}
	return texts
}
