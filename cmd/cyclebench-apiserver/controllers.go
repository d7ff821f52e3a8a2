package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/controller/namespace"
	"k8s.io/kubernetes/test/integration/util"

	"github.com/cyclebench/cyclebench/internal/apiserver"
)

// The namespace controller has the settings that it has in scheduler_perf.
const namespaceWorkerCount, namespaceResyncPeriod = 5, 10 * time.Hour

func startControllers(ctx context.Context, request apiserver.Request, config *rest.Config) error {
	client, clientErr := kubernetes.NewForConfig(config)
	metadataClient, metadataErr := metadata.NewForConfig(config)
	if err := errors.Join(clientErr, metadataErr); err != nil {
		return err
	}
	ctx = klog.NewContext(ctx, logr.Discard())
	factory := informers.NewSharedInformerFactory(client, 0)
	onVolumeChange := func(object any) { bindClaim(ctx, client, object.(*v1.PersistentVolume)) }
	handler := cache.ResourceEventHandlerFuncs{AddFunc: onVolumeChange, UpdateFunc: func(_, object any) { onVolumeChange(object) }}
	if _, err := factory.Core().V1().PersistentVolumes().Informer().AddEventHandler(handler); err != nil {
		return err
	}
	namespaces := namespace.NewNamespaceController(ctx, client, metadataClient, client.Discovery().ServerPreferredNamespacedResources,
		factory.Core().V1().Namespaces(), namespaceResyncPeriod, v1.FinalizerKubernetes)
	controllers := []func(){func() { namespaces.Run(ctx, namespaceWorkerCount) }}
	if request.Devices {
		controllers = append(controllers, util.CreateResourceClaimController(ctx, notATest{}, client, factory))
	}
	// Only claims have owners that are deleted. A dump's pods have owners that are missing, and would be collected.
	if request.Devices && !request.Restores {
		controllers = append(controllers, util.CreateGCController(ctx, notATest{}, *config, factory))
	}
	factory.Start(ctx.Done())
	if err := factory.WaitForCacheSyncWithContext(ctx).AsError(); err != nil {
		return err
	}
	for _, run := range controllers {
		go run()
	}
	return nil
}

// bindClaim completes the binding of the claim that reserved names, which VolumeBinding's PreBind waits for.
// Errors are dropped: the claim may not exist, and one that stays unbound leaves its pod unscheduled, which the trial reports.
func bindClaim(ctx context.Context, client kubernetes.Interface, reserved *v1.PersistentVolume) {
	reference := reserved.Spec.ClaimRef
	if reference == nil {
		return
	}
	claims := client.CoreV1().PersistentVolumeClaims(reference.Namespace)
	if claim, err := claims.Get(ctx, reference.Name, metav1.GetOptions{}); err != nil || claim.Spec.VolumeName != "" {
		return
	}
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: "yes"}}, "spec": {"volumeName": %q}}`, volume.AnnBindCompleted, reserved.Name)
	_, _ = claims.Patch(ctx, reference.Name, types.MergePatchType, patch, metav1.PatchOptions{})
}
