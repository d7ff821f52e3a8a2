package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cyclebench/cyclebench/internal/result"
)

// A document is what the table, Markdown and HTML formats all say. Its text is printable and on
// one line, but not yet escaped for any format.
type document struct {
	Title  string
	Answer string
	Tables []table
	// Why has the tables of a run that is about them. A page has them for any run.
	Why     []table
	Remarks []remark
	// Summary and Machine are empty for a run that measured nothing itself.
	Summary string
	Machine string
	Command string
	// AboutProfiles is set where the flame graphs are what the user came for.
	AboutProfiles bool
}

// tablesByWorkload has the kinds of run that get a table for each workload.
var tablesByWorkload = map[result.Kind]func(workload string, run result.Run) table{
	result.KindCompare: comparisonTable, result.KindLoad: loadTable, result.KindDiff: differenceTable, result.KindHistory: trendTable,
}

func describe(run result.Run) document {
	doc := document{
		Title:         Printable("cyclebench " + string(run.Kind)),
		Answer:        Printable(answer(run)),
		Remarks:       remarks(run),
		Summary:       Printable(summary(run)),
		Machine:       Printable(fmt.Sprintf("%s, %s/%s", run.Machine.CPU, run.Machine.OS, run.Machine.Arch)),
		Command:       Printable(run.Command),
		AboutProfiles: run.Kind == result.KindProfile,
	}
	switch byWorkload := tablesByWorkload[run.Kind]; {
	case run.Calibration != nil:
		doc.Tables = []table{calibrationTable(run.Calibration)}
	case byWorkload != nil:
		for _, workload := range workloads(run) {
			doc.Tables = append(doc.Tables, byWorkload(workload, run))
		}
	case run.Kind == result.KindVerify:
		doc.Tables = []table{verificationTable(run.Results)}
	case len(run.Results) > 0:
		doc.Tables = []table{trialTable(slices.Concat(baselineRows(run), run.Results))}
	}
	for _, row := range run.Results {
		// Beyond that, the traffic would bury the findings.
		const mostMoves, mostVerified = 8, 2
		if doc.AboutProfiles || run.Kind == result.KindVerify && len(run.Results) <= mostVerified {
			for _, t := range whyTables(row, mostMoves) {
				t.Heading = Printable(subject(row)) + ": " + t.Heading
				doc.Why = append(doc.Why, t)
			}
		}
	}
	if run.Machine == (result.Machine{}) {
		doc.Machine, doc.Summary = "", ""
	}
	return doc
}

// workloads names the run's workloads in order of appearance.
func workloads(run result.Run) []string {
	var names []string
	for _, row := range slices.Concat(run.Results, run.Baselines) {
		if !slices.Contains(names, row.Workload) {
			names = append(names, row.Workload)
		}
	}
	return names
}

// baselineRows are renamed to say so.
func baselineRows(run result.Run) []result.Row {
	rows := slices.Clone(run.Baselines)
	for i := range rows {
		rows[i].Arm += " (baseline)"
		rows[i].Comparison = nil
	}
	return rows
}

// rowsOf returns a workload's rows, first the baseline's.
func rowsOf(workload string, run result.Run) (rows []result.Row) {
	for _, all := range [][]result.Row{baselineRows(run), run.Results} {
		for i := range all {
			if all[i].Workload == workload {
				rows = append(rows, all[i])
			}
		}
	}
	return rows
}

func summary(run result.Run) string {
	took := time.Duration(run.Seconds * float64(time.Second)).Round(100 * time.Millisecond)
	return strings.Join([]string{
		counted(run.Machine.Cores, "core"),
		run.Engine + " engine",
		"Kubernetes " + run.Versions.Kubernetes,
		run.Versions.Go,
		"cyclebench " + run.Versions.Cyclebench,
		fmt.Sprint("seed ", run.Seed),
		took.String(),
	}, ", ")
}
