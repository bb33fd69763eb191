package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"

	"example.com/my-agent/generated/acpv2"
)

const apiKeyVariable = "OPENAI_API_KEY"

var (
	baseURL      = flag.String("base-url", cmp.Or(os.Getenv("OPENAI_BASE_URL"), "https://api.openai.com/v1"), "call the Responses API at `URL`")
	defaultModel = flag.String("model", string(openai.ChatModelGPT6_2Sol), "start sessions with the model `ID`")
	contextSize  = flag.Uint64("context-size", 400_000, "report usage against a context window of `N` tokens, since the API does not state it")
)

// The API lists ids only, so these patterns classify the models.
var (
	nonChatModel      = regexp.MustCompile(`embedding|moderation|audio|realtime|transcribe|whisper|tts|image|dall-e|sora|davinci|babbage`)
	nonReasoningModel = regexp.MustCompile(`^(chat)?gpt-[34]|-chat`)
)

// rejectedInputCode matches the error codes of a stream that its input has caused.
var rejectedInputCode = regexp.MustCompile(`image|invalid_prompt|context_length`)

// openaiModel uses the OpenAI Responses API, which stores nothing on the server.
type openaiModel struct{ key *apiKey }

func (m *openaiModel) newClient() *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(*baseURL), option.WithAPIKey(m.key.loadKey())))
}

func convertError(err error) error {
	if failure, ok := errors.AsType[*openai.Error](err); ok {
		return convertAPIError(failure.StatusCode, fmt.Errorf("%w: %s", err, failure.Message))
	}
	if failure, ok := errors.AsType[*ssestream.StreamError](err); ok {
		var event struct {
			Error struct{ Code, Message string }
		}
		if json.Unmarshal(failure.Event.Data, &event) == nil && event.Error.Message != "" {
			return newStreamError(event.Error.Code, event.Error.Message)
		}
	}
	return err
}

func newStreamError(code, message string) error {
	if rejectedInputCode.MatchString(code) {
		return fmt.Errorf("%w: %s", ErrRequestRejected, message)
	}
	return fmt.Errorf("the model failed: %s", message)
}

func (m *openaiModel) ListModels(ctx context.Context) (models []acpv2.SessionConfigSelectOption, _ error) {
	ctx, cancel := context.WithTimeout(ctx, listModelsTimeout)
	defer cancel()
	pages := m.newClient().Models.ListAutoPaging(ctx)
	for pages.Next() {
		if id := pages.Current().ID; !nonChatModel.MatchString(id) {
			models = append(models, acpv2.SessionConfigSelectOption{Value: acpv2.SessionConfigValueID(id), Name: id})
		}
	}
	return completeModelList(models, convertError(pages.Err()))
}

func (m *openaiModel) GenerateResponse(ctx context.Context, request Request) (Response, error) {
	params, err := buildParams(request)
	if err != nil {
		return Response{}, err
	}
	stream := m.newClient().Responses.NewStreaming(ctx, params)
	defer func() { _ = stream.Close() }()
	isRefusal := false
	for err == nil && stream.Next() {
		switch event := stream.Current(); event.Type {
		case "response.output_text.delta":
			err = request.StreamText(event.Delta)
		case "response.refusal.delta":
			isRefusal, err = true, request.StreamText(event.Delta)
		case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
			err = request.StreamThinking(event.Delta)
		case "response.reasoning_summary_part.done":
			err = request.StreamThinking("\n\n")
		case "response.completed", "response.incomplete":
			return convertResponse(&event.Response, isRefusal), nil
		case "response.failed", "error":
			err = newStreamError(cmp.Or(event.Code, string(event.Response.Error.Code)), cmp.Or(event.Message, event.Response.Error.Message))
		}
	}
	return Response{}, cmp.Or(err, convertError(stream.Err()), errors.New("the model's stream ended before the response was complete"))
}

func convertResponse(native *responses.Response, isRefusal bool) Response {
	response := Response{UsedTokens: uint64(native.Usage.TotalTokens), ContextSize: *contextSize}
	switch {
	case isRefusal || native.IncompleteDetails.Reason == "content_filter":
		response.StopReason = &acpv2.IdleStateUpdateRefusal{}
	case native.Status == responses.ResponseStatusIncomplete:
		response.StopReason = &acpv2.IdleStateUpdateMaxTokens{}
	}
	for _, item := range native.Output {
		if response.Native = append(response.Native, json.RawMessage(item.RawJSON())); item.Type == "function_call" {
			response.Calls = append(response.Calls, Call{ID: item.CallID, Tool: item.Name, Input: item.Arguments.OfString})
		}
	}
	return response
}

func buildParams(request Request) (responses.ResponseNewParams, error) {
	params := responses.ResponseNewParams{Model: request.Model, Instructions: openai.String(request.SystemPrompt), Store: openai.Bool(false)}
	if !nonReasoningModel.MatchString(request.Model) {
		params.Reasoning.Summary = openai.ReasoningSummaryAuto
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	for _, tool := range request.Tools {
		function := &responses.FunctionToolParam{Name: tool.Name, Description: openai.String(tool.Description), Strict: openai.Bool(false)}
		if err := json.Unmarshal(tool.Schema, &function.Parameters); err != nil {
			return params, fmt.Errorf("the schema of the tool %s: %w", tool.Name, err)
		}
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: function})
	}
	for _, message := range request.Messages {
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, convertMessage(message)...)
	}
	return params, nil
}

func convertMessage(message Message) (items []responses.ResponseInputItemUnionParam) {
	switch {
	case message.Native != nil:
		for _, native := range message.Native {
			items = append(items, param.Override[responses.ResponseInputItemUnionParam](native))
		}
		return items
	case message.Role == RoleTool:
		result := responses.ResponseInputItemParamOfFunctionCallOutput(message.Text)
		result.OfFunctionCallOutput.CallID = openai.String(message.CallID)
		return append(items, result)
	case message.Role == RoleAssistant:
		return append(items, responses.ResponseInputItemParamOfMessage(message.Text, responses.EasyInputMessageRoleAssistant))
	}
	content := responses.ResponseInputMessageContentListParam{responses.ResponseInputContentParamOfInputText(message.Text)}
	for _, image := range message.Images {
		part := responses.ResponseInputContentParamOfInputImage(responses.ResponseInputImageDetailAuto)
		part.OfInputImage.ImageURL = openai.String("data:" + image.MediaType + ";base64," + image.Data)
		content = append(content, part)
	}
	return append(items, responses.ResponseInputItemParamOfMessage(content, responses.EasyInputMessageRoleUser))
}
