//go:build releases

package docs_test

import "testing"

func TestRelease_CommandsOfTheManualRun(t *testing.T) {
	if runManualCommands(t, readersFolder(t), namesRelease) == 0 {
		t.Error("the manual has no command that names a release")
	}
}
