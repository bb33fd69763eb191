package extension_test

import (
	"log"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/extension"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
)

type AcmeSearchRequest struct {
	SessionID acpv2.SessionID `json:"sessionId"`
	Query     string          `json:"query" jsonschema_description:"The text to find."`
	Limit     uint32          `json:"limit,omitempty"`
}

type AcmeSearchResponse struct {
	Hits []acpv2.ContentBlock `json:"hits"`
}

type AcmeProgress struct {
	Percent float64        `json:"percent"`
	Details acpjson.Raw    `json:"details,omitzero"`
	Meta    acpjson.Object `json:"_meta,omitzero"`
}

func Example() {
	var schema extension.Schema
	schema.AddRequest[AcmeSearchRequest, AcmeSearchResponse]("_acme/search", extension.Agent)
	schema.AddVariant[AcmeProgress]("SessionUpdate", "sessionUpdate", "_acme/progress")
	schema.AddMetaKey[string]("traceparent", "PromptRequest")
	if err := schema.WriteFile("acme.json"); err != nil {
		log.Fatal(err)
	}
}

func formatFields(t *model.Type) string {
	var text strings.Builder
	for _, f := range t.Fields {
		text.WriteString(f.GoName + " ")
		for _, piece := range f.BuildGoType() {
			text.WriteString(piece.Text)
		}
		text.WriteString("; ")
	}
	return text.String()
}

func TestLoadedSchemaPreservesStructFieldTypes(t *testing.T) {
	t.Chdir(t.TempDir())
	Example()
	file, err := input.ReadFile("acme.json")
	testutil.RequireNoError(t, err)
	loaderInput, err := pipeline.BuildLoaderInput(2, "builtin", false)
	testutil.RequireNoError(t, err)
	loaderInput.Extensions = []input.File{file}
	protocol, warnings, err := loader.LoadProtocol(loaderInput)
	if err != nil || warnings != nil {
		t.Fatalf("LoadProtocol returned %v and the warnings %v for:\n%s", err, warnings, file.Data)
	}
	for _, m := range protocol.FindMethods("_acme/search") {
		if m.Side != model.Agent || m.Params.FindField("query").Doc.Text != "The text to find." {
			t.Errorf("the method is %+v, expected the agent side and the description of query", m)
		}
	}
	for id, expected := range map[string]string{
		"AcmeSearchRequest":            "SessionID SessionID; Query string; Limit *uint32; ",
		"AcmeSearchResponse":           "Hits []ContentBlock; ",
		"SessionUpdate/_acme/progress": "Percent float64; Details Raw; Meta Object; ",
	} {
		if actual := formatFields(protocol.FindType(id)); actual != expected {
			t.Errorf("%s has the fields %q, expected %q", id, actual, expected)
		}
	}
	if keys := protocol.MetaKeys; len(keys) != 1 || keys[0].GoName != "MetaTraceparent" || keys[0].On[0].ID != "PromptRequest" {
		t.Errorf("MetaKeys is %+v, expected only MetaTraceparent on PromptRequest", keys)
	}
}

func TestNonStructParamsAreRejected(t *testing.T) {
	var schema extension.Schema
	schema.AddNotification[[]string]("_acme/list", extension.Client)
	if _, err := schema.MarshalJSON(); err == nil || !strings.Contains(err.Error(), `"_acme/list" has type []string`) {
		t.Errorf("the error is %v, expected the method and its type", err)
	}
}
