package acpjson

import "testing"

func TestOptionalConversionsPreserveAbsence(t *testing.T) {
	if Deref[int](nil) != 0 || Deref(new(7)) != 7 {
		t.Error("Deref does not map nil to 0 and a pointer to its value")
	}
	if !FromPointer[int](nil).IsZero() || FromPointer(new(0)) != Set(0) {
		t.Error("FromPointer does not map nil to absent and a pointer to its value")
	}
	if !FromNillable[[]int](nil).IsZero() || !FromNillable[error](nil).IsZero() || FromNillable([]int{}).IsZero() {
		t.Error("FromNillable does not map nil to absent and an empty list to a value")
	}
	if Null[int]().ToPointer() != nil || (Patch[int]{}).ToPointer() != nil || *Set(7).ToPointer() != 7 {
		t.Error("ToPointer does not map null and absent to nil and a value to its address")
	}
}
