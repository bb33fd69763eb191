// Package rewrite migrates Go code from one revision of the generated packages to
// another. [Migration.FixPackage] follows renames and moves between value, pointer and
// Patch. [Migration.AdaptPackage] also replaces what the new revision lacks with stubs.
package rewrite

import (
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates"
)

// Migration describes the new revision. The old one is the set of packages that
// the rewritten code was type-checked against.
type Migration struct {
	// Base is the import path of the output directory, in both revisions.
	Base string
	// Importer provides the new revision of each package.
	Importer types.Importer
	// Renames must be sorted by descending length of the old name.
	Renames []model.GoRename
	// DisabledCapabilities holds constants, as in "acpv1.AgentCapLoadSession", that
	// AdaptPackage replaces with acpcodec.AbsentCapability.
	DisabledCapabilities map[string]bool
}

// Declaration names a package-level object, or a field or method of a named type.
type Declaration struct {
	// Directory is that of its package, in the output directory.
	Directory    string
	Name, Member string
}

func (d Declaration) String() string {
	return strings.TrimSuffix(d.Directory+"."+d.Name+"."+d.Member, ".")
}

// resolver finds the new revision of old objects, for one rewritten package.
type resolver struct {
	*Migration
	pkg *types.Package
	// unusable holds the structs that still exist, but lack a required field that pkg uses.
	unusable map[*types.TypeName]bool
	// compatible caches isTypeCompatible.
	compatible map[*types.TypeName]bool
}

// findDirectory returns the directory of pkg if its API depends on the schemas, else "".
func (r *resolver) findDirectory(pkg *types.Package) string {
	if pkg == nil || pkg == r.pkg {
		return ""
	}
	directory, ok := strings.CutPrefix(pkg.Path(), r.Base+"/")
	if ok && slices.ContainsFunc(templates.Packages, func(p templates.Package) bool { return p.Directory == directory && p.Kind != templates.Independent }) {
		return directory
	}
	return ""
}

// isMigrated reports whether object is declared in a package that depends on the schemas.
func (r *resolver) isMigrated(object types.Object) bool {
	return object != nil && r.findDirectory(object.Pkg()) != ""
}

// findRenamedObject finds name's successor with lookUpNew. A rename also applies to the
// names that are derived from the renamed one, such as UnmarshalX and XToV1.
func (r *resolver) findRenamedObject(name string, lookUpOld, lookUpNew func(string) types.Object) types.Object {
	if object := lookUpNew(name); object != nil {
		return object
	}
	for _, rename := range r.Renames {
		if candidate := strings.Replace(name, rename.Old, rename.New, 1); candidate != name && lookUpOld(candidate) == nil {
			if object := lookUpNew(candidate); object != nil {
				return object
			}
		}
	}
	return nil
}

// findSuccessor returns the new revision of a package-level object, or nil.
func (r *resolver) findSuccessor(object types.Object) types.Object {
	pkg, err := r.Importer.Import(object.Pkg().Path())
	if err != nil {
		return nil
	}
	// A definition can be its own variant. When its union or tag is renamed, the variant
	// gets a new name, and the definition keeps the old one.
	if typeName, ok := object.(*types.TypeName); ok && findUnion(typeName) != nil {
		lookUpVariant := func(name string) types.Object {
			if candidate, ok := pkg.Scope().Lookup(name).(*types.TypeName); ok && findUnion(candidate) != nil {
				return candidate
			}
			return nil
		}
		if variant := r.findRenamedObject(object.Name(), object.Pkg().Scope().Lookup, lookUpVariant); variant != nil {
			return variant
		}
	}
	return r.findRenamedObject(object.Name(), object.Pkg().Scope().Lookup, pkg.Scope().Lookup)
}

// findMemberSuccessor returns the new revision of a field or method of owner, or nil.
func (r *resolver) findMemberSuccessor(owner *types.TypeName, name string) types.Object {
	successor, ok := r.findSuccessor(owner).(*types.TypeName)
	if !ok {
		return nil
	}
	newLookup := func(typeName *types.TypeName) func(string) types.Object {
		return func(name string) types.Object {
			member, _, _ := types.LookupFieldOrMethod(typeName.Type(), true, typeName.Pkg(), name)
			return member
		}
	}
	return r.findRenamedObject(name, newLookup(owner), newLookup(successor))
}

// isAvailable reports whether code can use the successor of a package-level object
// instead of the object.
func (r *resolver) isAvailable(object types.Object) bool {
	if typeName, ok := object.(*types.TypeName); ok && !typeName.IsAlias() {
		return !r.unusable[typeName] && r.isTypeCompatible(typeName)
	}
	successor := r.findSuccessor(object)
	return successor != nil && reflect.TypeOf(object) == reflect.TypeOf(successor) && r.isSameType(object.Type(), successor.Type())
}

func (r *resolver) isTypeCompatible(typeName *types.TypeName) bool {
	if isCompatible, ok := r.compatible[typeName]; ok {
		return isCompatible
	}
	r.compatible[typeName] = true // ends the recursion for a recursive type
	successor, isCompatible := r.findSuccessor(typeName).(*types.TypeName)
	if isCompatible {
		switch oldType, newType := typeName.Type().Underlying(), successor.Type().Underlying(); oldType.(type) {
		case *types.Struct, *types.Interface:
			isCompatible = reflect.TypeOf(oldType) == reflect.TypeOf(newType)
		default:
			isCompatible = r.isSameType(oldType, newType)
		}
		if union := findUnion(typeName); union != nil && r.isTypeCompatible(union) {
			isCompatible = isCompatible && findUnion(successor) == r.findSuccessor(union)
		}
	}
	r.compatible[typeName] = isCompatible
	return isCompatible
}

// findUnion returns the union that has typeName as a variant, or nil. A variant has
// a marker method whose name is "is" and the union's name.
func findUnion(typeName *types.TypeName) *types.TypeName {
	if named, ok := types.Unalias(typeName.Type()).(*types.Named); ok && typeName.Pkg() != nil {
		for method := range named.Methods() {
			if name, isMarker := strings.CutPrefix(method.Name(), "is"); isMarker {
				if union, ok := typeName.Pkg().Scope().Lookup(name).(*types.TypeName); ok && types.IsInterface(union.Type()) {
					return union
				}
			}
		}
	}
	return nil
}

// isSameType reports whether newType, of the new revision, is the successor of oldType.
func (r *resolver) isSameType(oldType, newType types.Type) bool {
	oldType, newType = types.Unalias(oldType), types.Unalias(newType)
	if reflect.TypeOf(oldType) != reflect.TypeOf(newType) {
		return false
	}
	switch oldType := oldType.(type) {
	case *types.Named:
		newType := newType.(*types.Named)
		if r.isMigrated(oldType.Obj()) {
			if !r.isAvailable(oldType.Obj()) || r.findSuccessor(oldType.Obj()) != newType.Obj() {
				return false
			}
		} else if oldType.Obj().Id() != newType.Obj().Id() {
			return false
		}
		return slices.EqualFunc(slices.Collect(oldType.TypeArgs().Types()), slices.Collect(newType.TypeArgs().Types()), r.isSameType)
	case *types.Map:
		return r.isSameType(oldType.Key(), newType.(*types.Map).Key()) && r.isSameType(oldType.Elem(), newType.(*types.Map).Elem())
	case interface{ Elem() types.Type }:
		return r.isSameType(oldType.Elem(), newType.(interface{ Elem() types.Type }).Elem())
	case *types.Signature:
		newType := newType.(*types.Signature)
		return oldType.Variadic() == newType.Variadic() && r.isSameTuple(oldType.Params(), newType.Params()) && r.isSameTuple(oldType.Results(), newType.Results())
	}
	return oldType.String() == newType.String()
}

func (r *resolver) isSameTuple(oldTuple, newTuple *types.Tuple) bool {
	return slices.EqualFunc(slices.Collect(oldTuple.Variables()), slices.Collect(newTuple.Variables()), func(a, b *types.Var) bool {
		return r.isSameType(a.Type(), b.Type())
	})
}

// member is a field or method of a migrated type, in both revisions.
type member struct {
	owner *types.TypeName
	old   types.Object
	// current is nil if the new revision has none.
	current types.Object
}

// resolveMember returns the member that object is when selected from a value of
// type receiver. It returns false unless object is declared in a migrated type.
func (r *resolver) resolveMember(receiver types.Type, object types.Object) (member, bool) {
	if !r.isMigrated(object) {
		return member{}, false
	}
	declaresObject := func(typeName *types.TypeName) bool {
		selectedObject, index, _ := types.LookupFieldOrMethod(typeName.Type(), true, object.Pkg(), object.Name())
		return len(index) == 1 && selectedObject.Pos() == object.Pos() && r.isMigrated(typeName)
	}
	owner := getTypeName(receiver)
	if owner == nil || !declaresObject(owner) {
		// The member is promoted, or receiver is a local type with the same underlying struct.
		names := object.Pkg().Scope().Names()
		i := slices.IndexFunc(names, func(name string) bool {
			typeName, ok := object.Pkg().Scope().Lookup(name).(*types.TypeName)
			return ok && declaresObject(typeName)
		})
		if i < 0 {
			return member{}, false
		}
		owner = object.Pkg().Scope().Lookup(names[i]).(*types.TypeName)
	}
	if _, isMethod := object.(*types.Func); isMethod && r.findDirectory(object.Pkg()) == templates.Convert {
		if converter := r.findMethodBySignature(owner, object); converter != nil {
			return member{owner, object, converter}, true
		}
	}
	return member{owner, object, r.findMemberSuccessor(owner, object.Name())}, true
}

// findMethodBySignature returns the only new method of owner with the signature of
// method, or nil. A converter's name also depends on the other converters of its type.
func (r *resolver) findMethodBySignature(owner *types.TypeName, method types.Object) types.Object {
	successor := r.findSuccessor(owner)
	if successor == nil {
		return nil
	}
	matches := slices.DeleteFunc(slices.Collect(successor.Type().(*types.Named).Methods()), func(candidate *types.Func) bool {
		return !r.isSameType(method.Type(), candidate.Type())
	})
	if len(matches) != 1 {
		return nil
	}
	return matches[0]
}

// getTypeName returns the name of t or of the type that t points to, or nil.
func getTypeName(t types.Type) *types.TypeName {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj()
	}
	return nil
}

// isRequiredField reports whether the struct t always encodes its field name.
func isRequiredField(t types.Type, name string) bool {
	if definition, ok := t.Underlying().(*types.Struct); ok {
		for i := range definition.NumFields() {
			if tag := reflect.StructTag(definition.Tag(i)).Get("json"); definition.Field(i).Name() == name {
				return tag != "" && tag != "-" && !strings.HasSuffix(tag, ",omitzero")
			}
		}
	}
	return false
}
