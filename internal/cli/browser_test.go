package cli_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const hostile = `</script><img src=x onerror=alert(1)> | ../../up`

// open shows a page in headless Chromium. The test fails if it loads anything else, logs an error or raises a dialog.
func open(t *testing.T, path string) context.Context {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.WindowSize(1200, 900),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	ctx, cancel := context.WithTimeout(ctx, 90*time.Second)
	address := (&url.URL{Scheme: "file", Path: path}).String()
	var mu sync.Mutex
	var faults []string
	err = chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if e.Request.URL != address {
				faults = append(faults, "a request for "+e.Request.URL)
			}
		case *log.EventEntryAdded:
			faults = append(faults, e.Entry.Text)
		case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled, *page.EventJavascriptDialogOpening:
			faults = append(faults, fmt.Sprintf("%T", e))
		}
	})
	t.Cleanup(func() {
		cancel()
		closeTab()
		stopBrowser()
		if faults != nil {
			t.Errorf("%q", faults)
		}
	})
	if err := errors.Join(err, chromedp.Do(ctx, chromedp.Navigate(address))); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// ask does the steps, and then evaluates an expression.
func ask[T any](browser context.Context, t *testing.T, expression string, steps ...chromedp.Action[chromedp.Void]) T {
	t.Helper()
	stepsErr := chromedp.Do(browser, steps...)
	value, err := chromedp.Run(browser, chromedp.Evaluate[T](expression))
	if err := errors.Join(stepsErr, err); err != nil {
		t.Fatal(expression, err)
	}
	return value
}

func TestTheReportWorksOfflineAndNamesStayText(t *testing.T) {
	t.Setenv(withPlugin, hostile)
	suite := write(t, "suite.yaml", fmt.Sprintf(`[{name: %q, workloads: [{name: "a b"}],
  workloadTemplate: [{opcode: createNodes, count: 10}, {opcode: createPods, count: 20, collectMetrics: true}]}]`, hostile))
	sandbox := t.TempDir()
	folder := filepath.Join(sandbox, "a", "b", "run")
	status, markdown, stderr := execute(t, "compare", suite, "--arm", "without="+hostile, "--budget", "1ms", "--format", "markdown", "--out", folder)
	// The command is an indented block, and so literal.
	prose := regexp.MustCompile(`\nCommand:\n\n    .*\n\n`).ReplaceAllString(markdown, "")
	if status != 0 || strings.Contains(prose, "<") || strings.Contains(prose, " | ../") {
		t.Fatalf("exit status %d\n%s%s", status, markdown, stderr)
	}
	if run, _ := measure(t, 0, "report", folder); !run.Complete || run.Results[0].Pairs != 6 {
		t.Errorf("the benchmark lines do not read back: %+v", run.Results[0])
	}
	if err := fs.WalkDir(os.DirFS(sandbox), ".", func(name string, _ fs.DirEntry, err error) error {
		if name != "." && !strings.HasPrefix(name, "a/b/run") && !strings.HasPrefix("a/b/run", name) {
			t.Errorf("%s is outside the run folder", name)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}

	const frame = `#flame-graph button[title^="cli_test.(*heavy).Score"]`
	const width = `parseFloat(document.querySelector('` + frame + `').style.width)`
	browser := open(t, filepath.Join(folder, "report.html"))
	if heading := ask[string](browser, t, `document.querySelector("h1").textContent`); !strings.Contains(heading, hostile) {
		t.Errorf("the heading is %q", heading)
	}
	if !ask[bool](browser, t, `document.images.length == 0 && document.querySelectorAll("svg path").length > 0`) {
		t.Error("want charts, and no image")
	}
	if before, zoomed := ask[float64](browser, t, width), ask[float64](browser, t, width, chromedp.Click(chromedp.CSS(frame))); before >= 100 || zoomed != 100 {
		t.Errorf("the frame is %v%% wide, and then %v%%", before, zoomed)
	}
	if found := ask[string](browser, t, `document.querySelector(".found").title`, chromedp.SendKeys(chromedp.ID("flame-search"), "SUM256")); !strings.HasPrefix(found, "sha256.Sum256") {
		t.Errorf("found %q", found)
	}
}
