package emitgo

import "github.com/dave/jennifer/jen"

// declareDrafts writes the tables with which the adapter forwards features that the
// bindings lack.
func (c *converters) declareDrafts(f *jen.File) {
	addDeclaration(f, buildComment("Drafts lists the features of the unstable schemas that need more than forwarding.\nIt is for generated code only.").
		Var().Id("Drafts").Op("=").Index().Id("Draft").ValuesFunc(func(items *jen.Group) {
		for _, draft := range c.mapping.Drafts {
			fields := jen.Dict{}
			for name, value := range map[string]string{
				"Update": draft.Update, "Transport": draft.Transport, "Method": draft.Method, "V1": draft.V1, "V2": draft.V2, "ID": draft.ID,
			} {
				if value != "" {
					fields[jen.Id(name)] = jen.Lit(value)
				}
			}
			if draft.ReplacesMeta {
				fields[jen.Id("ReplacesMeta")] = jen.True()
			}
			items.Values(fields)
		}
	}))
	declareMethodList(f, "UnavailableDraftMethods", "that the bindings lack and that must not be forwarded across versions", c.mapping.UnavailableDraftMethods)
	declareMethodList(f, "ExtensionMethods", "without an underscore that an extension adds to one version", c.mapping.ExtensionMethods)
}

func declareMethodList(f *jen.File, name, doc string, methods []string) {
	addDeclaration(f, buildComment(wrapText(name+" lists the methods "+doc+".")+"\nIt is for generated code only.").
		Var().Id(name).Op("=").Index().String().ValuesFunc(func(items *jen.Group) {
		for _, method := range methods {
			items.Lit(method)
		}
	}))
}
