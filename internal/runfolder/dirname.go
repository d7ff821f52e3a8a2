package runfolder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const maxDirName = 100

var unsafeInDirName = regexp.MustCompile(`[^A-Za-z0-9=,+-]+`)

// newDir makes a folder directly in parent, named after any text and numbered if that is taken.
// Leaving it to the file system to say so also covers other runs, and names that differ by case.
func newDir(parent, text string) (string, error) {
	if err := os.MkdirAll(parent, dirMode); err != nil {
		return "", err
	}
	name := cmp.Or(strings.Trim(unsafeInDirName.ReplaceAllString(text, "_"), "_-"), "unnamed")
	first := filepath.Join(parent, name[:min(len(name), maxDirName)])
	for path, n := first, 2; ; path, n = fmt.Sprintf("%s-%d", first, n), n+1 {
		if err := os.Mkdir(path, dirMode); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}
