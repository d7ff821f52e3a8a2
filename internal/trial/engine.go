package trial

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/cyclebench/cyclebench/internal/api"
	"github.com/cyclebench/cyclebench/internal/seam"
)

func newEngine(server *api.Connection) (api.Engine, error) {
	if server == nil {
		return api.NewMemory(), nil
	}
	return api.Dial(*server)
}

// kubeConfig is what plugins get from KubeConfig(). Without a server, its first use skips the trial.
func (t *trial) kubeConfig() *rest.Config {
	if config := t.engine.Config(); config != nil {
		return config
	}
	return &rest.Config{Host: "http://memory.invalid", Transport: noServer(t.fail)}
}

type noServer context.CancelCauseFunc

func (fail noServer) RoundTrip(*http.Request) (*http.Response, error) {
	err := seam.Unsupported("a plugin makes its own client from KubeConfig(), which needs --engine apiserver")
	fail(err)
	return nil, err
}

// A batch makes calls to the engine, as many at once as is worth it, and in order if that is one.
type batch struct {
	group  errgroup.Group
	serial bool
	fail   context.CancelCauseFunc
}

func (t *trial) newBatch() *batch {
	b := &batch{serial: t.engine.Callers() == 1, fail: t.fail}
	b.group.SetLimit(t.engine.Callers())
	return b
}

// do may return before the call has been made. An error of the call ends the trial.
func (b *batch) do(call func() error) error {
	if b.serial {
		return call()
	}
	b.group.Go(func() error {
		err := call()
		if err != nil {
			b.fail(err)
		}
		return err
	})
	return nil
}

func (b *batch) wait() error { return b.group.Wait() }

// isSilent reports whether nothing is likely to be on its way from the API server.
func (t *trial) isSilent() bool { return t.engine.Silence() > 500*time.Millisecond }
