package model

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Pos is a position in an input file. Line and Column start at 1, and are 0 where
// they are unknown.
type Pos struct {
	File         string
	Line, Column int
	// Pointer is the JSON pointer, in a schema.
	Pointer string
}

func (p Pos) String() string {
	parts := []string{p.File}
	for _, n := range []int{p.Line, p.Column} {
		if n > 0 {
			parts = append(parts, strconv.Itoa(n))
		}
	}
	return strings.Join(parts, ":")
}

// ComparePosition orders positions by file, line and column.
func (p Pos) ComparePosition(other Pos) int {
	return cmp.Or(cmp.Compare(p.File, other.File), p.Line-other.Line, p.Column-other.Column)
}

// Errorf returns a diagnostic at p.
func (p Pos) Errorf(format string, args ...any) *Diagnostic {
	return &Diagnostic{Pos: p, Message: fmt.Sprintf(format, args...)}
}

// Diagnostic is an error or a warning about an input file.
type Diagnostic struct {
	Pos     Pos
	Message string
	// Code and Element identify a warning, so that a config can accept it.
	Code, Element string
}

// SetIdentity sets the code and the element of a warning, and returns it.
func (d *Diagnostic) SetIdentity(code, element string) *Diagnostic {
	d.Code, d.Element = code, element
	return d
}

func (d *Diagnostic) Error() string {
	text := d.Pos.String() + ": " + d.Message
	if d.Pos.Pointer != "" {
		text += " (at " + d.Pos.Pointer + ")"
	}
	return text
}
