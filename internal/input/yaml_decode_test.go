package input_test

import (
	"strings"
	"testing"

	"github.com/acpgen/acpgen/internal/input"
)

type settings struct {
	Names map[string]input.YAMLString `yaml:"names"`
	Items []struct {
		Size *int `yaml:"size"`
		Last bool `yaml:"last"`
	} `yaml:"items"`
}

func decodeSettings(text string) (decoded settings, err error) {
	return decoded, input.DecodeYAML(input.File{Name: "f.yaml", Data: []byte(text)}, &decoded)
}

func TestDecodeAcceptsEncodingVariants(t *testing.T) {
	const plainDocument = "names:\n  a: &v b\n  c: *v\nitems:\n  - size: 3\n    last: true\n"
	for _, text := range []string{
		plainDocument, "\ufeff" + plainDocument, "---\n" + plainDocument + "---\n", strings.ReplaceAll(plainDocument, "\n", "\r\n"),
	} {
		decoded, err := decodeSettings(text)
		if err != nil || decoded.Names["c"].Value != "b" || *decoded.Items[0].Size != 3 || !decoded.Items[0].Last || decoded.Names["a"].Pos.Line < 2 {
			t.Errorf("%q: got %+v, %v", text, decoded, err)
		}
	}
}

func TestTabInBlockScalarIsKept(t *testing.T) {
	const expected = "x\n\ty\n"
	if decoded, err := decodeSettings("names:\n  a: |\n    x\n    \ty\n"); err != nil || decoded.Names["a"].Value != expected {
		t.Errorf("got %q, %v; expected %q", decoded.Names["a"].Value, err, expected)
	}
}

func TestDecodeErrorsHavePositions(t *testing.T) {
	for text, expected := range map[string]string{
		"items:\n- sise: 1":         `f.yaml:2:3: unknown key "sise"; did you mean "size"?`,
		"zzz: 1":                    `f.yaml:1:1: unknown key "zzz"; the keys are names, items`,
		"items: [{size: big}]":      `f.yaml:1:16: "size" must be an integer`,
		"#\nnames:\n\ta: b\n":       `f.yaml:3: invalid YAML: found character that cannot start any token`,
		"names:\u00a0{}":            `f.yaml:1:1: the file must contain "key: value" pairs`,
		"items: 1":                  `f.yaml:1:8: "items" must be a list`,
		"names: {a: [b]}":           `f.yaml:1:12: "a" must be a string`,
		"items: &a [*a]":            `f.yaml:1:8: each item of "items" must contain "key: value" pairs`,
		"#\n#\nitems: [1\nnames:\n": `f.yaml:3: invalid YAML: did not find expected ',' or ']'`,
		"#\n#\nnames: a: b\n":       `f.yaml:3: invalid YAML: mapping values are not allowed in this context`,
	} {
		if _, err := decodeSettings(text); err == nil || err.Error() != expected {
			t.Errorf("%q:\nactual   %v\nexpected %s", text, err, expected)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("names: {a: &x b, c: *x}\nitems:\n\t- size: 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := decodeSettings(text); err != nil && !strings.HasPrefix(err.Error(), "f.yaml:") {
			t.Errorf("the error has no position: %v", err)
		}
	})
}
