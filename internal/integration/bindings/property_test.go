package bindings

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	emitgo "github.com/acpgen/acpgen/emit/go"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
)

var (
	seed       = flag.Uint64("seed", 1, "seed of the property tests")
	valueCount = flag.Int("values", 12, "minimum number of valid values for each definition")
	shapeCount = flag.Int("shapes", 300, "number of random schemas")
)

// loadedSchema is a schema, loaded by the generator and by the oracle.
type loadedSchema struct {
	name     string
	protocol *model.Protocol
	oracle   *testutil.Oracle
	// hasWarnings skips the checks of Validate, which ignores the keywords that the loader warned of.
	hasWarnings bool
	// isSatisfiable indicates that each branch has a value that the builder can find.
	isSatisfiable bool
}

func loadSchema(name string, in loader.Input) (loadedSchema, error) {
	p, warnings, err := loader.LoadProtocol(in)
	if err != nil {
		return loadedSchema{}, err
	}
	oracle, err := testutil.NewOracle(in.Schema.Data)
	return loadedSchema{name: name, protocol: p, oracle: oracle, hasWarnings: warnings != nil}, err
}

func TestOfficialBindingsMatchOracle(t *testing.T) {
	t.Parallel()
	var schemas []loadedSchema
	for i := range 4 {
		in, err := pipeline.BuildLoaderInput(1+i%2, config.Builtin, i >= 2)
		if err != nil {
			t.Fatal(err)
		}
		// The oracle validates only the JSON Schema. Package acp tests the overlay's requirements.
		in.Overlays[0].Requirements = nil
		schema, err := loadSchema(in.Schema.Name, in)
		if err != nil || schema.hasWarnings {
			t.Fatalf("%s: hasWarnings: %v, error: %v", in.Schema.Name, schema.hasWarnings, err)
		}
		schema.isSatisfiable = true
		schemas = append(schemas, schema)
	}
	checkProperties(t, schemas)
}

// TestGoldenAndRandomBindingsMatchOracle runs the bindings of the golden constructs and of random shapes.
func TestGoldenAndRandomBindingsMatchOracle(t *testing.T) {
	t.Parallel()
	var schemas []loadedSchema
	names, _ := filepath.Glob(filepath.Join(testutil.Root, "golden", "go-*", "schema.json"))
	for _, name := range names {
		file, err := input.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := loadSchema(filepath.Base(filepath.Dir(name)), loader.Input{Version: 1, Schema: file})
		if err != nil {
			t.Fatal(err)
		}
		schemas = append(schemas, loaded)
	}
	for i := range *shapeCount / 20 {
		schema := generateSchema(rand.New(rand.NewPCG(*seed, uint64(i))))
		loaded, err := loadSchema(fmt.Sprint("random ", i), loader.Input{Version: 1, Schema: input.File{Name: "schema.json", Data: schema}})
		if err != nil {
			continue
		}
		if _, err := emitgo.EmitBindings(loaded.protocol, driverModule); err == nil {
			schemas = append(schemas, loaded)
		}
	}
	checkProperties(t, schemas)
}

func checkProperties(t *testing.T, schemas []loadedSchema) {
	t.Helper()
	var protocols []*model.Protocol
	for _, schema := range schemas {
		protocols = append(protocols, schema.protocol)
	}
	runDriver := buildDriver(t, protocols)
	for i, schema := range schemas {
		t.Run(schema.name, func(t *testing.T) {
			b := &builder{Rand: rand.New(rand.NewPCG(*seed, 0)), defs: schema.oracle.Definitions}
			var testCases []testCase
			for _, name := range listSortedKeys(b.defs) {
				testCases = append(testCases, schema.buildTestCases(t, b, name)...)
			}
			failedDefinitions := map[string]bool{}
			for j, result := range runDriver(t, i, testCases) {
				name := testCases[j].Definition
				if violation := schema.findViolation(testCases[j], result); violation != "" && !failedDefinitions[name] {
					failedDefinitions[name] = true
					t.Errorf("%s: %s\ninput:  %s\noutput: %s", name, violation, testCases[j].Input, result.Output)
				}
			}
			if t.Failed() && !schema.isSatisfiable {
				t.Logf("schema: %s", encodeJSON(b.defs))
			}
		})
	}
}

// buildTestCases returns valid values that cover each branch of a definition, and mutants of them.
func (s loadedSchema) buildTestCases(t *testing.T, b *builder, name string) (testCases []testCase) {
	t.Helper()
	def, uncoveredBranches := b.getDefinition(name), map[string]bool{}
	for _, pointer := range def.listBranches() {
		uncoveredBranches[pointer] = true
	}
	remainingAttempts := 10 * *valueCount
	if s.isSatisfiable {
		remainingAttempts += 5000
	}
	for validCount := 0; (validCount < *valueCount || len(uncoveredBranches) > 0) && remainingAttempts > 0; remainingAttempts-- {
		b.usedBranches, b.size = nil, 0
		value := b.buildValue(0, def)
		coversNewBranch := slices.ContainsFunc(b.usedBranches, func(pointer string) bool { return uncoveredBranches[pointer] })
		if validCount >= *valueCount && !coversNewBranch {
			continue
		}
		if testCases = append(testCases, testCase{name, encodeJSON(value), false}); s.oracle.ValidateDefinition(name, encodeJSON(value)) != nil {
			continue
		}
		validCount++
		testCases = append(testCases, testCase{name, encodeJSON(b.mutateValue(value)), true}, testCase{name, encodeJSON(b.mutateValue(value)), true})
		for _, pointer := range b.usedBranches {
			delete(uncoveredBranches, pointer)
		}
	}
	if s.isSatisfiable && remainingAttempts == 0 {
		t.Errorf("%s: attempt limit reached; no valid value covers the branches %v", name, slices.Sorted(maps.Keys(uncoveredBranches)))
	}
	return testCases
}

// findViolation describes the incorrect behavior in a result, or "".
func (s loadedSchema) findViolation(tc testCase, result testResult) string {
	name, input := tc.Definition, tc.Input
	def := s.protocol.FindType(name)
	isValid := s.oracle.ValidateDefinition(name, input) == nil
	switch {
	case result.Panicked:
		return "panic: " + result.Error
	case isValid && isIntendedDeviation(def, tc, result):
		return ""
	case result.Error != "" && isValid:
		return "a valid value does not decode: " + result.Error
	case result.Error != "":
		return ""
	case isValid && (result.Dropped || !isEqualIgnoringNulls(addOwnTag(def, decodeJSON(input)), decodeJSON(result.Output))):
		return "a valid value does not round-trip"
	}
	oracleErr := s.oracle.ValidateDefinition(name, result.Output)
	switch {
	case s.hasWarnings || def.Hidden: // an envelope's payload is raw JSON
	case isValid && oracleErr != nil:
		return "the encoding of a valid value is invalid: " + oracleErr.Error()
	case oracleErr == nil && isIntendedDeviation(def, tc, result):
	case result.Validated && (result.Invalid == "") != (oracleErr == nil):
		return fmt.Sprintf("Validate returned %q, but the oracle returned %v", result.Invalid, oracleErr)
	}
	return ""
}

// addOwnTag adds the tag that a definition writes if it is itself a variant.
func addOwnTag(def *model.Type, value any) any {
	if v := def.ResolveAliases().Variant; v != nil && v.Selection == model.ByTag {
		value.(object)[v.Union.Tag] = v.Label
	}
	return value
}

// isIntendedDeviation reports whether the bindings deviate from JSON Schema by design.
func isIntendedDeviation(def *model.Type, tc testCase, result testResult) (isDeviation bool) {
	if string(tc.Input) == "null" && def.Nullable {
		return true // the referring field represents the null
	}
	hasMember := func(member string) bool { return bytes.Contains(tc.Input, append(encodeJSON(member), ':')) }
	isRejected := result.Error != "" || result.Dropped || result.Invalid != ""
	if v := def.ResolveAliases().Variant; v != nil && isRejected && hasMember(v.Union.Tag) {
		return true // a variant rejects the tag of another variant
	}
	// A mutant can match one variant and be valid only as another. The
	// bindings select one variant, with no fallback.
	def.WalkTypes(func(t *model.Type) bool {
		for _, v := range t.Variants {
			hasOverlap := v.Selection == model.ByNoTag && hasMember(t.Tag) || len(v.Members) > 0 && hasMember(v.Members[0].Name)
			isDeviation = isDeviation || tc.isMutant && (isRejected && hasOverlap || v.Selection == model.Anything)
		}
		return !isDeviation
	})
	return isDeviation
}

// isEqualIgnoringNulls allows out to omit a null member, which means absent outside a patch.
func isEqualIgnoringNulls(in, out any) bool {
	switch in := in.(type) {
	case object:
		members, ok := out.(object)
		for name, value := range in {
			ok = ok && isEqualIgnoringNulls(value, members[name])
		}
		for name := range members {
			_, isPresent := in[name]
			ok = ok && isPresent
		}
		return ok
	case []any:
		items, ok := out.([]any)
		return ok && slices.EqualFunc(in, items, isEqualIgnoringNulls)
	}
	return in == out
}
