// Package schedconfig reads scheduler configurations and feature gates, through upstream's own
// scheme and validation. It never opens the kubeconfig that a configuration names.
package schedconfig

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
	"github.com/cyclebench/cyclebench/workloads"
)

const kind = "KubeSchedulerConfiguration"

// A Config is a KubeSchedulerConfiguration in today's version, not yet defaulted: the defaults
// depend on feature gates.
type Config struct {
	// Path is the file that it came from.
	Path string          `json:"path"`
	JSON json.RawMessage `json:"json"`
	// Notes say what was translated.
	Notes []string `json:"-"`
	// source places errors; it is lost on the way to a worker.
	source yamlfile.Node
}

// Unusable is a well-formed configuration that needs something which this program lacks.
type Unusable struct{ error }

// Unusablef formats an Unusable.
func Unusablef(format string, arguments ...any) error {
	return Unusable{fmt.Errorf(format, arguments...)}
}

// Read finds the one configuration in a file: on its own, or in a ConfigMap among other manifests.
func Read(path string) (*Config, error) {
	text, err := yamlfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(workloads.File{Path: path, Text: string(text)})
}

// Parse is Read for a file that has been read.
func Parse(file workloads.File) (*Config, error) {
	documents, err := yamlfile.ParseAll(file.Path, []byte(file.Text))
	if err != nil {
		return nil, err
	}
	found, err := search(file.Path, documents)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, yamlfile.Errorf(file.Path, 1, "expected kind: %s, on its own or inside a ConfigMap", kind)
	case len(found) > 1:
		return nil, found[1].Errorf("a second %s, after the one at line %d; keep one in the file", kind, found[0].Line())
	}
	config := &Config{Path: file.Path, source: found[0]}
	return config, config.translate()
}

func search(path string, documents []yamlfile.Node) (found []yamlfile.Node, err error) {
	for _, document := range documents {
		var inside []yamlfile.Node
		switch name, _ := document.Field("kind").Text(); name {
		case kind:
			found = append(found, document)
		case "List", "ConfigMapList":
			inside, err = document.Field("items").Items()
		case "ConfigMap":
			inside, err = embedded(path, document)
		}
		if err == nil {
			inside, err = search(path, inside)
		}
		if err != nil {
			return nil, err
		}
		found = append(found, inside...)
	}
	return found, nil
}

func embedded(path string, configMap yamlfile.Node) (documents []yamlfile.Node, err error) {
	values, err := configMap.Field("data").Entries()
	for _, value := range values {
		if text, _ := value.Text(); strings.Contains(text, kind) {
			// The padding keeps line numbers those of the outer file.
			parsed, err := yamlfile.ParseAll(path, []byte(strings.Repeat("\n", value.Line())+text))
			if err != nil {
				return nil, err
			}
			documents = append(documents, parsed...)
		}
	}
	return documents, err
}

// translate brings the beta versions, whose fields mean what v1's do, up to v1.
func (c *Config) translate() (err error) {
	if c.JSON, err = c.source.JSON(); err != nil {
		return err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(c.JSON, &fields); err != nil {
		return c.source.Errorf("%w", err)
	}
	before := len(fields)
	// These say where the real program listens, and went with v1.
	maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool {
		return name == "healthzBindAddress" || name == "metricsBindAddress"
	})
	if len(fields) < before {
		c.Notes = append(c.Notes, c.Path+": healthzBindAddress and metricsBindAddress are dropped")
	}
	if profiles, ok := fields["profiles"]; ok {
		if fields["profiles"] = withoutVolumeLimits(profiles); len(fields["profiles"]) < len(profiles) {
			c.Notes = append(c.Notes, c.Path+": the cloud volume-limit plugins are dropped; NodeVolumeLimits does their work")
		}
	}
	if c.JSON, err = json.Marshal(fields); err != nil {
		return err
	}

	today := configv1.SchemeGroupVersion.String()
	written, _ := c.source.Field("apiVersion").Text()
	switch {
	case written == today:
	case slices.Contains([]string{"beta1", "beta2", "beta3"}, strings.TrimPrefix(written, today)):
		c.JSON = []byte(strings.ReplaceAll(string(c.JSON), `"`+written+`"`, `"`+today+`"`))
		c.Notes = append(c.Notes, fmt.Sprintf("%s: %s is read as v1, with today's default plugins and weights", c.Path, written))
		return c.checkOldScoring(written == today+"beta1")
	case strings.HasPrefix(written, today+"alpha"):
		return Unusable{c.source.Find("apiVersion").Errorf("%s has been removed, and does not translate to %s", written, today)}
	default:
		return c.source.Find("apiVersion").Errorf("expected apiVersion: %s", today)
	}
	return nil
}

// volumeLimits matches a run of removed volume-limit plugins in a list, in compact JSON, with one comma beside it.
var volumeLimits = regexp.MustCompile(strings.ReplaceAll(`(,ENTRY)+|ENTRY(,ENTRY)*,?`, "ENTRY", `\{"name":"(EBS|GCEPD|AzureDisk|Cinder)Limits"(,"weight":\w+)?\}`))

// withoutVolumeLimits drops the plugins that every older export lists, and that did nothing once volumes had moved to CSI.
func withoutVolumeLimits(profiles []byte) []byte { return volumeLimits.ReplaceAll(profiles, nil) }

// checkOldScoring refuses a v1beta1 file that turns off a scorer which has since become part of
// another plugin: read as v1, it would be back on.
func (c *Config) checkOldScoring(isBeta1 bool) error {
	for _, name := range []string{"NodeResourcesLeastAllocated", "SelectorSpread"} {
		if isBeta1 && strings.Contains(string(c.JSON), `"`+name+`"`) {
			return Unusable{c.source.Find("profiles").Errorf("the plugin %s has been removed from Kubernetes", name)}
		}
	}
	return nil
}
