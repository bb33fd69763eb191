package model

import (
	"slices"
	"strings"
	"unicode"
)

// SentenceChange is a sentence of a description that was added, removed or edited.
// Old is empty for an addition and New for a removal. Both are untrusted Markdown.
type SentenceChange struct{ Old, New string }

// FindLevel returns the strongest requirement level of Old and New.
func (s SentenceChange) FindLevel() RequirementLevel { return FindRequirementLevel(s.Old, s.New) }

// Quotation is one revision of a changed sentence.
type Quotation struct{ Label, Text string }

// ListQuotations returns the revisions that exist, labelled added, removed, or was and now.
func (s SentenceChange) ListQuotations() []Quotation {
	switch {
	case s.Old == "":
		return []Quotation{{"added", s.New}}
	case s.New == "":
		return []Quotation{{"removed", s.Old}}
	}
	return []Quotation{{"was", s.Old}, {"now", s.New}}
}

// compareText reports changed requirements separately from other changed sentences.
// Line wrapping and the order of sentences are ignored.
func (c *comparer) compareText(subject location, before, after string) {
	if before == after {
		return
	}
	var requirementChanges, otherChanges []SentenceChange
	for _, change := range diffSentences(SplitSentences(before), SplitSentences(after)) {
		if change.FindLevel() != "" {
			requirementChanges = append(requirementChanges, change)
		} else {
			otherChanges = append(otherChanges, change)
		}
	}
	if requirementChanges != nil {
		c.findings = append(c.findings, finding{location: subject, code: RequirementChanged, text: "Its requirements changed.", sentences: requirementChanges})
	}
	if otherChanges != nil {
		c.findings = append(c.findings, finding{location: subject, code: DocChanged, text: "The description changed.", sentences: otherChanges})
	}
}

// diffSentences lists additions and edits in the order of after, and then removals.
func diffSentences(before, after []string) []SentenceChange {
	const (
		minSimilarity = 0.45
		// maxCandidates keeps the time linear in the length of a description.
		maxCandidates = 32
	)
	removed, added := subtractSentences(before, after), subtractSentences(after, before)
	var changes []SentenceChange
	for _, sentence := range added {
		change, bestIndex, bestSimilarity := SentenceChange{New: sentence}, -1, minSimilarity
		for i, candidate := range removed[:min(len(removed), maxCandidates)] {
			if similarity := measureSimilarity(candidate, sentence); similarity > bestSimilarity {
				bestIndex, bestSimilarity = i, similarity
			}
		}
		if bestIndex >= 0 {
			change.Old = removed[bestIndex]
			copy(removed[1:], removed[:bestIndex])
			removed = removed[1:]
		}
		changes = append(changes, change)
	}
	for _, sentence := range removed {
		changes = append(changes, SentenceChange{Old: sentence})
	}
	return changes
}

func subtractSentences(sentences, excluded []string) []string {
	isExcluded := makeSet(excluded)
	return slices.DeleteFunc(slices.Clone(sentences), func(sentence string) bool { return isExcluded[sentence] })
}

// measureSimilarity returns the Dice coefficient of two sentences' sets of words.
func measureSimilarity(a, b string) float64 {
	isSeparator := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	wordsA, wordsB := makeSet(strings.FieldsFunc(strings.ToLower(a), isSeparator)), makeSet(strings.FieldsFunc(strings.ToLower(b), isSeparator))
	sharedCount := 0
	for word := range wordsA {
		if wordsB[word] {
			sharedCount++
		}
	}
	return float64(2*sharedCount) / float64(max(1, len(wordsA)+len(wordsB)))
}

func makeSet[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
