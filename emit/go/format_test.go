package emitgo

import (
	doccomment "go/doc/comment"
	"strings"
	"testing"

	"github.com/dave/jennifer/jen"
)

func TestFormatErrorHasNumberedSource(t *testing.T) {
	f := jen.NewFile("p")
	f.Func().Id("1invalid").Params().Block()
	if _, err := formatFile(f); err == nil || !strings.Contains(err.Error(), "    1\tpackage p\n") || !strings.Contains(err.Error(), "\tfunc 1invalid") {
		t.Errorf("the error is %v, expected the source with line numbers", err)
	}
}

func TestDescriptionIsNotParsedAsHeading(t *testing.T) {
	for _, description := range []string{"Executes a command", "Überblick", "Version 2", "The agent's state  ", "Uses a.b, then c", "Ends in a control character\x00"} {
		f := jen.NewFile("p")
		f.Add(buildComment("T is a type.", description, "A note follows.")).Type().Id("T").Int()
		source, err := formatFile(f)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range new(doccomment.Parser).Parse(strings.NewReplacer("// ", "", "//", "").Replace(string(source))).Content {
			if _, isHeading := block.(*doccomment.Heading); isHeading {
				t.Errorf("%q became a heading:\n%s", description, source)
			}
		}
	}
}
