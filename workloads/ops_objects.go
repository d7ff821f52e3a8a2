package workloads

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// The ops in this file create or update objects that need no waiting for.

func readCreateAny(r opReader) (planFunc, error) {
	return readCreate(r, r.template("templatePath", shape{}), 1, "templatePath")
}

func readCreatePodGroups(r opReader) (planFunc, error) {
	return readCreate(r, r.template("templatePath", shape{kind: podGroupKind}), 0, "templatePath", "namespace")
}

func readCreateClaims(r opReader) (planFunc, error) {
	from := r.file("templatePath", shape{kind: resourceClaimKind, ownVersion: true, plain: true})
	return readCreate(r, from, 0, "templatePath", "namespace")
}

func readCreate(r opReader, from *source, defaultCount amount, required ...string) (planFunc, error) {
	return readObjectsOp(r, from, defaultCount, required, func(namespace string) (Step, *Objects) {
		create := &Create{Namespace: namespace}
		return Step{Create: create}, &create.Objects
	})
}

func readUpdateAny(r opReader) (planFunc, error) {
	var model Update
	r.fields["updatePerSecond"] = yamlfile.Into(&model.PerSecond, smallInt)
	r.fields["subresources"] = yamlfile.Into(&model.Subresources, textList)
	from := r.file("templatePath", shape{exists: true})
	return readObjectsOp(r, from, 1, []string{"templatePath"}, func(namespace string) (Step, *Objects) {
		update := model
		update.Namespace = namespace
		return Step{Update: &update}, &update.Objects
	})
}

// readObjectsOp reads an op that has a count, a namespace and a file. NewStep returns its step,
// and where in that the objects go.
func readObjectsOp(r opReader, from *source, defaultCount amount, required []string, newStep func(namespace string) (Step, *Objects)) (planFunc, error) {
	count := r.count()
	count.value = defaultCount
	var namespace string
	err := r.decode(yamlfile.Fields{"namespace": yamlfile.Into(&namespace, namespaceName)}, required...)
	return func(b *builder) error {
		n, err := b.count(count, &b.objects)
		if err != nil {
			return err
		}
		if namespace != "" {
			b.useNamespace(namespace)
		}
		step, objects := newStep(namespace)
		b.add(step)
		return b.later(*from, n, storeIn(objects))
	}, err
}

func readCreateNamespaces(r opReader) (planFunc, error) {
	count := r.count()
	from := r.file("namespaceTemplatePath", shape{kind: namespaceKind, fallback: defaultNamespace, plain: true, anyName: true})
	var prefix string
	err := r.decode(yamlfile.Fields{"prefix": yamlfile.Into(&prefix, someNamespace)}, "prefix")
	return func(b *builder) error {
		n, err := b.count(count, &b.namespaces)
		if err != nil {
			return err
		}
		// Upstream leaves a namespace as it is if it exists already.
		names := slices.DeleteFunc(numbered(prefix, n), func(name string) bool { return b.known[name] })
		for _, name := range names {
			b.useNamespace(name)
		}
		create := &Create{Count: len(names)}
		b.add(Step{Create: create})
		return b.later(*from, len(names), func(copies Objects) error {
			for _, name := range names {
				var namespace corev1.Namespace
				if err := json.Unmarshal(copies.Items[0], &namespace); err != nil {
					return err
				}
				namespace.Name = name
				item, err := json.Marshal(&namespace)
				if err != nil {
					return err
				}
				create.Items = append(create.Items, item)
			}
			return nil
		})
	}, err
}

func readChurn(r opReader) (planFunc, error) {
	const defaultInterval = 500
	var model Churn
	var mode string
	var milliseconds int
	var refs []fileRef
	err := r.decode(yamlfile.Fields{
		"mode":                 yamlfile.Into(&mode, oneOf("create", "recreate")),
		"number":               yamlfile.Into(&model.Number, smallInt),
		"intervalMilliseconds": yamlfile.Into(&milliseconds, smallInt),
		"namespace":            yamlfile.Into(&model.Namespace, namespaceName),
		"templatePaths":        yamlfile.Into(&refs, nonEmpty(r.suite.fileRef)),
	}, "mode", "templatePaths")
	model.Recreate = mode == "recreate"
	model.Interval = time.Duration(cmp.Or(milliseconds, defaultInterval)) * time.Millisecond
	if err == nil && model.Recreate && model.Number == 0 {
		err = r.op.at.Errorf("expected a number above 0 with mode: recreate")
	}
	return func(b *builder) error {
		if _, err := b.objects.add(b.at, amount(model.Number)*amount(len(refs))); err != nil {
			return err
		}
		churn := model
		churn.Namespace = b.useNamespace(model.Namespace)
		churn.Items = make([]json.RawMessage, len(refs))
		for i, ref := range refs {
			b.laterOne(source{ref: ref, plain: true}, &churn.Items[i])
		}
		b.add(Step{Churn: &churn})
		return nil
	}, err
}
