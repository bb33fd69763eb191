package main

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestMutationsDisableOnlyTheirFeature(t *testing.T) {
	var output strings.Builder
	r := &runner{output: &output}
	mutations, err := r.listAllMutations()
	if err != nil || len(mutations) < 200 {
		t.Fatalf("listAllMutations returned %d mutations and error %v, expected at least 200", len(mutations), err)
	}
	for _, test := range []struct {
		mutation string
		// warning is a part of the only warning, or empty if there must be none.
		warning string
		// present and absent are patterns for the source of a package, by its directory.
		present, absent map[string]string
	}{
		{mutation: "require UsageUpdate.used"},
		{
			mutation: "remove session/delete", warning: "the feature session/delete is disabled in adapter, sessions",
			present: map[string]string{"convert": `LossCapabilityDropped, "SessionCapabilities.delete"`},
			absent:  map[string]string{"convert": `out\.Delete =`, "sessions": `SessionDelete:|\.SessionDelete =`},
		},
		{
			mutation: "remove session/list", warning: "the feature session/list is disabled in adapter, sessions",
			present: map[string]string{"adapter": `acpcodec\.AbsentCapability`}, absent: map[string]string{"adapter": `acpv1\.AgentCapSessionList`},
		},
		{
			mutation: "remove NewSessionRequest.mcpServers", warning: "the built-in overlay no longer applies to the agent capability session.mcp.stdio",
			present: map[string]string{"convert": `LossNoRule, "NewSessionRequest.mcpServers"`},
		},
	} {
		t.Run(test.mutation, func(t *testing.T) {
			project, files, omittedPackages, err := r.runMutation(mutations[slices.IndexFunc(mutations, func(m mutation) bool { return m.String() == test.mutation })])
			if err != nil || omittedPackages != nil {
				t.Fatalf("error %v, omitted packages %v", err, omittedPackages)
			}
			warnings := project.Warnings
			if len(warnings) != min(1, len(test.warning)) || test.warning != "" && !strings.Contains(warnings[0].Message, test.warning) {
				t.Errorf("the warnings are %v, expected only %q", warnings, test.warning)
			}
			sources := map[string]string{}
			for name, source := range files {
				sources[path.Dir(name)] += string(source)
			}
			for expected, patterns := range map[bool]map[string]string{true: test.present, false: test.absent} {
				for directory, pattern := range patterns {
					if actual := regexp.MustCompile(pattern).MatchString(sources[directory]); actual != expected {
						t.Errorf("package %s matches %s: %t, expected %t", directory, pattern, actual, expected)
					}
				}
			}
		})
	}
	t.Run("sample", func(t *testing.T) {
		if total := r.runMutations(selectSample(mutations, 4, 1)); total.failureCount > 0 {
			t.Errorf("%d mutations do not generate or compile:\n%s", total.failureCount, &output)
		}
	})
}
