package sample

import (
	_ "embed" // for samples.yaml
	"encoding/base64"
	"encoding/json/jsontext"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/acpgen/acpgen/model"
)

//go:embed samples.yaml
var samplesFile []byte

type sampleTable struct {
	Values, Keys             map[string]string
	Choices, Omitted, Nested []string
}

var loadSamples = sync.OnceValue(func() (table sampleTable) {
	if err := yaml.Unmarshal(samplesFile, &table); err != nil {
		panic(err) // the file is fixed at compile time
	}
	return table
})

// location is the position of a value in a sample.
type location struct {
	member string
	// words holds the words of the enclosing types' names, innermost first.
	words []string
	depth int
	// targetSteps select the element that the sample must contain.
	targetSteps []model.Step
}

func (loc location) enterType(t *model.Type) location {
	words := model.SplitWords(t.ID)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	slices.Reverse(words) // the last word of a name is the most specific
	loc.words = append(words, loc.words...)
	return loc
}

// listKeys returns the entries of the table that can apply to loc, most specific first.
func (loc location) listKeys() []string {
	names := []string{loc.member}
	if words := model.SplitWords(loc.member); len(words) > 1 {
		names = append(names, strings.ToLower(words[len(words)-1]))
	}
	var keys []string
	for _, name := range names {
		for _, word := range loc.words {
			keys = append(keys, name+" "+word)
		}
		keys = append(keys, name)
		if strings.HasSuffix(name, "Id") {
			break
		}
	}
	return keys
}

func (loc location) isListedIn(list []string) bool {
	return slices.ContainsFunc(loc.listKeys(), func(key string) bool { return slices.Contains(list, key) })
}

// buildScalar returns the first candidate that is valid for the scalar type t, or nil.
func (b *valueBuilder) buildScalar(t *model.Type, loc location) *model.Value {
	var candidates []string
	if len(loc.targetSteps) > 0 && loc.targetSteps[0].Value != nil {
		candidates = append(candidates, loc.targetSteps[0].Value.Text)
	}
	for _, choice := range loadSamples().Choices {
		if t.FindEnumValue(choice) != nil {
			candidates = append(candidates, choice)
		}
	}
	for _, value := range t.Values {
		candidates = append(candidates, value.Text)
	}
	for _, key := range loc.listKeys() {
		if sample, ok := loadSamples().Values[key]; ok {
			candidates = append(candidates, sample)
		}
	}
	for _, candidate := range append(candidates, b.listFallbacks(t, loc)...) {
		if json, ok := encodeValidSample(t, candidate); ok {
			return &model.Value{Type: t, JSON: json, Text: candidate}
		}
	}
	return nil
}

func (b *valueBuilder) listFallbacks(t *model.Type, loc location) []string {
	switch t.Kind {
	case model.String:
		genericSamples := []string{"example", loadSamples().Values["url"], loadSamples().Values["updatedAt"], loadSamples().Values["data"], "a"}
		if words := model.SplitWords(strings.TrimSuffix(loc.member, "Id")); strings.HasSuffix(loc.member, "Id") && len(words) > 0 {
			return append([]string{strings.ToLower(words[len(words)-1]) + "_1"}, genericSamples...)
		}
		return genericSamples
	case model.Boolean:
		return []string{"true"}
	case model.Raw:
		return []string{"{}"}
	}
	numbers := []string{"1"}
	if strings.HasSuffix(t.ID, "Version") {
		numbers[0] = strconv.Itoa(b.version)
	}
	for _, limit := range []*float64{t.Limits.Min, t.Limits.Max} {
		if limit != nil {
			numbers = append(numbers, strconv.FormatFloat(*limit, 'f', -1, 64))
		}
	}
	return numbers
}

// encodeValidSample returns sample as JSON, and whether it is valid for t.
func encodeValidSample(t *model.Type, sample string) (string, bool) {
	switch t.Kind {
	case model.String:
		return model.QuoteJSONString(sample), t.FindEnumValue(sample) != nil || isValidString(t, sample)
	case model.Boolean:
		return sample, sample == "true" || sample == "false"
	case model.Raw:
		if jsontext.Value(sample).IsValid() {
			return sample, true
		}
		return model.QuoteJSONString(sample), true
	}
	number, err := strconv.ParseFloat(sample, 64)
	return sample, err == nil && isWithinLimits(t.Limits, number) && (t.Kind != model.Integer || model.FitsInteger(sample, t.Format))
}

func isWithinLimits(limits model.Limits, number float64) bool {
	return (limits.Min == nil || number >= *limits.Min) && (limits.Max == nil || number <= *limits.Max)
}

func isValidString(t *model.Type, sample string) bool {
	var err error
	switch {
	case t.Limits.Base64:
		_, err = base64.StdEncoding.DecodeString(sample)
	case t.Format == "date-time":
		_, err = time.Parse(time.RFC3339, sample)
	case t.Format == "uri":
		if parsed, err := url.Parse(sample); err != nil || !parsed.IsAbs() {
			return false
		}
	}
	if t.Limits.Pattern != "" {
		if isMatch, _ := regexp.MatchString(t.Limits.Pattern, sample); !isMatch {
			return false
		}
	}
	return err == nil && isWithinLimits(t.Limits, float64(utf8.RuneCountInString(sample)))
}
