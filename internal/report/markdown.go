package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

func writeMarkdown(w io.Writer, doc document) error {
	var out strings.Builder
	if doc.Answer != "" {
		fmt.Fprintf(&out, "**%s**\n\n", escapeMarkdown(doc.Answer))
	}
	for _, t := range slices.Concat(doc.Tables, doc.Why) {
		if t.Heading != "" {
			fmt.Fprintf(&out, "### %s\n\n", escapeMarkdown(t.Heading))
		}
		markdownTable(&out, t)
		out.WriteByte('\n')
	}
	for _, remark := range doc.Remarks {
		fmt.Fprintf(&out, "- **%s**: %s\n", remark.Label, escapeMarkdown(remark.Text))
	}
	if len(doc.Remarks) > 0 {
		out.WriteByte('\n')
	}
	// As code, so that it can be copied from the raw text too. Nothing within one line can end an indented block.
	fmt.Fprintf(&out, "Command:\n\n    %s\n", doc.Command)
	if doc.Machine != "" {
		fmt.Fprintf(&out, "\nMachine: %s, %s\n", escapeMarkdown(doc.Machine), escapeMarkdown(doc.Summary))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func markdownTable(out *strings.Builder, t table) {
	for i, cells := range t.lines() {
		for _, cell := range cells {
			fmt.Fprintf(out, "| %s ", escapeMarkdown(cell))
		}
		out.WriteString("|\n")
		if i == 0 {
			out.WriteString(markdownRule(t.Columns))
		}
	}
}

func markdownRule(columns []column) string {
	var rule strings.Builder
	rule.WriteString("|")
	for _, column := range columns {
		if column.Style == asNumber {
			rule.WriteString("--:|")
		} else {
			rule.WriteString("---|")
		}
	}
	return rule.String() + "\n"
}

var (
	// An underscore inside a word, as in many workloads' names, means nothing and is left alone.
	markdownSyntax = regexp.MustCompile("[\\\\`*\\[\\]|~#$@]|\\b_+|_+\\b|://")
	// Every dialect of Markdown reads entities, but not all of them read \<.
	htmlSyntax = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// escapeMarkdown makes text literal anywhere but at the start of a line.
func escapeMarkdown(text string) string {
	return markdownSyntax.ReplaceAllStringFunc(htmlSyntax.Replace(text), func(syntax string) string {
		return `\` + strings.Join(strings.Split(syntax, ""), `\`)
	})
}
