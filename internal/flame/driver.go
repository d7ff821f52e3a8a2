package flame

import (
	"errors"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/google/pprof/driver"
	"github.com/google/pprof/profile"
)

// driverLock guards the settings that pprof's driver keeps in package variables.
var driverLock sync.Mutex

// draw asks pprof's web interface for its flame graph, calling the handler instead of serving it.
func draw(p *profile.Profile) ([]byte, error) {
	driverLock.Lock()
	defer driverLock.Unlock()

	response := httptest.NewRecorder()
	err := driver.PProf(&driver.Options{
		Flagset: driverFlags{flag.NewFlagSet("pprof", flag.ContinueOnError)},
		Fetch:   inMemory{p},
		Obj:     noBinaries{},
		UI:      silent{},
		HTTPServer: func(server *driver.HTTPServerArgs) error {
			const path = "/flamegraph"
			handler, ok := server.Handlers[path]
			if !ok {
				return errors.New("pprof has no " + path + " view")
			}
			handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
			if response.Code != http.StatusOK {
				return errors.New(response.Body.String())
			}
			return nil
		},
	})
	return response.Body.Bytes(), err
}

// driverFlags gives the driver a fixed command line in place of the process's.
type driverFlags struct{ *flag.FlagSet }

func (driverFlags) StringList(_, _, _ string) *[]*string { return new([]*string) }
func (driverFlags) ExtraUsage() string                   { return "" }
func (driverFlags) AddExtraUsage(string)                 {}

func (f driverFlags) Parse(func()) []string {
	// Without an explicit port the driver would open a socket to find a free one.
	if f.FlagSet.Parse([]string{"-http=localhost:0", "-no_browser", "-symbolize=none", "profile"}) != nil {
		return nil
	}
	return f.Args()
}

type inMemory struct{ profile *profile.Profile }

// Fetch names no source, or the driver would save a copy in the user's home.
func (m inMemory) Fetch(string, time.Duration, time.Duration) (*profile.Profile, string, error) {
	return m.profile.Copy(), "", nil
}

// noBinaries keeps the driver from running binutils: Go's profiles come with their symbols.
type noBinaries struct{}

func (noBinaries) Open(string, uint64, uint64, uint64, string) (driver.ObjFile, error) {
	return nil, errors.ErrUnsupported
}

func (noBinaries) Disasm(string, uint64, uint64, bool) ([]driver.Inst, error) {
	return nil, errors.ErrUnsupported
}

type silent struct{}

func (silent) ReadLine(string) (string, error)     { return "", io.EOF }
func (silent) Print(...any)                        {}
func (silent) PrintErr(...any)                     {}
func (silent) IsTerminal() bool                    { return false }
func (silent) WantBrowser() bool                   { return false }
func (silent) SetAutoComplete(func(string) string) {}
