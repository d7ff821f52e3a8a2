package workloads_test

import (
	"context"
	"fmt"
	"log"
	"regexp"

	"github.com/cyclebench/cyclebench/workloads"
)

func Example() {
	entries, err := workloads.Open(context.Background(), "builtin")
	if err != nil {
		log.Fatal(err)
	}
	entries, err = workloads.Select(entries, regexp.MustCompile("^Replicas/"), []string{"small"})
	if err != nil {
		log.Fatal(err)
	}
	resolved, err := workloads.Resolve(entries, map[string]string{"measurePods": "250"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(resolved[0].Name)
	for _, step := range resolved[0].Steps {
		if step.Nodes != nil {
			fmt.Println(step.Nodes.Count, "nodes")
		} else {
			fmt.Println(step.Pods.Count, "pods in", step.Pods.Namespace)
		}
	}
	// Output:
	// Replicas/100Nodes
	// 100 nodes
	// 100 pods in warmup
	// 250 pods in measured
}
