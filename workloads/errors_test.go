package workloads_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// A refusal is a set of files with the start of its error, and a part of the rest.
type refusal struct {
	files      files
	start, has string
}

func (r refusal) check(t *testing.T) {
	r.files.enter(t)
	began := time.Now()
	_, err := load(t, "w.yaml", nil)
	if took := time.Since(began); took > 2*time.Second {
		t.Errorf("the refusal took %v", took)
	}
	if err == nil || !strings.HasPrefix(err.Error(), r.start+": ") ||
		!strings.Contains(err.Error(), r.has) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got error %v\nwant one line at %s with %q", err, r.start, r.has)
	}
}

func whole(text string) files                   { return files{"w.yaml": text} }
func ops(ops ...string) files                   { return whole(oneCase("", ops...)) }
func withParams(params string, op string) files { return whole(oneCase(params, op)) }

// template returns a case whose op on line 5 makes three objects from t.yaml.
func template(opcode, text string) files {
	field := map[string]string{"createPods": "podTemplatePath", "createAny": "templatePath", "updateAny": "templatePath"}[opcode]
	return files{"w.yaml": oneCase("", fmt.Sprintf("opcode: %s, count: 3, %s: t.yaml", opcode, field)), "t.yaml": text}
}

func pods(text string) files { return template("createPods", text) }

func TestFileErrors(t *testing.T) {
	const start = "opcode: startCollectingMetrics, namespaces: [a]"
	for name, r := range map[string]refusal{
		"empty":           {whole(""), "w.yaml:1", "empty"},
		"no cases":        {whole("[]"), "w.yaml:1", "at least one"},
		"folder":          {files{"w.yaml/x": ""}, "w.yaml:1", "found a folder"},
		"binary":          {whole("\x7fELF\x00"), "w.yaml:1", "binary"},
		"absent":          {files{}, "w.yaml", `"builtin" or "upstream"`},
		"prose":           {whole("hello"), "w.yaml:1", "expected a scheduler_perf file"},
		"other YAML":      {whole("apiVersion: apps/v1\nkind: Deployment"), "w.yaml:1", "found a Kubernetes Deployment"},
		"other YAMLs":     {whole("kind: Service\n---\nkind: Pod"), "w.yaml:1", "found a Kubernetes Service"},
		"2020 layout":     {whole("- template: {desc: a}\n  params: []"), "w.yaml:1", "2020 layout"},
		"null case":       {whole("- "), "w.yaml:1", `"name"`},
		"same name":       {whole(oneCase("") + oneCase("")), "w.yaml:5", "line 1 has"},
		"no workloads":    {whole("- {name: C, workloadTemplate: [{opcode: sleep}]}"), "w.yaml:1", `"workloads"`},
		"no measuring":    {whole(strings.Replace(oneCase(""), "true", "no", 1)), "w.yaml:1", "measures nothing"},
		"case field":      {whole(oneCase("") + "  lables: []"), "w.yaml:5", `did you mean "labels"`},
		"op field":        {ops("opcode: createNodes, cuont: 1"), "w.yaml:5", `did you mean "count"`},
		"foreign field":   {ops("opcode: sleep, colour: 1"), "w.yaml:5", "one of duration, durationParam, opcode"},
		"field twice":     {ops("opcode: createNodes, count: 1, Count: 2"), "w.yaml:5", "twice"},
		"opcode":          {ops("opcode: createPod"), "w.yaml:5", `did you mean "createPods"`},
		"no opcode":       {ops("opcod: sleep"), "w.yaml:5", `expected the field "opcode"`},
		"negative":        {ops("opcode: createNodes, count: -1"), "w.yaml:5", "0 or more, found -1"},
		"wrong type":      {ops("opcode: createNodes, count: [1]"), "w.yaml:5", "found a list"},
		"not a number":    {ops("opcode: createNodes, count: .nan"), "w.yaml:5", "expected a number"},
		"duration":        {ops("opcode: sleep, duration: 5"), "w.yaml:5", `such as "10s"`},
		"mode":            {ops("opcode: churn, mode: x"), "w.yaml:5", "create or recreate"},
		"endless":         {ops("opcode: churn, mode: recreate, templatePaths: [a]"), "w.yaml:5", "number above 0"},
		"namespace":       {ops("opcode: createPods, namespace: A_b"), "w.yaml:5", "lower-case"},
		"no values":       {ops("opcode: createNodes, labelNodePrepareStrategy: {labelKey: a}"), "w.yaml:5", "labelValues"},
		"no wait":         {ops("opcode: createPods, collectMetrics: on, skipWaitToCompletion: on"), "w.yaml:5", "both"},
		"steady":          {ops("opcode: createPods, steadyState: true"), "w.yaml:5", "duration above 0"},
		"lone claim":      {ops("opcode: createPods, persistentVolumeClaimTemplatePath: a"), "w.yaml:5", "or neither"},
		"no dollar":       {ops("opcode: createNodes, countParam: n"), "w.yaml:5", `such as "$count"`},
		"undefined":       {withParams("nodes: 1", "opcode: createNodes, countParam: $node"), "w.yaml:5", `did you mean "nodes"`},
		"undefined data":  {ops("opcode: createPods, templateParams: {a: $b}"), "w.yaml:5", "$b is not among"},
		"unused":          {withParams("a: 1, extra: 1", "opcode: createNodes, countParam: $a"), "w.yaml:2", `"extra" is unused`},
		"negative param":  {withParams("a: -3", "opcode: createNodes, countParam: $a"), "w.yaml:2", "found -3"},
		"text param":      {withParams("a: many", "opcode: createNodes, countParam: $a"), "w.yaml:2", `found "many"`},
		"no template":     {ops("opcode: createPods, podTemplatePath: gone.yaml"), "w.yaml:5", "gone.yaml"},
		"no config":       {whole(oneCase("") + "  schedulerConfigPath: gone.yaml"), "w.yaml:5", "gone.yaml"},
		"barrier":         {ops("opcode: barrier, namespaces: [namespace-1]"), "w.yaml:5", `did you mean "namespace-0"`},
		"overlap":         {ops(start, "opcode: createPods, collectMetrics: true"), "w.yaml:6", "overlaps"},
		"never stopped":   {ops(start), "w.yaml:5", "never stopped"},
		"never started":   {ops("opcode: stopCollectingProfile, type: cpu"), "w.yaml:5", "startCollectingProfile before"},
		"fixed name":      {pods("metadata: {name: p}\n" + containers), "w.yaml:5", "generateName"},
		"names come back": {pods("metadata: {name: p{{Mod .Index 2}} }\n" + containers), "w.yaml:5", `"p0"`},
	} {
		t.Run(name, r.check)
	}
}

func TestTemplateErrors(t *testing.T) {
	for name, r := range map[string]refusal{
		"empty":         {pods(""), "t.yaml:1", "empty"},
		"binary":        {pods("\x00"), "t.yaml:1", "binary"},
		"list":          {pods("- a"), "t.yaml:1", "expected a Kubernetes object"},
		"field":         {pods(somePod + "staus: {}"), "t.yaml:3", `did you mean "status"`},
		"other kind":    {pods("spec: {replicas: 1}\nkind: Deployment"), "t.yaml:2", "expected Pod"},
		"no name":       {pods(containers), "t.yaml:1", "metadata.name or"},
		"no containers": {pods("metadata: {generateName: p}\nspec: {}"), "t.yaml:2", "container"},
		"syntax":        {pods(somePod + "{{if}}"), "t.yaml:3", "missing value for if"},
		"function":      {pods(somePod + "{{AddIn 1 2}}"), "t.yaml:3", `did you mean "AddInt"`},
		"zero":          {pods(somePod + "# {{Mod 1 .Index}}"), "t.yaml:3", "division by zero"},
		"unset number":  {pods(somePod + "# {{AddInt 1 .x}}"), "t.yaml:3", "not set"},
		"unset":         {pods(somePod + "kind: {{.index}}"), "t.yaml:3", ".Count, .Index"},
		"after a loop":  {pods(somePod + "{{range 9}}\n#\n{{end}}\nbad: 1"), "t.yaml:6", `"bad"`},
		"late index":    {pods(somePod + "{{if eq .Index 2 -}}\n\nbad: 1\n{{end}}"), "t.yaml:5", `"bad"`},
		"no version":    {template("createAny", "kind: Pod"), "t.yaml:1", "apiVersion"},
		"kind":          {template("createAny", "apiVersion: v1\nkind: Servce"), "t.yaml:2", "nearest are Service"},
		"object list":   {template("createAny", "apiVersion: v1\nkind: PodList"), "t.yaml:2", "single object"},
		"update whom":   {template("updateAny", "apiVersion: v1\nkind: Pod\n"+somePod), "t.yaml:3", "which object"},
	} {
		t.Run(name, r.check)
	}
}

func TestLimits(t *testing.T) {
	const sets = "opcode: createPodSets, namespacePrefix: a, "
	manyNodes := ops("opcode: createAny, count: 200000, templatePath: t.yaml")
	manyNodes["t.yaml"] = "apiVersion: v1\nkind: Node\nmetadata: {name: n{{.Index}} }"
	for name, r := range map[string]refusal{
		"nodes":      {ops("opcode: createNodes, count: 1000000000"), "w.yaml:5", "1,000,000,000 nodes are over the limit of 100,000"},
		"in all":     {ops("opcode: createPods, count: 1000000"), "w.yaml:5", "1,000,001 pods"},
		"overflow":   {withParams("a: 4294967296", "opcode: createPods, countParam: $a, countMultiplierParam: $a"), "w.yaml:5", "limit of 1,000,000"},
		"sets":       {ops(sets + "count: 1e9, createPodsOp: {count: 0}"), "w.yaml:5", "limit of 100,000"},
		"set pods":   {ops(sets + "count: 2000, createPodsOp: {count: 2000}"), "w.yaml:5", "limit of 1,000,000"},
		"objects":    {ops("opcode: updateAny, count: 1e9, templatePath: a"), "w.yaml:5", "limit of 1,000,000"},
		"any nodes":  {manyNodes, "w.yaml:5", "limit of 100,000"},
		"quiet loop": {pods("\n{{range 1000000000000}}{{end}}"), "t.yaml:2", "limit of 300,000 steps"},
		"loud loop":  {pods("{{range 1000000000000}}" + strings.Repeat("x", 999) + "{{end}}"), "t.yaml:1", "limit of 3,145,728 bytes"},
		"recursion":  {pods(`{{define "a"}}{{range 2}}{{template "a"}}{{end}}{{end}}{{template "a"}}`), "t.yaml:1", "steps"},
		"doubling":   {pods(`{{$a := "a"}}{{range 99}}{{$a = print $a $a}}{{end}}`), "t.yaml:1", "bytes"},
	} {
		t.Run(name, r.check)
	}
}
