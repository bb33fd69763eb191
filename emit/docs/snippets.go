package docs

import (
	"fmt"
	"go/format"
	"regexp"
	"strings"

	"github.com/acpgen/acpgen/model"
)

// qualifyGoCode returns code with package qualifiers.
func (v *version) qualifyGoCode(code model.GoCode) string {
	var source strings.Builder
	for _, piece := range code {
		switch piece.Role {
		case model.GoBinding:
			source.WriteString(v.GetPackageName() + ".")
		case model.GoRuntime:
			source.WriteString("acpjson.")
		}
		source.WriteString(piece.Text)
	}
	return source.String()
}

// maxSignatureLength is the line length above which a signature has one parameter on each line.
const maxSignatureLength = 80

// signatureLine matches the first line of a function, and captures its parameters.
var signatureLine = regexp.MustCompile(`(?m)^(\t*(?:[^\s"]+(?::| =) +)?func(?: \w+)?\()([^()"\n]+)(\)[^"\n]*\{)$`)

// newGoListing wraps the long signatures of the declarations, and formats them with gofmt.
func newGoListing(title, pattern string, args ...any) listing {
	source := signatureLine.ReplaceAllStringFunc(fmt.Sprintf(pattern, args...), func(line string) string {
		if len(line) <= maxSignatureLength {
			return line
		}
		groups := signatureLine.FindStringSubmatch(line)
		return groups[1] + "\n" + strings.ReplaceAll(groups[2], ", ", ",\n") + ",\n" + groups[3]
	})
	if formatted, err := format.Source([]byte(source)); err == nil {
		source = strings.TrimSpace(string(formatted))
	}
	return listing{title: title, language: goLanguage, source: source}
}

// buildValueListings shows an example of type t in JSON and in Go.
func (v *version) buildValueListings(t *model.Type, example *model.Value) []block {
	if example == nil {
		return nil
	}
	return []block{tabs{
		newJSONListing("JSON", example.JSON),
		newGoListing("Go", "var example %s = %s", v.qualifyGoCode(t.BuildGoType()), v.qualifyGoCode(example.BuildGoLiteralAs(t))).omitRedundantType(v.qualifyGoCode(t.BuildGoType())),
	}}
}

// omitRedundantType removes the variable's type if its initializer names the same type.
func (l listing) omitRedundantType(goType string) listing {
	for _, delimiter := range []string{"{", "("} {
		l.source = strings.Replace(l.source, "example "+goType+" = "+goType+delimiter, "example = "+goType+delimiter, 1)
	}
	return l
}

// buildTypeSwitch returns a type switch over the variants of t.
func (v *version) buildTypeSwitch(t *model.Type) listing {
	param, subject := v.qualifyGoCode(t.BuildGoType()), "v"
	if t.Union != nil {
		param, subject = "*"+param, "v."+t.Union.GoName
	}
	var cases strings.Builder
	for _, variant := range listVariants(t) {
		fmt.Fprintf(&cases, "case %s:\n", v.qualifyGoCode(variant.Type.BuildGoVariantType()))
	}
	return newGoListing("Go", "func handle(v %s) {\nswitch %s.(type) {\n%s}\n}", param, subject, cases.String())
}

// getGoSideNames returns the names of the struct that handles m, and of its peer's.
func getGoSideNames(m *model.Method) (handler, caller string) {
	if m.Side == model.Client {
		return "Client", "Agent"
	}
	return "Agent", "Client"
}

// formatGoPayload returns the type that handlers and calls point to, and a pointer to an example.
func (v *version) formatGoPayload(message model.Use) (goType, pointer string) {
	t, example := message.GetPayloadType(), v.samples.BuildMessage(message)
	goType = v.qualifyGoCode(t.BuildGoPayloadType())
	switch {
	case example == nil:
		return goType, "new(" + goType + ")"
	case t.ResolveAliases().Kind == model.Struct:
		return goType, "&" + v.qualifyGoCode(example.BuildGoLiteral())
	case t.ResolveAliases().Kind == model.Union:
		return goType, "new(" + goType + "(" + model.QuoteGoString(example.JSON) + "))"
	}
	return goType, "new(" + goType + "(" + v.qualifyGoCode(example.BuildGoLiteral()) + "))"
}

// formatGoResults returns the result list of the handler and the call of m, and example return values.
func (v *version) formatGoResults(m *model.Method) (results, returnValues string) {
	if m.IsNotification() {
		return "error", "nil"
	}
	resultType, result := v.formatGoPayload(v.selectExampleMessages(m)[1])
	return "(*" + resultType + ", error)", result + ", nil"
}

// formatHandlerField returns the field of a struct literal that handles m with the example result.
func (v *version) formatHandlerField(m *model.Method) string {
	_, caller := getGoSideNames(m)
	parameter := "req"
	if m.IsNotification() {
		parameter = "note"
	}
	results, returnValues := v.formatGoResults(m)
	return fmt.Sprintf("%s: func(ctx context.Context, peer *%s.%sConn, %s *%s) %s {\nreturn %s\n},\n",
		m.GoName, v.GetPackageName(), caller, parameter, v.qualifyGoCode(m.Params.BuildGoPayloadType()), results, returnValues)
}

// buildMethodListings returns a handler and a call, with the page's example messages.
func (v *version) buildMethodListings(m *model.Method) []block {
	handler, caller := getGoSideNames(m)
	_, params := v.formatGoPayload(v.selectExampleMessages(m)[0])
	results, _ := v.formatGoResults(m)
	return []block{
		newGoListing("Handle it in the "+strings.ToLower(handler),
			"var %s = &%s.%s{\n%s}", strings.ToLower(handler), v.GetPackageName(), handler, v.formatHandlerField(m)),
		newGoListing("Send it from the "+strings.ToLower(caller),
			"func send(ctx context.Context, peer *%s.%sConn) %s {\nreturn peer.%s(ctx, %s)\n}",
			v.GetPackageName(), handler, results, m.GoName, params),
	}
}

// buildProxyListings returns the examples for a proxy and for a conductor.
func buildProxyListings() []block {
	return []block{
		newGoListing("Be a proxy in a chain",
			"func serve(ctx context.Context, hooks []proxy.Hook) error {\np := &proxy.Proxy{Hooks: hooks}\nreturn p.Serve(ctx, acp.Stdio(), nil)\n}"),
		newGoListing("Conduct a chain",
			"func conduct(ctx context.Context, proxies []acp.Transport, agent acp.Transport) error {\nreturn proxy.Conduct(ctx, acp.Stdio(), proxies, agent, nil)\n}"),
	}
}
