package emitgo

import (
	"fmt"

	"github.com/dave/jennifer/jen"
)

// emitConnection emits the type through which the side is called.
func (g *generator) emitConnection(f *jen.File, s *side) {
	name := s.name + "Conn"
	buildMethodHeader := func(doc *jen.Statement, id string) *jen.Statement {
		return doc.Func().Params(jen.Id("c").Op("*").Id(name)).Id(id)
	}
	addDeclaration(f, buildComment(wrapText(fmt.Sprintf("%s is the connection to the %s, with a method for each protocol method that it handles. "+
		"[acp.Call] and [acp.Notify] take it, to send extensions.", name, s.id))).
		Type().Id(name).Struct(jen.Op("*").Add(g.qualifyRuntime("Conn"))))
	if t := s.initializePayload; t != nil {
		addDeclaration(f, buildMethodHeader(buildComment(fmt.Sprintf("Introduction returns the initialize payload that the %s sent. Do not modify it.", s.id)), "Introduction").
			Params().Op("*").Add(g.renderType(t)).Block(jen.Return(g.qualifyRuntime("PeerIntroduction").Types(g.renderType(t)).Call(jen.Id("c")))))
		if root := g.getCapabilityRoot(s.id); root != nil {
			addDeclaration(f, buildMethodHeader(buildComment(fmt.Sprintf("Capabilities returns what the %s advertised. Its queries work on nil.", s.id)), "Capabilities").
				Params().Op("*").Add(g.renderType(root)).
				Block(jen.Return(buildMemberPointer(jen.Id("c").Dot("Introduction").Call(), g.p.CapabilityRoots[s.id]))))
		}
	}
	for _, m := range s.methods {
		sendFunc := g.qualifyRuntime("Notify")
		if !m.IsNotification() {
			sendFunc = g.qualifyRuntime("Call").Types(g.getPayloadType(m.Result))
		}
		var notes []string
		if m == g.p.FindInitializeMethod() {
			notes = append(notes, "[Client.Connect] has already sent it.")
		}
		if m.Gate != nil {
			notes = append(notes, fmt.Sprintf("It needs [%s].", m.Gate.GetGoConstantName()))
		}
		if m.Condition != "" {
			notes = append(notes, "Precondition: "+m.Condition)
		}
		addDeclaration(f, buildMethodHeader(buildMethodComment(m, "sends", m.Doc, notes), m.GoName).Add(g.buildSignature(m, jen.Null())).
			Block(jen.Return(sendFunc.Call(jen.Id("ctx"), jen.Id("c"), g.getMethodConstant(m), getParamsName(m)))))
	}
}
