package acp_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	emitgo "github.com/acpgen/acpgen/emit/go"
	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/loader"
	"github.com/acpgen/acpgen/model"
)

// unstableVariable is set if the generated packages have been replaced by those of
// the unstable schemas.
const unstableVariable = "CONNTEST_UNSTABLE"

func loadProtocol(t *testing.T, v version, isUnstable bool) *model.Protocol {
	t.Helper()
	in, err := pipeline.BuildLoaderInput(int(v), config.Builtin, isUnstable)
	testutil.RequireNoError(t, err)
	p, _, err := loader.LoadProtocol(in)
	testutil.RequireNoError(t, err)
	return p
}

// TestEveryUnstableMethodRoundTrips builds this package again, on the unstable bindings.
func TestEveryUnstableMethodRoundTrips(t *testing.T) {
	dir, replacements := t.TempDir(), map[string]string{}
	for _, v := range []version{1, 2} {
		files, err := emitgo.EmitBindings(loadProtocol(t, v, true), "github.com/acpgen/acpgen/generated")
		testutil.RequireNoError(t, err)
		testutil.WriteFiles(t, dir, files)
		for name := range files {
			replacements[filepath.Join(testutil.Root, "generated", name)] = filepath.Join(dir, name)
		}
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replacements})
	testutil.RequireNoError(t, err)
	path := filepath.Join(dir, "overlay.json")
	testutil.RequireNoError(t, os.WriteFile(path, overlay, 0o600))
	t.Setenv(unstableVariable, "1")
	out := testutil.RunGo(t, ".", "test", "-overlay", path, "-vet=off", "-v", "-run", "^TestEveryMethodRoundTrips$", ".")
	assertContains(t, out, "PASS: TestEveryMethodRoundTrips/v1/proxy/successor_proxy_request", "PASS: TestEveryMethodRoundTrips/v2/session/fork_agent_request")
}

// buildSample returns a minimal value of a type, with its required members and marker in
// _meta.
func buildSample(t *model.Type, marker string) any {
	switch t = t.ResolveAliases(); t.Kind {
	case model.Struct:
		object := map[string]any{}
		if t.Union != nil && t.Union.Required {
			object = buildSample(t.Union.Type, marker).(map[string]any)
		}
		for _, f := range t.Fields {
			if f.Required {
				object[f.Name] = buildSample(f.Type, marker)
			}
		}
		if t.FindField("_meta") != nil {
			object["_meta"] = map[string]string{"mark": marker}
		}
		return object
	case model.Union:
		variant := t.Variants[0]
		value := buildSample(variant.Type, marker)
		if variant.Selection == model.ByTag {
			value.(map[string]any)[t.Tag] = variant.Label
		}
		return value
	case model.List:
		return []any{buildSample(t.Elem, marker)}
	case model.Map:
		return map[string]any{}
	case model.Integer, model.Number:
		return 1
	case model.Boolean:
		return true
	}
	if t.Values != nil {
		return t.Values[0].Text
	}
	return "/" + marker // valid as an absolute path
}

func canonicalizeJSON(t *testing.T, value any) any {
	t.Helper()
	var canonical any
	convertViaJSON(t, value, &canonical)
	return canonical
}

func convertViaJSON(t *testing.T, source, target any) {
	t.Helper()
	data, err := json.Marshal(source)
	if err == nil {
		err = json.Unmarshal(data, target)
	}
	if err != nil {
		t.Error(err)
	}
}

// exchange is the message under test.
type exchange struct {
	params, result any
	receivedParams chan any
}

// setAllHandlers sets every handler of an Agent or Client to record the params and
// return the result of its exchange.
func setAllHandlers(t *testing.T, handlers any, side model.Side, p *model.Protocol, exchanges map[*model.Method]*exchange) {
	t.Helper()
	for _, m := range p.Methods {
		if m.Side != side {
			continue
		}
		field := reflect.ValueOf(handlers).Elem().FieldByName(m.GoName)
		field.Set(reflect.MakeFunc(field.Type(), func(args []reflect.Value) []reflect.Value {
			exchanges[m].receivedParams <- args[2].Interface()
			nilError := reflect.Zero(reflect.TypeFor[error]())
			if m.IsNotification() {
				return []reflect.Value{nilError}
			}
			result := reflect.New(field.Type().Out(0).Elem())
			convertViaJSON(t, exchanges[m].result, result.Interface())
			return []reflect.Value{result, nilError}
		}))
	}
}

func TestEveryMethodRoundTrips(t *testing.T) {
	t.Run("v1", func(t *testing.T) {
		agent, client := new(acpv1.Agent), new(acpv1.Client)
		sendEveryMethod(t, 1, acpv1.Methods(), agent, client, &agent.Fallback, agent.Start, client.Connect)
	})
	t.Run("v2", func(t *testing.T) {
		agent, client := new(acpv2.Agent), new(acpv2.Client)
		sendEveryMethod(t, 2, acpv2.Methods(), agent, client, &agent.Fallback, agent.Start, client.Connect)
	})
}

type opener[Conn any] func(context.Context, acp.Transport, *acp.Options) (Conn, error)

func sendEveryMethod[ClientConn, AgentConn conn](t *testing.T, v version, methodTable []acp.Method, agent, client any,
	fallback *acp.Fallback[ClientConn], start opener[ClientConn], connect opener[AgentConn],
) {
	t.Helper()
	p := loadProtocol(t, v, os.Getenv(unstableVariable) != "")
	assertEqual(t, len(methodTable), len(p.Methods))
	exchanges := map[*model.Method]*exchange{}
	for _, m := range p.Methods {
		x := &exchange{params: buildSample(m.Params, "params of "+m.GetKey()), receivedParams: make(chan any, 1)}
		if exchanges[m] = x; !m.IsNotification() {
			x.result = buildSample(m.Result, "result of "+m.GetKey())
		}
	}
	setAllHandlers(t, agent, model.Agent, p, exchanges)
	setAllHandlers(t, client, model.Client, p, exchanges)
	// A proxy has no handler struct, so its methods are dispatched by their metadata.
	*fallback = func(ctx context.Context, _ ClientConn, actual *acp.Message) (acpjson.Raw, error) {
		for i, m := range p.Methods {
			if m.Name == actual.Method && m.IsNotification() == actual.IsNotification() {
				params := methodTable[i].NewParams()
				convertViaJSON(t, actual.Params, params)
				exchanges[m].receivedParams <- params
				return json.Marshal(exchanges[m].result)
			}
		}
		exchanges[p.Roles[model.RoleCancelRequest]].receivedParams <- nil
		<-ctx.Done()
		exchanges[p.Roles[model.RoleCancelRequest]].receivedParams <- context.Cause(ctx)
		return nil, ctx.Err()
	}
	// Samples take the first variant of each union, advertised or not.
	opts := &acp.Options{
		IgnoreCapabilities: true, IgnoreRequirements: []string{"offered-auth-method"},
		OnDrop: func(d acp.Drop) { t.Errorf("dropped: %+v", d) },
	}

	for i, m := range p.Methods {
		t.Run(m.GetKey(), func(t *testing.T) {
			assertEqual(t, []any{methodTable[i].Name, string(methodTable[i].Side), methodTable[i].Notification}, []any{m.Name, string(m.Side), m.IsNotification()})
			agentEnd, clientEnd := acp.Pipe()
			clientConn, err := start(t.Context(), agentEnd, opts)
			testutil.RequireNoError(t, err)
			defer clientConn.Close()
			agentConn, err := connect(t.Context(), clientEnd, opts)
			testutil.RequireNoError(t, err)
			defer agentConn.Close()
			<-exchanges[p.FindInitializeMethod()].receivedParams

			x := exchanges[m]
			switch m.Side {
			case model.Agent:
				x.sendTyped(t, agentConn, m, m == p.FindInitializeMethod())
			case model.Client:
				x.sendTyped(t, clientConn, m, false)
			case model.Proxy:
				x.sendByMetadata(t, agentConn, methodTable[i])
			default:
				x.sendByCancelling(t, agentConn)
			}
		})
	}
}

func (x *exchange) sendTyped(t *testing.T, peer conn, m *model.Method, isHandshake bool) {
	t.Helper()
	if isHandshake {
		x.params.(map[string]any)["protocolVersion"] = 2
	}
	method := reflect.ValueOf(peer).MethodByName(m.GoName)
	params := reflect.New(method.Type().In(1).Elem())
	convertViaJSON(t, x.params, params.Interface())
	out := method.Call([]reflect.Value{reflect.ValueOf(t.Context()), params})
	assertEqual(t, out[len(out)-1].Interface(), nil)
	assertEqual(t, canonicalizeJSON(t, <-x.receivedParams), canonicalizeJSON(t, x.params))
	if m.IsNotification() {
		return
	}
	actual, expected := canonicalizeJSON(t, out[0].Interface()), canonicalizeJSON(t, x.result)
	if isHandshake { // the connection adds defaults and capabilities to the result
		actual, expected = actual.(map[string]any)["_meta"], expected.(map[string]any)["_meta"]
	}
	assertEqual(t, actual, expected)
}

func (x *exchange) sendByMetadata(t *testing.T, peer conn, m acp.Method) {
	t.Helper()
	if m.Notification {
		testutil.RequireNoError(t, acp.Notify(t.Context(), peer, m.Name, &x.params))
	} else {
		raw, err := acp.Call[acpjson.Raw](t.Context(), peer, m.Name, &x.params)
		testutil.RequireNoError(t, err)
		result := m.NewResult()
		convertViaJSON(t, raw, result)
		assertEqual(t, canonicalizeJSON(t, result), canonicalizeJSON(t, x.result))
	}
	assertEqual(t, canonicalizeJSON(t, <-x.receivedParams), canonicalizeJSON(t, x.params))
}

func (x *exchange) sendByCancelling(t *testing.T, peer conn) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	waitForCall := runAsync(func() error {
		return callRaw(ctx, peer, "_wait", "{}")
	})
	<-x.receivedParams
	cancel()
	assertErrorIs(t, waitForCall(), context.Canceled)
	assertErrorIs(t, (<-x.receivedParams).(error), acp.ErrRequestCancelled)
}
