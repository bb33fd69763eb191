package emitgo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

// side describes the agent or the client: a struct of its handlers, and the connection
// type through which the other side calls it.
type side struct {
	id         model.Side
	name, peer string
	methods    []*model.Method
	// initializePayload is the side's params or result of initialize, or nil.
	initializePayload *model.Type
}

func (g *generator) listSides() []*side {
	sides := []*side{{id: model.Agent, name: "Agent", peer: "Client"}, {id: model.Client, name: "Client", peer: "Agent"}}
	for _, s := range sides {
		s.initializePayload = g.p.FindInitializePayload(s.id)
		s.methods = collection.FilterItems(g.p.Methods, func(m *model.Method) bool {
			// Request cancellation is exposed through contexts.
			return (m.Side == s.id || m.Side == model.Both) && g.getRole(m) != model.RoleCancelRequest
		})
	}
	return sides
}

// isVersionField reports whether f is the one member of an initialize payload that users
// do not set.
func isVersionField(f *model.Field) bool {
	return (!f.MayBeNil() || f.GoName == "ProtocolVersion") && !f.Patch && f.Type.ResolveAliases().Kind == model.Integer
}

// listUserFields returns the members of the initialize payload that are fields of the struct.
func (s *side) listUserFields() []*model.Field {
	if s.initializePayload == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.initializePayload.Fields), isVersionField)
}

// getFieldName removes the side's name from a member's name, so that both versions use the same field name.
func (s *side) getFieldName(f *model.Field) string {
	if shortName := strings.TrimPrefix(f.GoName, s.name); shortName != "" && shortName == model.DeriveGoName(shortName) {
		return shortName
	}
	return f.GoName
}

func (s *side) buildReceiver() *jen.Statement     { return jen.Id(string(s.id[:1])) }
func (s *side) buildPeerConnType() *jen.Statement { return jen.Op("*").Id(s.peer + "Conn") }

func (g *generator) emitSide(s *side) {
	f := g.getFile(string(s.id) + ".go")
	g.emitHandlerStruct(f, s)
	if s.id == model.Agent {
		g.emitAgentMethods(f, s)
	} else {
		g.emitClientMethods(f, s)
	}
	g.emitEndpoint(f, s)
	g.emitConnection(f, s)
}

func buildContextParam() *jen.Statement { return jen.Id("ctx").Qual("context", "Context") }

func getParamsName(m *model.Method) *jen.Statement {
	if m.IsNotification() {
		return jen.Id("note")
	}
	return jen.Id("req")
}

// buildSignature returns the parameters and results of a handler, or of a call.
func (g *generator) buildSignature(m *model.Method, peer jen.Code) *jen.Statement {
	params := jen.Params(buildContextParam(), peer, getParamsName(m).Op("*").Add(g.getPayloadType(m.Params)))
	if m.IsNotification() {
		return params.Error()
	}
	return params.Params(jen.Op("*").Add(g.getPayloadType(m.Result)), jen.Error())
}

func (g *generator) emitHandlerStruct(f *jen.File, s *side) {
	doc := buildComment(wrapText(fmt.Sprintf("%s is an ACP %s: a handler for each method that it serves. "+
		"A request whose handler is nil gets the error \"method not found\", and such a notification is ignored. "+
		"One value can serve many connections, and must not change meanwhile.", s.name, s.id)),
		wrapText("Notification handlers run one at a time, in order. Request handlers run concurrently. "+
			"A handler that calls the peer passes its own context."))
	addDeclaration(f, doc.Type().Id(s.name).StructFunc(func(fields *jen.Group) {
		for _, member := range s.listUserFields() {
			text := fmt.Sprintf("%s is sent as %q when the connection starts.", s.getFieldName(member), member.Name)
			if member == g.p.CapabilityRoots[s.id] {
				text += fmt.Sprintf(" List only features here, as with [New%s]: "+
					"the capabilities of methods are added for the handlers that are set.", g.getCapabilityRoot(s.id).GoName)
			}
			fields.Add(buildComment(wrapText(text))).Id(s.getFieldName(member)).Add(g.renderFieldType(member))
		}
		for _, m := range s.methods {
			fields.Line().Add(g.buildHandlerComment(m)).Id(m.GoName).Func().Add(g.buildSignature(m, jen.Id("peer").Add(s.buildPeerConnType())))
		}
		fields.Line().Add(buildComment("Extensions handle methods that the protocol does not define.\nSee [acp.HandleRequest] and [acp.HandleNotification].")).
			Id("Extensions").Index().Add(g.qualifyRuntime("Handler")).Types(s.buildPeerConnType())
		fields.Add(buildComment("Fallback, if set, handles all other methods that it does not define.")).
			Id("Fallback").Add(g.qualifyRuntime("Fallback")).Types(s.buildPeerConnType())
	}))
}

// buildHandlerComment uses only the first paragraph of the description. The call's
// comment has the full description.
func (g *generator) buildHandlerComment(m *model.Method) *jen.Statement {
	var notes []string
	switch {
	case m == g.p.FindInitializeMethod():
		notes = append(notes, "It is optional. The members that its result leaves zero are taken from the fields above.")
	case m.Required:
		notes = append(notes, "It is required.")
	case m.Gate != nil && len(m.Gate.Methods) > 1:
		var names []string
		for _, other := range m.Gate.Methods {
			if other != m {
				names = append(names, other.GoName)
			}
		}
		notes = append(notes, fmt.Sprintf("Setting it advertises [%s], and needs %s too.", m.Gate.GetGoConstantName(), strings.Join(names, ", ")))
	case m.Gate != nil:
		notes = append(notes, fmt.Sprintf("Setting it advertises [%s].", m.Gate.GetGoConstantName()))
	}
	if g.getRole(m) == model.RoleCancel {
		notes = append(notes, "The contexts of the session's pending prompts are cancelled before it runs.")
	}
	if g.getRole(m) == model.RoleCancel && m.Gate == nil {
		notes = append(notes, "That happens even if it is nil.")
	}
	doc := m.Doc
	doc.Text, _, _ = strings.Cut(doc.Text, "\n\n")
	return buildMethodComment(m, "handles", doc, notes)
}

func buildMethodComment(m *model.Method, verb string, doc model.Doc, notes []string) *jen.Statement {
	doc.Text = strings.TrimSpace(fmt.Sprintf("%s %s the %s %q.\n\n%s", m.GoName, verb, m.GetKind(), m.Name, doc.Text))
	return buildDocComment("", doc, strings.Join(notes, " "))
}

func (g *generator) buildOpenMethodHeader(s *side, name, doc string) *jen.Statement {
	return buildComment(wrapText(name+" "+doc)).Func().Params(s.buildReceiver().Op("*").Id(s.name)).Id(name).
		Params(buildContextParam(), jen.Id("t").Add(g.qualifyRuntime("Transport")), jen.Id("opts").Op("*").Add(g.qualifyRuntime("Options")))
}

func buildOpenCall(s *side, functionName string) *jen.Statement {
	return jen.Return(s.buildReceiver().Dot("newEndpoint").Call().Dot(functionName).Call(jen.Id("ctx"), jen.Id("t"), jen.Id("opts")))
}

func (g *generator) emitAgentMethods(f *jen.File, s *side) {
	addDeclaration(f, g.buildOpenMethodHeader(s, "Serve", "serves one client until it disconnects or ctx ends, and closes t. "+
		"It returns nil if the client disconnected normally. opts may be nil.").
		Error().Block(buildOpenCall(s, "Serve")))
	addDeclaration(f, g.buildOpenMethodHeader(s, "Start", "is like [Agent.Serve], but returns immediately. "+
		"The connection lasts until either side closes it, even if ctx ends.").
		Params(s.buildPeerConnType(), jen.Error()).Block(buildOpenCall(s, "Open")))
	addDeclaration(f, buildComment("ProtocolVersion returns [Version]. It makes the agent an [acp.Agent].").
		Func().Params(jen.Op("*").Id(s.name)).Id("ProtocolVersion").Params().Int().Add(buildOneLineBlock(jen.Return(jen.Id("Version")))))
}

func (g *generator) emitClientMethods(f *jen.File, s *side) {
	addDeclaration(f, g.buildOpenMethodHeader(s, "Connect", "connects to an agent and initializes it, within ctx. "+
		"The connection owns t, and lasts until either side closes it; on failure t is closed. opts may be nil.").
		Params(s.buildPeerConnType(), jen.Error()).Block(buildOpenCall(s, "Open")))
}

func (g *generator) emitEndpoint(f *jen.File, s *side) {
	var members keyedElements
	members.addElement("Protocol", jen.Id("newProtocol").Call(jen.Id("listMethods").Call()))
	members.addElement("Side", g.qualifyRuntime(sideConstants[s.id]))
	if s.initializePayload != nil {
		var initializePayload keyedElements
		for _, member := range s.initializePayload.Fields {
			switch {
			case isVersionField(member) && member.IsPointer():
				initializePayload.addElement(member.GoName, jen.New(g.renderType(member.Type).Call(jen.Id("Version"))))
			case isVersionField(member):
				initializePayload.addElement(member.GoName, jen.Id("Version"))
			default:
				initializePayload.addElement(member.GoName, s.buildReceiver().Dot(s.getFieldName(member)))
			}
		}
		members.addElement("Introduction", jen.Op("&").Add(g.renderType(s.initializePayload), buildMultilineLiteral(initializePayload)))
	}
	if s.initializePayload != nil && s.id == model.Client {
		members.addElement("NewInitializeResult", g.buildPayloadConstructor(g.p.FindInitializeMethod().Result))
	}
	members.addElement("NewPeer", jen.Func().Params(jen.Id("conn").Op("*").Add(g.qualifyRuntime("Conn"))).Add(s.buildPeerConnType()).
		Add(buildOneLineBlock(jen.Return(jen.Op("&").Id(s.peer+"Conn").Values(jen.Id("conn"))))))
	var handlers []jen.Code
	for _, m := range s.methods {
		handlers = append(handlers, g.qualifyRuntime("Handle"+model.DeriveGoName(m.GetKind())).Call(g.getMethodConstant(m), s.buildReceiver().Dot(m.GoName)))
	}
	if handlers != nil {
		members.addElement("Handlers", jen.Index().Add(g.qualifyRuntime("Handler")).Types(s.buildPeerConnType()).Add(buildMultilineLiteral(handlers)))
	}
	members.addElement("Extensions", s.buildReceiver().Dot("Extensions"))
	members.addElement("Fallback", s.buildReceiver().Dot("Fallback"))
	endpoint := g.qualifyRuntime("Endpoint").Types(s.buildPeerConnType())
	addDeclaration(f, jen.Func().Params(s.buildReceiver().Op("*").Id(s.name)).Id("newEndpoint").Params().Add(endpoint).
		Block(jen.Return(jen.Add(endpoint, buildMultilineLiteral(members)))))
}
