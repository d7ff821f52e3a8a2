package flame

import (
	"fmt"
	"html"
	"os"
	"regexp"

	"github.com/google/pprof/profile"
)

// offlineHead forbids network requests, and hides the menus that need pprof's server.
const offlineHead = `<meta http-equiv="Content-Security-Policy" ` +
	`content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<style>#view, #sample, #refine, #config, #download, #action-menu, .header .title { display: none !important }</style>`

var (
	titleElement = regexp.MustCompile(`<title>[^<]*</title>`)
	titleLink    = regexp.MustCompile(`id="details">[^<]*`)
)

// Page draws a profile as a flame graph in one HTML file that needs no server. A nil or empty
// profile gives a page that says so.
func Page(p *profile.Profile, title string) ([]byte, error) {
	title = html.EscapeString(title)
	if p == nil || len(p.Sample) == 0 {
		return notice(title, "This profile has no samples: nothing of its kind was recorded in the measured phase."), nil
	}
	if _, err := os.UserConfigDir(); err != nil {
		// pprof's driver refuses to start, which is no reason to lose a finished run.
		//nolint:nilerr // The profile itself is still written.
		return notice(title, "pprof draws flame graphs only when HOME is set. "+
			"Open the .pprof file beside this page with <code>go tool pprof -http=localhost:</code> instead."), nil
	}
	page, err := draw(p)
	if err != nil {
		return nil, fmt.Errorf("drawing a flame graph: %w", err)
	}
	// pprof names a page after the profiled binary, which is the same for every arm.
	page = titleElement.ReplaceAllLiteral(page, []byte("<title>"+title+"</title>\n"+offlineHead))
	return titleLink.ReplaceAllLiteral(page, []byte(`id="details">`+title)), nil
}

// notice makes a page of two fragments of HTML.
func notice(title, message string) []byte {
	return fmt.Appendf(nil, `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
<title>%[1]s</title>
<body style="font-family: system-ui, sans-serif; margin: 2rem">
<h1>%[1]s</h1>
<p>%[2]s</p>
</body>
</html>
`, title, message)
}
