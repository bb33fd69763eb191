package acpcodec

import "bytes"

// claim reserves members of the open object for a union or struct that encloses the
// variant being read: either one tag, or the members that readMember accepts.
type claim struct {
	readMember func(name []byte) bool
	tagName    string
	tagValue   []byte // nil if the tag is absent or null
}

// BeginObject enters an object. If it returns true, call [Reader.EndObject].
func (r *Reader) BeginObject() bool { return r.pushFrame('{') }

// ReadRemainingMembers passes the unread members to [Reader.ReadUnknownMember].
func (r *Reader) ReadRemainingMembers() {
	for r.NextMember() {
		r.ReadUnknownMember(nil)
	}
}

// EndObject leaves the open object.
func (r *Reader) EndObject() {
	if !r.top.isClosed {
		r.ReadRemainingMembers()
	}
	r.claims = r.claims[:r.top.outerClaimCount]
	r.popFrame()
}

// NextMember moves to the next member of the open object, whose value the caller must
// read, and reports whether there is one.
func (r *Reader) NextMember() bool {
	f := r.top
	if f.isClosed || r.err != nil {
		return r.hasNextElement(f)
	}
	f.memberName = nil
	if r.readToken() != '"' {
		f.isClosed = true
		return false
	}
	f.memberName = r.unquoteToken()
	return true
}

// GetMemberName returns the name of the current member.
func (r *Reader) GetMemberName() []byte { return r.top.memberName }

// ReadUnknownMember reads a member that the calling struct does not declare. Unless it
// is claimed, it is stored in the map given to [Reader.ShareObject], or else in members.
// It returns the updated members.
func (r *Reader) ReadUnknownMember(members Object) Object {
	f := r.top
	name, store := f.memberName, f.unknownMembers
	for i := f.outerClaimCount; i < len(r.claims); i++ {
		c := &r.claims[i]
		if c.readMember != nil && c.readMember(name) {
			return members
		}
		if c.readMember == nil && c.tagName == string(name) {
			r.verifyTag(c.tagValue)
			return members
		}
	}
	value := bytes.Clone(r.ReadValue())
	if store == nil {
		return PutMember(members, r.internName(name), value)
	}
	*store = PutMember(*store, r.internName(name), value)
	return members
}

// ShareObject lets a struct read the open object together with a variant of its union.
// The variant runs the member loop, and calls readMember for each member that it does
// not declare. Either argument may be nil.
func (r *Reader) ShareObject(unknownMembers *Object, readMember func(name []byte) bool) {
	if f := r.top; f.unknownMembers == nil {
		f.unknownMembers = unknownMembers
	}
	if readMember != nil {
		r.claims = append(r.claims, claim{readMember: readMember})
	}
}

// RequireMembers reports an error unless the low bits of seenMask, one for each name, are
// all set.
//
//go:noinline
func (r *Reader) RequireMembers(seenMask uint64, names ...string) {
	for i, name := range names {
		if seenMask&(1<<i) == 0 {
			r.reportMemberError(name, missingMemberReason)
			return
		}
	}
}

const missingMemberReason = "required member is missing"

// ReportNoVariant records that the open object matches no variant of a union.
func (r *Reader) ReportNoVariant(expected string) {
	if r.err == nil {
		r.err = &Error{Path: r.formatObjectPath(), Reason: "expected " + expected}
	}
}

func (r *Reader) reportMemberError(name, reason string) {
	if r.err == nil {
		r.err = &Error{Path: string(appendMemberPath([]byte(r.formatObjectPath()), name)), Reason: reason}
	}
}

func (r *Reader) formatObjectPath() string { return formatPath(r.frames[:len(r.frames)-1]) }
