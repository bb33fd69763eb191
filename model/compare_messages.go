package model

// listBrokenSides returns the sides whose old revision is broken by change, for the message m. A nil
// m.Method represents a payload that any method can contain, such as an error.
func (m Use) listBrokenSides(change domainChange) []Side {
	if change == 0 {
		return nil
	}
	if change == disjoint || m.Method == nil || m.Method.Side != Agent && m.Method.Side != Client {
		return []Side{Agent, Client}
	}
	isSentByAgent := (m.Method.Side == Agent) == m.InResult
	if isSentByAgent == (change == narrower) {
		return []Side{Agent}
	}
	return []Side{Client}
}

// messageIndex maps each type to the messages that can contain it.
type messageIndex struct {
	parents      map[*Type][]*Type
	roots        map[*Type][]Use
	messageCache map[*Type][]Use
}

func newMessageIndex(p *Protocol) *messageIndex {
	index := &messageIndex{parents: map[*Type][]*Type{}, roots: map[*Type][]Use{}, messageCache: map[*Type][]Use{}}
	for _, namedType := range p.Types {
		namedType.WalkTypes(func(t *Type) bool {
			if t != namedType && t.ID != "" {
				index.parents[t] = append(index.parents[t], namedType)
				return false
			}
			return true
		})
	}
	for _, m := range p.Methods {
		for _, message := range m.ListMessages() {
			index.roots[message.GetPayloadType()] = append(index.roots[message.GetPayloadType()], message)
		}
	}
	return index
}

// findMessages returns the messages of m, or else those that can contain t.
func (index *messageIndex) findMessages(t *Type, m *Method, inResult bool) []Use {
	switch {
	case m != nil:
		return []Use{{Method: m, InResult: inResult}}
	case t == nil:
		return nil
	}
	if _, ok := index.messageCache[t]; !ok {
		index.messageCache[t] = index.findContainingMessages(t)
	}
	return index.messageCache[t]
}

func (index *messageIndex) findContainingMessages(t *Type) []Use {
	var messages []Use
	inEnvelope := false
	seen := map[*Type]bool{t: true}
	for queue := []*Type{t}; len(queue) > 0; queue = queue[1:] {
		messages = append(messages, index.roots[queue[0]]...)
		for _, parent := range index.parents[queue[0]] {
			inEnvelope = inEnvelope || parent.Hidden
			if !seen[parent] {
				seen[parent] = true
				queue = append(queue, parent)
			}
		}
	}
	if messages == nil && inEnvelope && t.Definition && !t.Hidden {
		return []Use{{}}
	}
	return messages
}
