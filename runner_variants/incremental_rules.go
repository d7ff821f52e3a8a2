package runner_variants

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	corelisters "k8s.io/client-go/listers/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
)

// affinityRules are InterPodAffinity's, whose state is plain counts: AddPod and RemovePod keep it exact.
type affinityRules struct{ namespaces corelisters.NamespaceLister }

func (affinityRules) wants(pod *v1.Pod) bool {
	return len(fwk.GetPodAffinityTerms(pod.Spec.Affinity))+len(fwk.GetPodAntiAffinityTerms(pod.Spec.Affinity)) > 0
}

func (r affinityRules) classify(pod *v1.Pod, j *journal) (class, bool) {
	near, apart := fwk.GetPodAffinityTerms(pod.Spec.Affinity), fwk.GetPodAntiAffinityTerms(pod.Spec.Affinity)
	read := v1.Pod{
		// The annotations carry the versions of the namespaces whose labels the state has baked in.
		Namespace: pod.Namespace, Labels: map[string]string{}, Annotations: map[string]string{},
		// PreFilter parses the preferred terms too, and rejects a pod whose are invalid.
		Spec: v1.PodSpec{Affinity: &v1.Affinity{PodAffinity: pod.Spec.Affinity.PodAffinity, PodAntiAffinity: pod.Spec.Affinity.PodAntiAffinity}},
	}
	// A label matters if a running pod is repelled by it, or if it lets the pod satisfy its own affinity.
	for key, value := range pod.Labels {
		if j.repelling.Has(key) || slices.ContainsFunc(near, func(term v1.PodAffinityTerm) bool { return selectsOn(term.LabelSelector, key) }) {
			read.Labels[key] = value
		}
	}
	own, err := r.namespaces.Get(pod.Namespace)
	namespaces := []*v1.Namespace{own}
	if err == nil && slices.ContainsFunc(slices.Concat(near, apart), func(term v1.PodAffinityTerm) bool { return term.NamespaceSelector != nil }) {
		namespaces, err = r.namespaces.List(labels.Everything())
	}
	if err != nil {
		return class{}, false
	}
	for _, namespace := range namespaces {
		read.Annotations[namespace.Name] = namespace.ResourceVersion
	}
	return classOf(&read)
}

func selectsOn(selector *metav1.LabelSelector, key string) bool {
	if selector == nil {
		return false
	}
	_, byValue := selector.MatchLabels[key]
	return byValue || slices.ContainsFunc(selector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool { return r.Key == key })
}

func (affinityRules) counts(*v1.Pod) bool { return true }

func (affinityRules) repair(*carried, []change, func(change) bool, *journal) bool { return true }

// spreadRules are PodTopologySpread's. Its AddPod and RemovePod keep each domain's count exact, but
// track only the two emptiest domains, which is right only while all changes are on one node.
// Adding and removing a pod in every domain has the plugin look at each count again.
type spreadRules struct{}

// maxDomains keeps that repair far cheaper than PreFilter.
const maxDomains = 64

func hardConstraints(pod *v1.Pod) []v1.TopologySpreadConstraint {
	return slices.DeleteFunc(slices.Clone(pod.Spec.TopologySpreadConstraints), func(c v1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable != v1.DoNotSchedule
	})
}

// wants leaves out pods for which a node's labels alone do not say whether it counts, and empty
// selectors, which PreFilter and AddPod read differently.
func (spreadRules) wants(pod *v1.Pod) bool {
	constraints := hardConstraints(pod)
	choosesNodes := len(pod.Spec.NodeSelector) > 0 || pod.Spec.Affinity != nil && pod.Spec.Affinity.NodeAffinity != nil &&
		pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil
	return len(constraints) > 0 && !choosesNodes && !slices.ContainsFunc(constraints, func(c v1.TopologySpreadConstraint) bool {
		return c.TopologyKey == v1.LabelHostname || c.NodeTaintsPolicy != nil && *c.NodeTaintsPolicy == v1.NodeInclusionPolicyHonor ||
			c.LabelSelector == nil || len(c.LabelSelector.MatchLabels)+len(c.LabelSelector.MatchExpressions) == 0
	})
}

func (spreadRules) classify(pod *v1.Pod, _ *journal) (class, bool) {
	read := v1.Pod{
		Namespace: pod.Namespace, Labels: map[string]string{},
		Spec: v1.PodSpec{TopologySpreadConstraints: hardConstraints(pod)},
	}
	for _, constraint := range read.Spec.TopologySpreadConstraints {
		for _, key := range constraint.MatchLabelKeys {
			if value, ok := pod.Labels[key]; ok {
				read.Labels[key] = value
			}
		}
	}
	return classOf(&read)
}

func (spreadRules) counts(existing *v1.Pod) bool { return existing.DeletionTimestamp == nil }

func (spreadRules) repair(c *carried, applied []change, apply func(change) bool, j *journal) bool {
	constraints := hardConstraints(c.pod)
	if c.domains == nil {
		c.domains = oneNodePerDomain(constraints, j.nodes)
	}
	if len(c.domains) > maxDomains {
		return false
	}
	// A constraint whose counts changed needs a pod that it selects, and one of the changes has that.
	for _, constraint := range constraints {
		selector, err := metav1.LabelSelectorAsSelector(constraint.LabelSelector)
		if err != nil {
			return false
		}
		for _, key := range constraint.MatchLabelKeys {
			if value, ok := c.pod.Labels[key]; ok {
				same, _ := labels.SelectorFromValidatedSet(labels.Set{key: value}).Requirements()
				selector = selector.Add(same...)
			}
		}
		i := slices.IndexFunc(applied, func(made change) bool {
			return made.pod.GetPod().Namespace == c.pod.Namespace && selector.Matches(labels.Set(made.pod.GetPod().Labels))
		})
		if i < 0 {
			continue
		}
		for _, slot := range c.domains {
			if !apply(change{applied[i].pod, slot, true}) || !apply(change{applied[i].pod, slot, false}) {
				return false
			}
		}
	}
	return true
}

// oneNodePerDomain chooses among the nodes that have every topology key, as only those count.
// It stops once there are too many.
func oneNodePerDomain(constraints []v1.TopologySpreadConstraint, nodes []seenNode) []int {
	type domain struct{ key, value string }
	slots, covered := []int{}, map[domain]bool{}
	for slot := 0; slot < len(nodes) && len(slots) <= maxDomains; slot++ {
		nodeLabels := labels.Set(nodes[slot].node.Labels)
		if slices.ContainsFunc(constraints, func(c v1.TopologySpreadConstraint) bool { return !nodeLabels.Has(c.TopologyKey) }) {
			continue
		}
		before := len(covered)
		for _, constraint := range constraints {
			covered[domain{constraint.TopologyKey, nodeLabels[constraint.TopologyKey]}] = true
		}
		if len(covered) > before {
			slots = append(slots, slot)
		}
	}
	return slots
}
