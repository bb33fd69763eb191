package acpjson

import (
	"encoding/json"
	"encoding/json/jsontext"

	"github.com/acpgen/acpgen/templates/acpcodec"
)

// Raw is a JSON value that is kept as text. An empty Raw is an absent member.
type Raw = jsontext.Value

// Object is a JSON object with free-form members, such as _meta.
type Object map[string]Raw

// Get decodes the named member into target, as encoding/json does, and reports
// whether the member exists.
func (o Object) Get(name string, target any) (bool, error) {
	value, ok := o[name]
	if !ok {
		return false, nil
	}
	return true, json.Unmarshal(value, target)
}

// Set stores value under name, encoded as encoding/json does. It allocates a
// nil Object.
func (o *Object) Set(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	*o = acpcodec.PutMember(*o, name, data)
	return nil
}
