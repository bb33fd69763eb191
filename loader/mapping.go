package loader

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

// MappingReport lists the elements that the rules do not cover.
type MappingReport struct {
	// Warnings lists the elements that are dropped without a rule, and the rules that match
	// nothing.
	Warnings []*model.Diagnostic
	// Blockers lists the differences that prevent a conversion.
	Blockers []*model.Diagnostic
}

// LoadMapping compares the two models. Later rules override earlier ones.
func LoadMapping(v1, v2 *model.Protocol, rules ...*AdapterRules) (*model.Mapping, MappingReport, error) {
	m := &mapper{
		mapping:   &model.Mapping{V1: v1, V2: v2},
		protocols: [...]*model.Protocol{1: v1, 2: v2},
		rules:     map[ruleKey]*model.Rule{},
		rulePos:   map[*model.Rule]model.Pos{},
		renames:   map[[2]element]bool{},
		used:      map[element]bool{},
		paired:    map[[2]*model.Type]bool{},
	}
	for _, ruleSet := range rules {
		if err := m.addRules(ruleSet); err != nil {
			return nil, MappingReport{}, err
		}
	}
	if err := m.pairMethods(rules); err != nil {
		return nil, MappingReport{}, err
	}
	for _, ruleSet := range rules {
		for _, entry := range ruleSet.Types {
			if a, b := v1.FindType(entry.V1), v2.FindType(entry.V2); a != nil && b != nil {
				m.pairRoots(a, b)
			} else {
				m.warnUnmatchedRule(ruleSet, entry.Pos, entry.Unstable, entry.V1+" and "+entry.V2)
			}
		}
	}
	for _, ruleSet := range rules {
		m.collectAppliedRules(ruleSet)
	}
	slices.SortStableFunc(m.mapping.Conversions, func(a, b *model.Conversion) int {
		return cmp.Or(cmp.Compare(a.From.ID, b.From.ID), cmp.Compare(a.To.ID, b.To.ID), a.ToVersion-b.ToVersion)
	})
	return m.mapping, m.report, nil
}

// element identifies a member, variant or value in the schema of one version.
type element struct {
	version int
	id      string
}

// ruleKey distinguishes a member's fill rule from its rule for the other direction.
type ruleKey struct {
	element
	fill bool
}

type mapper struct {
	mapping   *model.Mapping
	protocols [3]*model.Protocol
	report    MappingReport
	rules     map[ruleKey]*model.Rule
	rulePos   map[*model.Rule]model.Pos
	renames   map[[2]element]bool // each pair in both orders
	used      map[element]bool
	paired    map[[2]*model.Type]bool
}

func getOtherVersion(version int) int { return 3 - version }

func addUniqueDiagnostic(list *[]*model.Diagnostic, d *model.Diagnostic) {
	if !slices.ContainsFunc(*list, func(existing *model.Diagnostic) bool { return *existing == *d }) {
		*list = append(*list, d)
	}
}

func (m *mapper) addBlocker(pos model.Pos, format string, args ...any) {
	addUniqueDiagnostic(&m.report.Blockers, pos.Errorf(format, args...))
}

// warnDroppedElement reports an element that the adapter drops. The message is name, then problem.
func (m *mapper) warnDroppedElement(pos model.Pos, id, name, problem string) {
	warning := pos.Errorf("%s %s and no adapter rule, so the adapter drops it", name, problem)
	addUniqueDiagnostic(&m.report.Warnings, warning.SetIdentity("no-counterpart", id))
}

func (m *mapper) warnNoCounterpart(pos model.Pos, version int, id string) {
	m.warnDroppedElement(pos, id, id, describeNoCounterpart(version))
}

func describeNoCounterpart(version int) string {
	return fmt.Sprintf("has no counterpart in v%d", getOtherVersion(version))
}

func (m *mapper) warnUnmatchedRule(ruleSet *AdapterRules, pos model.Pos, unstable bool, subject string) {
	if ruleSet.Expect.requiresMatch(unstable) {
		warning := pos.Errorf("the adapter rule for %s matches nothing that the adapter converts", subject)
		addUniqueDiagnostic(&m.report.Warnings, warning.SetIdentity("unmatched-entry", filepath.Base(pos.File)+":"+strconv.Itoa(pos.Line)))
	}
}

var lossCode = regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`)

func (m *mapper) addRules(ruleSet *AdapterRules) error {
	for _, entry := range ruleSet.Losses {
		if !lossCode.MatchString(entry.Code) {
			return entry.Pos.Errorf("the loss code %q must be lower-case words joined by hyphens", entry.Code)
		}
		if m.mapping.FindLoss(entry.Code) != nil {
			return entry.Pos.Errorf("the loss code %q is already declared", entry.Code)
		}
		m.mapping.Losses = append(m.mapping.Losses, &model.Loss{Code: entry.Code, Doc: entry.Doc})
	}
	for _, entry := range ruleSet.Renames {
		v1, v2 := element{1, entry.V1}, element{2, entry.V2}
		m.renames[[2]element{v1, v2}], m.renames[[2]element{v2, v1}] = true, true
	}
	for _, entry := range ruleSet.Drafts {
		if err := m.addDraft(entry); err != nil {
			return err
		}
	}
	for i, entries := range [][]ElementRule{ruleSet.V1, ruleSet.V2} {
		for _, entry := range entries {
			if err := m.addRule(i+1, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *mapper) addDraft(entry DraftRule) error {
	names := slices.DeleteFunc([]string{entry.Update, entry.Transport, entry.Method}, func(name string) bool { return name == "" })
	switch {
	case len(names) != 1:
		return entry.Pos.Errorf("a draft requires exactly one of update, transport and method, got %d", len(names))
	case entry.V1 == "" || entry.V2 == "" && entry.Update == "":
		return entry.Pos.Errorf("the draft %q requires the capability paths v1 and v2; only an update can omit v2", names[0])
	}
	m.mapping.Drafts = slices.DeleteFunc(m.mapping.Drafts, func(previous model.Draft) bool {
		return previous.Update == entry.Update && previous.Transport == entry.Transport && previous.Method == entry.Method
	})
	m.mapping.Drafts = append(m.mapping.Drafts, model.Draft{
		Update: entry.Update, Transport: entry.Transport, Method: entry.Method,
		V1: entry.V1, V2: entry.V2, ID: entry.ID, ReplacesMeta: entry.ReplacesMeta,
	})
	return nil
}

func (m *mapper) addRule(version int, entry ElementRule) error {
	switch entry.Action {
	case model.Drop, model.Refuse, model.Manual:
	case model.Become, model.Fill:
		if entry.Target == "" {
			return entry.Pos.Errorf("the action %s needs a target", entry.Action)
		}
	case model.Delegate:
		if err := checkIdentifier(entry.Target); err != nil {
			return entry.Pos.Errorf("the name of a step: %v", err)
		}
	default:
		return entry.Pos.Errorf("the action %q is not drop, refuse, become, fill, step or manual", entry.Action)
	}
	loss, err := m.findLoss(entry.Loss, entry.Pos)
	if err != nil {
		return err
	}
	for _, id := range entry.Elements {
		rule := &model.Rule{Element: id, Version: version, Action: entry.Action, Target: entry.Target, Loss: loss, Note: entry.Note}
		m.rules[ruleKey{element{version, id}, entry.Action == model.Fill}] = rule
		m.rulePos[rule] = entry.Pos
	}
	return nil
}

// findLoss returns nil for an empty code.
func (m *mapper) findLoss(code string, pos model.Pos) (*model.Loss, error) {
	loss := m.mapping.FindLoss(code)
	if loss == nil && code != "" {
		return nil, pos.Errorf("the loss code %q is not declared under losses", code)
	}
	return loss, nil
}

func (m *mapper) findRule(version int, id string, isFillRule bool) *model.Rule {
	rule := m.rules[ruleKey{element{version, id}, isFillRule}]
	if rule != nil {
		m.used[element{version, id}] = true
	}
	return rule
}

// collectAppliedRules lists the renames and rules that were applied, and warns of unused ones.
func (m *mapper) collectAppliedRules(ruleSet *AdapterRules) {
	for _, entry := range ruleSet.Renames {
		if m.used[element{1, entry.V1}] && m.used[element{2, entry.V2}] {
			m.mapping.Renames = append(m.mapping.Renames, model.Rename{V1: entry.V1, V2: entry.V2})
		} else {
			m.warnUnmatchedRule(ruleSet, entry.Pos, entry.Unstable, entry.V1+" and "+entry.V2)
		}
	}
	for i, entries := range [][]ElementRule{ruleSet.V1, ruleSet.V2} {
		for _, entry := range entries {
			for _, id := range entry.Elements {
				key := ruleKey{element{i + 1, id}, entry.Action == model.Fill}
				if !m.used[key.element] {
					m.warnUnmatchedRule(ruleSet, entry.Pos, entry.Unstable, id)
				} else if rule := m.rules[key]; m.rulePos[rule] == entry.Pos {
					m.mapping.Rules = append(m.mapping.Rules, rule)
				}
			}
		}
	}
}

// pairMethods pairs the methods that rules name, then the remaining methods by name.
func (m *mapper) pairMethods(rules []*AdapterRules) error {
	isPaired := map[*model.Method]bool{}
	addPair := func(pair *model.MethodPair, needsConversion bool) {
		isPaired[pair.V1], isPaired[pair.V2] = true, true
		m.mapping.Methods = append(m.mapping.Methods, pair)
		if needsConversion && pair.V1 != nil && pair.V2 != nil {
			m.pairRoots(pair.V1.Params, pair.V2.Params)
			if !pair.V1.IsNotification() {
				m.pairRoots(pair.V1.Result, pair.V2.Result)
			}
		}
	}
	for _, ruleSet := range rules {
		for _, entry := range ruleSet.Methods {
			loss, err := m.findLoss(entry.Loss, entry.Pos)
			if err != nil {
				return err
			}
			pairs := m.listMethodPairs(entry)
			if pairs == nil {
				m.warnUnmatchedRule(ruleSet, entry.Pos, entry.Unstable, fmt.Sprintf("%q", cmp.Or(entry.V1, entry.V2)))
				if loss != nil && entry.Unstable {
					m.mapping.UnavailableDraftMethods = append(m.mapping.UnavailableDraftMethods, cmp.Or(entry.V1, entry.V2))
				}
			}
			for _, pair := range pairs {
				pair.Stateful, pair.Loss, pair.Note = entry.Stateful || entry.Manual, loss, entry.Note
				m.mapping.Methods = slices.DeleteFunc(m.mapping.Methods, func(p *model.MethodPair) bool { return p.V1 == pair.V1 && p.V2 == pair.V2 })
				addPair(pair, !entry.Manual && loss == nil)
			}
		}
	}
	for _, a := range m.mapping.V1.Methods {
		if b := findCounterpartMethod(m.mapping.V2, a.Name, a); b != nil && !isPaired[a] && !isPaired[b] {
			addPair(&model.MethodPair{V1: a, V2: b}, true)
		}
	}
	for version := 1; version <= 2; version++ {
		for _, method := range m.protocols[version].Methods {
			if isPaired[method] {
				continue
			}
			switch {
			case method.Name[0] == '_': // the adapter forwards it as raw JSON
			case method.Pos.File != m.protocols[version].File:
				m.mapping.ExtensionMethods = append(m.mapping.ExtensionMethods, method.Name)
			default:
				m.warnDroppedElement(method.Pos, method.Name, fmt.Sprintf("the method %q", method.Name), describeNoCounterpart(version))
			}
			addPair([...]*model.MethodPair{1: {V1: method}, 2: {V2: method}}[version], false)
		}
	}
	slices.SortStableFunc(m.mapping.Methods, func(a, b *model.MethodPair) int {
		return cmp.Compare(cmp.Or(a.V1, a.V2).GetKey(), cmp.Or(b.V1, b.V2).GetKey())
	})
	return nil
}

func (m *mapper) listMethodPairs(entry MethodRule) []*model.MethodPair {
	var pairs []*model.MethodPair
	for _, v1Method := range m.mapping.V1.FindMethods(entry.V1) {
		if v2Method := findCounterpartMethod(m.mapping.V2, entry.V2, v1Method); v2Method != nil || entry.V2 == "" {
			pairs = append(pairs, &model.MethodPair{V1: v1Method, V2: v2Method})
		}
	}
	if entry.V1 == "" {
		for _, v2Method := range m.mapping.V2.FindMethods(entry.V2) {
			pairs = append(pairs, &model.MethodPair{V2: v2Method})
		}
	}
	return pairs
}

func findCounterpartMethod(p *model.Protocol, name string, reference *model.Method) *model.Method {
	return collection.FindItem(p.FindMethods(name), func(m *model.Method) bool { return m.Side == reference.Side && m.GetKind() == reference.GetKind() })
}
