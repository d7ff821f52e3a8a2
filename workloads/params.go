package workloads

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// A paramRef is a "$name" in an op. The zero value refers to nothing.
type paramRef struct {
	at   yamlfile.Node
	name string
}

func (c *testCase) paramRef(n yamlfile.Node) (paramRef, error) {
	text, err := n.Text()
	if err == nil && text == "" {
		return paramRef{}, nil
	}
	name, ok := strings.CutPrefix(text, "$")
	if !ok || name == "" {
		return paramRef{}, n.Expected(`a parameter such as "$count"`)
	}
	c.uses[name] = true
	return paramRef{at: n, name: name}, nil
}

func (v *variant) param(name string) (yamlfile.Node, bool) {
	for _, param := range v.params {
		if param.Name() == name {
			return param, true
		}
	}
	return yamlfile.Node{}, false
}

func (v *variant) paramNames() []string {
	names := make([]string, len(v.params))
	for i, param := range v.params {
		names[i] = param.Name()
	}
	return names
}

// A scope gives parameters their values: the caller's, or else the variant's.
type scope struct {
	variant   *variant
	overrides map[string]string
	// derived has the parameters that earlier ops have computed.
	derived map[string]int
}

func (s scope) has(name string) bool {
	_, overridden := s.overrides[name]
	_, defined := s.variant.param(name)
	_, derived := s.derived[name]
	return overridden || defined || derived
}

// lookUp reads the value of a parameter.
func (s scope) lookUp[T any](ref paramRef, read func(yamlfile.Node) (T, error)) (value T, err error) {
	if number, ok := s.derived[ref.name]; ok {
		if value, err = parseInline(strconv.Itoa(number), read); err != nil {
			err = ref.at.Errorf("$%s: %w", ref.name, err)
		}
		return value, err
	}
	if text, ok := s.overrides[ref.name]; ok {
		if value, err = parseInline(text, read); err != nil {
			err = ref.at.Errorf("--param %s=%s: %w", ref.name, text, err)
		}
		return value, err
	}
	if n, ok := s.variant.param(ref.name); ok {
		return read(n)
	}
	err = ref.at.Errorf("$%s is not among the params of workload %q; %s",
		ref.name, s.variant.name, yamlfile.Hint(ref.name, s.variant.paramNames()))
	if s.variant.upstreamMinor != 0 {
		// The user cannot mend that file, so its slip must not stop the other workloads.
		err = &skipError{"upstream's file leaves $" + ref.name + " undefined; --param can set it"}
	}
	return value, err
}

// parseInline reads YAML that has no file of its own, so its errors have no place.
func parseInline[T any](text string, read func(yamlfile.Node) (T, error)) (value T, err error) {
	docs, err := yamlfile.ParseAll("", []byte(text))
	if err == nil {
		value, err = read(append(docs, yamlfile.Node{})[0])
	}
	if fault, ok := errors.AsType[*yamlfile.Error](err); ok {
		err = fault.Err
	}
	return value, err
}

// A setting is a field x together with xParam, which overrides it.
type setting[T any] struct {
	value T
	param paramRef
	read  func(yamlfile.Node) (T, error)
}

// newSetting adds a setting's two fields to those that the op may have.
func (r opReader) newSetting[T any](name string, read func(yamlfile.Node) (T, error)) *setting[T] {
	s := &setting[T]{read: read}
	r.fields[name] = yamlfile.Into(&s.value, read)
	r.fields[name+"Param"] = yamlfile.Into(&s.param, r.paramRef)
	return s
}

func (s *setting[T]) get(in scope) (T, error) {
	if s.param.name == "" {
		return s.value, nil
	}
	return in.lookUp(s.param, s.read)
}

// A templateParam is a value for a template: a literal, "$name", or "$name|default".
type templateParam struct {
	key      string
	param    paramRef
	value    any
	hasValue bool
}

func (c *testCase) readTemplateParams(n yamlfile.Node) ([]templateParam, error) {
	entries, err := n.Entries()
	if err != nil {
		return nil, err
	}
	params := make([]templateParam, len(entries))
	for i, entry := range entries {
		if params[i], err = c.readTemplateParam(entry); err != nil {
			return nil, err
		}
	}
	return params, nil
}

func (c *testCase) readTemplateParam(n yamlfile.Node) (p templateParam, err error) {
	p = templateParam{key: n.Name(), hasValue: true}
	text, _ := n.Text()
	if !strings.HasPrefix(text, "$") {
		p.value, err = n.Value()
		return p, err
	}
	var fallback string
	p.param.at = n
	if p.param.name, fallback, p.hasValue = strings.Cut(text[1:], "|"); p.param.name == "" {
		return p, n.Expected(`"$name" or "$name|default"`)
	}
	if p.value, err = parseInline(fallback, yamlfile.Node.Value); err != nil {
		return p, n.Errorf("the default of $%s: %w", p.param.name, err)
	}
	c.uses[p.param.name] = true
	return p, nil
}

// newInlineSetting adds a field whose value may also be "$name" or "$name|default". The function
// that it returns gives the value, which is T's zero value if the op lacks the field.
func (r opReader) newInlineSetting[T any](name string, read func(yamlfile.Node) (T, error)) func(scope) (T, error) {
	var value T
	var reference templateParam
	r.fields[name] = func(n yamlfile.Node) (err error) {
		if reference, err = r.readTemplateParam(n); err != nil {
			return err
		}
		text, _ := n.Text()
		if reference.param.name == "" {
			value, err = read(n)
		} else if _, fallback, _ := strings.Cut(text, "|"); fallback != "" {
			if value, err = parseInline(fallback, read); err != nil {
				return n.Errorf("the default of $%s: %w", reference.param.name, err)
			}
		}
		return err
	}
	return func(s scope) (T, error) {
		if s.overridesDefault(reference) {
			return s.lookUp(reference.param, read)
		}
		return value, nil
	}
}

// overridesDefault reports whether p takes its value from a parameter.
func (s scope) overridesDefault(p templateParam) bool {
	return p.param.name != "" && (s.has(p.param.name) || !p.hasValue)
}

// templateData returns the values of params by key.
func (s scope) templateData(params []templateParam) (map[string]any, error) {
	data := make(map[string]any, len(params))
	for _, p := range params {
		data[p.key] = p.value
		if s.overridesDefault(p) {
			var err error
			if data[p.key], err = s.lookUp(p.param, yamlfile.Node.Value); err != nil {
				return nil, err
			}
		}
	}
	return data, nil
}

// checkUnused refuses a parameter that no op refers to, as it is most likely a slip.
func (e Entry) checkUnused() error {
	uses := e.testCase.uses
	for _, param := range e.variant.params {
		if !uses[param.Name()] {
			return param.Errorf("%q is unused: it is not among the $params of the ops; %s",
				param.Name(), yamlfile.Hint(param.Name(), slices.Collect(maps.Keys(uses))))
		}
	}
	return nil
}
