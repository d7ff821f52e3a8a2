package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cyclebench/cyclebench/internal/arm"
	"github.com/cyclebench/cyclebench/internal/kube/release"
	"github.com/cyclebench/cyclebench/internal/kubebuild"
	"github.com/cyclebench/cyclebench/workloads"
)

const builtin, upstream = "builtin", "upstream"

const defaultPods = 1000

// A selection holds the flags that choose workloads.
type selection struct {
	match   string
	labels  []string
	params  []string
	cluster workloads.Cluster
}

func (s *selection) addFlags(command *cobra.Command) {
	command.Args = cobra.MaximumNArgs(1)
	command.ValidArgsFunction = cobra.FixedCompletions([]string{builtin, upstream}, cobra.ShellCompDirectiveDefault)
	command.Flags().StringVar(&s.match, "match", "", "only workloads whose Case/Workload matches this `REGEXP`")
	command.Flags().StringArrayVar(&s.labels, "label", nil, "only workloads with this `label`; -label excludes, commas combine")
}

// addRunFlags adds the flags that matter only once workloads are to run.
func (s *selection) addRunFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&s.params, "param", nil, "override a workload's parameter, as `name=value`")
	flags.StringVar(&s.cluster.Path, "cluster", "", "instead of SOURCE: the `path` of a cluster dump, or of a CSV of nodes")
	flags.StringVar(&s.cluster.PodPath, "pod", "", "instead of SOURCE: a `file` with a pod or a controller to copy, or a CSV of pods")
	flags.IntVar(&s.cluster.Pods, "pods", defaultPods, "how many pods to measure with --cluster or --pod")
}

func (s *selection) isFiltered() bool { return s.match != "" || len(s.labels) > 0 }

func (s *selection) isFromCluster() bool { return s.cluster.Path != "" || s.cluster.PodPath != "" }

// newQuery returns the query for the source in args. It is valid until closeTree is called.
func (s *selection) newQuery(ctx context.Context, args []string, base arm.Settings) (query workloadQuery, closeTree func(), err error) {
	query = workloadQuery{Source: builtin, Match: s.match, Labels: s.labels}
	if len(args) > 0 {
		query.Source = args[0]
	}
	if s.isFromCluster() {
		query.Source, query.Cluster = "", &s.cluster
	}
	if query.Source == builtin || !base.Build.ChangesKubernetes() {
		return query, func() {}, nil
	}
	query.KubernetesDir, query.KubernetesMinor, closeTree, err = kubebuild.OpenTree(ctx, base.Build)
	return query, closeTree, err
}

// resolve returns the workloads to run. It calls buildBase where the baseline's own program has to
// read them; that returns the program's path, or "" to read them in this process after all.
func (s selection) resolve(ctx context.Context, args []string, base arm.Settings, buildBase func() (string, error)) ([]*workloads.Workload, error) {
	params := map[string]string{}
	for _, param := range s.params {
		name, value, ok := strings.Cut(param, "=")
		if !ok {
			return nil, fmt.Errorf("--param takes name=value, not %q", param)
		}
		params[name] = value
	}
	fromCluster := s.isFromCluster()
	switch {
	case fromCluster && (len(args) > 0 || s.isFiltered()):
		return nil, errors.New("--cluster and --pod make one workload of their own: leave out SOURCE, --match and --label")
	case fromCluster:
	case s.cluster.Pods != defaultPods:
		return nil, errors.New("--pods goes with --cluster or --pod; a SOURCE takes --param, such as measurePods=500")
	case s.isFiltered():
	case len(args) == 0:
		s.match = "^" + regexp.QuoteMeta(workloads.Default) + "$"
	case args[0] == upstream:
		return nil, errors.New("all of upstream would run for hours: choose with --match or --label, from 'cyclebench list upstream'")
	}
	query, closeTree, err := s.newQuery(ctx, args, base)
	if err != nil {
		return nil, err
	}
	defer closeTree()
	query.Params = params
	// A dump is read with the newer release's types, since the older would drop fields that an arm may read.
	if query.KubernetesDir == "" || fromCluster && query.KubernetesMinor < release.Minor {
		return query.resolve(ctx)
	}
	if err := query.checkInputs(ctx); err != nil {
		return nil, err
	}
	program, err := buildBase()
	if err != nil {
		return nil, err
	}
	if program == "" {
		return query.resolve(ctx)
	}
	return query.resolveIn(ctx, program)
}
