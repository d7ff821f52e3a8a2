package runfolder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cyclebench/cyclebench/internal/gotool"
	"github.com/cyclebench/cyclebench/internal/report"
	"github.com/cyclebench/cyclebench/internal/result"
)

const benchstatFile = "benchstat.txt"

// Finish saves the run and writes its reports. Only benchstat heeds ctx: if it is cancelled, or
// benchstat can't run, benchstat.txt holds the command that would make it.
func (f *Folder) Finish(ctx context.Context, run result.Run) error {
	if err := f.Save(run); err != nil {
		return err
	}
	flames, err := f.flames(run)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := report.HTML(&page, run, flames); err != nil {
		return err
	}
	if err := f.replace(report.PageFile, page.Bytes()); err != nil {
		return err
	}
	if err := f.writeCharts(run); err != nil {
		return err
	}
	samples, err := os.ReadFile(filepath.Join(f.path, report.SamplesFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return f.replace(benchstatFile, benchstat(ctx, samples))
}

func (f *Folder) writeCharts(run result.Run) error {
	pictures, err := report.Pictures(run)
	for _, picture := range pictures {
		dir, err := newDir(filepath.Join(f.path, chartsDir), picture.Workload)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, "ratios.svg"), []byte(picture.SVG), fileMode); err != nil {
			return err
		}
	}
	return err
}

func benchstat(ctx context.Context, samples []byte) []byte {
	if len(samples) == 0 {
		return []byte("No round finished, so benchstat has nothing to summarize.\n")
	}
	flags := []string{"-col", armKey}
	tables, err := gotool.Benchstat(ctx, bytes.NewReader(samples), flags...)
	if err == nil {
		return tables
	}
	return fmt.Appendf(nil, "benchstat did not run: %v\n\nTo make this file, run this in its folder:\n\n"+
		"go run golang.org/x/perf/cmd/benchstat@%s %s %s > %s\n",
		err, gotool.Version("golang.org/x/perf"), strings.Join(flags, " "), report.SamplesFile, benchstatFile)
}
