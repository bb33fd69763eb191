package main

import (
	"context"
	"encoding/json/v2"
	"log/slog"
	"net/url"
	"slices"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpcodec"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/proxy"
)

// localFeature is a way for an agent to access the client's machine. --connect blocks
// it unless its flag is set.
type localFeature struct {
	flag, usage string
	// methods lists the agent's calls to reject.
	methods []string
	// requestPaths and resultPaths list the capabilities to remove from initialize.
	requestPaths, resultPaths []string
}

var localFeatures = []localFeature{{
	flag: "allow-fs", usage: "let the remote agent read and write files on this machine",
	methods:      []string{acpv1.MethodFSReadTextFile, acpv1.MethodFSWriteTextFile},
	requestPaths: []string{"clientCapabilities.fs"},
}, {
	flag: "allow-terminal", usage: "let the remote agent run commands on this machine",
	methods: []string{
		acpv1.MethodTerminalCreate, acpv1.MethodTerminalOutput, acpv1.MethodTerminalWaitForExit,
		acpv1.MethodTerminalKill, acpv1.MethodTerminalRelease,
	},
	requestPaths: []string{"clientCapabilities.terminal"},
}, {
	flag: "allow-mcp", usage: "let the remote agent call the client's MCP-over-ACP servers",
	methods:     []string{"mcp/message"}, // a draft, so the stable bindings have no constant
	resultPaths: []string{"agentCapabilities.mcpCapabilities.acp", "capabilities.session.mcp.acp"},
}}

// terminalLogin is always blocked. The client would run a command with arguments that
// the server chose, and that command would not authenticate the remote agent.
var terminalLogin = localFeature{requestPaths: []string{
	"clientCapabilities.auth.terminal", "clientCapabilities._meta.terminal-auth",
	"capabilities.auth.terminal", "capabilities._meta.terminal-auth",
}}

// remotePolicy protects the client's machine from a remote agent.
type remotePolicy struct {
	logger          *slog.Logger
	blockedFeatures []localFeature
}

func newRemotePolicy(logger *slog.Logger, isFlagSet func(name string) bool) *remotePolicy {
	blockedFeatures := slices.DeleteFunc(slices.Clone(localFeatures), func(feature localFeature) bool { return isFlagSet(feature.flag) })
	return &remotePolicy{logger, append(blockedFeatures, terminalLogin)}
}

// startProxy is the launcher of the policy's in-process proxy.
func (p *remotePolicy) startProxy(ctx context.Context) (acp.Transport, error) {
	filter := &proxy.Proxy{OnAgentResponse: p.filterResponse, Hooks: []proxy.Hook{
		proxy.Intercept(proxy.AnyVersion, acpv1.MethodInitialize, p.filterInitializeRequest),
		proxy.Intercept(proxy.AnyVersion, acpv1.MethodElicitationCreate, checkElicitationURL),
	}}
	for _, feature := range p.blockedFeatures {
		for _, method := range feature.methods {
			filter.Hooks = append(filter.Hooks, proxy.Intercept(proxy.AnyVersion, method, func(context.Context, *proxy.Call, *acpjson.Raw) error {
				return acp.Errorf(acp.CodeMethodNotFound, "acpbridge --connect forwards %s only with --%s", method, feature.flag)
			}))
		}
	}
	conductorSide, proxySide := acp.Pipe()
	go filter.Serve(ctx, proxySide, &acp.Options{Logger: p.logger}) //nolint:errcheck // the conductor reports its exit
	return conductorSide, nil
}

func (p *remotePolicy) filterInitializeRequest(_ context.Context, call *proxy.Call, params *acpjson.Raw) error {
	for _, feature := range p.blockedFeatures {
		*params = removeMembers(*params, feature.requestPaths)
	}
	return call.ReplaceRaw(*params)
}

func (p *remotePolicy) filterResponse(method string, response *proxy.Response) {
	switch {
	case response.Error != nil: // some agents list their auth methods in the data of -32000
		response.Error.Data = p.removeTerminalLogins(response.Error.Data)
	case method == acpv1.MethodInitialize:
		response.Result = p.removeTerminalLogins(response.Result)
		for _, feature := range p.blockedFeatures {
			response.Result = removeMembers(response.Result, feature.resultPaths)
		}
	}
}

// checkElicitationURL rejects a URL that the client would open in a local program other
// than a browser.
func checkElicitationURL(_ context.Context, _ *proxy.Call, params *acpjson.Raw) error {
	for name, value := range parseObject(*params) {
		if !strings.EqualFold(name, "url") || acp.IsAbsent(value) {
			continue
		}
		if parsed, err := url.Parse(string(acpcodec.Unquote(value))); err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return acp.Errorf(acp.CodeInvalidParams, "the elicitation url of a remote agent must be http or https")
		}
	}
	return nil
}

func (p *remotePolicy) removeTerminalLogins(object acpjson.Raw) acpjson.Raw {
	return editMember(object, "authMethods", func(value acpjson.Raw) acpjson.Raw {
		var offeredMethods []acpjson.Raw
		_ = json.Unmarshal(value, &offeredMethods, lenientJSON) // a value that is not an array becomes []
		var retainedMethods []jsonObject
		for _, method := range offeredMethods {
			if members := parseObject(method); members != nil && !isTerminalLogin(members, false) {
				retainedMethods = append(retainedMethods, members)
			}
		}
		if len(retainedMethods) < len(offeredMethods) {
			p.logger.Warn("removed the agent's terminal logins; run them on the agent's machine")
		}
		return encodeJSON(retainedMethods)
	})
}

// isTerminalLogin checks the members of an auth method, or of its _meta, where some
// agents specify the command.
func isTerminalLogin(members jsonObject, isMeta bool) bool {
	for name, value := range members {
		switch strings.ToLower(strings.ToUpper(name)) {
		case "terminal-auth", "command", "args":
			return true
		case "type":
			if strings.EqualFold(string(acpcodec.Unquote(value)), "terminal") {
				return true
			}
		case "_meta":
			if !isMeta && isTerminalLogin(parseObject(value), true) {
				return true
			}
		}
	}
	return false
}
