package rewrite

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/typecheck"
	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates"
)

const base = "example.com/m"

// oldBindings has the forms that the Go emitter writes. A single quote represents a backtick.
const oldBindings = `package acpv2
import "example.com/m/acpjson"
var _ acpjson.Patch[int]
type ID string
type Cost struct { Amount float64 'json:"amount"' }
type Usage struct {
	Used uint64 'json:"used"'
	Name string 'json:"name"'
	Total Cost 'json:"total"'
	Title *string 'json:"title,omitzero"'
	Cost *Cost 'json:"cost,omitzero"'
	Tags []string 'json:"tags,omitzero"'
	Size acpjson.Patch[uint64] 'json:"size,omitzero"'
}
type UsageCopy Usage
func UnmarshalUsage() Usage
type Update interface { isUpdate() }
type Text struct{}
func (*Text) isUpdate()
type Notice struct { Level *Level 'json:"level,omitzero"' }
func (*Notice) isUpdate()
type Level string
const LevelInfo Level = "info"
type Note struct { Update Update 'json:"update"' }
type Agent struct { Report func(*Usage) error }
type Conn struct{}
func (*Conn) Report(*Usage) (*Cost, error)
const MethodReport = "report"
`

type testCase struct {
	name string
	// edits are pairs of old and new text in oldBindings.
	edits   []string
	renames []model.GoRename
	// body and expected are the statements of a function with the parameters u and update.
	body, expected string
	// stubbed lists the declarations that AdaptPackage must report.
	stubbed string
}

func newImporter(t *testing.T, bindings string) *typecheck.Importer {
	t.Helper()
	files := emit.Files{
		"acpv2/types.go": []byte(strings.ReplaceAll(bindings, "'", "`")),
		"acp/ensure.go":  []byte("package acp\nfunc Ensure[T any](**T) *T"),
	}
	for _, name := range []string{"acpjson/patch.go", "acpjson/optional.go"} {
		var err error
		if files[name], err = templates.FS.ReadFile(name); err != nil {
			t.Fatal(err)
		}
	}
	return typecheck.NewImporter(base, files)
}

func checkPackage(t *testing.T, importer *typecheck.Importer, files emit.Files) *typecheck.Package {
	t.Helper()
	pkg, err := importer.CheckPackage("user", files)
	if err == nil && pkg.Errors != nil {
		err = pkg.Errors[0]
	}
	if err != nil {
		t.Fatalf("the package does not compile: %v\n%s", err, files)
	}
	return pkg
}

var spacePattern = regexp.MustCompile(`[\s;]+`)

// runCase requires that the rewritten code has the expected text and compiles.
func runCase(t *testing.T, test testCase, rewritePackage func(*Migration, *typecheck.Package) Result) {
	t.Helper()
	const header = "func run(u *acpv2.Usage, update acpv2.Update) {"
	source := "package user\n\nimport (\n"
	for _, name := range []string{"acp", "acpjson", "acpv2"} {
		if strings.Contains(header+test.body, name+".") {
			source += fmt.Sprintf("\t%q\n", base+"/"+name)
		}
	}
	files := emit.Files{"user/user.go": []byte(source + ")\n\nfunc use(...any) {}\nfunc send(acpv2.Update) error { return nil }\n" + header + "\n" + test.body + "\n}\n")}
	newBindings := strings.NewReplacer(test.edits...).Replace(oldBindings)
	migration := &Migration{Base: base, Importer: newImporter(t, newBindings), Renames: test.renames}
	result := rewritePackage(migration, checkPackage(t, newImporter(t, oldBindings), files))
	maps.Copy(files, result.Files)
	checkPackage(t, newImporter(t, newBindings), files)
	_, actual, _ := strings.Cut(string(files["user/user.go"]), "Update) {\n")
	if normalizeWhitespace := func(text string) string { return strings.TrimSpace(spacePattern.ReplaceAllString(text, " ")) }; normalizeWhitespace(actual) != normalizeWhitespace(test.expected+" }") {
		t.Errorf("the rewritten body is\n%s\nexpected\n%s", actual, test.expected)
	}
	var stubbed []string
	for _, declaration := range result.Stubbed {
		if declaration.Cause != Dependent {
			stubbed = append(stubbed, declaration.String())
		}
	}
	if actual := strings.Join(stubbed, " "); actual != test.stubbed {
		t.Errorf("the stubbed declarations are %q, expected %q", actual, test.stubbed)
	}
}

func TestFixPackageRewritesUses(t *testing.T) {
	for _, test := range []testCase{
		{
			name: "renames", edits: []string{"Usage", "Quota", "Used", "Spent"}, renames: []model.GoRename{{Old: "Usage", New: "Quota"}, {Old: "Used", New: "Spent"}},
			body:     `type own struct{ acpv2.Usage }; use(acpv2.Usage{Used: u.Used}, acpv2.UnmarshalUsage(), own{}.Usage, own{}.Used)`,
			expected: `type own struct{ acpv2.Quota }; use(acpv2.Quota{Spent: u.Spent}, acpv2.UnmarshalQuota(), own{}.Quota, own{}.Spent)`,
		},
		{
			name: "value to patch", edits: []string{"Used uint64", "Used acpjson.Patch[uint64]", "Tags []string", "Tags acpjson.Patch[[]string]"},
			body: `var n uint64; use(acpv2.Usage{Used: 5}, u.Used+1); u.Used = n; u.Used += n + 1; u.Used++; u.Used = u.Used; var tags []string; u.Tags = tags; u.Tags = nil; use(len(u.Tags))`,
			expected: `var n uint64; use(acpv2.Usage{Used: acpjson.Set(uint64(5))}, u.Used.Or(0)+1); u.Used = acpjson.Set(n); u.Used = acpjson.Set(u.Used.Or(0) + (n + 1)); u.Used = acpjson.Set(u.Used.Or(0) + 1); u.Used = u.Used
				var tags []string; u.Tags = acpjson.FromNillable(tags); u.Tags = acpjson.Patch[[]string]{}; use(len(u.Tags.Or(nil)))`,
		},
		{
			name: "tuple assignment", edits: []string{"Used uint64", "Used acpjson.Patch[uint64]"},
			body:     `var ok bool; u.Used, ok = u.Size.Get(); use(ok)`,
			expected: `var ok bool; u.Used, ok = func() (acpjson.Patch[uint64], bool) { v0, v1 := u.Size.Get(); return acpjson.Set(v0), v1 }(); use(ok)`,
		},
		{
			name: "value to pointer", edits: []string{"Name string", "Name *string", "Total Cost", "Total *Cost"},
			body:     `u.Name = "a"; u.Total.Amount = 1; use(u.Name, u.Total.Amount, &u.Total)`,
			expected: `u.Name = new("a"); acp.Ensure(&u.Total).Amount = 1; use(acpjson.Deref(u.Name), acpjson.Deref(u.Total).Amount, acp.Ensure(&u.Total))`,
		},
		{
			name: "pointer to value", edits: []string{"Title *string", "Title string", "Cost *Cost", "Cost Cost"},
			body:     `other := u; use(other.Title != nil); u.Title = new("a"); u.Title = nil; use(*u.Title, u.Title, u.Cost, u.Cost.Amount); acp.Ensure(&u.Cost).Amount = 1`,
			expected: `other := u; _ = other; use(true); u.Title = "a"; u.Title = ""; use(u.Title, new(u.Title), &u.Cost, u.Cost.Amount); (&u.Cost).Amount = 1`,
		},
		{
			name: "pointer to patch", edits: []string{"Title *string", "Title acpjson.Patch[string]"},
			body:     `var p *string; u.Title = p; u.Title = &u.Name; use(u.Title != nil, *u.Title); *u.Title = "a"`,
			expected: `var p *string; u.Title = acpjson.FromPointer(p); u.Title = acpjson.Set(u.Name); use(u.Title.ToPointer() != nil, u.Title.Or("")); u.Title = acpjson.Set("a")`,
		},
		{
			name: "patch to value", edits: []string{"Size acpjson.Patch[uint64]", "Size uint64"},
			body:     `u.Size = acpjson.Set[uint64](5); use(u.Size.Or(0))`,
			expected: `u.Size = 5; use(u.Size)`,
		},
		{
			name: "patch to pointer", edits: []string{"Size acpjson.Patch[uint64]", "Size *uint64"},
			body:     `u.Size = acpjson.Set[uint64](5); u.Size = acpjson.Patch[uint64]{}; use(u.Size.IsZero())`,
			expected: `u.Size = new(uint64(5)); u.Size = nil; use(acpjson.FromPointer(u.Size).IsZero())`,
		},
		{
			name: "string to named string", edits: []string{"Name string", "Name ID"},
			body:     `name := u.Name + "a"; u.Name = name`,
			expected: `name := string(u.Name) + "a"; u.Name = acpv2.ID(name)`,
		},
		{
			name: "struct conversion", edits: []string{"type UsageCopy Usage", "type UsageCopy struct { Used uint64; Rank int }"},
			body:     `use(acpv2.UsageCopy(*u))`,
			expected: `use(func(in acpv2.Usage) acpv2.UsageCopy { return acpv2.UsageCopy{Used: in.Used, } }(*u))`,
		},
	} {
		t.Run(test.name, func(t *testing.T) { runCase(t, test, (*Migration).FixPackage) })
	}
}

func TestAdaptPackageStubsMissingElements(t *testing.T) {
	removeNotice := []string{"type Notice struct", "type other struct", "func (*Notice) isUpdate()", ""}
	for _, test := range []testCase{
		{
			name: "optional field removed", edits: []string{"Title *string", "title *string"}, stubbed: "acpv2.Usage.Title",
			body:     `title := new("a"); use(acpv2.Usage{Title: title, Used: 1}); u.Title = nil; use(u.Title)`,
			expected: `title := new("a"); _ = title; use(acpv2.Usage{Used: 1}); *absentV2Usage_Title(u) = nil; use(*absentV2Usage_Title(u))`,
		},
		{
			name: "variant removed", edits: removeNotice, stubbed: "acpv2.Notice",
			body: `switch v := update.(type) {
				case *acpv2.Notice: use(v.Level)
				case *acpv2.Text: use() }
				_, ok := update.(*acpv2.Notice); use(ok, send(&acpv2.Notice{}), append([]acpv2.Update{&acpv2.Notice{}}, &acpv2.Notice{})); send(&acpv2.Notice{}); update = &acpv2.Notice{}`,
			expected: `switch update.(type) { case *acpv2.Text: use() }
				_, ok := any(update).(*absentV2Notice); use(ok, error(nil), append([]acpv2.Update{}, )); update = acpv2.Update(nil)`,
		},
		{
			name: "enum value removed", edits: []string{"const LevelInfo", "const other"}, stubbed: "acpv2.LevelInfo",
			body:     `use(acpv2.Notice{Level: new(acpv2.LevelInfo)}, "a" == acpv2.LevelInfo)`,
			expected: `use(acpv2.Notice{}, "a" == absentV2LevelInfo)`,
		},
		{
			name: "method removed", edits: []string{"Report", "Other"}, stubbed: "acpv2.Agent.Report acpv2.Conn.Report acpv2.MethodReport",
			body:     `use(acpv2.Agent{Report: nil}, map[string]int{acpv2.MethodReport: 1}); use(new(acpv2.Conn).Report(u))`,
			expected: `use(acpv2.Agent{}, map[string]int{}); use(absentV2Conn_Report(new(acpv2.Conn))(u))`,
		},
		{
			name: "required field reshaped", edits: []string{"Used uint64", "Used []string"}, stubbed: "acpv2.Usage.Used",
			body:     `use(u.Used, acpv2.Agent{Report: func(*acpv2.Usage) error { return nil }})`,
			expected: `use(u.Used, acpv2.Agent{})`,
		},
	} {
		t.Run(test.name, func(t *testing.T) { runCase(t, test, (*Migration).AdaptPackage) })
	}
}
