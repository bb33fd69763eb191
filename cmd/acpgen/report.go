package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/text"
	"github.com/acpgen/acpgen/internal/upgrade"
	"github.com/acpgen/acpgen/model"
)

// report holds the output of the diff and update commands.
type report struct {
	comparisons []upgrade.Comparison
	// lostPackages holds the project's packages that the new schemas cannot generate.
	lostPackages     []pipeline.Omission
	disabledFeatures []pipeline.DisabledFeature
	userCode         upgrade.UserCodeReport
	// checkError is set if the type check of the user's code is incomplete.
	checkError error
}

var reportFormats = map[string]func(report, io.Writer){"text": report.writeText, "markdown": report.writeMarkdown, "json": report.writeJSON}

func newFormatFlag() cli.Flag {
	return &cli.StringFlag{Name: "format", Usage: "print the changes as `FORMAT`: text, markdown or json", Value: "text", Action: func(_ *cli.Context, format string) error {
		if reportFormats[format] == nil {
			return fmt.Errorf("--format is %q, not text, markdown or json", format)
		}
		return nil
	}}
}

func (r report) printReport(c *cli.Context) { reportFormats[c.String("format")](r, c.App.Writer) }

func (r report) isBreaking() bool {
	return len(r.lostPackages) > 0 || slices.ContainsFunc(r.comparisons, func(c upgrade.Comparison) bool { return slices.ContainsFunc(c.Changes, model.Change.IsBreaking) })
}

var classTitles = map[model.Class]string{
	model.ClassWire: "Breaking the wire", model.ClassGo: "Breaking Go callers", model.ClassRequirement: "Changed requirements",
	model.ClassAdditive: "Additive", model.ClassDocs: "Documentation only",
}

// section holds the changes whose most severe class is the same.
type section struct {
	title   string
	changes []model.Change
}

func groupByClass(changes []model.Change) []section {
	var sections []section
	for _, change := range changes {
		if title := classTitles[change.ListClasses()[0]]; len(sections) == 0 || sections[len(sections)-1].title != title {
			sections = append(sections, section{title: title})
		}
		lastSection := &sections[len(sections)-1]
		lastSection.changes = append(lastSection.changes, change)
	}
	return sections
}

func summarizeChanges(changes []model.Change) string {
	var counts []string
	for _, section := range groupByClass(changes) {
		label := strings.ToLower(section.title[:1]) + section.title[1:]
		if section.changes[0].Code == model.RequirementChanged {
			label = "in requirements"
		}
		counts = append(counts, fmt.Sprintf("%d %s", len(section.changes), label))
	}
	if counts == nil {
		return "No changes."
	}
	return text.FormatCount(len(changes), "change") + ": " + strings.Join(counts, ", ") + "."
}

func formatVersions(comparison upgrade.Comparison) string {
	if comparison.Old.Protocol != comparison.New.Protocol {
		return fmt.Sprintf("v%d to v%d", comparison.Old.Protocol, comparison.New.Protocol)
	}
	return fmt.Sprintf("v%d", comparison.New.Protocol)
}

func formatAffectedPeers(change model.Change) string {
	names := collection.MapItems(change.BreaksWire, func(side model.Side) string { return "older " + string(side) + "s" })
	if change.BreaksGo {
		names = append(names, "Go callers")
	}
	return strings.Join(names, ", ")
}

func (r report) writeText(w io.Writer) {
	for i, comparison := range r.comparisons {
		if i > 0 {
			fmt.Fprintln(w)
		}
		printLine(w, "ACP %s: %s -> %s", formatVersions(comparison), comparison.Old.Origin, comparison.New.Origin)
		for _, section := range groupByClass(comparison.Changes) {
			fmt.Fprintf(w, "\n%s\n", section.title)
			for _, change := range section.changes {
				printLine(w, "  %s: %s", change.Element, change.Text)
				for _, sentence := range change.Sentences {
					for _, quotation := range sentence.ListQuotations() {
						printLine(w, "      %-8s %s", quotation.Label+":", quotation.Text)
					}
				}
				if len(change.BreaksWire) > 0 {
					printLine(w, "      breaks %s", formatAffectedPeers(change))
				}
				if len(change.Methods) > 0 && !slices.Equal(change.Methods, []string{change.Element}) {
					printLine(w, "      in %s", strings.Join(change.Methods, ", "))
				}
			}
		}
		if len(comparison.Changes) > 0 {
			fmt.Fprintln(w)
		}
		printLine(w, "%s", summarizeChanges(comparison.Changes))
	}
	for _, list := range r.listProjectEffects() {
		fmt.Fprintf(w, "\n%s\n", list.title)
		for _, item := range list.items {
			printLine(w, "  %s", item)
		}
	}
	if r.userCode.Patch != "" {
		fmt.Fprintf(w, "\n%s", r.userCode.Patch)
	}
}

// effectList is one kind of effect that an update has on the project.
type effectList struct {
	title string
	items []string
}

// listProjectEffects returns the lists that are not empty.
func (r report) listProjectEffects() []effectList {
	lostPackageList, disabledFeatureList := effectList{title: "No longer generated"}, effectList{title: "Disabled features"}
	for _, omission := range r.lostPackages {
		lostPackageList.items = append(lostPackageList.items, "package "+omission.Package+": "+omission.Reason)
	}
	for _, feature := range r.disabledFeatures {
		disabledFeatureList.items = append(disabledFeatureList.items, feature.Feature+" in "+strings.Join(feature.Packages, ", ")+": "+feature.Reason)
	}
	newList := func(title string, diagnostics []*model.Diagnostic) effectList {
		return effectList{title, collection.MapItems(diagnostics, (*model.Diagnostic).Error)}
	}
	lists := []effectList{
		lostPackageList, disabledFeatureList, newList("Rewritten", r.userCode.Fixes),
		newList("New variants without a case", r.userCode.UnhandledVariants), newList("No longer compiles", r.userCode.Errors),
	}
	return slices.DeleteFunc(lists, func(list effectList) bool { return list.items == nil })
}
