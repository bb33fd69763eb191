package docs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/acpgen/acpgen/model"
)

func (v *version) fillTurn(p *page) {
	var diagram sequenceDiagram
	var steps []block
	notes := &list{start: 1}
	// Each side numbers its own requests.
	requestIDs, requestCounts := map[*model.Method]int{}, map[model.Side]int{}
	for i, step := range v.Turn {
		m, anchor := step.Method, getStepAnchor(i)
		if !step.InResult && !m.IsNotification() {
			requestCounts[m.Side]++
			requestIDs[m] = requestCounts[m.Side]
		}
		label := richText{newCode(m.Name)}
		if step.InResult {
			label = richText{newPlain("result of "), newCode(m.Name)}
		}
		if choices := listChoices(step.Use); choices != nil {
			label = append(label, newPlain(" "), newMuted(strings.Join(choices, ", ")))
		}
		toAgent := (m.Side != model.Client) != step.InResult
		diagram = append(diagram, arrow{toAgent, step.InResult, label, pageLocation{p.path, anchor}})
		notes.addItem(v.getFirstParagraph(step.Note))
		receiver := map[bool]model.Side{true: model.Agent, false: model.Client}[toAgent]
		reference := richText{newDirectionBadge(receiver), newPlain(" "), newLink(v.locateUse(trimToVariant(step.Use)), newPlain("Reference"))}
		section := twoColumns{main: append(v.parseDescription(step.Note), paragraph(reference))}
		if example := v.samples.BuildMessage(step.Use); example != nil {
			section.examples = []block{newMessageListing(step.Use, requestIDs[m], example)}
		}
		steps = append(steps, heading{3, anchor, joinText(" ", newText(strconv.Itoa(i+1)+"."), label)}, section)
	}
	p.addBlocks(paragraph(append(p.summary, newPlain(" A dashed line is a response."))), twoColumns{[]block{diagram}, []block{notes}})
	p.addSection("messages", "The messages", steps...)
	if v.other != nil {
		p.counterpart.anchors = v.mapTurnAnchors()
	}
}

func getStepAnchor(index int) string { return "step-" + strconv.Itoa(index+1) }

// trimToVariant removes the steps of use after its last variant, if it has one.
func trimToVariant(use model.Use) model.Use {
	for i, step := range slices.Backward(use.Steps) {
		if step.Variant != nil {
			use.Steps = use.Steps[:i+1]
			break
		}
	}
	return use
}

// mapTurnAnchors maps each step to the other version's step with the same final variant
// or value, such as the stop reason, or else with the same message. A step with neither
// maps to the target of the latest request before it.
func (v *version) mapTurnAnchors() map[string]string {
	anchors, fallbackIndex := map[string]string{}, 0
	for i, step := range v.Turn {
		choices, counterparts := listChoices(step.Use), v.site.pairing.findMethodCounterparts(step.Method)
		index := slices.IndexFunc(v.other.Turn, func(other model.TurnStep) bool {
			otherChoices := listChoices(other.Use)
			return choices != nil && otherChoices != nil && choices[len(choices)-1] == otherChoices[len(otherChoices)-1]
		})
		if index < 0 && !step.Method.IsNotification() {
			index = slices.IndexFunc(v.other.Turn, func(other model.TurnStep) bool {
				return other.InResult == step.InResult && slices.Contains(counterparts, other.Method)
			})
		}
		if index < 0 {
			index = fallbackIndex
		} else if !step.InResult && !step.Method.IsNotification() {
			fallbackIndex = index
		}
		anchors[getStepAnchor(i)] = getStepAnchor(index)
	}
	return anchors
}

// listChoices returns the labels of the variants and values that a use selects.
func listChoices(use model.Use) []string {
	var labels []string
	for _, step := range use.Steps {
		if step.Variant != nil {
			labels = append(labels, step.Variant.Label)
		} else if step.Value != nil {
			labels = append(labels, step.Value.Text)
		}
	}
	return labels
}
