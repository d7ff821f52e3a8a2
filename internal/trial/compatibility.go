package trial

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/kube/release"
	"github.com/cyclebench/cyclebench/internal/seam"
	"github.com/cyclebench/cyclebench/workloads"
)

// prepareEngine does what must precede the scheduler's start. It skips a workload that would lose
// a field between releases, and installs the CustomResourceDefinitions, which a plugin's factory
// may already need.
func (t *trial) prepareEngine(ctx context.Context) error {
	server, _ := t.engine.(*api.Remote)
	if server != nil {
		server.OnUnserved(func(reason string) { t.fail(seam.Unsupported(reason)) })
	}
	for _, step := range t.Workload.Steps {
		err := checkFieldsPreserved(ctx, step, server)
		if err == nil && server != nil && createsDefinitions(step) {
			err = installDefinitions(ctx, step.Create, server)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", step.Origin, err)
		}
	}
	return nil
}

// findFirstObject returns the first object that a step makes from a template, or nil. A dump's
// existing objects are not templates, and have fields that no scheduler reads.
func findFirstObject(step workloads.Step) json.RawMessage {
	var items []json.RawMessage
	switch {
	case step.Create != nil && !step.Create.Restore:
		items = step.Create.Items
	case step.Update != nil:
		items = step.Update.Items
	case step.Nodes != nil:
		items = step.Nodes.Items
	case step.Pods != nil:
		items = step.Pods.Items
	case step.Churn != nil:
		items = step.Churn.Items
	}
	if len(items) == 0 {
		return nil
	}
	return items[0]
}

// checkFieldsPreserved takes a nil server for the memory engine.
func checkFieldsPreserved(ctx context.Context, step workloads.Step, server *api.Remote) error {
	item := findFirstObject(step)
	if item == nil {
		return nil
	}
	object, err := decodeAs[api.Object](item)
	if err != nil {
		return err
	}
	if path := api.FindUnknownField(item); path != "" {
		return seam.Unsupported(fmt.Sprintf("the workload sets %s, which Kubernetes 1.%d does not have", path, release.Minor))
	}
	if server == nil {
		return nil
	}
	if reason := server.FindUnserved(ctx, object); reason != "" {
		return seam.Unsupported(reason)
	}
	return nil
}

func createsDefinitions(step workloads.Step) bool {
	var kind metav1.TypeMeta
	return step.Create != nil && json.Unmarshal(findFirstObject(step), &kind) == nil && kind.Kind == "CustomResourceDefinition"
}

func installDefinitions(ctx context.Context, step *workloads.Create, server *api.Remote) error {
	definitions := newSource[*unstructured.Unstructured](step.Objects, "")
	for i := range step.Count {
		definition, err := definitions.make(i)
		if err == nil {
			err = server.InstallDefinition(ctx, definition)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
