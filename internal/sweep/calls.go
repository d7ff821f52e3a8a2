package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// programs are the command, one with a plugin linked through the Go API, and the compiled benchmarks.
type programs struct{ cyclebench, plugin, benchmarks string }

// A call is one row of the table.
type call struct {
	name, input string
	args        []string
	// writes is set if it takes --out.
	writes bool
}

// An input is the arguments that choose a workload.
type input struct {
	name string
	args []string
}

func (p programs) on(in input, command string) call {
	return call{"`" + command + "`", in.name, slices.Concat([]string{p.cyclebench}, strings.Fields(command), in.args), true}
}

func (p programs) calls(samples string) []call {
	var calls []call
	for _, command := range []string{"--help", "version", "list builtin", "list upstream"} {
		quick := p.on(input{}, command)
		quick.writes = false
		calls = append(calls, quick)
	}
	for _, nodes := range []int{100, 5000, 50000} {
		calls = append(calls, p.atSize(nodes)...)
	}
	for _, in := range untuned(samples) {
		calls = append(calls, p.on(in, "run"), p.on(in, "run --engine apiserver"))
	}
	const published = "results/published/"
	return append(calls,
		p.on(input{"100 nodes", []string{"--param", "nodes=100"}}, "calibrate --repeats 1 --budget 5s"),
		p.on(input{"the published samples", []string{published + "small-parts"}}, "report"),
		p.on(input{"the published profiles", []string{published + "basic"}}, "report"),
		p.on(input{"the published samples", []string{published + "small-parts", published + "small-parts"}}, "diff"),
		p.on(input{"the published run", []string{published}}, "history"))
}

func (p programs) atSize(nodes int) []call {
	// Fewer pods on the largest cluster, where each takes five times as long.
	pods := min(1000, 10_000_000/nodes)
	in := input{fmt.Sprintf("%d nodes, %d pods", nodes, pods), strings.Fields(fmt.Sprintf(
		"builtin --match ^MixedNodes/100Nodes$ --param nodes=%d --param measurePods=%d", nodes, pods))}
	var calls []call
	for _, command := range []string{
		"run", "run --engine apiserver", "compare --arm tuned --budget 1s", "verify", "profile --profile-samples 1", "load --rate 50 --duration 2s",
	} {
		calls = append(calls, p.on(in, command))
	}
	return append(calls,
		call{"`bench.Main` with a plugin: `run`", in.name, slices.Concat([]string{p.plugin, "run"}, in.args), true},
		call{"`go test -bench`", in.name, []string{p.benchmarks, "-test.run=^$", fmt.Sprintf("-test.bench=SchedulerSize/nodes=%d$", nodes), fmt.Sprintf("-test.benchtime=%dx", pods)}, false})
}

// untuned lists workloads that neither the harness nor a variant was tuned to.
func untuned(samples string) (inputs []input) {
	for _, name := range []string{
		"SchedulingCSIPVs/500Nodes", "SchedulingWithResourceClaimTemplate/2000pods_200nodes", "PreemptionAsync/500Nodes", "GangScheduling/100Nodes_10Gangs",
	} {
		inputs = append(inputs, input{name, []string{"upstream", "--match", "^" + name + "$"}})
	}
	if samples == "" {
		return inputs
	}
	return append(inputs,
		input{"the openb trace", []string{
			"--cluster", filepath.Join(samples, "trace-openb/openb_node_list_all_node.csv"), "--pod", filepath.Join(samples, "trace-openb/openb_pod_list_default.csv"),
		}},
		input{"a support bundle, grown to 500 nodes", []string{"--cluster", filepath.Join(samples, "dump-sbctl"), "--param", "nodes=500"}})
}
