package docs

import (
	"encoding/json/jsontext"
	"regexp"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/model"
)

func newJSONListing(title, compact string) listing {
	value := jsontext.Value(compact)
	_ = value.Indent(jsontext.WithIndent("  ")) // invalid JSON is left unindented
	return listing{title: title, language: jsonLanguage, source: singleItemArray.ReplaceAllString(string(value), "[$1]")}
}

var singleItemArray = regexp.MustCompile(`\[\n +(.*)\n +\]`)

// getMessageKind returns the JSON-RPC message kind of use.
func getMessageKind(use model.Use) string {
	switch {
	case use.InResult:
		return "Response"
	case use.Method.IsNotification():
		return "Notification"
	}
	return "Request"
}

// newMessageListing wraps payload in a JSON-RPC envelope.
func newMessageListing(use model.Use, id int, payload *model.Value) listing {
	members := []string{`"jsonrpc":"2.0"`}
	if !use.Method.IsNotification() {
		members = append(members, `"id":`+strconv.Itoa(id))
	}
	if use.InResult {
		members = append(members, `"result":`+payload.JSON)
	} else {
		members = append(members, `"method":`+model.QuoteJSONString(use.Method.Name), `"params":`+payload.JSON)
	}
	return newJSONListing(getMessageKind(use), "{"+strings.Join(members, ",")+"}")
}
