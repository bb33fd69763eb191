package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/model"
)

func (r report) writeMarkdown(w io.Writer) {
	for _, comparison := range r.comparisons {
		printLine(w, "## ACP %s: %s → %s", formatVersions(comparison), text.FormatCodeSpan(comparison.Old.Origin), text.FormatCodeSpan(comparison.New.Origin))
		fmt.Fprintf(w, "\n%s\n\n", summarizeChanges(comparison.Changes))
		for _, section := range groupByClass(comparison.Changes) {
			if section.changes[0].IsBreaking() || section.changes[0].Code == model.RequirementChanged {
				fmt.Fprintf(w, "### %s\n\n", section.title)
				writeMarkdownList(w, section.changes)
				continue
			}
			fmt.Fprintf(w, "<details>\n<summary>%s</summary>\n\n", section.title)
			writeMarkdownList(w, section.changes)
			fmt.Fprint(w, "</details>\n\n")
		}
	}
	for _, list := range r.listProjectEffects() {
		fmt.Fprintf(w, "## %s\n\n", list.title)
		for _, item := range list.items {
			printLine(w, "- %s", text.FormatCodeSpan(item))
		}
		fmt.Fprintln(w)
	}
	if r.checkError != nil {
		printLine(w, "The type check is incomplete: %s", text.FormatCodeSpan(r.checkError.Error()))
	}
	if patch := r.userCode.Patch; patch != "" {
		fmt.Fprintf(w, "## Patch\n\n%sdiff\n%s%[1]s\n", text.BuildFence(patch, 3), patch)
	}
}

func writeMarkdownList(w io.Writer, changes []model.Change) {
	for _, change := range changes {
		item := text.FormatCodeSpan(change.Element) + ": " + markdownEscaper.Replace(change.Text)
		if len(change.BreaksWire) > 0 {
			item += " **Breaks " + formatAffectedPeers(change) + ".**"
		}
		methods := collection.MapItems(change.Methods, text.FormatCodeSpan)
		if methods != nil && !slices.Equal(change.Methods, []string{change.Element}) {
			item += " In " + strings.Join(methods, ", ") + "."
		}
		printLine(w, "- %s", item)
		for _, sentence := range change.Sentences {
			for _, quotation := range sentence.ListQuotations() {
				printLine(w, "  - %s: “%s”", quotation.Label, markdownEscaper.Replace(quotation.Text))
			}
		}
	}
	fmt.Fprintln(w)
}

// markdownEscaper also prevents GitHub from turning schema text into mentions,
// references and links. No escape does that, so an empty comment splits them.
var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "<", `\<`, "&", `\&`, "~", `\~`, "$", `\$`,
	"@", "@<!---->", "#", "#<!---->", "://", ":<!---->//", "www.", "www<!---->.",
)
