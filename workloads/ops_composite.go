package workloads

import (
	"fmt"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// maxTreeDepth is the most levels that the API allows in a tree of pod groups, the leaves included.
const maxTreeDepth = 5

// A compositeOp is a createCompositePodGroups op. It makes the inner levels of some trees, whose
// leaves a later createPodGroups makes.
type compositeOp struct {
	namespace string
	depth     int
	template  *source
	// compositeFanOut is the number of children above the last inner level, and podGroupFanOut on it.
	rootCount, compositeFanOut, podGroupFanOut *setting[int]
}

func readCreateCompositePodGroups(r opReader) (planFunc, error) {
	const compositeField = "childrenCompositePodGroupsPerCPG"
	op := &compositeOp{
		template:        r.template("templatePath", shape{kind: compositePodGroupKind}),
		rootCount:       r.newSetting("rootCount", smallInt),
		compositeFanOut: r.newSetting(compositeField, smallInt),
		podGroupFanOut:  r.newSetting("childrenPodGroupsPerCPG", smallInt),
	}
	err := r.decode(yamlfile.Fields{
		"namespace": yamlfile.Into(&op.namespace, someNamespace),
		"depth":     yamlfile.Into(&op.depth, smallInt),
	}, "templatePath", "namespace", "depth")
	switch {
	case err != nil:
	case op.depth < 2 || op.depth > maxTreeDepth:
		err = r.op.at.Field("depth").Expected(fmt.Sprintf("a depth from 2 to %d", maxTreeDepth))
	case op.depth == 2 && (op.compositeFanOut.value != 0 || op.compositeFanOut.param.name != ""):
		err = r.op.at.Errorf("expected no %s at depth 2, where the children of a root are pod groups", compositeField)
	}
	return op.plan, err
}

func getPositive(b *builder, s *setting[int], fieldName string) (int, error) {
	value, err := s.get(b.scope)
	if err == nil && value < 1 {
		err = b.at.Errorf("expected %s to be 1 or more, found %d", fieldName, value)
	}
	return value, err
}

func (op *compositeOp) plan(b *builder) error {
	rootCount, err := getPositive(b, op.rootCount, "rootCount")
	if err != nil {
		return err
	}
	create := &Create{Namespace: b.useNamespace(op.namespace)}
	b.add(Step{Create: create})
	groupCount, parentFanOut := amount(rootCount), 0
	for level := 1; level < op.depth; level++ {
		childCount, err := getPositive(b, op.podGroupFanOut, "childrenPodGroupsPerCPG")
		if err == nil && level < op.depth-1 {
			childCount, err = getPositive(b, op.compositeFanOut, "childrenCompositePodGroupsPerCPG")
		}
		if err == nil {
			err = op.planLevel(b, create, treeLevel{level, groupCount, parentFanOut, childCount})
		}
		if err != nil {
			return err
		}
		groupCount, parentFanOut = groupCount*amount(childCount), childCount
	}
	for name, value := range map[string]int{"podGroupsCount": int(groupCount), "parentLevel": op.depth - 1} {
		_, isOverridden := b.overrides[name]
		if _, isDefined := b.variant.param(name); isDefined || isOverridden {
			return b.at.Errorf("createCompositePodGroups computes $%s; expected no parameter of that name", name)
		}
		b.derived[name] = value
	}
	return nil
}

// A treeLevel is one inner level of all the trees. The roots are at number 1, and have no parentFanOut.
type treeLevel struct {
	number                   int
	groupCount               amount
	parentFanOut, childCount int
}

func (op *compositeOp) planLevel(b *builder, create *Create, level treeLevel) error {
	count, err := b.objects.add(b.at, level.groupCount)
	if err != nil {
		return err
	}
	if err := b.later(*op.template, count, func(groups Objects) error {
		for i := range groups.Count {
			create.Items = append(create.Items, groups.Items[i%len(groups.Items)])
		}
		create.Count = len(create.Items)
		return nil
	}); err != nil {
		return err
	}
	queued := b.batches[len(b.batches)-1]
	queued.data["Level"], queued.data["ChildrenCount"] = level.number, level.childCount
	if level.number > 1 {
		queued.data["ParentLevel"] = level.number - 1
		queued.setIndexData = func(index int) { queued.data["ParentIndex"] = index / level.parentFanOut }
	}
	return nil
}
