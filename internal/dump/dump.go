// Package dump reads a real cluster's objects from the files that people have: kubectl's output,
// a support bundle, or kube-scheduler-simulator's export. It keeps only what a scheduler reads,
// so Secrets, ConfigMaps, commands and environments go no further.
package dump

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"k8s.io/client-go/util/workqueue"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// A Dump is a cluster's objects, in the order found, each once.
type Dump struct {
	Objects []Object
	// SchedulerConfig is a simulator export's, without apiVersion and kind.
	SchedulerConfig json.RawMessage
	Notes           []string
}

// Read reads a file, or the files of a folder.
func Read(path string) (*Dump, error) {
	r := &reader{seen: map[identity]bool{}}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		err = r.readFolder(path)
	} else {
		err = r.readFile(path, "")
	}
	return &r.Dump, err
}

var errNoObjects = errors.New("expected Kubernetes objects, as kubectl prints them with -o yaml or -o json")

type identity struct{ kind, namespace, name string }

type reader struct {
	Dump
	seen map[identity]bool
}

const bundleFolder = "cluster-resources"

func (r *reader) readFolder(root string) error {
	// A support bundle also holds logs and analyses, which can be larger than the cluster.
	for _, pattern := range []string{bundleFolder, "*/" + bundleFolder} {
		if found, _ := fs.Glob(os.DirFS(root), pattern); len(found) == 1 {
			root = filepath.Join(root, found[0])
		}
	}
	isBundle := filepath.Base(root) == bundleFolder
	var ignored []string
	// cause explains a folder in which nothing was found.
	var cause error
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		extension := strings.ToLower(filepath.Ext(name))
		if IsTrace(name) && cause == nil {
			cause = fmt.Errorf("%s holds a CSV trace: give its node list to --cluster and its pod list to --pod", root)
		}
		if err != nil || entry.IsDir() || !slices.Contains([]string{".json", ".yaml", ".yml"}, extension) {
			return err
		}
		stem := strings.ToLower(strings.TrimSuffix(entry.Name(), filepath.Ext(name)))
		// A bundle has KIND/NAMESPACE.json, and cluster-info has NAMESPACE/KIND.json.
		kind := kindOfPlural(filepath.Base(filepath.Dir(name)))
		if !isBundle || filepath.Dir(name) == "." {
			kind = cmp.Or(kindOfPlural(stem), kind)
		}
		if isBundle && kind == "" || strings.HasSuffix(stem, "-errors") || strings.HasPrefix(stem, ".") {
			return nil
		}
		// A file that is not named for a kind may hold something else, but a damaged one is never passed over.
		if err = r.readFile(filepath.Join(root, name), kind); kind == "" && errors.Is(err, errNoObjects) {
			ignored, cause = append(ignored, name), cmp.Or(cause, err)
			return nil
		}
		return err
	})
	if err == nil && len(r.Objects) == 0 {
		return cause
	}
	if len(ignored) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%s: files left out as they hold no objects: %d, the first being %s", root, len(ignored), ignored[0]))
	}
	return err
}

type file struct {
	path string
	text []byte
	// kind is what the file's name says that it holds.
	kind string
}

func (f *file) errorf(offset int, format string, arguments ...any) error {
	return yamlfile.Errorf(f.path, yamlfile.LineAfter(f.text[:offset]), format, arguments...)
}

func (r *reader) readFile(path, kind string) (err error) {
	f := &file{path: path, kind: kind}
	if f.text, err = yamlfile.ReadText(path); err != nil {
		return err
	}
	pieces, err := f.split()
	if err != nil {
		return err
	}
	objects, err := f.decodeAll(pieces)
	if err != nil && strings.Contains(err.Error(), "unknown anchor") {
		// An alias reaches from one piece into another.
		objects, err = f.decodeAll([]piece{{text: f.text, isYAML: true}})
	}
	for _, object := range objects {
		switch id := (identity{object.Kind, object.Namespace, object.Name}); {
		case object.Kind == configKey:
			r.SchedulerConfig = object.JSON
		case !r.seen[id]:
			r.seen[id], r.Objects = true, append(r.Objects, object)
		}
	}
	return err
}

func (f *file) decodeAll(pieces []piece) ([]Object, error) {
	objects, faults := make([][]Object, len(pieces)), make([]error, len(pieces))
	var failed atomic.Bool
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), len(pieces), func(i int) {
		if !failed.Load() {
			if objects[i], faults[i] = f.decode(pieces[i]); faults[i] != nil {
				failed.Store(true)
			}
		}
	})
	for i, err := range faults {
		if fault, ok := errors.AsType[*yamlfile.Error](err); ok {
			fault.Line += yamlfile.LineAfter(f.text[:pieces[i].offset]) - 1
		}
		if err != nil {
			return nil, err
		}
	}
	return slices.Concat(objects...), nil
}

func (f *file) decode(p piece) (decoded []Object, err error) {
	found, err := p.objects(f.path)
	for _, o := range found {
		if o.kind == "" {
			o.kind = f.kind
		}
		switch _, wanted := kinds[o.kind]; {
		case o.kind == "Table":
			err = fmt.Errorf("found a Table, which has only columns; %w", errNoObjects)
		case o.kind == "":
			err = fmt.Errorf("found no kind; %w", errNoObjects)
		case o.kind == configKey && string(o.json) != "null":
			decoded = append(decoded, Object{Kind: configKey, JSON: slices.Clone(o.json)})
		case wanted:
			var object Object
			object, err = trimmed(o.kind, o.json)
			decoded = append(decoded, object)
		}
		if err != nil {
			return nil, yamlfile.Errorf(f.path, o.line, "%w", err)
		}
	}
	return decoded, err
}
