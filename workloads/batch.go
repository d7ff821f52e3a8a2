package workloads

import (
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/sourcegraph/conc/iter"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// A source is where an op's objects come from.
type source struct {
	shape
	ref    fileRef
	params []templateParam
}

// A batch is the objects of one op, still to be made.
type batch struct {
	source
	count int
	data  map[string]any
	// setIndexData, if not nil, adds the data that depends on the object's index.
	setIndexData func(index int)
	// done takes the objects. The batches of a workload finish in the order they were queued.
	done     func(Objects) error
	template *objectTemplate
	// made is the kind of the first object.
	made schema.GroupVersionKind
}

func storeIn(dst *Objects) func(Objects) error {
	return func(objects Objects) error {
		*dst = objects
		return nil
	}
}

// later queues count objects to be made from a file and handed to done.
func (b *builder) later(from source, count int, done func(Objects) error) error {
	data, err := b.templateData(from.params)
	b.batches = append(b.batches, &batch{source: from, count: count, data: data, done: done})
	return err
}

// laterOne queues one object to be read from a plain file.
func (b *builder) laterOne(from source, dst *json.RawMessage) {
	b.batches = append(b.batches, &batch{source: from, count: 1, done: func(objects Objects) error {
		*dst = objects.Items[0]
		return nil
	}})
}

// probe reads the file and makes the first object, which shows most faults, and the kind.
func (b *batch) probe(s *suite, t *tallies) (err error) {
	file := &File{Path: "default " + b.kind.Kind, Text: b.fallback}
	if b.ref.path != "" || b.fallback == "" {
		if file, err = s.load(b.ref); err != nil {
			return err
		}
	}
	if b.template, err = newTemplate(file, b.plain); err != nil || b.count == 0 {
		return err
	}
	first, err := b.object(0)
	if err != nil {
		return err
	}
	if b.made = first.kind; b.anyName && int64(len(first.json))*int64(b.count) > MaxFileBytes {
		return b.ref.at.Errorf("%d copies of this object are over the limit of %d GiB", b.count, MaxFileBytes>>30)
	}
	// Only the file says whether createAny makes nodes or pods.
	if b.kind.Empty() && !b.exists {
		switch first.kind {
		case nodeKind:
			_, err = t.nodes.add(b.ref.at, amount(b.count))
		case podKind:
			_, err = t.pods.add(b.ref.at, amount(b.count))
		}
	}
	return err
}

func (b *batch) renderText(index int) ([]byte, error) {
	if b.setIndexData != nil {
		b.setIndexData(index)
	}
	return b.template.render(b.data, index, b.count)
}

// object makes object i. An error has its line in the template, not in the template's output.
func (b *batch) object(i int) (object, error) {
	text, err := b.renderText(i)
	if err != nil {
		return object{}, err
	}
	made, err := b.decode(b.template.file.Path, text)
	if fault, ok := errors.AsType[*yamlfile.Error](err); ok {
		fault.Line = b.template.sourceLine(fault.Line)
	}
	return made, err
}

// render makes all the objects and hands them over.
func (b *batch) render() error {
	texts, which, err := b.distinctTexts()
	if err != nil {
		return err
	}
	// Decoding costs far more than rendering, so it is done once a text, and on every core.
	var failed atomic.Bool
	objects := iter.Map(texts, func(text *string) object {
		if failed.Load() {
			return object{}
		}
		made, err := b.decode(b.template.file.Path, []byte(*text))
		if err != nil {
			failed.Store(true)
		}
		return made
	})

	result := Objects{Count: b.count}
	taken := map[objectName]bool{}
	for i := range b.count {
		made := objects[which[i%len(which)]]
		if made.json == nil {
			// Going through them in order finds the first fault, whichever core met one first.
			if made, err = b.object(i); err != nil {
				return err
			}
		}
		if made.name != "" && !b.exists && !b.anyName {
			if taken[made.objectName] {
				return b.ref.at.Errorf("%s would give the name %q to more than one of %d objects; "+
					"expected metadata.generateName, or {{.Index}} in the name", b.ref.path, made.name, b.count)
			}
			taken[made.objectName] = true
		}
		if i == 0 || len(texts) > 1 {
			result.Items = append(result.Items, made.json)
		}
	}
	return b.done(result)
}

// distinctTexts renders the template for each index. Object i has texts[which[i%len(which)]].
func (b *batch) distinctTexts() (texts []string, which []int, err error) {
	renders := b.count
	if b.template.isConstant() {
		renders = min(renders, 1)
	}
	seen := map[string]int{}
	for i := range renders {
		text, err := b.renderText(i)
		if err != nil {
			return nil, nil, err
		}
		id, ok := seen[string(text)]
		if !ok {
			id = len(texts)
			texts = append(texts, string(text))
			seen[texts[id]] = id
		}
		which = append(which, id)
	}
	return texts, which, nil
}
