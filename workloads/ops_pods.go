package workloads

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// A podsOp is a createPods op, alone or inside createPodSets.
type podsOp struct {
	at                 yamlfile.Node
	namespace          string
	measured, noWait   bool
	count              *setting[amount]
	multiplier         paramRef
	signatureBatch     *setting[int]
	steady             *setting[bool]
	duration           *setting[time.Duration]
	pod, volume, claim *source
}

func readPodsOp(r opReader) (*podsOp, error) {
	p := &podsOp{
		at:             r.op.at,
		count:          r.count(),
		signatureBatch: r.newSetting("signatureBatchSize", smallInt),
		steady:         r.newSetting("steadyState", yamlfile.Node.Bool),
		duration:       r.newSetting("duration", duration),
		pod:            r.template("podTemplatePath", shape{kind: podKind, fallback: defaultPod}),
		volume:         r.file("persistentVolumeTemplatePath", shape{kind: volumeKind, plain: true, anyName: true}),
		claim:          r.file("persistentVolumeClaimTemplatePath", shape{kind: volumeClaimKind, plain: true, anyName: true}),
	}
	err := r.decode(yamlfile.Fields{
		"countMultiplierParam": yamlfile.Into(&p.multiplier, r.paramRef),
		"namespace":            yamlfile.Into(&p.namespace, namespaceName),
		"collectMetrics":       yamlfile.Into(&p.measured, yamlfile.Node.Bool),
		"skipWaitToCompletion": yamlfile.Into(&p.noWait, yamlfile.Node.Bool),
	})
	switch {
	case err != nil:
		return nil, err
	case p.measured && p.noWait:
		return nil, p.at.Errorf("expected collectMetrics or skipWaitToCompletion, found both")
	case (p.volume.ref.path == "") != (p.claim.ref.path == ""):
		return nil, p.at.Errorf("expected both persistentVolumeTemplatePath and persistentVolumeClaimTemplatePath, or neither")
	}
	r.op.measured = p.measured
	return p, nil
}

func readCreatePods(r opReader) (planFunc, error) {
	p, err := readPodsOp(r)
	return func(b *builder) error { return p.plan(b, []string{p.namespace}) }, err
}

func readCreatePodSets(r opReader) (planFunc, error) {
	count := r.count()
	var prefix string
	var p *podsOp
	err := r.decode(yamlfile.Fields{
		"namespacePrefix": yamlfile.Into(&prefix, someNamespace),
		"createPodsOp": func(n yamlfile.Node) (err error) {
			inner := op{at: n}
			p, err = readPodsOp(r.opReader(&inner))
			r.op.measured = inner.measured
			return err
		},
	}, "namespacePrefix", "createPodsOp")
	return func(b *builder) error {
		sets, err := b.count(count, &b.namespaces)
		if err != nil {
			return err
		}
		return p.plan(b, numbered(prefix, sets))
	}, err
}

// numbered returns "prefix-0", "prefix-1" and so on.
func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s-%d", prefix, i)
	}
	return names
}

// plan adds a step for each namespace. They all share one set of rendered objects.
func (p *podsOp) plan(b *builder, namespaces []string) error {
	count, err := p.podsEach(b, len(namespaces))
	if err != nil {
		return err
	}
	model := Pods{Measured: p.measured, NoWait: p.noWait}
	if model.SteadyFor, err = p.steadyFor(b.scope); err != nil {
		return err
	}
	batchSize, err := p.signatureBatch.get(b.scope)
	if err != nil {
		return err
	}
	from := *p.pod
	if from.ref.path == "" {
		from.ref = b.entry.testCase.defaultPod
	}
	if from.ref.path != "" && b.variant.upstreamMinor != 36 {
		// The scheduler_perf of 1.36 has no such label.
		model.SignatureBatch = cmp.Or(batchSize, 1)
	}

	steps := make([]Pods, len(namespaces))
	for i, namespace := range namespaces {
		steps[i] = model
		steps[i].Namespace = b.useNamespace(namespace)
		b.add(Step{Pods: &steps[i]})
	}
	var volume, claim json.RawMessage
	if p.claim.ref.path != "" {
		b.laterOne(*p.volume, &volume)
		b.laterOne(*p.claim, &claim)
	}
	return b.later(from, count, func(pods Objects) error {
		for i := range steps {
			steps[i].Objects, steps[i].Volume, steps[i].Claim = pods, volume, claim
		}
		return nil
	})
}

// podsEach returns the number of pods in each of sets, once they are all within the limit.
func (p *podsOp) podsEach(b *builder, sets int) (int, error) {
	count, err := p.count.get(b.scope)
	if err != nil {
		return 0, err
	}
	if p.multiplier.name != "" {
		factor, err := b.lookUp(p.multiplier, readAmount)
		if err != nil {
			return 0, err
		}
		count *= factor
	}
	if sets == 0 {
		return 0, nil
	}
	total, err := b.pods.add(b.at, count*amount(sets))
	return total / sets, err
}

func (p *podsOp) steadyFor(in scope) (time.Duration, error) {
	steady, err := p.steady.get(in)
	if err != nil {
		return 0, err
	}
	length, err := p.duration.get(in)
	switch {
	case err != nil || !steady:
		return 0, err
	case p.noWait:
		return 0, p.at.Errorf("expected steadyState or skipWaitToCompletion, found both")
	case length == 0:
		return 0, p.at.Errorf("expected a duration above 0 with steadyState")
	}
	return length, nil
}
