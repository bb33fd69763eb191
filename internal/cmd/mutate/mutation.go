package main

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/model"
)

// object is a JSON object of the schema. Its values have any JSON type.
type object = map[string]any

// operation is a kind of mutation.
type operation string

const (
	rename       operation = "rename"
	remove       operation = "remove"
	require      operation = "require"
	makeOptional operation = "make optional"
)

// mutation is one edit of the schema.
type mutation struct {
	operation operation
	// element is a method name or an ID.
	element string
	isCore  bool
	edit    func(root object)
}

func (m mutation) String() string { return string(m.operation) + " " + m.element }

func (m mutation) applyToSchema(schema []byte) ([]byte, error) {
	var root object
	decoder := json.NewDecoder(bytes.NewReader(schema))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	m.edit(root)
	return json.MarshalIndent(root, "", " ")
}

// listMutations returns the mutations of each element of p whose Go name is in usedNames.
func listMutations(p *model.Protocol, usedNames map[string]bool) []mutation {
	features := model.NewFeatureIndex(p, pipeline.CoreElements)
	var mutations []mutation
	addMutation := func(operation operation, element string, edit func(object)) {
		if !slices.ContainsFunc(mutations, func(m mutation) bool { return m.operation == operation && m.element == element }) {
			mutations = append(mutations, mutation{operation, element, features.GetFeature(element) == "", edit})
		}
	}
	for _, capability := range p.Capabilities {
		usedNames[capability.Path[len(capability.Path)-1].ID] = usedNames[capability.GetGoConstantName()] || usedNames["*."+capability.GoName]
	}
	for _, t := range p.Types {
		if t.Definition && usedNames[t.GoName] {
			addMutation(rename, t.ID, func(root object) { renameDefinition(root, t.ID, "Next"+t.ID) })
		}
		for _, f := range t.Fields {
			if f.IsMeta() || !usedNames[t.GoName+"."+f.GoName] && !usedNames[f.ID] {
				continue
			}
			addMutation(rename, f.ID, func(root object) { renameMember(root, p, f, f.Name+"Next") })
			addMutation(remove, f.ID, func(root object) { renameMember(root, p, f, "") })
			addMutation(map[bool]operation{true: makeOptional, false: require}[f.Required], f.ID, func(root object) { toggleRequired(root, f) })
		}
		for _, v := range t.Variants {
			if v.Selection == model.ByTag && usedNames[v.Type.GoName] {
				addMutation(rename, v.GetID()+" (tag)", func(root object) { replaceString(findNode(root, t.Pos), v.Label, v.Label+"_next") })
				addMutation(remove, v.GetID(), func(root object) { removeBranch(findNode(root, t.Pos), t.Tag, v.Label) })
				mutations[len(mutations)-2].isCore = mutations[len(mutations)-1].isCore
			}
		}
		for _, v := range t.Values {
			if t.Kind == model.String && usedNames[v.GoName] {
				addMutation(rename, t.ID+"/"+v.Text, func(root object) { replaceString(findNode(root, t.Pos), v.Text, v.Text+"_next") })
				addMutation(remove, t.ID+"/"+v.Text, func(root object) { removeBranch(findNode(root, t.Pos), "", v.Text) })
			}
		}
	}
	for _, m := range p.Methods {
		if usedNames["Method"+m.GoName] || usedNames["*."+m.GoName] {
			addMutation(rename, m.Name, func(root object) { renameMethod(root, m.Name, m.Name+"_next") })
			addMutation(remove, m.Name, func(root object) { removeMethod(root, m) })
		}
	}
	return mutations
}

func findNode(root object, position model.Pos) object {
	var node any = root
	for token := range jsontext.Pointer(position.Pointer).Tokens() {
		if list, ok := node.([]any); ok {
			index, _ := strconv.Atoi(token) // the loader generated a valid pointer
			node = list[index]
		} else {
			node = node.(object)[token]
		}
	}
	return node.(object)
}

// visitObjects calls visit for each object in node, parents first.
func visitObjects(node any, visit func(object)) {
	switch node := node.(type) {
	case object:
		visit(node)
		for _, child := range node {
			visitObjects(child, visit)
		}
	case []any:
		for _, child := range node {
			visitObjects(child, visit)
		}
	}
}

// replaceKeyword replaces oldValue in the string or list under key. An empty replacement
// removes it from a list.
func replaceKeyword(node object, key, oldValue, replacement string) {
	switch value := node[key].(type) {
	case string:
		if value == oldValue && replacement != "" {
			node[key] = replacement
		}
	case []any:
		if i := slices.Index(value, any(oldValue)); i >= 0 && replacement == "" {
			node[key] = slices.Delete(value, i, i+1)
		} else if i >= 0 {
			value[i] = replacement
		}
	}
}

func replaceString(root object, oldValue, replacement string) {
	visitObjects(root, func(node object) {
		replaceKeyword(node, "const", oldValue, replacement)
		replaceKeyword(node, "enum", oldValue, replacement)
	})
}

func renameDefinition(root object, name, newName string) {
	definitions := root["$defs"].(object)
	definitions[newName] = definitions[name]
	delete(definitions, name)
	visitObjects(root, func(node object) {
		for key := range node { // x-methods has references under other keys than $ref
			replaceKeyword(node, key, "#/$defs/"+name, "#/$defs/"+newName)
		}
	})
}

func renameMethod(root object, name, newName string) {
	visitObjects(root, func(node object) { replaceKeyword(node, "x-method", name, newName) })
	for _, side := range root["x-methods"].(object) {
		if methods := side.(object); methods[name] != nil {
			methods[newName] = methods[name]
			delete(methods, name)
		}
	}
}

func findOwner(root object, f *model.Field) object {
	return findNode(root, model.Pos{Pointer: string(jsontext.Pointer(f.Pos.Pointer).Parent().Parent())})
}

// renameMember also updates the state rules that name f. An empty newName removes f.
func renameMember(root object, p *model.Protocol, f *model.Field, newName string) {
	owner := findOwner(root, f)
	properties := owner["properties"].(object)
	replaceKeyword(owner, "required", f.Name, newName)
	member := properties[f.Name]
	if delete(properties, f.Name); newName == "" {
		return
	}
	properties[newName] = member
	for _, store := range p.State.Stores {
		isSlot := slices.ContainsFunc(store.Effects, func(e *model.StateEffect) bool { return e.Field == "" && hasMember(e.ValueType, f) })
		for _, effect := range store.Effects {
			rule := findNode(root, effect.Pos)
			for key, path := range map[string]string{"id": effect.ID, "value": effect.Value, "field": effect.Field} {
				segments := strings.Split(path, ".")
				if i := slices.Index(segments, f.Name); i >= 0 {
					parent, _ := effect.Message.ResolvePath(strings.Join(segments[:i], "."))
					if segments[i] = newName; key == "field" && isSlot || key != "field" && hasMember(parent, f) {
						rule[key] = strings.Join(segments, ".")
					}
				}
			}
		}
	}
}

func hasMember(t *model.Type, f *model.Field) bool {
	return t != nil && slices.ContainsFunc(t.Fields, func(other *model.Field) bool { return other.ID == f.ID })
}

func toggleRequired(root object, f *model.Field) {
	owner := findOwner(root, f)
	if f.Required {
		replaceKeyword(owner, "required", f.Name, "")
		return
	}
	required, _ := owner["required"].([]any)
	owner["required"] = append(required, f.Name)
	// A member that becomes required also stops being nullable.
	member := owner["properties"].(object)[f.Name].(object)
	replaceKeyword(member, "type", "null", "")
	removeItems(member, func(branch object) bool { return branch["type"] == "null" })
	if branches, ok := member["anyOf"].([]any); ok && len(branches) == 1 {
		member["allOf"] = branches
		delete(member, "anyOf")
	}
}

// removeItems removes the matching branches of each anyOf and oneOf in root.
func removeItems(root object, isRemoved func(branch object) bool) {
	visitObjects(root, func(node object) {
		for _, key := range []string{"anyOf", "oneOf"} {
			if branches, ok := node[key].([]any); ok {
				node[key] = slices.DeleteFunc(branches, func(branch any) bool { return isRemoved(branch.(object)) })
			}
		}
	})
}

// removeBranch removes a variant, or with an empty tag an enum value.
func removeBranch(union object, tag, label string) {
	removeItems(union, func(branch object) bool {
		if tag != "" {
			properties, _ := branch["properties"].(object)
			branch, _ = properties[tag].(object)
		}
		return branch["const"] == label
	})
	visitObjects(union, func(node object) { replaceKeyword(node, "enum", label, "") })
}

func removeMethod(root object, m *model.Method) {
	for _, side := range root["x-methods"].(object) {
		delete(side.(object), m.Name)
	}
	for _, t := range []*model.Type{m.Params, m.Result} {
		if t == nil {
			continue
		}
		delete(root["$defs"].(object), t.ID)
		removeItems(root, func(branch object) bool {
			if references, ok := branch["allOf"].([]any); ok {
				branch = references[0].(object)
			}
			return branch["$ref"] == "#/$defs/"+t.ID
		})
	}
}
