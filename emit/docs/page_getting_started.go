package docs

import (
	"fmt"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

const (
	gettingStartedPage = "getting-started"
	installAnchor      = "install"

	exampleModule   = "example.com/demo"
	outputDirectory = "internal/acp"
	// ImportPath is the path of the generated packages in the programs of a [Source].
	ImportPath = exampleModule + "/" + outputDirectory
)

// supportLevel states whether the receiver of a method must handle it.
type supportLevel string

const (
	requiredSupport supportLevel = "required"
	gatedSupport    supportLevel = "gated"
	optionalSupport supportLevel = "optional"
)

func (v *version) getSupportLevel(m *model.Method) supportLevel {
	switch {
	case m.Condition != "" || v.formatGate(m) != nil:
		return gatedSupport
	case m.Required || v.hasDefaultHandler(m):
		return requiredSupport
	}
	return optionalSupport
}

// hasDefaultHandler reports whether the runtime implements m. The protocol requires
// such a method, although the overlay does not require a Go handler for it.
func (v *version) hasDefaultHandler(m *model.Method) bool {
	return m == v.FindInitializeMethod() || m == v.Roles[model.RoleCancel] && m.Gate == nil && !m.Required
}

func (level supportLevel) newBadge() span {
	classes := map[supportLevel]string{requiredSupport: "required", gatedSupport: "gate", optionalSupport: "plain"}
	return newBadge(classes[level], string(level))
}

func (v *version) fillGettingStarted(p *page) {
	p.addBlocks(paragraph(joinText(" ", p.summary, richText{
		newPlain("The "), newLink(v.locateOverview(homePage), newPlain("method map")), newPlain(" lists the gated and optional methods, and the "),
		newLink(v.locateOverview(requirementsPage), newPlain("requirements")), newPlain(" state how each side must behave."),
	})))
	for _, side := range []model.Side{model.Agent, model.Client} {
		p.addSection(string(side), "A minimal "+string(side), v.buildSideSection(side)...)
	}
	instructions := paragraph{newLink(pageLocation{homePage, installAnchor}, newPlain("Install acpgen")), newPlain(", save one program as "), newCode("main.go")}
	if v.source.Programs == nil {
		instructions = append(instructions, newPlain(" next to the "), newCode("acpgen.yaml"), newPlain(" that selects this schema"))
	}
	p.addSection("build", "Build a program", append(instructions, newPlain(", and run in its directory:")),
		newShellListing("go mod init "+exampleModule, "acpgen generate --out "+outputDirectory, "go mod tidy", "go build"),
		paragraph{
			newPlain("An agent uses its standard input and output. A client takes the agent's command as its arguments. "),
			newCode("acpgen new agent DIR"), newPlain(" and "), newCode("acpgen new client DIR"), newPlain(" write complete projects, with tests."),
		})
}

func newShellListing(commands ...string) listing {
	return listing{title: "Shell", language: shellLanguage, source: strings.Join(commands, "\n")}
}

func (v *version) buildSideSection(side model.Side) []block {
	requiredMethods := collection.FilterItems(v.Methods, func(m *model.Method) bool { return m.Side == side && v.getSupportLevel(m) == requiredSupport })
	var blocks []block
	if requiredMethods != nil {
		blocks = append(blocks, paragraph(newText("Every "+string(side)+" must handle:")), v.buildHandlerTable(requiredMethods))
	}
	// One capability can gate the prompt method and the other session methods.
	if prompt := v.Roles[model.RolePrompt]; prompt != nil && prompt.Side == side && prompt.Gate != nil {
		requiredMethods = append(requiredMethods, prompt.Gate.Methods...)
		blocks = append(blocks,
			paragraph{newPlain("To accept prompts, it advertises "), v.linkCapability(prompt.Gate), newPlain(", and then must also handle:")},
			v.buildHandlerTable(prompt.Gate.Methods))
	}
	if program := v.source.Programs[side]; program != "" {
		if strings.Contains(program, ImportPath+"/sessions") {
			blocks = append(blocks, paragraph{newPlain("In this program, the generated package "), newCode("sessions"), newPlain(" supplies these handlers around one function.")})
		}
		return append(blocks, newGoListing("main.go", "%s", program))
	}
	if requiredMethods == nil {
		return newParagraphBlocks(newText("The schema requires no method of the " + string(side) + "."))
	}
	return append(blocks, v.buildSkeletonProgram(side, requiredMethods))
}

func (v *version) buildHandlerTable(methods []*model.Method) *table {
	t := newTable("handlers labelled", "Method", "Go handler", "Summary")
	for _, m := range methods {
		owner, _ := getGoSideNames(m)
		handler := newCode(owner + "." + m.GoName)
		if v.hasDefaultHandler(m) {
			handler = newMuted("built in")
		}
		t.addRow("", richText{v.linkMethod(m)}, richText{handler}, v.getFirstSentence(m.Doc.Text))
	}
	return t
}

// buildSkeletonProgram returns a program whose handlers for methods return the example results.
func (v *version) buildSkeletonProgram(side model.Side, methods []*model.Method) listing {
	var handlers strings.Builder
	for _, m := range methods {
		if !v.hasDefaultHandler(m) {
			handlers.WriteString(v.formatHandlerField(m))
		}
	}
	standardImports, imports := `"context"; "log"`, fmt.Sprintf("%q; %q", ImportPath+"/acp", ImportPath+"/"+v.GetPackageName())
	if strings.Contains(handlers.String(), "acpjson.") {
		imports += fmt.Sprintf("; %q", ImportPath+"/acpjson")
	}
	const exitOnError = "if err != nil {\nlog.Fatal(err)\n}\n"
	statements := "err := agent.Serve(context.Background(), acp.Stdio(), nil)\n" + exitOnError
	if side == model.Client {
		standardImports += `; "os"; "os/exec"`
		statements = "process, err := acp.Start(exec.Command(os.Args[1], os.Args[2:]...))\n" + exitOnError +
			"agent, err := client.Connect(context.Background(), process, nil)\n" + exitOnError + "defer agent.Close()\n"
	}
	owner, _ := getGoSideNames(methods[0])
	return newGoListing("main.go", "// The handlers return example values.\npackage main\nimport (\n%s\n\n%s\n)\nfunc main() {\n%s := &%s.%s{\n%s}\n%s}",
		standardImports, imports, side, v.GetPackageName(), owner, handlers.String(), statements)
}
