package cli_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shirou/gopsutil/v4/process"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/cyclebench/cyclebench/internal/apiserver"
	"github.com/cyclebench/cyclebench/internal/result"
)

// privateTemp builds the server if need be, and then gives the test a TMPDIR of its own.
func privateTemp(t *testing.T) string {
	t.Helper()
	if _, err := apiserver.Find(t.Context(), func(line string) { t.Log(line) }); err != nil {
		t.Fatal(err)
	}
	// Longer than a socket's path may be.
	dir := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", dir)
	return dir
}

func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

func children(command *exec.Cmd) []*process.Process {
	found, _ := (&process.Process{Pid: int32(command.Process.Pid)}).Children()
	return found
}

func allEnd(t *testing.T, processes []*process.Process) {
	t.Helper()
	for _, p := range processes {
		eventually(t, "the children end", func() bool {
			running, _ := p.IsRunning()
			status, _ := p.Status()
			return !running || slices.Contains(status, process.Zombie)
		})
	}
}

func TestBothEnginesScheduleTheSamePods(t *testing.T) {
	temp := privateTemp(t)
	etcd, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = etcd.Close() }()
	var dialled atomic.Bool
	go func() {
		if _, err := etcd.Accept(); err == nil {
			dialled.Store(true)
		}
	}()
	t.Setenv("KUBE_INTEGRATION_ETCD_URL", "http://"+etcd.Addr().String())

	args := []string{"run", "upstream", "--label", "integration-test,-performance", "--match",
		"^(SchedulingPodAntiAffinity|SchedulingCSIPVs|PreemptionBasic)/5Nodes$|^SchedulingWithResourceClaimTemplate/fast$"}
	memory, _ := measure(t, 0, args...)
	server, _ := measure(t, 0, append(args, "--engine", "apiserver")...)
	if len(server.Results) != 4 {
		t.Fatalf("%d workloads", len(server.Results))
	}
	for i, row := range server.Results {
		if want := memory.Results[i]; row.Status != result.OK || row.Scheduled == 0 || row.Scheduled != want.Scheduled || row.Unschedulable != want.Unschedulable {
			t.Errorf("%s: %s %+v, in memory %+v", row.Workload, row.Reason, row.Figures, want.Figures)
		}
	}
	if dialled.Load() || !isEmpty(temp) {
		t.Errorf("dialled the environment's etcd: %v; left no files: %v", dialled.Load(), isEmpty(temp))
	}
}

func TestTwoRunsAtOnceDoNotCollide(t *testing.T) {
	privateTemp(t)
	for range 2 {
		command, stdout := start(t, tiny("verify", "--engine", "apiserver", "--format", "json", "--out", filepath.Join(t.TempDir(), "run"))...)
		defer func() {
			if err := command.Wait(); err != nil || decode(t, stdout.String()).Results[0].Cycles != 100 {
				t.Errorf("%v: %s", err, stdout)
			}
		}()
	}
}

// startLoad returns once pods are being bound.
func startLoad(t *testing.T) (command *exec.Cmd, folder string) {
	folder, address := filepath.Join(t.TempDir(), "run"), freeAddress(t)
	command, _ = start(t, tiny("load", "--engine", "apiserver", "--rate", "20", "--duration", "1m", "--metrics-addr", address, "--out", folder)...)
	eventually(t, "pods bound", func() bool {
		bound := scrape(t, address)["cyclebench_pods_bound_total"].GetMetric()
		return len(bound) > 0 && bound[0].GetCounter().GetValue() > 0
	})
	return command, folder
}

func TestKillingTheServerFailsTheRunAndKeepsWhatWasMeasured(t *testing.T) {
	temp := privateTemp(t)
	command, folder := startLoad(t)
	started := children(command)
	for _, child := range started {
		if line, _ := child.Cmdline(); strings.HasSuffix(line, apiserver.Protocol) {
			if err := child.Kill(); err != nil {
				t.Fatal(err)
			}
		}
	}
	_ = command.Wait()
	row := decode(t, read(t, folder, "run.json")).Results[0]
	if command.ProcessState.ExitCode() != 1 || row.Status != result.Failed || row.Reason != "the API server ended (signal: killed)" || row.Scheduled == 0 || len(row.Timeline) == 0 {
		t.Errorf("%v: %+v", command.ProcessState, row)
	}
	if allEnd(t, started); len(started) != 2 || !isEmpty(temp) {
		t.Errorf("%d children; left no files: %v", len(started), isEmpty(temp))
	}
}

func TestTheServerCleansUpAfterAKilledParent(t *testing.T) {
	temp := privateTemp(t)
	command, _ := startLoad(t)
	started := children(command)
	if err := command.Process.Kill(); err != nil || isEmpty(temp) {
		t.Fatal("no folder to remove, or: ", err)
	}
	_ = command.Wait()
	if allEnd(t, started); !isEmpty(temp) {
		t.Error("the server's folder is still there")
	}
}

// widgets lets a pod through only if a custom resource exists, which it asks the server itself.
// Like plugins built on controller-runtime, it needs the definition in its factory, and starts watches in a cycle.
type widgets struct{ dynamic.ResourceInterface }

func newWidgets(ctx context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	client, err := dynamic.NewForConfig(handle.KubeConfig())
	if err != nil {
		return nil, err
	}
	plugin := widgets{client.Resource(schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}).Namespace("shop")}
	_, err = plugin.List(ctx, metav1.ListOptions{})
	return plugin, err
}

func (widgets) Name() string { return "Widgets" }

func (w widgets) PreScore(ctx context.Context, _ fwk.CycleState, _ *v1.Pod, _ []fwk.NodeInfo) *fwk.Status {
	watcher, err := w.Watch(ctx, metav1.ListOptions{})
	if err == nil {
		defer watcher.Stop()
		<-watcher.ResultChan()
	}
	return fwk.AsStatus(err)
}

func TestPluginsReachCustomResourcesThroughKubeConfig(t *testing.T) {
	t.Setenv(withPlugin, "Widgets")
	dir := t.TempDir()
	var errs []error
	for name, text := range map[string]string{
		"crd.yaml": `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
spec: {group: example.com, scope: Namespaced, names: {plural: widgets, kind: Widget},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`,
		"widget.yaml": `{apiVersion: example.com/v1, kind: Widget, metadata: {name: first}}`,
		"suite.yaml": `[{name: Custom, workloads: [{name: Small}], workloadTemplate: [{opcode: createAny, templatePath: crd.yaml},
  {opcode: createAny, templatePath: widget.yaml, namespace: shop}, {opcode: createNodes, count: 2}, {opcode: createPods, count: 3, collectMetrics: true}]}]`,
	} {
		errs = append(errs, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	if run, _ := measure(t, 0, "verify", filepath.Join(dir, "suite.yaml"), "--arm", "tuned", "--engine", "apiserver"); run.Results[0].Scheduled != 3 {
		t.Errorf("%+v", run.Results[0])
	}
	for want, args := range map[string][]string{"CustomResourceDefinition": {"run", filepath.Join(dir, "suite.yaml")}, "KubeConfig()": tiny("run")} {
		if run, _ := measure(t, 3, args...); run.Results[0].Status != result.Skipped || !strings.Contains(fmt.Sprint(run.Results[0]), want) {
			t.Errorf("in memory: %+v", run.Results[0])
		}
	}
}

func TestAPIServer_BindsTheClaimThatAVolumeNames(t *testing.T) {
	privateTemp(t)
	const storageSpec = "accessModes: [ReadWriteOnce]"
	workload := fmt.Sprintf(`- name: Volume
  workloads: [{name: one}]
  workloadTemplate:
  - {opcode: createNodes, count: 1}
  - {opcode: createAny, namespace: ns, templatePath: %s}
  - {opcode: createAny, templatePath: %s}
  - {opcode: createPods, namespace: ns, count: 1, collectMetrics: true, podTemplatePath: %s}`,
		write(t, "claim.yaml", "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {resources: {requests: {storage: 1Gi}}, "+storageSpec+"}}"),
		write(t, "volume.yaml", "{apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {capacity: {storage: 1Gi}, claimRef: {namespace: ns, name: c}, hostPath: {path: /v}, "+storageSpec+"}}"),
		write(t, "pod.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: i}], volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]}}"))
	if run, _ := measure(t, 0, "run", write(t, "w.yaml", workload), "--engine", "apiserver", "--stall-timeout", "30s"); run.Results[0].Scheduled != 1 {
		t.Errorf("%+v", run.Results[0])
	}
}
