package apiserver_test

import (
	"bytes"
	"context"
	"os"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/apiserver"
)

func TestTheServerTakesTheNightlyJobAndNoStranger(t *testing.T) {
	program, err := apiserver.Find(t.Context(), func(line string) { t.Log(line) })
	if err == nil {
		err = apiserver.Use(t.Context(), program, apiserver.Request{}, func(ctx context.Context, server *apiserver.Server) error {
			submitJob(ctx, t, server)
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func submitJob(ctx context.Context, t *testing.T, server *apiserver.Server) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	engine, err := api.Dial(*server.Connection)
	must(err)

	text, err := os.ReadFile("../../deploy/job.yaml")
	must(err)
	claimText, jobText, _ := bytes.Cut(text, []byte("\n---\n"))
	var claim v1.PersistentVolumeClaim
	var job batchv1.Job
	must(yaml.UnmarshalStrict(claimText, &claim))
	must(yaml.UnmarshalStrict(jobText, &job))
	// An apply needs a name, and the second must change no immutable field.
	for range 2 {
		options := metav1.PatchOptions{FieldManager: "test", FieldValidation: metav1.FieldValidationStrict}
		_, err := engine.Client().CoreV1().PersistentVolumeClaims("default").Patch(ctx, claim.Name, types.ApplyPatchType, claimText, options)
		must(err)
		applied, err := engine.Client().BatchV1().Jobs("default").Patch(ctx, job.Name, types.ApplyPatchType, jobText, options)
		must(err)
		template := applied.Spec.Template
		if *applied.Spec.CompletionMode != batchv1.IndexedCompletion || template.Spec.Volumes[0].PersistentVolumeClaim.ClaimName != claim.Name || template.Labels[batchv1.ControllerUidLabel] == "" {
			t.Errorf("%+v", applied.Spec)
		}
	}

	stranger, err := kubernetes.NewForConfig(rest.AnonymousClientConfig(engine.Config()))
	must(err)
	if _, err := stranger.CoreV1().Pods("").List(ctx, metav1.ListOptions{}); err == nil || err.Error() != "Unauthorized" {
		t.Errorf("without the token: %v", err)
	}
}
