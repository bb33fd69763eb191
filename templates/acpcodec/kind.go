package acpcodec

// Kind is a set of JSON types.
type Kind uint8

// The JSON types.
const (
	KindNull Kind = 1 << iota
	KindBoolean
	KindNumber
	KindString
	KindArray
	KindObject

	KindNotNull = KindBoolean | KindNumber | KindString | KindArray | KindObject
	KindAny     = KindNull | KindNotNull
)

// getKind returns the type of the value that starts with firstByte.
func getKind(firstByte byte) Kind {
	switch firstByte {
	case 'n':
		return KindNull
	case 't', 'f':
		return KindBoolean
	case '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return KindNumber
	case '"':
		return KindString
	case '[':
		return KindArray
	case '{':
		return KindObject
	}
	return 0
}

func (k Kind) String() string {
	text := ""
	for i, name := range [...]string{"null", "boolean", "number", "string", "array", "object"} {
		if k&(1<<i) == 0 {
			continue
		}
		if text != "" {
			text += " or "
		}
		text += name
	}
	return text
}
