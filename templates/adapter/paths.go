package adapter

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/acpgen/acpgen/generated/convert"
)

// Paths follow the syntax of the peers' machine, which can differ from the local machine.

var (
	drivePath = regexp.MustCompile(`^[A-Za-z]:[\\/]`)
	// A scheme has at least two characters, which excludes a drive letter.
	uriPrefix = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+:(//[^/?#]*)?`)
	// invalidEscape matches a percent sign that two hexadecimal digits do not follow.
	invalidEscape = regexp.MustCompile(`%([^[:xdigit:]]|[[:xdigit:]][^[:xdigit:]]|[[:xdigit:]]?$)`)
)

func isWindowsPath(name string) bool {
	return drivePath.MatchString(name) || strings.HasPrefix(name, `\\`)
}

func isAbsolutePath(name string) bool { return strings.HasPrefix(name, "/") || isWindowsPath(name) }

// resolvePath returns name unchanged if it is absolute or empty, or cwd is unknown.
func resolvePath(cwd, name string) string {
	switch {
	case name == "" || isAbsolutePath(name) || !isAbsolutePath(cwd):
		return name
	case !isWindowsPath(cwd):
		return path.Join(cwd, name)
	}
	// The first two characters are the drive, or the prefix of a network path.
	joinedPath := strings.ReplaceAll(path.Clean(strings.ReplaceAll("/"+cwd[2:]+"/"+name, `\`, "/")), "/", `\`)
	if drivePath.MatchString(cwd) {
		return cwd[:2] + joinedPath
	}
	return `\` + joinedPath
}

// FileURI converts a path to a file URI, and escapes what a URI cannot contain.
func (s *steps) FileURI(_ *convert.Converter, in string) (string, bool) {
	if name, ok := strings.CutPrefix(in, "file://"); ok && isWindowsPath(name) {
		in = "file:" + strings.ReplaceAll(name, `\`, "/")
		if drivePath.MatchString(name) {
			in = "file:///" + in[len("file:"):]
		}
	}
	if prefix := uriPrefix.FindString(in); prefix != "" {
		return prefix + escapeURI(in[len(prefix):]), true
	}
	name := resolvePath(s.cwd, in)
	fileURL := url.URL{Scheme: "file", Path: name}
	switch slashPath := strings.ReplaceAll(name, `\`, "/"); {
	case drivePath.MatchString(name):
		fileURL.Path = "/" + slashPath
	case isWindowsPath(name):
		host, rest, _ := strings.Cut(slashPath[2:], "/")
		fileURL.Host, fileURL.Path = host, "/"+rest
	case !isAbsolutePath(name):
		return in, true // the converter reports it as invalid
	}
	return fileURL.String(), true
}

// escapeURI escapes the part of a URI after its authority. Many peers put an
// unescaped path there, in which every percent sign is literal.
func escapeURI(text string) string {
	const punctuation = "-._~!$&'()*+,;=:@/?"
	isEscaped := !invalidEscape.MatchString(text)
	fragmentIndex := strings.LastIndexByte(text, '#')
	var escaped strings.Builder
	for i, c := range []byte(text) {
		isAlphanumeric := c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
		if isAlphanumeric || strings.IndexByte(punctuation, c) >= 0 || c == '%' && isEscaped || i == fragmentIndex {
			escaped.WriteByte(c)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", c)
		}
	}
	return escaped.String()
}
