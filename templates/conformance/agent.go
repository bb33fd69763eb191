package conformance

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acprules"
	"github.com/acpgen/acpgen/templates/internal/checker"
)

// Dialer opens a new connection to the agent, as by starting its process. The suite
// calls it several times, and closes each transport.
type Dialer func(ctx context.Context) (acp.Transport, error)

// The defaults of [AgentOptions].
const (
	DefaultTimeout = 30 * time.Second
	// DefaultPermissionPrompt requests a file whose existence the suite then checks.
	DefaultPermissionPrompt = "Create the file " + permissionFileName + " with the text OK. Ask for permission first."

	permissionFileName = "acpcheck.txt"
)

// AgentOptions configure [CheckAgent]. A nil *AgentOptions, or a zero field, means the default.
type AgentOptions struct {
	// Timeout bounds the wait for a response, and TurnTimeout the wait for the end of a turn.
	// The default of TurnTimeout is 4 times Timeout.
	Timeout, TurnTimeout time.Duration
	// NoPrompts skips every case that sends session/prompt, valid or not.
	NoPrompts bool
	// AllowStateChanges also sends valid requests that can change state outside the
	// suite's sessions: login, logout, providers and methods that it does not know.
	AllowStateChanges bool
	// PermissionPrompt should make the agent request permission to create acpcheck.txt.
	PermissionPrompt string
	// Cases limits the run to these names, or leading segments of names, such as "v1".
	Cases []string
	// IsRemote skips the cases whose messages a network transport rejects itself.
	IsRemote bool
	// WorkingDirectory is the cwd of the sessions, on the agent's machine. The default
	// is a temporary directory, which is removed afterwards.
	WorkingDirectory string
	// OnPlan is called before the first prompt with the maximum number of prompts.
	OnPlan func(caseCount, promptCount int)
	// OnCase is called when a case starts. index counts from 1.
	OnCase func(name string, index, caseCount int)
}

// testCase is one scenario of the suite.
type testCase struct {
	name string
	rule *acprules.Rule
	// promptCount is the maximum number of session/prompt requests that run sends.
	promptCount int
	// skipReason, if set, is why the case cannot run.
	skipReason string
	run        func(*probe)
}

// runner holds the state of one call of CheckAgent.
type runner struct {
	AgentOptions
	ctx    context.Context
	dial   Dialer
	report Report
	// err is a failure that is not a finding, and ends the run.
	err error
	// agentName is from the result of initialize.
	agentName string
	// hasOutput is true if the agent has sent a line. exitErr is why a connection ended.
	hasOutput bool
	exitErr   error
}

// suite holds the state of the cases of one protocol version.
type suite struct {
	*runner
	*schema
	cases []testCase

	// handshake is the decoded result of initialize. It is nil unless the agent selected this version.
	handshake   any
	authMethods []checker.Item
	// supportedVersions holds the generated versions that the agent supports.
	supportedVersions []int
	// shared is the connection that most cases use, or nil.
	shared       *agentConnection
	timeoutCount int
	// hasCompletedTurn and hasRequestedPermission describe the earlier cases.
	hasCompletedTurn, hasRequestedPermission bool
}

// CheckAgent runs the suite against an agent, in each generated version that it supports.
// It approves no permission request, and uses only sessions that it creates.
//
// Violations are in the report. The error is for an agent that cannot be started or
// reached, and for the end of ctx.
func CheckAgent(ctx context.Context, dial Dialer, opts *AgentOptions) (*Report, error) {
	r := &runner{AgentOptions: *cmp.Or(opts, &AgentOptions{}), ctx: ctx, dial: dial}
	r.Timeout = cmp.Or(r.Timeout, DefaultTimeout)
	r.TurnTimeout = cmp.Or(r.TurnTimeout, 4*r.Timeout)
	r.PermissionPrompt = cmp.Or(r.PermissionPrompt, DefaultPermissionPrompt)
	if r.WorkingDirectory == "" {
		directory, err := createWorkingDirectory()
		if err != nil {
			return nil, fmt.Errorf("create the working directory: %w", err)
		}
		defer os.RemoveAll(directory)
		r.WorkingDirectory = directory
	}
	suites, err := r.negotiateVersions()
	if err == nil {
		err = r.runSuites(suites)
	}
	if err != nil {
		return nil, err
	}
	return &r.report, nil
}

const sampleFileName = "notes.txt"

func createWorkingDirectory() (string, error) {
	directory, err := os.MkdirTemp("", "acpcheck-")
	if err == nil {
		// An agent may report the cwd with its symbolic links resolved.
		directory, err = filepath.EvalSymlinks(directory)
	}
	if err == nil {
		directory, err = filepath.Abs(directory)
	}
	if err != nil {
		return "", err
	}
	return directory, os.WriteFile(filepath.Join(directory, sampleFileName), []byte("OK\n"), 0o600)
}

// negotiateVersions returns a suite for each version that the agent selects.
func (r *runner) negotiateVersions() (suites []*suite, err error) {
	var versions []int
	var versionNames []string
	schemas := loadSchemas()
	for _, schema := range schemas {
		s := &suite{runner: r, schema: schema}
		if s.runCase(testCase{name: "initialize", rule: acprules.VersionNegotiation, run: negotiateVersion}); s.handshake != nil {
			suites, versions, versionNames = append(suites, s), append(versions, s.Version), append(versionNames, formatVersion(s.Version))
		}
	}
	switch {
	case schemas == nil:
		return nil, errNoBindings
	case r.err != nil:
		return nil, r.err
	case !r.hasOutput && r.exitErr != nil:
		return nil, fmt.Errorf("the agent sent no message: %w", r.exitErr)
	case suites == nil && !r.report.HasFailures():
		return nil, fmt.Errorf("no protocol version can be tested: %s", r.report.Results[0].SkipReason)
	}
	for _, s := range suites {
		s.supportedVersions = versions
	}
	r.report.Subject = cmp.Or(r.agentName, "The agent") + ", tested in " + cmp.Or(strings.Join(versionNames, " and "), "no version")
	return suites, nil
}

func (r *runner) runSuites(suites []*suite) error {
	caseCount, promptCount := 0, 0
	for _, s := range suites {
		s.planCases()
		caseCount += len(s.cases)
		for _, c := range s.cases {
			if c.skipReason == "" {
				promptCount += c.promptCount
			}
		}
	}
	for _, scope := range r.Cases {
		isPlanned := func(s *suite) bool {
			return slices.ContainsFunc(s.cases, func(c testCase) bool { return isInScope(s.getCaseName(c), scope) })
		}
		isReported := func(result Result) bool { return isInScope(result.Name, scope) }
		if !slices.ContainsFunc(suites, isPlanned) && !slices.ContainsFunc(r.report.Results, isReported) {
			return fmt.Errorf("no case for this agent has the name %q", scope)
		}
	}
	if r.OnPlan != nil && caseCount > 0 {
		r.OnPlan(caseCount, promptCount)
	}
	index := 0
	for _, s := range suites {
		for _, c := range s.cases {
			if index++; r.OnCase != nil && r.err == nil {
				r.OnCase(s.getCaseName(c), index, caseCount)
			}
			s.runCase(c)
		}
		if s.shared != nil {
			s.shared.shutDownConnection()
		}
	}
	return r.err
}

func (s *suite) getCaseName(c testCase) string { return formatVersion(s.Version) + "/" + c.name }

// planCases lists the cases in the order in which they run. Those that are most likely to
// crash or block an agent come last.
func (s *suite) planCases() {
	s.addSessionCases()
	s.addTurnCases()
	s.addReplayCases()
	s.addConfigCases()
	s.addCapabilityCases()
	s.addRejectionCases()
	s.addMethodCases()
	s.addHandshakeCases()
	s.addJSONRPCCases()
	s.addStateChangingCases()
	s.addCase(testCase{name: "shutdown", rule: acprules.Framing, run: func(p *probe) { p.getConnection().shutDownConnection() }})
}

// addCase omits a case whose rule does not apply in the version, or that was not selected.
func (s *suite) addCase(c testCase) {
	isSelected := len(s.Cases) == 0 || slices.ContainsFunc(s.Cases, func(scope string) bool { return isInScope(s.getCaseName(c), scope) })
	if c.rule.GetLevel(s.Version) == "" {
		return
	}
	if c.promptCount > 0 && s.NoPrompts {
		c.skipReason = "prompts are disabled"
	}
	if isSelected {
		s.cases = append(s.cases, c)
	} else {
		s.report.unselected = append(s.report.unselected, Result{Name: s.getCaseName(c), Rule: c.rule.ID, SkipReason: "not selected"})
	}
}

// maxTimeoutCount prevents an unresponsive agent from causing one timeout in each case.
const maxTimeoutCount = 3

func (s *suite) runCase(c testCase) {
	if s.err = cmp.Or(s.err, s.ctx.Err()); s.err != nil {
		return
	}
	if s.timeoutCount >= maxTimeoutCount {
		c.skipReason = cmp.Or(c.skipReason, fmt.Sprintf("%d earlier cases timed out", maxTimeoutCount))
	}
	result := &Result{Name: s.getCaseName(c), Rule: c.rule.ID, SkipReason: c.skipReason}
	if c.skipReason == "" {
		(&probe{suite: s, rule: c.rule, result: result}).runScenario(c.run)
	}
	result.updateStatus()
	s.report.Results = append(s.report.Results, *result)
	s.err = cmp.Or(s.err, s.ctx.Err())
}

// supportsMethod reports whether the version has the request, and the agent advertises it.
func (s *suite) supportsMethod(name string) bool {
	method := s.findAgentRequest(name)
	return method != nil && s.hasCapability(s.handshake, method.Capability)
}

// addMethodCase adds c if the agent supports each of methods. The absence of a method
// is tested by addMethodCases.
func (s *suite) addMethodCase(c testCase, methods ...string) {
	if !slices.ContainsFunc(methods, func(name string) bool { return !s.supportsMethod(name) }) {
		s.addCase(c)
	}
}
