package loader

import (
	"cmp"
	"strings"

	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

// FollowRenames translates rules from the old revisions of v1 and v2 to the new ones.
func (rules *AdapterRules) FollowRenames(v1, v2 *model.Correspondence) *AdapterRules {
	followers := [...]referenceTranslator{1: {v1}, 2: {v2}}
	translatePair := func(entry PairEntry) PairEntry {
		entry.V1, entry.V2 = followers[1].translateID(entry.V1), followers[2].translateID(entry.V2)
		return entry
	}
	translatedRules := *rules
	translatedRules.Renames, translatedRules.Types = collection.MapItems(rules.Renames, translatePair), collection.MapItems(rules.Types, translatePair)
	translatedRules.Methods = collection.MapItems(rules.Methods, func(entry MethodRule) MethodRule {
		entry.V1, entry.V2 = followers[1].translateID(entry.V1), followers[2].translateID(entry.V2)
		return entry
	})
	translatedRules.V1 = collection.MapItems(rules.V1, func(entry ElementRule) ElementRule { return followers[1].translateElementRule(entry, followers[2]) })
	translatedRules.V2 = collection.MapItems(rules.V2, func(entry ElementRule) ElementRule { return followers[2].translateElementRule(entry, followers[1]) })
	return &translatedRules
}

// translateElementRule translates entry. otherFollower translates the target of a become rule.
func (f referenceTranslator) translateElementRule(entry ElementRule, otherFollower referenceTranslator) ElementRule {
	if len(entry.Elements) > 0 && entry.Action == model.Fill {
		entry.Target = f.translateJSON(entry.Target, f.findValueType(entry.Elements[0]))
	}
	if len(entry.Elements) > 0 && entry.Action == model.Become {
		unionID, _, _ := strings.CutLast(entry.Elements[0], "/")
		if successor, ok := otherFollower.IDs[unionID+"/"+entry.Target]; ok {
			_, entry.Target, _ = strings.CutLast(successor, "/")
		}
	}
	entry.Elements = collection.MapItems(entry.Elements, f.translateID)
	return entry
}

// DeriveRenameRules returns rules that preserve the pairs that baseline matches by name,
// where a rename in v1 or v2 has made the names differ.
func DeriveRenameRules(baseline *model.Mapping, v1, v2 *model.Correspondence) *AdapterRules {
	rules := &AdapterRules{Expect: ExpectNone}
	for _, pair := range baseline.Methods {
		if firstSuccessor, secondSuccessor := v1.Methods[pair.V1], v2.Methods[pair.V2]; firstSuccessor != nil && secondSuccessor != nil && pair.V1.Name == pair.V2.Name && firstSuccessor.Name != secondSuccessor.Name && !pair.Stateful && pair.Loss == nil {
			rules.Methods = append(rules.Methods, MethodRule{V1: firstSuccessor.Name, V2: secondSuccessor.Name, Note: cmp.Or(pair.Note, "Renamed.")})
		}
	}
	for _, conversion := range baseline.Conversions {
		from, to, valueRules := v1, v2, &rules.V1
		if conversion.ToVersion == 1 {
			from, to, valueRules = v2, v1, &rules.V2
		}
		addRename := func(fromID, toID string) {
			if conversion.ToVersion == 1 {
				fromID, toID = toID, fromID
			}
			rules.Renames = collection.AppendDistinct(rules.Renames, PairEntry{V1: fromID, V2: toID})
		}
		for _, member := range conversion.Members {
			if firstSuccessor, secondSuccessor := from.Fields[member.From], to.Fields[member.To]; firstSuccessor != nil && secondSuccessor != nil && member.From.Name == member.To.Name && firstSuccessor.Name != secondSuccessor.Name {
				addRename(firstSuccessor.ID, secondSuccessor.ID)
			}
		}
		for _, variant := range conversion.From.Variants {
			if firstSuccessor, secondSuccessor := from.Variants[variant], to.Variants[conversion.To.FindVariant(variant.Label)]; firstSuccessor != nil && secondSuccessor != nil && firstSuccessor.Label != secondSuccessor.Label {
				addRename(firstSuccessor.GetID(), secondSuccessor.GetID())
			}
		}
		for _, value := range conversion.From.Values {
			if firstSuccessor, secondSuccessor := from.Values[value], to.Values[conversion.To.FindEnumValue(value.Text)]; firstSuccessor != nil && secondSuccessor != nil && firstSuccessor.Text != secondSuccessor.Text {
				id := from.IDs[conversion.From.ID+"/"+value.Text]
				*valueRules = append(*valueRules, ElementRule{Elements: []string{id}, Action: model.Become, Target: secondSuccessor.Text, Note: "Renamed."})
			}
		}
	}
	return rules
}
