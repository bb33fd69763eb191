package loader

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
)

// The roles of a definition in a method.
const (
	request      = "request"
	result       = "result"
	notification = "notification"
)

// usage is one definition in one role.
type usage struct {
	def          *node
	method, part string
	side         model.Side
}

// listing holds the role and descriptions that an envelope specifies for a definition.
type listing struct {
	part string
	doc  model.Doc
	// unionDoc describes the union that lists the definition.
	unionDoc model.Doc
}

func (l *loader) buildMethods() error {
	listings := l.collectEnvelopeListings()
	usages, err := l.collectUsages(listings)
	if err != nil {
		return err
	}
	type slot struct {
		method, part string
		side         model.Side
	}
	defs := map[slot]*node{}
	for _, u := range usages {
		if u.method == "" || u.method != strings.TrimSpace(u.method) {
			return u.def.getPosition().Errorf("the method's name %q is empty or has leading or trailing whitespace", u.method)
		}
		key := slot{u.method, u.part, u.side}
		if existingDefinition := defs[key]; existingDefinition != nil {
			return u.def.getPosition().Errorf("%s and %s are both the %s of %q", existingDefinition.key, u.def.key, u.part, u.method)
		}
		defs[key] = u.def
	}
	for _, u := range usages {
		m := &model.Method{Name: u.method, Side: u.side, Params: l.types[u.def], Pos: u.def.getPosition(), Doc: listings[u.def].doc, EnvelopeDoc: listings[u.def].unionDoc}
		hasRequest := defs[slot{u.method, request, u.side}] != nil
		id := m.Name
		switch {
		case u.part == result && !hasRequest:
			l.addElementWarning("omitted-method", u.method, m.Pos, "%s is the result of %q, which has no request, so the method is omitted", u.def.key, u.method)
			continue
		case u.part == result:
			continue
		case u.part == request:
			if m.Result = l.types[defs[slot{u.method, result, u.side}]]; m.Result == nil {
				l.addElementWarning("raw-json", u.method, m.Pos, "the result of %q becomes raw JSON: no definition describes it", u.method)
				m.Result = &model.Type{Kind: model.Raw}
			}
		case hasRequest:
			id += " notification"
		}
		goName := model.DeriveGoName(id)
		collidesWithStandard := func(other usage) bool {
			return !strings.HasPrefix(other.method, "_") && model.DeriveGoName(other.method) == model.DeriveGoName(m.Name)
		}
		if strings.HasPrefix(m.Name, "_") && slices.ContainsFunc(usages, collidesWithStandard) {
			goName = "Ext" + goName
		}
		m.GoName = l.resolveGoName(id, goName)
		m.Doc.Text = cmp.Or(m.Doc.Text, m.Params.Doc.Text)
		m.Doc.Unstable = m.Doc.Unstable || m.Params.Doc.Unstable
		m.Doc.Deprecated = m.Doc.Deprecated || m.Params.Doc.Deprecated
		m.Scope = readScope(u.def)
		l.checkCustomName(u.def, "method", m.Name)
		l.protocol.Methods = append(l.protocol.Methods, m)
	}
	slices.SortFunc(l.protocol.Methods, func(a, b *model.Method) int { return cmp.Compare(a.GetKey(), b.GetKey()) })
	return nil
}

func readScope(def *node) map[string][]string {
	if !hasAnyKeyword(def, "x-scope") {
		return nil
	}
	scope := map[string][]string{}
	for _, subject := range def.useMember("x-scope").getChildren() {
		scope[subject.key] = subject.getStrings()
	}
	return scope
}

// collectUsages reads the root's table of methods, then the definitions that it omits.
func (l *loader) collectUsages(listings map[*node]listing) ([]usage, error) {
	var usages []usage
	isInTable := map[*node]bool{}
	sides := l.root.useMember("x-methods").getChildren()
	for _, root := range l.extensions {
		sides = slices.Concat(sides, root.useMember("x-methods").getChildren())
	}
	for _, side := range sides {
		for _, method := range side.getChildren() {
			for _, ref := range method.getChildren() {
				if !slices.Contains([]string{request, result, notification}, ref.key) {
					l.addWarning(ref.getPosition(), "%q is not supported here and has no effect on the output", ref.key)
					continue
				}
				if err := l.checkRef(ref); err != nil {
					return nil, err
				}
				isInTable[l.resolveRef(ref)] = true
				usages = append(usages, usage{l.resolveRef(ref), method.key, ref.key, model.Side(side.key)})
			}
		}
	}
	for _, def := range l.defs {
		method, side := def.useMember("x-method"), def.useMember("x-side")
		if method == nil || isInTable[def] {
			continue
		}
		part := cmp.Or(listings[def].part, inferPartFromSuffix(def.key))
		if part == "" {
			return nil, def.getPosition().Errorf("cannot determine the role of %s in %q: list it in an envelope, or end its name in Request, Response or Notification", def.key, method.text)
		}
		usages = append(usages, usage{def, method.text, part, model.Side(side.getString())})
	}
	return slices.DeleteFunc(splitBySide(usages), func(u usage) bool {
		isKnownSide := slices.Contains([]model.Side{model.Agent, model.Client, model.Proxy, model.Both}, u.side)
		if !isKnownSide {
			l.addElementWarning("omitted-method", u.method, u.def.getPosition(), "%q is omitted: its x-side is %q, not agent, client, both, proxy or protocol", u.method, u.side)
		}
		return !isKnownSide
	}), nil
}

// splitBySide creates one usage for the agent and one for the client if the side
// is "both". The side "protocol" marks the methods that the connection handles.
func splitBySide(usages []usage) []usage {
	var splitUsages []usage
	for _, u := range usages {
		if u.side == "both" {
			splitUsages = append(splitUsages, usage{u.def, u.method, u.part, model.Agent})
			u.side = model.Client
		}
		splitUsages = append(splitUsages, u)
	}
	return splitUsages
}

// inferPartFromSuffix handles the oldest schemas, whose envelopes have no members.
func inferPartFromSuffix(name string) string {
	for suffix, part := range map[string]string{"Request": request, "Response": result, "Notification": notification} {
		if strings.HasSuffix(name, suffix) {
			return part
		}
	}
	return ""
}

// collectEnvelopeListings finds the JSON-RPC envelopes by their members, and records the
// definitions that their params and results list.
func (l *loader) collectEnvelopeListings() map[*node]listing {
	listings := map[*node]listing{}
	seen := map[*node]bool{}
	var addListing func(n *node, inherited listing)
	addListing = func(n *node, inherited listing) {
		if hasAnyKeyword(n, "x-method") {
			listings[n] = listing{cmp.Or(listings[n].part, inherited.part), cmp.Or(listings[n].doc, inherited.doc), cmp.Or(listings[n].unionDoc, inherited.unionDoc)}
			return
		}
		if n == nil || seen[n] {
			return
		}
		seen[n] = true
		if hasAnyKeyword(n, "$ref", "allOf") && hasAnyKeyword(n, "description") {
			inherited.doc = readDoc(n)
		} else if hasAnyKeyword(n, "description") {
			inherited.unionDoc = readDoc(n)
		}
		addListing(l.resolveRef(n.peekMember("$ref")), inherited)
		for _, part := range listComposedSchemas(n) {
			addListing(part, inherited)
		}
	}
	visitEnvelope := func(n *node) {
		switch {
		case n.key != "properties" || hasAnyKeyword(n.parent, "x-method"):
		case hasAnyKeyword(n, "method") && hasAnyKeyword(n, "id"):
			addListing(n.peekMember("params"), listing{part: request})
		case hasAnyKeyword(n, "method"):
			addListing(n.peekMember("params"), listing{part: notification})
		case hasAnyKeyword(n, "id"):
			addListing(n.peekMember("result"), listing{part: result})
		}
	}
	for _, envelope := range slices.Concat(l.defs, l.root.peekMember("anyOf").getChildren()) {
		envelope.walkNodes(visitEnvelope)
	}
	return listings
}
