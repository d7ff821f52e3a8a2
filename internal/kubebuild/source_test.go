package kubebuild

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTreeSource_SelectsTheTagOfItsRelease(t *testing.T) {
	const versionFile = staging + "k8s.io/component-base/version/base.go"
	for _, test := range []struct{ path, content, expectedTag, expectedError string }{
		{versionFile, `DefaultKubeBinaryVersion = "1.36"`, "kube136", ""},
		{versionFile, `DefaultKubeBinaryVersion = "1.37"`, "kube137", ""},
		{versionFile, `DefaultKubeBinaryVersion = "1.38"`, "kube138", ""},
		{versionFile, `DefaultKubeBinaryVersion = "1.39"`, "kube138", ""},
		{versionFile, `DefaultKubeBinaryVersion = "1.35"`, "", "the oldest that is supported is 1.36"},
		{"CHANGELOG/CHANGELOG-1.38.md", "", "kube138", ""},
		{"CHANGELOG/CHANGELOG-1.37.md", "", "", "1.37 without the modules under staging"},
	} {
		root := t.TempDir()
		if err := os.CopyFS(root, fstest.MapFS{"go.mod": {Data: []byte("module k8s.io/kubernetes")}, test.path: {Data: []byte(test.content)}}); err != nil {
			t.Fatal(err)
		}
		switch s, err := treeSource(root); {
		case err != nil && test.expectedError != "" && strings.Contains(err.Error(), test.expectedError):
		case err != nil || test.expectedError != "" || s.selectReleaseTag() != test.expectedTag:
			t.Errorf("%+v: got %+v, %v", test, s, err)
		}
	}
}
