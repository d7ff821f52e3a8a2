package cli_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

const configHeader = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"

func TestNothingIsDialledUnlessAskedFor(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") }))
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.Start()
	defer server.Close()

	kubeconfig := write(t, "kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c,
clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: c, context: {cluster: c}}]}`, server.URL))
	host, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	for name, value := range map[string]string{
		"KUBECONFIG": kubeconfig, "KUBERNETES_SERVICE_HOST": host, "KUBERNETES_SERVICE_PORT": port, "KUBE_INTEGRATION_ETCD_URL": server.URL,
	} {
		t.Setenv(name, value)
	}
	config := write(t, "config.yaml", configHeader+fmt.Sprintf("clientConnection: {kubeconfig: %q}\nextenders: [{urlPrefix: %q, bindVerb: bind}]\n", kubeconfig, server.URL))

	if status, _, stderr := execute(t, tiny("run", "--config", config)...); status != 2 || !strings.Contains(stderr, "--extender-live") {
		t.Errorf("without a flag: exit status %d, %s", status, stderr)
	}
	if run, _ := measure(t, 0, tiny("run", "--config", config, "--extender-mock", "1ms")...); run.Results[0].Scheduled != 40 || connections.Load() != 0 {
		t.Errorf("with the mock: %d connections, %+v", connections.Load(), run.Results[0].Figures)
	}
	if run, _ := measure(t, 0, tiny("run", "--config", config, "--extender-live")...); run.Results[0].Scheduled != 40 || connections.Load() == 0 {
		t.Errorf("live: %d connections, %+v", connections.Load(), run.Results[0].Figures)
	}
}

func TestNothingPrivateFromADumpIsWritten(t *testing.T) {
	const marker = "hunter2-marker"
	dump := write(t, "dump.yaml", strings.ReplaceAll(`
apiVersion: v1
kind: Node
metadata: {name: only, annotations: {note: MARKER}}
status: {allocatable: {cpu: "4", pods: "10"}}
---
apiVersion: v1
kind: Secret
metadata: {name: token, namespace: shop}
stringData: {password: MARKER}
---
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop, annotations: {note: MARKER}}
spec:
  nodeName: only
  containers: [{name: web, image: web, args: [MARKER], env: [{name: PASSWORD, value: MARKER}], resources: {requests: {cpu: "1"}}}]
`, "MARKER", marker))
	for _, command := range []string{"profile --budget 1ms", "verify"} {
		folder := t.TempDir()
		status, stdout, stderr := execute(t, append(strings.Fields(command), "--cluster", dump, "--pods", "5", "--out", folder)...)
		if status != 0 || !strings.Contains(stdout, "Insufficient cpu (NodeResourcesFit)") || strings.Contains(stdout+stderr, marker) {
			t.Errorf("exit status %d:\n%s%s", status, stdout, stderr)
		}
		err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content := []byte(read(t, filepath.Join(folder, name)))
			if unzipped, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
				content, _ = io.ReadAll(unzipped)
			}
			if bytes.Contains(content, []byte(marker)) {
				t.Errorf("%s has the marker", name)
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}
