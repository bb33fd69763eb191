package docs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/model"
	"github.com/acpgen/acpgen/templates/acprules"
)

// requirement is a sentence with an RFC 2119 keyword, and the side that it applies to.
type requirement struct {
	requirementKey
	level   model.RequirementLevel
	sources []describedElement
	rules   []*acprules.Rule
}

type requirementKey struct {
	sentence string
	// side is [model.Both] if the sentence applies to the agent and the client.
	side model.Side
}

// describedElement is a description in the schema, and the messages that contain its element.
type describedElement struct {
	id          string
	description string
	location    pageLocation
	messages    []model.Use
	// isMessage is true for a method or its payload, whose description covers both sides.
	isMessage bool
}

func (v *version) listDescribedElements() []describedElement {
	var elements []describedElement
	for _, m := range v.Methods {
		elements = append(elements, describedElement{m.Name, getMethodDescription(m), v.methodLocations[m], []model.Use{{Method: m}}, true})
	}
	for _, t := range v.Types {
		messages := slices.Clone(v.messagesByType[t])
		for _, includingType := range v.includingTypes[t] {
			messages = append(messages, v.messagesByType[includingType]...)
		}
		addElement := func(id string, doc model.Doc) {
			elements = append(elements, describedElement{id, doc.Text, cmp.Or(v.elements[id], v.typeLocations[t]), messages, id == t.ID && v.payloads[t].Method != nil})
		}
		addElement(cmp.Or(t.Owner, t).ID, t.Doc)
		addElement(t.ID, t.OpenDoc)
		for _, f := range t.Fields {
			addElement(f.ID, f.Doc)
		}
		for _, variant := range t.Variants {
			addElement(variant.GetID(), variant.Doc)
		}
		for _, value := range t.Values {
			addElement(t.ID+"/"+value.Text, value.Doc)
		}
	}
	for _, key := range v.MetaKeys {
		elements = append(elements, describedElement{key.GetID(), key.Doc.Text, v.locateMetaKey(key), nil, false})
	}
	return elements
}

// collectRequirements returns the distinct requirements in the order of their first occurrence.
func (v *version) collectRequirements() []*requirement {
	var requirements []*requirement
	byKey := map[requirementKey]*requirement{}
	rules := acprules.List()
	for _, element := range v.listDescribedElements() {
		if model.FindRequirementLevel(element.description) == "" {
			continue
		}
		inference := sideInference{sender: findSender(element.messages), isMessage: element.isMessage}
		for _, sentence := range model.SplitSentences(inlineRequirementLists(element.description)) {
			key, level := requirementKey{sentence, inference.inferSide(sentence)}, model.FindRequirementLevel(sentence)
			if level == "" {
				continue
			}
			if byKey[key] == nil {
				byKey[key] = &requirement{requirementKey: key, level: level}
				requirements = append(requirements, byKey[key])
			}
			r := byKey[key]
			r.sources = append(r.sources, element)
			for _, rule := range rules {
				if v.isCitedBy(rule, element.id, sentence) && !slices.Contains(r.rules, rule) {
					r.rules = append(r.rules, rule)
				}
			}
		}
	}
	return requirements
}

// groupSourcesByMethod returns the sources of r grouped by the methods that contain them. If
// the sentence names some of those methods, it applies only to them.
func (r *requirement) groupSourcesByMethod() map[string][]describedElement {
	sourcesByMethod, sourcesByNamedMethod := map[string][]describedElement{}, map[string][]describedElement{}
	for _, source := range r.sources {
		for _, message := range source.messages {
			name := message.Method.Name
			if sourcesByMethod[name] = append(sourcesByMethod[name], source); strings.Contains(r.sentence, "`"+name+"`") {
				sourcesByNamedMethod[name] = sourcesByMethod[name]
			}
		}
	}
	// The description of a message applies to its method, even if it names other methods.
	if len(sourcesByNamedMethod) > 0 && !slices.ContainsFunc(r.sources, func(source describedElement) bool { return source.isMessage }) {
		return sourcesByNamedMethod
	}
	return sourcesByMethod
}

// listRuleSources returns the sources that rule has in v, or nil if it does not apply to v.
func (v *version) listRuleSources(rule *acprules.Rule) []acprules.Source {
	return slices.DeleteFunc(slices.Clone(rule.Sources), func(source acprules.Source) bool {
		return rule.GetLevel(v.Version) == "" || source.Version != 0 && source.Version != v.Version
	})
}

func (v *version) isCitedBy(rule *acprules.Rule, elementID, sentence string) bool {
	return slices.ContainsFunc(v.listRuleSources(rule), func(source acprules.Source) bool {
		return source.Element == elementID && source.Excerpt != "" && strings.Contains(sentence, source.Excerpt)
	})
}

var (
	requirementList = regexp.MustCompile(`(?m)^(.*\b(?:MUST|SHOULD|MAY)\b[^.\n]*:)\s*((?:^[-*] .*\n?(?:^ .*\n?)*)+)`)
	listItemStart   = regexp.MustCompile(`\.?\s*\n[-*] `)
)

// inlineRequirementLists appends a list to the sentence that introduces it, such as
// "The Agent SHOULD:", because the items state the requirement.
func inlineRequirementLists(markdown string) string {
	return requirementList.ReplaceAllStringFunc(markdown, func(match string) string {
		groups := requirementList.FindStringSubmatch(match)
		return groups[1] + " " + listItemStart.ReplaceAllString(groups[2][len("- "):], "; ") + "\n"
	})
}

// findSender returns the side that sends all of messages, or [model.Both].
func findSender(messages []model.Use) model.Side {
	sender := model.Both
	for i, message := range messages {
		side := message.Method.Side
		if !message.InResult {
			side = getPeerSide(side)
		}
		if side == model.Proxy || i > 0 && side != sender {
			return model.Both
		}
		sender = side
	}
	return sender
}

func getPeerSide(side model.Side) model.Side {
	return cmp.Or(map[model.Side]model.Side{model.Agent: model.Client, model.Client: model.Agent}[side], model.Both)
}

// maxSubjectLength bounds the text that is scanned before each keyword, which keeps
// the time linear in the length of a sentence.
const maxSubjectLength = 32

const subjectNoun = `(?i:(agent|client|receiver|sender|implementation|intermediarie)s?)`

var (
	keywordOrCode = regexp.MustCompile("`[^`]*`|[*_]*\\b(?:MUST|SHALL|REQUIRED|SHOULD|RECOMMENDED|MAY|OPTIONAL)\\b")
	anySubject    = regexp.MustCompile(`\b` + subjectNoun + `(?: |$)`)
	clauseSubject = regexp.MustCompile(`(?:^|[,;:] )(?i:(?:and|but|the|an?|all|each) )*` + subjectNoun + ` `)
	finalSubject  = regexp.MustCompile(`\b` + subjectNoun + ` $`)
	finalPronoun  = regexp.MustCompile(`(?i)\b(?:it|they) $`)
)

// sideInference finds the side that each sentence of one description applies to.
type sideInference struct {
	sender    model.Side
	isMessage bool
	// antecedent is the subject of the latest sentence that had a subject.
	antecedent model.Side
}

// inferSide returns the side of the subject of the sentence's keywords.
func (s *sideInference) inferSide(sentence string) model.Side {
	var side model.Side
	for _, match := range keywordOrCode.FindAllStringIndex(sentence, -1) {
		prefix := sentence[:match[0]]
		lastWords := prefix[max(len(prefix)-maxSubjectLength, 0):]
		switch subject := s.findSubject(finalSubject, lastWords, 0); {
		case sentence[match[0]] == '`':
		case side != "":
			if subject != "" && subject != side {
				side = model.Both
			}
		case finalPronoun.MatchString(lastWords):
			side = cmp.Or(s.findSubject(anySubject, prefix, 0), s.antecedent, s.getDefaultSide(prefix))
		default:
			side = cmp.Or(subject, s.findSubject(clauseSubject, prefix, -1), s.getDefaultSide(prefix))
		}
	}
	s.antecedent = cmp.Or(side, s.findSubject(clauseSubject, sentence, -1), s.antecedent)
	return side
}

// getDefaultSide returns the side of a sentence whose subject is not a side. A constraint on
// a value, as in "Each path MUST be absolute", applies to the sender. In the description of
// a message, or after a mention of the receiver in prefix, the side is ambiguous.
func (s *sideInference) getDefaultSide(prefix string) model.Side {
	if mentionedSide := s.findSubject(anySubject, prefix, 0); s.isMessage || mentionedSide != "" && mentionedSide != s.sender {
		return model.Both
	}
	return s.sender
}

// findSubject returns the side of a match of pattern: the first for index 0, the last for -1.
func (s *sideInference) findSubject(pattern *regexp.Regexp, source string, index int) model.Side {
	matches := pattern.FindAllStringSubmatch(source, -1)
	if matches == nil {
		return ""
	}
	switch noun := strings.ToLower(matches[(index+len(matches))%len(matches)][1]); noun {
	case "agent", "client":
		return model.Side(noun)
	case "sender":
		return s.sender
	case "receiver":
		return getPeerSide(s.sender)
	}
	return model.Both
}
