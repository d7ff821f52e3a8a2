package api

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// traffic watches what goes between this process and a server.
type traffic struct {
	requests atomic.Int64
	// last is when something last came back, in nanoseconds since start.
	last  atomic.Int64
	start time.Time
	// paused is held to keep events from the informers.
	paused sync.RWMutex
	// onNotFound, if not nil, gets the path of each list or watch that the server answers with 404.
	onNotFound func(path string)
}

func (t *traffic) note() { t.last.Store(int64(time.Since(t.start))) }

func (t *traffic) Silence() time.Duration {
	if t.requests.Load() > 0 {
		return 0
	}
	return time.Since(t.start) - time.Duration(t.last.Load())
}

func (t *traffic) Pause() (resume func()) {
	t.paused.Lock()
	return t.paused.Unlock
}

func (t *traffic) wrap(next http.RoundTripper) http.RoundTripper {
	return watchedTransport{traffic: t, next: next, isPausable: true}
}

// wrapUnpausable is for a plugin's own clients. A plugin may start an informer during a cycle, and
// wait for it to sync: pausing that informer would deadlock.
func (t *traffic) wrapUnpausable(next http.RoundTripper) http.RoundTripper {
	return watchedTransport{traffic: t, next: next}
}

type watchedTransport struct {
	*traffic
	next       http.RoundTripper
	isPausable bool
}

func (w watchedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	w.requests.Add(1)
	defer w.requests.Add(-1)
	defer w.note()
	response, err := w.next.RoundTrip(request)
	if err == nil && strings.Contains(request.URL.RawQuery, "watch=true") {
		response.Body = eventStream{response.Body, w}
	}
	if err == nil && response.StatusCode == http.StatusNotFound && w.onNotFound != nil && isListOrWatch(request) {
		w.onNotFound(request.URL.Path)
	}
	return response, err
}

// isListOrWatch recognizes an informer's requests.
func isListOrWatch(request *http.Request) bool {
	return request.URL.Query().Has("watch") || request.URL.Query().Has("limit")
}

type eventStream struct {
	io.ReadCloser
	transport watchedTransport
}

func (s eventStream) Read(into []byte) (int, error) {
	n, err := s.ReadCloser.Read(into)
	if s.transport.isPausable {
		s.transport.paused.RLock()
		defer s.transport.paused.RUnlock()
	}
	s.transport.note()
	return n, err
}
