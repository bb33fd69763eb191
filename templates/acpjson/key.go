package acpjson

import "github.com/acpgen/acpgen/templates/acpcodec"

// Key is a member of _meta whose value has a known type. The bindings declare
// one for each key in a vendor's extension schema.
type Key[T any] struct {
	name  string
	read  func(*T, *acpcodec.Reader)
	write func(*T, *acpcodec.Writer)
}

// NewKey returns the key whose values the functions decode and encode.
// It is for generated code only.
func NewKey[T any](name string, read func(*T, *acpcodec.Reader), write func(*T, *acpcodec.Writer)) Key[T] {
	return Key[T]{name, read, write}
}

// Name returns the key as it is on the wire.
func (k Key[T]) Name() string { return k.name }

// Get decodes the key's value and reports whether meta has one. Null, which
// deletes a key in a patch, counts as absent.
func (k Key[T]) Get(meta Object) (value T, ok bool, err error) {
	data := meta[k.name]
	if len(data) == 0 || data.Kind() == 'n' {
		return value, false, nil
	}
	value, err = acpcodec.UnmarshalWith(data, k.read)
	return value, err == nil, err
}

// Set stores a value in meta. It allocates a nil Object.
func (k Key[T]) Set(meta *Object, value T) error {
	data, err := Marshal(encoderFunc(func(w *acpcodec.Writer) { k.write(&value, w) }))
	if err == nil {
		*meta = acpcodec.PutMember(*meta, k.name, data)
	}
	return err
}

type encoderFunc func(*acpcodec.Writer)

func (f encoderFunc) EncodeJSON(w *acpcodec.Writer) { f(w) }
