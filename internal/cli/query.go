package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime/debug"

	"github.com/cyclebench/cyclebench/workloads"
)

// resolveCommand is the hidden first argument with which a program resolves a workloadQuery.
// Templates are checked against Go types, and only a release's own build has all of that release's.
const resolveCommand = "__resolve"

// A workloadQuery chooses workloads from a source.
type workloadQuery struct {
	// Source is empty if Cluster is set.
	Source  string
	Cluster *workloads.Cluster
	// KubernetesDir, if not empty, is the baseline's source tree, of release 1.KubernetesMinor.
	KubernetesDir   string
	KubernetesMinor int
	Match           string
	Labels          []string
	Params          map[string]string
}

// A resolveReply is the last line that resolveCommand prints.
type resolveReply struct {
	Workloads []*workloads.Workload
	Error     string
}

func (q workloadQuery) listEntries(ctx context.Context) (entries []workloads.Entry, err error) {
	var match *regexp.Regexp
	if q.Match != "" {
		if match, err = regexp.Compile(q.Match); err != nil {
			return nil, fmt.Errorf("--match: %w", err)
		}
	}
	if q.Source == upstream && q.KubernetesDir != "" {
		entries, err = workloads.OpenKubernetes(q.KubernetesDir, q.KubernetesMinor)
	} else {
		entries, err = workloads.Open(ctx, q.Source)
	}
	if err != nil {
		return nil, err
	}
	return workloads.Select(entries, match, q.Labels)
}

// checkInputs finds a mistyped path or filter, which needs no build.
func (q workloadQuery) checkInputs(ctx context.Context) error {
	if q.Cluster == nil {
		_, err := q.listEntries(ctx)
		return err
	}
	for _, path := range []string{q.Cluster.Path, q.Cluster.PodPath} {
		if _, err := os.Stat(path); path != "" && err != nil {
			return err
		}
	}
	return nil
}

func (q workloadQuery) resolve(ctx context.Context) ([]*workloads.Workload, error) {
	if q.Cluster != nil {
		// A dump's text can be gigabytes, and by default the heap would grow to twice that.
		defer debug.SetGCPercent(debug.SetGCPercent(20))
		cluster := *q.Cluster
		cluster.Params = q.Params
		workload, err := workloads.FromCluster(cluster)
		return []*workloads.Workload{workload}, err
	}
	entries, err := q.listEntries(ctx)
	if err != nil {
		return nil, err
	}
	return workloads.Resolve(entries, q.Params)
}

// resolveIn has another build of cyclebench resolve the query.
func (q workloadQuery) resolveIn(ctx context.Context, program string) ([]*workloads.Workload, error) {
	request, err := json.Marshal(q)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, program, resolveCommand)
	command.Stdin = bytes.NewReader(request)
	output, err := command.Output()
	// A plugin may print while its package is initialized.
	output = bytes.TrimSpace(output)
	var reply resolveReply
	if err == nil {
		err = json.Unmarshal(output[bytes.LastIndexByte(output, '\n')+1:], &reply)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the workloads in the baseline's build: %w", err)
	}
	if reply.Error != "" {
		return nil, errors.New(reply.Error)
	}
	return reply.Workloads, nil
}

// serveResolve is the other side of resolveIn, and returns an exit status.
func serveResolve() int {
	var query workloadQuery
	var reply resolveReply
	err := json.NewDecoder(os.Stdin).Decode(&query)
	if err == nil {
		reply.Workloads, err = query.resolve(context.Background())
	}
	if err != nil {
		reply.Error = err.Error()
	}
	fmt.Println()
	if json.NewEncoder(os.Stdout).Encode(reply) != nil {
		return 1
	}
	return 0
}
