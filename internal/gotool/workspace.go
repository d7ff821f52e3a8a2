package gotool

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/cyclebench/cyclebench"
)

// SourceDigest stands for the embedded source.
var SourceDigest = sync.OnceValue(func() string {
	var parts []string
	// Reading embedded files cannot fail.
	_ = fs.WalkDir(cyclebench.Source, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := cyclebench.Source.ReadFile(name)
		parts = append(parts, name, string(content))
		return nil
	})
	return Digest(parts...)
})

// Workspace returns a folder that holds the embedded source. It is in the user's cache, or
// temporary where that can't be written.
func Workspace() (dir string, release func(), err error) {
	populate := func(dir string) error { return os.CopyFS(dir, cyclebench.Source) }
	if dir, err := Cached("source-"+SourceDigest(), populate); err == nil {
		return dir, func() {}, nil
	}
	if dir, err = os.MkdirTemp("", "cyclebench-source-"); err != nil {
		return "", nil, err
	}
	if err := populate(dir); err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	return dir, func() { _ = os.RemoveAll(dir) }, nil
}

// BuildOwn returns the binary of one of the module's commands. It calls building unless that is cached.
func BuildOwn(ctx context.Context, command string, building func()) (string, error) {
	name := path.Base(command)
	dir, err := Cached(name+"-"+SourceDigest(), func(dir string) error {
		building()
		_, err := Command{Args: []string{"build", "-trimpath", "-buildvcs=false", "-o", filepath.Join(dir, name), command}}.Output(ctx)
		return err
	})
	return filepath.Join(dir, name), err
}
