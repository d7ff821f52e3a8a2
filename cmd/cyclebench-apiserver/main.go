// Cyclebench-apiserver is the control plane of cyclebench's apiserver engine: kube-apiserver, etcd
// and the controllers that scheduler_perf runs. Cyclebench starts one for each trial, and builds
// it if it is not beside the cyclebench binary. It has no use on its own.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/cyclebench/cyclebench/internal/apiserver"
	"github.com/cyclebench/cyclebench/internal/gotool"
)

func main() {
	if len(os.Args) != 2 || os.Args[1] != apiserver.Protocol {
		fmt.Fprintf(os.Stderr, "This is the control plane for 'cyclebench --engine apiserver', which starts it. It speaks %s.\n", apiserver.Protocol)
		os.Exit(2)
	}
	// A write to a parent that is gone must not end the process before its folder is removed.
	signal.Ignore(syscall.SIGPIPE)
	input := bufio.NewReader(os.Stdin)
	var request apiserver.Request
	if err := json.NewDecoder(input).Decode(&request); err != nil {
		os.Exit(1)
	}
	go func() {
		answer := apiserver.Answer{Kubernetes: gotool.Version(gotool.Kubernetes)}
		var err error
		answer.Connection, err = serve(context.Background(), request)
		if err != nil && !errors.As(err, &answer.Unserved) {
			answer.Error = err.Error()
		}
		// A parent that cannot read this is gone, which the input shows.
		_ = json.NewEncoder(os.Stdout).Encode(answer)
	}()
	// The parent kills this process when it is done with it, so the input ends only if the parent has died.
	_, _ = io.Copy(io.Discard, input)
	// etcd may make another file meanwhile.
	const attempts = 10
	for range attempts {
		if os.RemoveAll(request.Dir) == nil {
			return
		}
	}
}
