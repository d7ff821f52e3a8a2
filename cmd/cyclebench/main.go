// Cyclebench runs the real kube-scheduler, swaps one part of it, and says which is faster, by how
// much and why.
//
// Compare every CycleState store and worker pool with upstream's, on 5,000 nodes:
//
//	cyclebench compare
//
// Compare chosen arms on one of Kubernetes' own scheduler_perf workloads:
//
//	cyclebench list upstream
//	cyclebench compare upstream --match '^SchedulingBasic/5000Nodes$' --arm pool=serial --arm gogc=200
//
// Each row gives the arm's throughput over the baseline's, its 95% interval, and a verdict:
// faster, slower, same, or unsure if the budget ran out first. See where the time goes:
//
//	cyclebench profile --arm pool=serial
//
// Every run leaves a folder under results/runs/ with its samples, a benchstat report and flame
// graphs. "cyclebench help COMMAND" lists the flags and the settings of an arm.
package main

import "github.com/cyclebench/cyclebench/bench"

func main() { bench.Main() }
