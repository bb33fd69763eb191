package emitgo

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

func (g *generator) emitMetaKey(f *jen.File, key *model.MetaKey) {
	note := fmt.Sprintf("%s gets and sets the key %q of _meta", key.GoName, key.Name)
	if key.IsMember {
		note = fmt.Sprintf("%s gets and sets the member %q of %s", key.GoName, key.Name, unknownField)
	}
	if ownerLinks := collection.MapItems(key.On, func(t *model.Type) string { return "[" + t.GoName + "]" }); ownerLinks != nil {
		note += ", in " + strings.Join(ownerLinks, ", ")
	}
	value := g.qualifyJSONPackage("NewKey").Types(g.renderType(key.Type)).Call(jen.Lit(key.Name), g.buildFuncValue(reading, key.Type), g.buildFuncValue(writing, key.Type))
	declaration := buildComment(wrapText(note + "."))
	if key.Doc != (model.Doc{}) {
		declaration.Comment("//").Line().Add(buildDocComment("", key.Doc))
	}
	addDeclaration(f, declaration.Var().Id(key.GoName).Op("=").Add(value))
}
