package acpcodec

import (
	"bytes"
	"strconv"
)

// ReadTag claims the named tag of the open object and returns its value. It returns
// nil if the tag is absent or null, and reports an error if it has another type than
// string.
func (r *Reader) ReadTag(name string) []byte {
	value, isRead := r.readLeadingTag(name)
	if !isRead {
		value = r.getTagAt(r.findMember(r.getFirstNameIndex(), name), name)
	}
	r.claims = append(r.claims, claim{})
	c := &r.claims[len(r.claims)-1]
	c.tagName, c.tagValue = name, value
	return value
}

// readLeadingTag reads the next member if it is the named tag with a string value. This
// is the common order, and needs no lookahead.
func (r *Reader) readLeadingTag(name string) (value []byte, isRead bool) {
	if r.top.firstNameIndex != 0 {
		return nil, false
	}
	previousEnd, isReplaying := r.end, r.replayIndex < len(r.tokenEnds)
	firstByte := r.readToken()
	if firstByte == 0 {
		return nil, true
	}
	if firstByte != '"' || string(r.unquoteToken()) != name || r.peekByte() != '"' {
		if !isReplaying {
			r.tokenEnds, r.replayIndex = append(r.tokenEnds[:0], previousEnd, r.end), 2
		}
		r.replayIndex, r.end = r.replayIndex-1, previousEnd
		return nil, false
	}
	if r.readToken() == 0 {
		return nil, true
	}
	return r.unquoteToken(), true
}

// ReadRequiredTag is like [Reader.ReadTag], but reports an error instead of a nil tag.
func (r *Reader) ReadRequiredTag(name string) []byte {
	value := r.ReadTag(name)
	if value == nil {
		r.reportMemberError(name, missingMemberReason)
	}
	return value
}

// PeekTag is like [Reader.ReadTag], but leaves the tag as an ordinary member.
func (r *Reader) PeekTag(name string) []byte {
	return r.getTagAt(r.findLastMember(r.getFirstNameIndex(), name), name)
}

// getTagAt returns the value of the named tag, given the index of its token.
func (r *Reader) getTagAt(index int, name string) []byte {
	kind := r.getKindAt(index)
	if kind == KindString {
		return r.unquoteRange(r.getTokenRange(index))
	}
	if kind != KindNull && kind != 0 {
		r.reportMemberError(name, "expected string, got "+kind.String())
	}
	// An enclosing union with the same tag may have read it.
	for _, c := range r.claims[r.top.outerClaimCount:] {
		if c.readMember == nil && c.tagName == name {
			return c.tagValue
		}
	}
	return nil
}

// getFirstNameIndex returns the token index of the open object's first unread member.
// Unions choose their variants before any member but a tag is read.
func (r *Reader) getFirstNameIndex() int {
	f := r.top
	if f.firstNameIndex == 0 {
		f.firstNameIndex = r.beginLookahead()
	}
	return f.firstNameIndex
}

// ClaimTag claims the named tag of the open object. If the tag is present with another
// value, reading it reports an error.
//
//go:noinline
func (r *Reader) ClaimTag(name, value string) {
	r.claims = append(r.claims, claim{tagName: name, tagValue: []byte(value)})
}

// HasMember reports whether the open object has the named member with one of kinds.
func (r *Reader) HasMember(name string, kinds Kind) bool {
	return r.getKindAt(r.findLastMember(r.getFirstNameIndex(), name))&kinds != 0
}

// NextObjectHasMember is like [Reader.HasMember] for the next value.
func (r *Reader) NextObjectHasMember(name string, kinds Kind) bool {
	return r.hasMemberAt(r.beginLookahead(), name, kinds)
}

// FirstItemHasMember is like [Reader.HasMember] for the first item of the next value.
func (r *Reader) FirstItemHasMember(name string, kinds Kind) bool {
	index := r.beginLookahead()
	return r.getLastByte(index) == '[' && r.hasMemberAt(index+1, name, kinds)
}

// IsNextInteger reports whether the next value is an int64 without fraction or exponent.
func (r *Reader) IsNextInteger() bool {
	index := r.beginLookahead()
	if r.getKindAt(index) != KindNumber {
		return false
	}
	start, end := r.getTokenRange(index)
	_, err := strconv.ParseInt(string(r.data[start:end]), 10, 64)
	return err == nil
}

// ReadVariant reads a newly allocated value of type T.
func ReadVariant[T any, P interface {
	*T
	Decoder
}](r *Reader) P {
	v := P(new(T))
	v.DecodeJSON(r)
	return v
}

// verifyTag rejects an object with two different values for a tag, for which another
// parser could choose another variant.
func (r *Reader) verifyTag(expected []byte) {
	isString := r.ReadValue().Kind() == '"'
	switch {
	case expected == nil && isString:
		r.ReportError("the tag is duplicated with different values")
	case expected != nil && (!isString || !bytes.Equal(r.unquoteToken(), expected)):
		r.ReportError("expected " + quoteTruncated(string(expected)))
	}
}
