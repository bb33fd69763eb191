package text

import (
	"strconv"
	"strings"

	"github.com/xrash/smetrics"
)

// SuggestName returns `; did you mean "x"?` for the closest candidate, or "" if none is
// close.
func SuggestName(word string, candidates []string) string {
	const boostThreshold, prefixSize = 0.7, 4 // Winkler's own parameters
	bestCandidate, bestScore := "", 0.75
	for _, candidate := range candidates {
		score := smetrics.JaroWinkler(strings.ToLower(word), strings.ToLower(candidate), boostThreshold, prefixSize)
		if score > bestScore {
			bestCandidate, bestScore = candidate, score
		}
	}
	if bestCandidate == "" {
		return ""
	}
	return "; did you mean " + strconv.Quote(bestCandidate) + "?"
}
