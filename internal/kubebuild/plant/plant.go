// Package plant puts known faults into a copy of Kubernetes' source, for tests. It finds its
// places by parsing, and so quotes none of that source.
package plant

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cyclebench/cyclebench/internal/gotool"
)

// A Fault is code to put at the start of a method.
type Fault struct {
	// File is from the top of the source.
	File, Method string
	// Statement may name the method's nth parameter as $n, counting from 0.
	Statement string
	// Beside, if not empty, is a new file in the same package, less its package clause.
	Beside string
}

const plugins = "pkg/scheduler/framework/plugins/"

// The faults that the gate must catch, and a change that it must not.
var (
	GlobalLock = Fault{
		File: "pkg/scheduler/framework/cycle_state.go", Method: "Read", Statement: "plantedLock.Lock(); defer plantedLock.Unlock()",
		Beside: `import "sync"; var plantedLock sync.Mutex`,
	}
	MetricForEachNode = Fault{
		File: plugins + "tainttoleration/taint_toleration.go", Method: "Filter", Statement: "plantedMetric.WithLabelValues($3.Node().Name).Observe(1)",
		Beside: `import "github.com/prometheus/client_golang/prometheus"
var plantedMetric = prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "planted"}, []string{"node"})`,
	}
	CopyForEachNode = Fault{File: plugins + "podtopologyspread/filtering.go", Method: "Filter", Statement: "$2 = $2.DeepCopy()"}
	Comment         = Fault{File: plugins + "tainttoleration/taint_toleration.go", Method: "Filter", Statement: "\n// Nothing changes.\n"}
)

// Copy returns a copy of the linked Kubernetes' scheduler, what it imports, and its workloads.
func Copy(t testing.TB) string {
	t.Helper()
	from, err := gotool.ModuleDir(t.Context(), gotool.Kubernetes)
	must(t, err)
	root := t.TempDir()
	for _, dir := range []string{"pkg", "third_party", "test/integration/scheduler_perf"} {
		must(t, os.CopyFS(filepath.Join(root, dir), os.DirFS(filepath.Join(from, dir))))
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(from, name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(root, name), content, 0o644))
	}
	return root
}

// In plants the fault in the source at root.
func (f Fault) In(t testing.TB, root string) {
	t.Helper()
	path := filepath.Join(root, f.File)
	text, err := os.ReadFile(path)
	must(t, err)
	file, err := parser.ParseFile(token.NewFileSet(), path, text, 0)
	must(t, err)
	at := slices.IndexFunc(file.Decls, func(declared ast.Decl) bool {
		method, ok := declared.(*ast.FuncDecl)
		return ok && method.Recv != nil && method.Name.Name == f.Method
	})
	if at < 0 {
		t.Fatalf("%s has no method %s", f.File, f.Method)
	}
	method, statement := file.Decls[at].(*ast.FuncDecl), f.Statement
	for i, parameter := range method.Type.Params.List {
		statement = strings.ReplaceAll(statement, fmt.Sprint("$", i), parameter.Names[0].Name)
	}
	must(t, os.WriteFile(path, slices.Insert(text, int(method.Body.Lbrace-file.FileStart)+1, []byte(statement)...), 0o644))
	if f.Beside != "" {
		must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "planted.go"), []byte("package "+file.Name.Name+"\n"+f.Beside+"\n"), 0o644))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
