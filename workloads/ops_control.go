package workloads

import (
	"maps"
	"slices"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// The ops in this file create nothing: they wait, measure, or act on what is there.

func readBarrier(r opReader) (planFunc, error) {
	var barrier Barrier
	getStage := r.newInlineSetting("stageRequirement", oneOf("Scheduled", "Attempted"))
	err := r.decode(yamlfile.Fields{
		"namespaces":    yamlfile.Into(&barrier.Namespaces, textList),
		"labelSelector": yamlfile.Into(&barrier.Labels, textMap),
	})
	return func(b *builder) error {
		for _, name := range barrier.Namespaces {
			if !b.known[name] {
				const few = 10
				nearest := yamlfile.Nearest(name, slices.Collect(maps.Keys(b.known)), few)
				return b.at.Field("namespaces").Errorf("%q is not among the namespaces of earlier ops; %s",
					name, yamlfile.Hint(name, nearest))
			}
		}
		stage, err := getStage(b.scope)
		b.add(Step{Barrier: &Barrier{Namespaces: barrier.Namespaces, Labels: barrier.Labels, Attempted: stage == "Attempted"}})
		return err
	}, err
}

func readSleep(r opReader) (planFunc, error) {
	length := r.newSetting("duration", duration)
	return func(b *builder) error {
		d, err := length.get(b.scope)
		b.add(Step{Sleep: &d})
		return err
	}, r.decode(nil)
}

func readDeletePods(r opReader) (planFunc, error) {
	var del DeletePods
	return just(func() Step { return Step{DeletePods: new(del)} }), r.decode(yamlfile.Fields{
		"namespace":            yamlfile.Into(&del.Namespace, someNamespace),
		"labelSelector":        yamlfile.Into(&del.Labels, textMap),
		"deletePodsPerSecond":  yamlfile.Into(&del.PerSecond, smallInt),
		"skipWaitToCompletion": yamlfile.Into(&del.Background, yamlfile.Node.Bool),
	}, "namespace")
}

func readAllocClaims(r opReader) (planFunc, error) {
	var alloc AllocateClaims
	return just(func() Step { return Step{AllocateClaims: new(alloc)} }),
		r.decode(yamlfile.Fields{"namespace": yamlfile.Into(&alloc.Namespace, namespaceName)})
}

func readStartMetrics(r opReader) (planFunc, error) {
	var start StartMeasuring
	return just(func() Step { return Step{StartMeasuring: new(start)} }), r.decode(yamlfile.Fields{
		"name":          yamlfile.Into(&start.Name, yamlfile.Node.Text),
		"namespaces":    yamlfile.Into(&start.Namespaces, nonEmpty(someNamespace)),
		"labelSelector": yamlfile.Into(&start.Labels, textMap),
	}, "namespaces")
}

func readStopMetrics(r opReader) (planFunc, error) {
	return just(func() Step { return Step{StopMeasuring: true} }), r.decode(nil)
}

func readStartProfile(r opReader) (planFunc, error) {
	var file string
	return just(func() Step { return Step{StartProfile: file} }), r.decode(yamlfile.Fields{
		"type":     yamlfile.Into(new(string), oneOf("CPU")),
		"filePath": yamlfile.Into(&file, word),
	}, "type", "filePath")
}

func readStopProfile(r opReader) (planFunc, error) {
	return just(func() Step { return Step{StopProfile: true} }),
		r.decode(yamlfile.Fields{"type": yamlfile.Into(new(string), oneOf("CPU"))}, "type")
}

// just plans an op that has no parameters. Each workload gets a step of its own.
func just(step func() Step) planFunc {
	return func(b *builder) error {
		b.add(step())
		return nil
	}
}
