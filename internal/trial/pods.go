package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/workloads"
)

// A podMaker creates the pods of one step.
type podMaker struct {
	*trial
	*workloads.Pods
	step   int
	source *source[*v1.Pod]
	// bound, if not nil, is told of each pod as it is bound.
	bound   chan types.NamespacedName
	volumes int
	calls   *batch
}

func (t *trial) createPods(ctx context.Context, index int, step *workloads.Pods) error {
	maker := &podMaker{trial: t, Pods: step, step: index, calls: t.newBatch(), source: newSource[*v1.Pod](step.Objects, step.Namespace)}
	if step.SteadyFor > 0 {
		// No more than Count pods exist at once, so sending never blocks.
		maker.bound = make(chan types.NamespacedName, step.Count)
	}
	if step.Measured {
		t.gate.shut()
	}
	records := make([]*podRecord, step.Count)
	for i := range records {
		var err error
		if records[i], err = maker.create(ctx, i); err != nil {
			return err
		}
	}
	if err := maker.calls.wait(); err != nil {
		return err
	}
	if step.SteadyFor == 0 {
		t.release(&step.Objects)
	}
	switch {
	case step.SteadyFor > 0 && step.Measured:
		return t.measureDuring(ctx, records, func() error { return maker.replaceSteadily(ctx) })
	case step.SteadyFor > 0:
		return maker.replaceSteadily(ctx)
	case step.Measured:
		return t.measurePods(ctx, records)
	case step.NoWait:
		return nil
	}
	return t.waitFor(ctx, records, allPlaced)
}

func (m *podMaker) create(ctx context.Context, index int) (*podRecord, error) {
	pod, err := m.source.make(index)
	if err != nil {
		return nil, err
	}
	workloads.LabelSignature(pod, index, m.SignatureBatch)
	if placed := m.Placement[m.step]; index < len(placed) {
		pod.Spec.NodeName = placed[index]
	}
	record := &podRecord{step: m.step, fromPodsStep: true, measured: m.Measured, unawaited: m.NoWait, tell: m.bound}
	if m.Claim == nil {
		return record, m.createPod(ctx, m.calls, pod, record)
	}
	// Named here, so that names follow the pods' order whichever volume is ready first.
	if err := m.admit(ctx, pod); err != nil {
		return nil, err
	}
	number := m.volumes
	m.volumes++
	return record, m.calls.do(func() error {
		if err := m.attachVolume(ctx, pod, number); err != nil {
			return err
		}
		return m.createPod(ctx, &batch{serial: true}, pod, record)
	})
}

func (t *trial) createPod(ctx context.Context, calls *batch, pod *v1.Pod, record *podRecord) error {
	if err := t.admit(ctx, pod); err != nil {
		return err
	}
	record.id, record.labels = idOf(pod), pod.Labels
	if window := t.window.Load(); window != nil && window.matches(record) {
		record.measured = true
	}
	t.route(pod, record.measured)
	t.pods.follow(record)
	return calls.do(func() error { return t.engine.Create(ctx, pod) })
}

// attachVolume gives the pod, as its only volume, a new claim that is bound already.
func (m *podMaker) attachVolume(ctx context.Context, pod *v1.Pod, number int) error {
	claim, claimErr := decodeAs[*v1.PersistentVolumeClaim](m.Claim)
	volume, err := decodeAs[*v1.PersistentVolume](m.Volume)
	if err := errors.Join(claimErr, err); err != nil {
		return err
	}
	claim.Namespace, claim.Name = pod.Namespace, fmt.Sprint("pvc-", number)
	volume.Name = fmt.Sprintf("%s-vol-%d", pod.Namespace, number)
	if csi := volume.Spec.CSI; csi != nil {
		csi.VolumeHandle = volume.Name
	} else if disk := volume.Spec.AWSElasticBlockStore; disk != nil { //nolint:staticcheck // The workloads of scheduler_perf still have such volumes.
		disk.VolumeID = fmt.Sprint("vol-", number)
	}
	claim.Spec.VolumeName, claim.Status.Phase = volume.Name, v1.ClaimBound
	volume.Spec.ClaimRef = &v1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name}
	volume.Status.Phase = v1.VolumeBound
	pod.Spec.Volumes = []v1.Volume{{Name: "vol",
		PersistentVolumeClaim: &v1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}}
	for _, object := range []api.Object{claim, volume} {
		if err := m.restore(ctx, &batch{serial: true}, object); err != nil {
			return err
		}
	}
	// A pod that got ahead of its volume would fail once and back off.
	listers := m.cluster.informers.Core().V1()
	await := spin
	if m.Server != nil {
		await = poll
	}
	return await(ctx, func() bool {
		_, claimErr := listers.PersistentVolumeClaims().Lister().PersistentVolumeClaims(claim.Namespace).Get(claim.Name)
		_, volumeErr := listers.PersistentVolumes().Lister().Get(volume.Name)
		return claimErr == nil && volumeErr == nil
	})
}

// replaceSteadily deletes each pod as soon as it is bound, and creates another like the first.
func (m *podMaker) replaceSteadily(ctx context.Context) error {
	steady, cancel := context.WithTimeout(ctx, m.SteadyFor)
	defer cancel()
	for replaced := 0; ; replaced++ {
		select {
		case <-steady.Done():
			if replaced == 0 && ctx.Err() == nil {
				return fmt.Errorf("no pod was scheduled in the %v of steady state", m.SteadyFor)
			}
			return cmp.Or(context.Cause(ctx), m.calls.wait())
		case id := <-m.bound:
			pod := &v1.Pod{Namespace: id.Namespace, Name: id.Name}
			if err := m.delete(ctx, pod, new(int64(0))); err != nil {
				return err
			}
			if _, err := m.create(ctx, 0); err != nil {
				return err
			}
		}
	}
}
