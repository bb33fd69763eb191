package acptest_test

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acptest"
	"github.com/acpgen/acpgen/internal/testutil"
)

// generateMutations yields value with each of its parts replaced or removed in turn.
func generateMutations(value any) iter.Seq[any] {
	return func(yield func(any) bool) {
		mutations := []any{nil, true, -1, 0.5, "", "text", []any{}, []any{1}, map[string]any{}}
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				withoutKey := maps.Clone(value)
				delete(withoutKey, key)
				mutations = append(mutations, withoutKey)
				for member := range generateMutations(value[key]) {
					mutation := maps.Clone(value)
					mutation[key] = member
					mutations = append(mutations, mutation)
				}
			}
		case []any:
			for i := range value {
				for item := range generateMutations(value[i]) {
					mutation := slices.Clone(value)
					mutation[i] = item
					mutations = append(mutations, mutation)
				}
			}
		}
		slices.Values(mutations)(yield)
	}
}

func TestSchemaCheckAgreesWithTheOracle(t *testing.T) {
	const (
		text   = `{"type":"text","text":"hi","annotations":{"priority":1,"audience":["user"]}}`
		link   = `{"type":"resource_link","name":"a","uri":"file:///a","size":1}`
		update = `< - session/update `
	)
	comparedCount := 0
	for _, c := range []struct {
		version               int
		before, step, payload string
	}{
		{1, initializeV1, "> 1 session/new ", `{"cwd":"/w","mcpServers":[{"name":"n","command":"/c","args":["a"],"env":[{"name":"A","value":"b"}]}]}`},
		{1, openV1, "> 2 session/prompt ", `{"sessionId":"s","prompt":[` + text + `,` + link + `]}`},
		{1, openV1 + prompt, "< 2 = ", `{"stopReason":"end_turn","_meta":{"a":1}}`},
		{1, openV1, update, `{"sessionId":"s","update":{"sessionUpdate":"tool_call","toolCallId":"c","title":"t","kind":"edit","status":"pending","locations":[{"path":"/a","line":1}],"content":[{"type":"diff","path":"/a","newText":"x"}]}}`},
		{1, openV1, update, `{"sessionId":"s","update":{"sessionUpdate":"plan","entries":[{"content":"c","priority":"high","status":"pending"}]}}`},
		{1, openV1 + permissionV1, "> 7 = ", `{"outcome":{"outcome":"selected","optionId":"y"}}`},
		{2, initializeV2, "> 1 session/new ", `{"cwd":"/w","additionalDirectories":["/x"],"mcpServers":[{"type":"http","name":"n","url":"http://h/","headers":[{"name":"A","value":"b"}]}]}`},
		{2, openV2, "> 2 session/prompt ", `{"sessionId":"s","idempotencyKey":"k","prompt":[` + text + `,` + link + `]}`},
		{2, openV2 + prompt, "< 2 = ", `{"messageId":"u"}`},
		{2, openV2 + "> 4 session/close {\"sessionId\":\"s\"}\n", "< 4 = ", `{}`},
		{2, openV2, update, `{"sessionId":"s","update":{"sessionUpdate":"tool_call_update","toolCallId":"c","title":"t","locations":[{"path":"/a","line":1}],"content":[{"type":"diff","changes":[{"operation":"add","path":"/a"}],"patch":{"format":"git_patch","text":""}}]}}`},
		{2, openV2, update, `{"sessionId":"s","update":{"sessionUpdate":"state_update","state":"idle","stopReason":"error","error":{"code":1,"message":"m"},"background":[]}}`},
		{2, openV2, "< 7 session/request_permission ", `{"sessionId":"s","title":"Go?","subject":{"type":"command","command":"ls","cwd":"/w"},` + options},
	} {
		var validPayload any
		if err := json.Unmarshal([]byte(c.payload), &validPayload); err != nil {
			t.Fatal(err)
		}
		for _, value := range append(slices.Collect(generateMutations(validPayload)), validPayload) {
			data, _ := json.Marshal(value)
			recorder := recordScript(c.before + c.step + string(data))
			lastRecord := recorder.Records()[len(recorder.Records())-1]
			validatePayload := testutil.GetOracle(c.version, false).ValidateParams
			if strings.Contains(c.step, "=") {
				validatePayload = testutil.GetOracle(c.version, false).ValidateResult
			}
			oracleError := validatePayload(lastRecord.Method, data)
			violations := slices.DeleteFunc(recorder.Violations(), func(v acptest.Violation) bool { return v.Check != acptest.Schema })
			if comparedCount++; (oracleError == nil) != (len(violations) == 0) {
				t.Errorf("v%d %s\nthe oracle: %.150v\nthe recorder: %.150v", c.version, lastRecord.Line, oracleError, violations)
			}
		}
	}
	if comparedCount < 1000 {
		t.Errorf("compared only %d messages", comparedCount)
	}
}
