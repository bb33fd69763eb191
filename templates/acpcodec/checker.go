package acpcodec

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"
)

// Checker collects the schema violations of a value.
type Checker struct {
	path []pathSegment
	errs []error

	receiver      *Receiver // nil in Validate
	requirementID string    // of the requirement being checked
}

// pathSegment is a member or item in the path of the current value.
type pathSegment struct {
	name           string
	index          int // negative for a member
	unknownMembers Object
}

// maxErrorCount bounds the report for a value with many violations.
const maxErrorCount = 100

// Validate runs check and joins the errors that it finds, each an [*Error].
func Validate(check func(*Checker)) error {
	c := Checker{path: make([]pathSegment, 1, 8)}
	check(&c)
	return errors.Join(c.errs...)
}

// EnterMember moves to a member of the current value.
//
//go:noinline
func (c *Checker) EnterMember(name string) {
	c.path = append(c.path, pathSegment{name: name, index: -1})
}

// LeaveMember returns from a member or item.
//
//go:noinline
func (c *Checker) LeaveMember() { c.path = c.path[:len(c.path)-1] }

// ReportError records an error in the current value.
func (c *Checker) ReportError(reason string) {
	if len(c.errs) == maxErrorCount {
		return
	}
	var path []byte
	for _, segment := range c.path[1:] {
		if segment.index < 0 {
			path = appendMemberPath(path, segment.name)
		} else {
			path = appendItemPath(path, segment.index)
		}
	}
	c.errs = append(c.errs, &Error{Path: string(path), Reason: reason, Requirement: c.requirementID})
}

// ReportMemberError records an error in a member of the current value.
func (c *Checker) ReportMemberError(name, reason string) {
	c.EnterMember(name)
	c.ReportError(reason)
	c.LeaveMember()
}

// ReportNilUnion records that a required union is nil.
//
//go:noinline
func (c *Checker) ReportNilUnion(unionName string) { c.ReportError(describeNilUnion(unionName)) }

// ReportUnlistedValue records a tag or enum value that the schema does not allow.
func (c *Checker) ReportUnlistedValue(value string) {
	c.ReportError("the schema does not allow " + quoteTruncated(value))
}

// SetUnknownMembers sets the unknown members of the current object, for [Checker.ForbidMembers].
func (c *Checker) SetUnknownMembers(members Object) {
	if segment := &c.path[len(c.path)-1]; segment.unknownMembers == nil {
		segment.unknownMembers = members
	}
}

// ForbidMembers reports an error for each of names among the current object's unknown members.
func (c *Checker) ForbidMembers(names ...string) {
	for _, name := range names {
		if _, ok := c.path[len(c.path)-1].unknownMembers[name]; ok {
			c.ReportMemberError(name, "member is not allowed here")
		}
	}
}

// ForbidUnknownMembers reports an error for each unknown member of the current object.
func (c *Checker) ForbidUnknownMembers() {
	c.ForbidMembers(appendSortedNames(nil, c.path[len(c.path)-1].unknownMembers)...)
}

// CheckMinimum checks a lower bound on the quantity that label names.
func (c *Checker) CheckMinimum(label string, actual, bound float64) {
	if actual < bound {
		c.ReportError(fmt.Sprintf("%s must be at least %v", label, bound))
	}
}

// CheckMaximum checks an upper bound on the quantity that label names.
func (c *Checker) CheckMaximum(label string, actual, bound float64) {
	if actual > bound {
		c.ReportError(fmt.Sprintf("%s must be at most %v", label, bound))
	}
}

// CountCodePoints measures text as JSON Schema does, in code points.
func CountCodePoints(text string) int { return utf8.RuneCountInString(text) }

// CheckURI checks for an absolute URI.
func (c *Checker) CheckURI(text string) {
	if parsed, err := url.Parse(text); err != nil || !parsed.IsAbs() {
		c.ReportError("expected an absolute URI")
	}
}

// CheckDateTime checks for an RFC 3339 time.
func (c *Checker) CheckDateTime(text string) {
	if _, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err != nil {
		c.ReportError("expected an RFC 3339 date and time")
	}
}

// CheckBase64 checks for standard, padded base64.
func (c *Checker) CheckBase64(text string) {
	if _, err := base64.StdEncoding.DecodeString(text); err != nil {
		c.ReportError("expected base64")
	}
}

// CheckList checks each item of a list.
//
//go:noinline
func CheckList[L ~[]T, T any](v *L, c *Checker, check func(*T, *Checker)) {
	for i := range *v {
		c.path = append(c.path, pathSegment{index: i})
		check(&(*v)[i], c)
		c.LeaveMember()
	}
}

// CheckMap checks each member of a map.
func CheckMap[M ~map[string]T, T any](v *M, c *Checker, check func(*T, *Checker)) {
	for _, name := range appendSortedNames(nil, *v) {
		value := (*v)[name]
		c.EnterMember(name)
		check(&value, c)
		c.LeaveMember()
	}
}
