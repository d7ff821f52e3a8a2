package kubebuild

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/cyclebench/cyclebench/internal/gotool"
)

// unbuilt are the large parts of a checkout that no build reads.
var unbuilt = []string{".git", "_output", "vendor"}

func git(ctx context.Context, dir string, env []string, input []byte, args ...string) (string, error) {
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Stdin, command.Stderr = dir, bytes.NewReader(input), &complaint
	command.Env = append(command.Environ(), env...)
	output, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("this needs git, which is not on PATH")
	} else if said := strings.TrimSpace(complaint.String()); err != nil && said != "" {
		err = errors.New(said)
	}
	return strings.TrimSpace(string(output)), err
}

// export returns a folder in the cache with a commit's files. It goes through an index of its own,
// and so writes nothing to the checkout.
func export(ctx context.Context, checkout, ref string) (string, error) {
	commit, err := git(ctx, checkout, nil, nil, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%s has no commit %q: %w", checkout, ref, err)
	}
	// The checkout may be a folder within a larger repository.
	tree, treeErr := git(ctx, checkout, nil, nil, "rev-parse", "--verify", commit+":./")
	repository, err := git(ctx, checkout, nil, nil, "rev-parse", "--absolute-git-dir")
	if err := errors.Join(treeErr, err); err != nil {
		return "", err
	}
	return gotool.Cached("tree-"+tree, func(dir string) error {
		env := []string{"GIT_DIR=" + repository, "GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + filepath.Join(dir, ".index")}
		plain := []string{"-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"}
		for _, args := range [][]string{{"read-tree", tree}, append([]string{"rm", "-rfq", "--cached", "--ignore-unmatch"}, unbuilt...), {"checkout-index", "--all"}} {
			if _, err := git(ctx, dir, env, nil, append(plain, args...)...); err != nil {
				return err
			}
		}
		return os.Remove(filepath.Join(dir, ".index"))
	})
}
