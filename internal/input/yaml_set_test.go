package input

import (
	"strings"
	"testing"
)

func TestSetYAMLKeyKeepsCommentsAndOtherValues(t *testing.T) {
	for before, expected := range map[string]string{
		"":                                    "v2: a/b\n",
		"# only a comment":                    "# only a comment\nv2: a/b\n",
		"---\n":                               "---\nv2: a/b\n",
		"# head\nout:   x  # here\n\n# end\n": "# head\nout: x # here\nv2: a/b\n\n# end\n",
		"v2:    old file.json  # why\n":       "v2: a/b # why\n",
		"\"v2\": 'old # one' # why\n":         "\"v2\": a/b # why\n",
		"v2: # later\nout: x\n":               "v2: a/b # later\nout: x\n",
		"v2: 'a/b'":                           "v2: 'a/b'",
		"v2: >-\n  long\n":                    "v2: a/b\n",
		"\ufeffout: x\r\n":                    "\ufeffout: x\r\nv2: a/b\r\n",
		"# a\r\nv2: old\r\nout: x\r\n":        "# a\r\nv2: a/b\r\nout: x\r\n",
		"names:\n  v2: Two\n":                 "names:\n  v2: Two\nv2: a/b\n",
		"out: |\n  a\n  \tb\n":                "out: |\n  a\n  \tb\nv2: a/b\n",
		"---\n  out: x\n...\n":                "out: x\nv2: a/b\n",
		"{out: x}\n":                          "{out: x, v2: a/b}\n",
		"{\"out\": \"x\", \"v2\":\"old\"}\n":  "{\"out\": \"x\", \"v2\": a/b}\n",
	} {
		actual := File{Name: "f", Data: []byte(before)}
		err := actual.SetYAMLKey("v2", "a/b")
		if err != nil || string(actual.Data) != expected {
			t.Errorf("%q becomes %q, %v; expected %q", before, actual.Data, err, expected)
		}
	}
}

func TestSetYAMLKeyKeepsBlankLines(t *testing.T) {
	for _, layout := range []string{
		"v1: x\n\nv2: VALUE\n\nout: y\n",
		"# head\n\nv1: x\n\n# about v2\n# more\nv2: VALUE # why\n\nout: y\n\n# end\n",
		"v1: x\n# below v1\n\nv2: VALUE\n",
		"names:\n  a: A\n\n  # about b\n  b: B\n\nv2: VALUE\n",
		"acceptWarnings:\n  - code: a\n    element: b\n\n  - code: c\n\nv2: VALUE\n",
		"out: |\n  a\n\n  # b\n\nv2: VALUE\n",
		"out: |+\n  a\n\nv2: VALUE\n",
		"out: |\n  a\n# c\n\nv2: VALUE\n",
		"v1: x\r\n\r\nv2: VALUE\r\n",
	} {
		file := File{Name: "f", Data: []byte(strings.Replace(layout, "VALUE", "old", 1))}
		err := file.SetYAMLKey("v2", "a/b")
		if expected := strings.Replace(layout, "VALUE", "a/b", 1); err != nil || string(file.Data) != expected {
			t.Errorf("the file is %q with error %v, expected %q", file.Data, err, expected)
		}
	}
}

func TestSetYAMLKeyRejectsAnchoredValue(t *testing.T) {
	file := File{Name: "f", Data: []byte("v2: &both x\nv1: *both\n")}
	err := file.SetYAMLKey("v2", "a/b")
	if err == nil || !strings.Contains(err.Error(), "f:1: ") || !strings.Contains(err.Error(), "&both") {
		t.Errorf("the error is %v, expected the line and the anchor", err)
	}
}

func TestSetYAMLKeyNeverWritesInvalidYAML(t *testing.T) {
	file := File{Name: "f", Data: []byte("~")}
	err := file.SetYAMLKey("v2", "a/b")
	if err == nil || !strings.HasPrefix(err.Error(), `f: cannot set "v2"`) {
		t.Errorf("the error is %v, expected the file and the key", err)
	}
}

func TestSetYAMLKeyWritesAList(t *testing.T) {
	actual := File{Data: []byte("out: x # here\n")}
	err := actual.SetYAMLKey("extras", []string{"remote", "proxy"})
	if expected := "out: x # here\nextras: [remote, proxy]\n"; err != nil || string(actual.Data) != expected {
		t.Errorf("got %q, %v; expected %q", actual.Data, err, expected)
	}
}

func FuzzSetYAMLKey(f *testing.F) {
	f.Add("out: x # c\nv2: 'y'\n")
	f.Add("# a\n\nout: |+\n  x\n\n# b\n\nv2: y\n")
	f.Add("{out: 1,\r v2: b}")
	f.Fuzz(func(t *testing.T, content string) {
		var before, after struct {
			Out string `yaml:"out"`
			V2  string `yaml:"v2"`
		}
		file := File{Name: "f", Data: []byte(content)}
		edited := file
		err := edited.SetYAMLKey("v2", "a/b")
		if err != nil || DecodeYAML(file, &before) != nil {
			return
		}
		if err := DecodeYAML(edited, &after); err != nil || after.V2 != "a/b" || after.Out != before.Out {
			t.Errorf("%q becomes %q: %v", content, edited.Data, err)
		}
	})
}
