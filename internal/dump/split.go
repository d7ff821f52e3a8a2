package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
)

// A piece is one object's stretch of a file. Dumps run to gigabytes, and a parser's tree takes
// many times the room of its text, so a file is cut up first and parsed a piece at a time.
type piece struct {
	text   []byte
	offset int
	isYAML bool
	// kind is the object's own, if known yet, or else what its list holds.
	kind string
}

// listKeys are the fields that hold objects: a List's, and those of kube-scheduler-simulator's export.
var listKeys = map[string]string{
	"items": "", "nodes": "Node", "pods": "Pod", "namespaces": "Namespace", "pvs": "PersistentVolume",
	"pvcs": "PersistentVolumeClaim", "storageClasses": "StorageClass", "priorityClasses": "PriorityClass",
}

const configKey = "schedulerConfig"

// blankLogs hides the container logs that `kubectl cluster-info dump` prints between its lists.
func blankLogs(text []byte) {
	for {
		start := bytes.Index(text, []byte("\n==== START logs for "))
		if start < 0 {
			return
		}
		text = text[start:]
		end := len(text)
		if at := bytes.Index(text, []byte("==== END logs for ")); at >= 0 {
			line, _, _ := bytes.Cut(text[at:], []byte("\n"))
			end = at + len(line)
		}
		for i, b := range text[:end] {
			if b != '\n' {
				text[i] = ' '
			}
		}
		text = text[end:]
	}
}

func (f *file) split() ([]piece, error) {
	blankLogs(f.text)
	if start := bytes.TrimSpace(f.text); len(start) > 0 && (start[0] == '{' || start[0] == '[') {
		return f.splitJSON()
	}
	return f.splitYAML()
}

type jsonSplitter struct {
	*json.Decoder
	text   []byte
	pieces []piece
}

func (f *file) splitJSON() ([]piece, error) {
	s := &jsonSplitter{Decoder: json.NewDecoder(bytes.NewReader(f.text)), text: f.text}
	for {
		start := s.next()
		opening, err := s.Token()
		switch {
		case errors.Is(err, io.EOF):
			return s.pieces, nil
		case opening == json.Delim('['):
			err = s.elements("")
		case opening == json.Delim('{'):
			err = s.document(start)
		case err == nil:
			err = errors.New("expected an object")
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, f.errorf(len(f.text), "invalid JSON: the file ends in the middle of an object")
		} else if err != nil {
			return nil, f.errorf(s.next(), "invalid JSON in the value that starts here: %w", err)
		}
	}
}

// next is where the next value starts.
func (s *jsonSplitter) next() int {
	return len(s.text) - len(bytes.TrimLeft(s.text[s.InputOffset():], " \t\n,:"))
}

func (s *jsonSplitter) document(start int) error {
	first, isList, kind, apiVersion := len(s.pieces), false, "", ""
	for s.More() {
		token, err := s.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		itemKind, holdsObjects := listKeys[key]
		isList = isList || holdsObjects
		switch at := s.next(); {
		case holdsObjects && bytes.HasPrefix(s.text[at:], []byte("[")):
			if _, err = s.Token(); err == nil {
				err = s.elements(itemKind)
			}
		case key == configKey:
			err = s.element(configKey)
		case key == "kind":
			err = s.Decode(&kind)
		case key == "apiVersion":
			err = s.Decode(&apiVersion)
		default:
			err = s.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if _, err := s.Token(); err != nil {
		return err
	}
	if !isList {
		s.pieces = append(s.pieces, piece{text: s.text[start:s.InputOffset()], offset: start, kind: kindOf(kind, apiVersion)})
	}
	inherit(s.pieces[first:], kind)
	return nil
}

func (s *jsonSplitter) elements(kind string) error {
	for s.More() {
		if err := s.element(kind); err != nil {
			return err
		}
	}
	_, err := s.Token()
	return err
}

func (s *jsonSplitter) element(kind string) error {
	start, own := s.next(), struct{ Kind, APIVersion string }{}
	if err := s.Decode(&own); err != nil {
		return err
	}
	if kind == "" {
		kind = kindOf(own.Kind, own.APIVersion)
	}
	s.pieces = append(s.pieces, piece{text: s.text[start:s.InputOffset()], offset: start, kind: kind})
	return nil
}

// inherit gives the items of a PodList, which do not say what they are, the kind Pod.
func inherit(items []piece, listKind string) {
	for i := range items {
		if items[i].kind == "" {
			items[i].kind = strings.TrimSuffix(listKind, "List")
		}
	}
}

var kindLine = regexp.MustCompile(`^["']?(?i:kind)["']? *: +["']?(\w+)`)

// splitYAML cuts at each document and, in the layout that kubectl prints, at each of a list's items.
func (f *file) splitYAML() (pieces []piece, err error) {
	var (
		documentStart, firstItem, offset int
		kind                             string
		inItems, hadItems                bool
		// dash is how the lines that start an item begin.
		dash []byte
	)
	endItem := func() {
		if dash != nil {
			last := &pieces[len(pieces)-1]
			last.text = f.text[last.offset:offset]
		}
	}
	endDocument := func() {
		if endItem(); !hadItems {
			pieces = append(pieces, piece{text: f.text[documentStart:offset], offset: documentStart, isYAML: true})
		}
		if hadItems && kind == "" && err == nil {
			err = f.errorf(offset, "the list has no kind, which kubectl prints last: the file has been cut short")
		}
		inherit(pieces[firstItem:], kind)
		documentStart, firstItem, kind, inItems, hadItems, dash = offset, len(pieces), "", false, false, nil
	}
	for line := range bytes.Lines(f.text) {
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		switch {
		case len(content) == 0 || content[0] == '\n' || content[0] == '#':
		case indent == 0 && bytes.HasPrefix(line, []byte("---")):
			endDocument()
		case inItems && (dash == nil && content[0] == '-' || dash != nil && bytes.HasPrefix(line, dash)):
			endItem()
			pieces = append(pieces, piece{offset: offset, isYAML: true})
			dash, hadItems = line[:indent+1], true
		case indent == 0 || dash == nil:
			endItem()
			dash, inItems = nil, string(bytes.TrimRight(line, " \n")) == "items:"
			if found := kindLine.FindSubmatch(line); found != nil {
				kind = string(found[1])
			}
		}
		offset += len(line)
	}
	endDocument()
	return pieces, err
}
