package acp

import (
	"bytes"
	"encoding/json/jsontext"
	"io"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/templates/acpcodec"
)

const redactedValue = `"[redacted]"`

// RedactSecrets returns message with each credential replaced by "[redacted]". It
// does not modify message. At any depth, a credential is
//   - a value in a member named env or headers, which is a map or a list of objects
//     with a name and a value;
//   - the string of a member named token, or whose name ends in apiKey, accessKey,
//     privateKey, accessToken, apiToken, authToken, bearerToken, refreshToken,
//     authorization, password or secret, ignoring case, "-" and "_".
//
// A line that is not JSON is truncated after the first such name in double quotes.
func RedactSecrets(message []byte) []byte {
	redacted, _ := redactLine(message)
	return redacted
}

func redactLine(line []byte) (redacted []byte, isJSON bool) {
	r := redactor{input: line}
	r.decoder = jsontext.NewDecoder(bytes.NewBuffer(line), lenientSyntax...)
	if r.redactValue(ordinaryValue) == nil {
		if _, err := r.decoder.ReadToken(); err == io.EOF {
			return append(r.output, line[r.copiedEnd:]...), true
		}
	}
	end := 0
	for part := range bytes.SplitAfterSeq(line, []byte(`"`)) {
		end += len(part)
		if kind := classifyMember(ordinaryValue, string(bytes.TrimRight(part, `\"`))); kind == secretString || kind == secretCollection {
			return slices.Concat(line[:end], []byte(":"+redactedValue)), false
		}
	}
	return line, false
}

// valueClass determines how a JSON value is redacted.
type valueClass int

const (
	ordinaryValue    valueClass = iota
	secretString                // replaced if it is a string
	secretCollection            // env or headers
	secretEntry                 // an item of a secretCollection
	schemaProperties            // its members are JSON Schemas, whatever their names
)

var secretNameSuffixes = []string{
	"apikey", "accesskey", "privatekey", "accesstoken", "apitoken", "authtoken", "bearertoken", "refreshtoken",
	"authorization", "password", "secret",
}

var nameSeparators = strings.NewReplacer("-", "", "_", "")

func classifyMember(parent valueClass, name string) valueClass {
	name = nameSeparators.Replace(strings.ToLower(name))
	switch {
	case parent == schemaProperties:
		return ordinaryValue
	case parent == secretCollection, parent == secretEntry && name == "value", name == "token",
		slices.ContainsFunc(secretNameSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }):
		return secretString
	case name == "env", name == "headers":
		return secretCollection
	case name == "properties":
		return schemaProperties
	}
	return ordinaryValue
}

// redactor copies input to output up to the last replaced string.
type redactor struct {
	decoder       *jsontext.Decoder
	input, output []byte
	copiedEnd     int // an offset in input
}

// redactValue reads the next value. The decoder limits the depth of the recursion.
func (r *redactor) redactValue(class valueClass) error {
	kind := r.decoder.PeekKind()
	if kind != '{' && kind != '[' {
		value, err := r.decoder.ReadValue()
		if end := int(r.decoder.InputOffset()); err == nil && kind == '"' && (class == secretString || class == secretEntry) {
			r.output = append(append(r.output, r.input[r.copiedEnd:end-len(value)]...), redactedValue...)
			r.copiedEnd = end
		}
		return err
	}
	_, err := r.decoder.ReadToken()
	for err == nil && r.decoder.PeekKind() != '}' && r.decoder.PeekKind() != ']' {
		childClass := class
		if kind == '{' {
			name, err := r.decoder.ReadValue()
			if err != nil {
				return err
			}
			childClass = classifyMember(class, string(acpcodec.Unquote(name)))
		} else if class == secretCollection {
			childClass = secretEntry
		}
		err = r.redactValue(childClass)
	}
	if err == nil {
		_, err = r.decoder.ReadToken()
	}
	return err
}
