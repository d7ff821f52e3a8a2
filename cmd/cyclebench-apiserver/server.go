package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"k8s.io/apiserver/pkg/storage/storagebackend"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/util/cert"
	"k8s.io/component-base/featuregate"
	apiservertesting "k8s.io/kubernetes/cmd/kube-apiserver/app/testing"
	"k8s.io/kubernetes/pkg/features"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/apiserver"
	"github.com/cyclebench/cyclebench/internal/kube/release"
	"github.com/cyclebench/cyclebench/internal/schedconfig"
)

const certFile, keyFile = "serving.crt", "serving.key"

var serverRelease = fmt.Sprint("1.", release.Minor)

func serve(ctx context.Context, request apiserver.Request) (*api.Connection, error) {
	if err := enter(request.Dir); err != nil {
		return nil, err
	}
	if err := setGates(request); err != nil {
		return nil, apiserver.UnservedError(fmt.Sprintf("the API server of Kubernetes %s cannot serve it: %v", serverRelease, err))
	}
	etcd, err := startEtcd()
	if err != nil {
		return nil, fmt.Errorf("etcd: %w", err)
	}
	// Not upstream's SharedEtcd, which takes whatever server the environment names.
	storage := storagebackend.NewDefaultConfig("registry", nil)
	storage.Transport.ServerList = []string{etcd}
	options := &apiservertesting.TestServerInstanceOptions{RequestTimeout: 10 * time.Minute, DisableInvariantChecks: true}
	server, err := apiservertesting.StartTestServer(notATest{}, options, flags(request), storage)
	if err != nil {
		return nil, err
	}
	config := server.ClientConfig
	config.QPS, config.Burst = api.ServerQPS, api.ServerQPS
	connection := &api.Connection{Host: config.Host, ServerName: config.ServerName, CA: config.CAData, Token: config.BearerToken, Release: serverRelease}
	return connection, startControllers(ctx, request, config)
}

func setGates(request apiserver.Request) error {
	asked := map[string]bool{}
	maps.Copy(asked, request.WorkloadGates)
	known := utilfeature.DefaultMutableFeatureGate.GetAll()
	for name, isOn := range request.ArmGates {
		if _, isKnown := known[featuregate.Feature(name)]; isKnown {
			asked[name] = isOn
		}
	}
	gates, _, err := schedconfig.TranslateGates(asked)
	if err == nil {
		_, err = schedconfig.SetGates(gates)
	}
	return err
}

// enter makes dir the home of every file that upstream's test server writes.
func enter(dir string) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
	return errors.Join(err, os.Chdir(dir), os.Setenv("TMPDIR", dir),
		// With these two it looks for its fixtures in dir, not in the source that it was built from.
		os.Setenv("TEST_SRCDIR", dir), os.Setenv("TEST_WORKSPACE", "."),
		os.WriteFile(certFile, certificate, 0o600), os.WriteFile(keyFile, key, 0o600))
}

func flags(request apiserver.Request) []string {
	// These three stand in the way of scheduler_perf's workloads, and are off there too.
	admission := "ServiceAccount,TaintNodesByCondition,Priority"
	if request.Restores {
		// A dump's objects have been admitted once, by a cluster that had what these look for.
		admission += ",RuntimeClass,PodSecurity,DefaultStorageClass,DefaultTolerationSeconds"
	}
	var groups []string
	if request.Devices {
		groups = append(groups, "resource.k8s.io/v1beta2=true", "resource.k8s.io/v1beta1=true", "resource.k8s.io/v1alpha3=true")
	}
	if utilfeature.DefaultFeatureGate.Enabled(features.GenericWorkload) {
		groups = append(groups, "scheduling.k8s.io/v1beta1=true", "scheduling.k8s.io/v1alpha3=true")
	}
	return []string{
		"--disable-admission-plugins=" + admission, "--runtime-config=" + strings.Join(groups, ","),
		"--tls-cert-file=" + certFile, "--tls-private-key-file=" + keyFile, "--allow-privileged",
		// That leaves the server's own random token, whose group is beyond authorization.
		"--anonymous-auth=false", "--authorization-mode=AlwaysDeny",
	}
}
