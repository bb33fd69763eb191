package acp_test

import (
	"context"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"fmt"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestErrorTextIncludesCause(t *testing.T) {
	for data, expected := range map[string]string{
		``:                                   "Internal error",
		`{"sessionId":"s"}`:                  "Internal error",
		`"Internal error"`:                   "Internal error",
		`"quota exceeded"`:                   "Internal error: quota exceeded",
		`{"details":"line 1\r\n\tline 2\n"}`: "Internal error: line 1\n\tline 2",
		`{"details":"","message":"no key"}`:  "Internal error: no key",
		`{"details":{"status":429}}`:         `Internal error: {"status":429}`,
		`"\u001b[2J\r\u009b\u202e."`:         `Internal error: \x1b[2J\r\u009b\u202e.`,
	} {
		err := &acp.Error{Code: acp.CodeInternalError, Message: "Internal error", Data: acpjson.Raw(data)}
		assertEqual(t, err.Error(), expected)
		assertEqual(t, acp.AsError(fmt.Errorf("wrapped: %w", err)).Error(), "wrapped: "+expected)
	}
}

func TestErrorMarshalsToWireForm(t *testing.T) {
	for _, text := range []string{`{"code":-32002,"message":"m","data":{"a":[1]}}`, `{"code":1,"message":""}`} {
		var decoded acp.Error
		testutil.RequireNoError(t, json.Unmarshal([]byte(text), &decoded))
		encodedV1, err := json.Marshal(&decoded)
		testutil.RequireNoError(t, err)
		encodedV2, err := jsonv2.Marshal(decoded)
		testutil.RequireNoError(t, err)
		assertEqual(t, []string{string(encodedV1), string(encodedV2)}, []string{text, text})
	}
}

func TestPeerErrorCodeIsForwardedOnlyExplicitly(t *testing.T) {
	for name, c := range map[string]struct {
		convert func(error) error
		code    string
	}{
		"returned":  {func(err error) error { return err }, `"code":-32603`},
		"wrapped":   {func(err error) error { return fmt.Errorf("read: %w", err) }, `"code":-32603`},
		"replaced":  {func(err error) error { return fmt.Errorf("%w: %w", acp.ErrAuthRequired, err) }, `"code":-32000`},
		"forwarded": {func(err error) error { return acp.AsError(err) }, `"code":-32601`},
	} {
		t.Run(name, func(t *testing.T) {
			runForEachVersion(t, func(t *testing.T, v version) {
				w := v.newRawClient(t, nil, hooks{newSession: func(ctx context.Context, peer conn) error {
					return c.convert(callRaw(ctx, peer, "_missing", "{}"))
				}})
				w.sendLines(formatRequest(`"new"`, "session/new", newParams))
				w.sendLines(`{"jsonrpc":"2.0","id":` + w.expectLine("_missing") + `,"error":{"code":-32601,"message":"unknown","data":"cause"}}`)
				w.expectLine(`"id":"new"`, c.code, "_missing: unknown: cause")
			})
		})
	}
}
