package model

import (
	"slices"
	"strings"
	"testing"
)

func TestSplitSentencesSplitsAtPunctuationAndMarkdownBlocks(t *testing.T) {
	for markdown, expected := range map[string][]string{
		"":                                          nil,
		"One\nsentence.  Another one!":              {"One sentence.", "Another one!"},
		"No period\n\nNext paragraph.":              {"No period", "Next paragraph."},
		"Use `a. b` here. `null` clears it.":        {"Use `a. b` here.", "`null` clears it."},
		"A kind (e.g. text). See x.com/a.b":         {"A kind (e.g. text).", "See x.com/a.b"},
		"It MUST:\n- stop\n  at once\n2. report":    {"It MUST:", "stop at once", "report"},
		"**Stop.** Then (wait.) Go.":                {"**Stop.**", "Then (wait.)", "Go."},
		"## Title\nText.\n```json\n{} MUST. x\n```": {"Title", "Text.", "`{} MUST. x`"},
	} {
		if actual := SplitSentences(markdown); !slices.Equal(actual, expected) {
			t.Errorf("SplitSentences(%q) = %q, expected %q", markdown, actual, expected)
		}
	}
}

func TestFindRequirementLevelReturnsStrongestKeyword(t *testing.T) {
	for sentence, expected := range map[string]RequirementLevel{
		"The agent MUST NOT reply.":        Must,
		"It MAY wait, and **MUST** reply.": Must,
		"This is _RECOMMENDED_.":           Should,
		"Clients MAY cache it.":            May,
		"It must be a MAYOR or `MUST`.":    "",
	} {
		if actual := FindRequirementLevel(sentence); actual != expected {
			t.Errorf("FindRequirementLevel(%q) = %q, expected %q", sentence, actual, expected)
		}
	}
}

func TestDiffSentencesPairsEditedSentences(t *testing.T) {
	before := []string{"Obsolete text.", "Unchanged.", "The agent SHOULD hold live updates."}
	after := []string{"The agent MUST hold live updates.", "A new remark.", "Unchanged."}
	expected := []SentenceChange{{before[2], after[0]}, {New: after[1]}, {Old: before[0]}}
	if actual := diffSentences(before, after); !slices.Equal(actual, expected) || actual[0].FindLevel() != Must {
		t.Errorf("diffSentences returned %q, expected %q", actual, expected)
	}
}

func FuzzSplitSentences(f *testing.F) {
	f.Add("It MUST:\n- stop (e.g. now). `a. b`\n```\ncode\n```")
	f.Fuzz(func(t *testing.T, markdown string) {
		for _, sentence := range SplitSentences(markdown) {
			if sentence == "" || strings.Contains(sentence, "\n") {
				t.Errorf("sentence %q is empty or spans lines", sentence)
			}
		}
	})
}
