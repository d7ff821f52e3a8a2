package workloads

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// An objectTemplate is a file that gives the text of an object for each index.
//
// text/template can neither be interrupted nor say where a piece of output came from. So an empty
// text, a mark, is put before every node of the parsed template: writing it lets the output count
// the work done, and note the place.
type objectTemplate struct {
	file *File
	// parsed is nil if the file has no actions.
	parsed *template.Template
	// marks are told apart by the address of their unused byte.
	marks map[*byte]mark

	// The rest is the state of the last render.
	output               []byte
	spans                []span
	bytesLeft, stepsLeft int
	byteLimit, stepLimit int
}

// A mark stands before one node of a template.
type mark struct {
	offset  int
	literal bool
	steps   int
}

// A span is the output from start on, up to the next span.
type span struct {
	mark
	start int
}

// templateName is in text/template's messages, where a path would be hard to tell from the rest.
const templateName = "object"

func newTemplate(file *File, plain bool) (*objectTemplate, error) {
	if len(file.Text) > maxObjectBytes {
		return nil, yamlfile.Errorf(file.Path, 1, "the file is over the limit of %d MiB for one object", maxObjectBytes>>20)
	}
	t := &objectTemplate{file: file, marks: map[*byte]mark{}}
	if plain || !strings.Contains(file.Text, "{{") {
		return t, nil
	}
	var err error
	if t.parsed, err = template.New(templateName).Funcs(templateFuncs(t.spend)).Parse(file.Text); err != nil {
		return nil, t.locate(err)
	}
	for _, defined := range t.parsed.Templates() {
		t.addMarks(defined.Root)
	}
	return t, nil
}

func (t *objectTemplate) isConstant() bool { return t.parsed == nil }

func (t *objectTemplate) addMarks(list *parse.ListNode) {
	// Unwinding deep recursion is slow, so a call counts for more.
	const stepsPerCall = 200
	if list == nil {
		return
	}
	var marked []parse.Node
	for _, node := range list.Nodes {
		m := mark{offset: int(node.Position()), steps: 1}
		switch node := node.(type) {
		case *parse.TextNode:
			m.literal = true
		case *parse.TemplateNode:
			m.steps = stepsPerCall
		case *parse.IfNode:
			t.markBranch(&node.BranchNode)
		case *parse.RangeNode:
			t.markBranch(&node.BranchNode)
		case *parse.WithNode:
			t.markBranch(&node.BranchNode)
		}
		marked = append(marked, t.newMark(m), node)
	}
	if len(marked) == 0 {
		// An empty loop takes time too.
		marked = append(marked, t.newMark(mark{offset: int(list.Position()), steps: 1}))
	}
	list.Nodes = marked
}

func (t *objectTemplate) markBranch(branch *parse.BranchNode) {
	t.addMarks(branch.List)
	t.addMarks(branch.ElseList)
}

func (t *objectTemplate) newMark(m mark) parse.Node {
	room := make([]byte, 1)
	t.marks[&room[0]] = m
	return &parse.TextNode{NodeType: parse.NodeText, Pos: parse.Pos(m.offset), Text: room[:0]}
}

// Write takes the template's output, marks included.
func (t *objectTemplate) Write(p []byte) (int, error) {
	if len(p) > 0 {
		t.output = append(t.output, p...)
		return len(p), t.spend(len(p))
	}
	if cap(p) > 0 {
		if m, ok := t.marks[&p[:1][0]]; ok {
			t.spans = append(t.spans, span{mark: m, start: len(t.output)})
			if t.stepsLeft -= m.steps; t.stepsLeft < 0 {
				return 0, t.overLimit(t.stepLimit, "steps")
			}
		}
	}
	return 0, nil
}

// spend counts bytes of text made, printed or not.
func (t *objectTemplate) spend(n int) error {
	if t.bytesLeft -= n; t.bytesLeft < 0 {
		return t.overLimit(t.byteLimit, "bytes")
	}
	return nil
}

func (t *objectTemplate) overLimit(limit int, unit string) error {
	return yamlfile.Errorf(t.file.Path, t.lineAt(len(t.output)),
		"the template goes past the limit of %s %s for each of this op's objects", commas(amount(limit)), unit)
}

// render returns the text of one of count objects. It is valid until the next call.
func (t *objectTemplate) render(data map[string]any, index, count int) ([]byte, error) {
	if t.isConstant() {
		return []byte(t.file.Text), nil
	}
	// With an equal share of the op's limits each, too much shows at the first object already.
	t.byteLimit = int(min(maxObjectBytes, MaxFileBytes/int64(count)))
	t.stepLimit = min(maxObjectSteps, maxOpSteps/count)
	t.output, t.spans, t.bytesLeft, t.stepsLeft = t.output[:0], t.spans[:0], t.byteLimit, t.stepLimit
	data["Index"], data["Count"] = index, count
	if err := t.parsed.Execute(t, data); err != nil {
		return nil, t.locate(err)
	}
	if bytes.Contains(t.output, []byte(noValue)) {
		if at := unsetValue.FindIndex(t.output); at != nil {
			return nil, yamlfile.Errorf(t.file.Path, t.lineAt(at[1]-1),
				"the template prints a value that is not set; expected one of .%s, or a new key in templateParams",
				strings.Join(slices.Sorted(maps.Keys(data)), ", ."))
		}
	}
	return t.output, nil
}

// noValue is what text/template prints for a missing key. Templates test for missing keys, so
// only printing one, outside a comment, is a fault.
const noValue = "<no value>"

var (
	unsetValue      = regexp.MustCompile(`(?m)^[^#\n]*` + noValue)
	templateMessage = regexp.MustCompile(`(?s)^template: ` + templateName + `:(\d+)(?::\d+)?: (?:executing ".*?" )?(.*)`)
)

// locate takes the line out of one of text/template's errors.
func (t *objectTemplate) locate(err error) error {
	if fault, ok := errors.AsType[*yamlfile.Error](err); ok {
		return fault
	}
	line, message := 1, err.Error()
	if parts := templateMessage.FindStringSubmatch(message); parts != nil {
		line, _ = strconv.Atoi(parts[1])
		message = parts[2]
	}
	var name string
	if _, err := fmt.Sscanf(message, "function %q not defined", &name); err == nil {
		message += "; " + yamlfile.Hint(name, slices.Collect(maps.Keys(templateFuncs(nil))))
	}
	return yamlfile.Errorf(t.file.Path, line, "in the template: %s", message)
}

// sourceLine returns the line of the template that gave a line of the last output.
func (t *objectTemplate) sourceLine(outputLine int) int {
	if t.isConstant() {
		return outputLine
	}
	rest := t.output
	for range outputLine - 1 {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	return t.lineAt(len(t.output) - len(bytes.TrimLeft(rest, " \t")))
}

// lineAt returns the line of the template that gave a byte of the last output.
func (t *objectTemplate) lineAt(outputOffset int) int {
	for _, s := range slices.Backward(t.spans) {
		if s.start > outputOffset {
			continue
		}
		if s.literal {
			s.offset += outputOffset - s.start
		}
		return yamlfile.LineAfter([]byte(t.file.Text[:min(s.offset, len(t.file.Text))]))
	}
	return 1
}
