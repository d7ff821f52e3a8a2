// Package extender stands in for a scheduler configuration's extenders.
package extender

import (
	"encoding/json"
	"net"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
)

const filterVerb, prioritizeVerb, preemptVerb, bindVerb = "filter", "prioritize", "preempt", "bind"

// A Mock answers extender calls over HTTP on loopback. It accepts every node and victim, and
// gives every node the same score.
type Mock struct {
	URL    string
	server *http.Server
}

// StartMock starts a mock that takes latency over each answer.
func StartMock(latency time.Duration) (*Mock, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	verbs := http.NewServeMux()
	verbs.Handle("POST /"+filterVerb, answer(latency, filter))
	verbs.Handle("POST /"+prioritizeVerb, answer(latency, prioritize))
	verbs.Handle("POST /"+preemptVerb, answer(latency, preempt))
	verbs.Handle("POST /"+bindVerb, answer(latency, func(extenderv1.ExtenderBindingArgs) (bound extenderv1.ExtenderBindingResult) { return bound }))
	mock := &Mock{URL: "http://" + listener.Addr().String(), server: &http.Server{Handler: verbs, ReadHeaderTimeout: time.Minute}}
	// Serve returns when Close is called.
	go func() { _ = mock.server.Serve(listener) }()
	return mock, nil
}

// Close stops the mock.
func (m *Mock) Close() { _ = m.server.Close() }

// Redirect points an extender at the mock with this URL, for the verbs that it has.
func Redirect(extender *config.Extender, url string) {
	extender.URLPrefix, extender.EnableHTTPS, extender.TLSConfig = url, false, nil
	for verb, own := range map[string]*string{
		filterVerb: &extender.FilterVerb, prioritizeVerb: &extender.PrioritizeVerb, preemptVerb: &extender.PreemptVerb, bindVerb: &extender.BindVerb,
	} {
		if *own != "" {
			*own = verb
		}
	}
}

func answer[Request, Reply any](latency time.Duration, reply func(Request) Reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		due := time.Now().Add(latency)
		var request Request
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		result := reply(request)
		time.Sleep(time.Until(due))
		// If the scheduler has hung up, there is nobody to tell.
		_ = json.NewEncoder(w).Encode(result)
	}
}

// offered is the nodes of a filter call, left encoded since they go back unchanged.
type offered struct {
	Nodes     json.RawMessage `json:",omitempty"`
	NodeNames json.RawMessage `json:",omitempty"`
}

func filter(nodes offered) offered { return nodes }

type named struct {
	Nodes     metav1.PartialObjectMetadataList
	NodeNames []string
}

func prioritize(nodes named) (scores extenderv1.HostPriorityList) {
	for _, node := range nodes.Nodes.Items {
		nodes.NodeNames = append(nodes.NodeNames, node.Name)
	}
	for _, name := range nodes.NodeNames {
		scores = append(scores, extenderv1.HostPriority{Host: name})
	}
	return scores
}

func preempt(args extenderv1.ExtenderPreemptionArgs) extenderv1.ExtenderPreemptionResult {
	accepted := args.NodeNameToMetaVictims
	if accepted == nil {
		accepted = map[string]*extenderv1.MetaVictims{}
	}
	for node, victims := range args.NodeNameToVictims {
		accepted[node] = &extenderv1.MetaVictims{NumPDBViolations: victims.NumPDBViolations}
		for _, pod := range victims.Pods {
			accepted[node].Pods = append(accepted[node].Pods, &extenderv1.MetaPod{UID: string(pod.UID)})
		}
	}
	return extenderv1.ExtenderPreemptionResult{NodeNameToMetaVictims: accepted}
}
