package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"strings"
	"sync"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"github.com/anthropics/anthropic-sdk-go/packages/param"

	"example.com/my-agent/generated/acpv2"
)

const (
	apiKeyVariable  = "ANTHROPIC_API_KEY"
	maxOutputTokens = 32_000
	// defaultContextSize applies to a model whose size the API has not listed.
	defaultContextSize = 200_000
)

var (
	baseURL      = flag.String("base-url", cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), "https://api.anthropic.com"), "call the Messages API at `URL`")
	defaultModel = flag.String("model", string(anthropic.ModelClaudeSonnet5_5), "start sessions with the model `ID`")
)

// anthropicModel uses the Anthropic Messages API.
type anthropicModel struct {
	key *apiKey
	// infos maps the id of each listed model to its anthropic.ModelInfo.
	infos sync.Map
}

func (m *anthropicModel) newClient() *anthropic.Client {
	return new(anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(*baseURL), option.WithAPIKey(m.key.loadKey())))
}

func convertError(err error) error {
	if failure, ok := errors.AsType[*anthropic.Error](err); ok {
		return convertAPIError(failure.StatusCode, err)
	}
	return err
}

func (m *anthropicModel) ListModels(ctx context.Context) (models []acpv2.SessionConfigSelectOption, _ error) {
	ctx, cancel := context.WithTimeout(ctx, listModelsTimeout)
	defer cancel()
	pages := m.newClient().Models.ListAutoPaging(ctx, anthropic.ModelListParams{})
	for pages.Next() {
		model := pages.Current()
		m.infos.Store(model.ID, model)
		models = append(models, acpv2.SessionConfigSelectOption{Value: acpv2.SessionConfigValueID(model.ID), Name: cmp.Or(model.DisplayName, model.ID)})
	}
	return completeModelList(models, convertError(pages.Err()))
}

func (m *anthropicModel) GenerateResponse(ctx context.Context, request Request) (Response, error) {
	listed, _ := m.infos.Load(request.Model)
	model, _ := listed.(anthropic.ModelInfo)
	stream := m.newClient().Messages.NewStreaming(ctx, buildParams(request, model))
	defer func() { _ = stream.Close() }()
	var message anthropic.Message
	for stream.Next() {
		event := stream.Current()
		err := message.Accumulate(event)
		if err == nil && event.Delta.Text != "" {
			err = request.StreamText(event.Delta.Text)
		} else if err == nil && event.Delta.Thinking != "" {
			err = request.StreamThinking(event.Delta.Thinking)
		}
		if err != nil {
			return Response{}, err
		}
	}
	if err := stream.Err(); err != nil {
		return Response{}, convertError(err)
	}
	usage := message.Usage
	response := Response{
		UsedTokens:  uint64(usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens + usage.OutputTokens),
		ContextSize: uint64(cmp.Or(model.MaxInputTokens, defaultContextSize)),
	}
	switch message.StopReason {
	case "":
		return Response{}, errors.New("the model's stream ended before the response was complete")
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		response.StopReason = &acpv2.IdleStateUpdateMaxTokens{}
		return response, nil
	case anthropic.StopReasonRefusal:
		response.StopReason = &acpv2.IdleStateUpdateRefusal{}
		return response, nil
	}
	for _, block := range message.Content {
		if block.Type == "text" && strings.TrimSpace(block.Text) == "" {
			continue // the API rejects it as input
		}
		native, err := json.Marshal(block.ToParam())
		if err != nil {
			return Response{}, err
		}
		if response.Native = append(response.Native, native); block.Type == "tool_use" {
			response.Calls = append(response.Calls, Call{ID: block.ID, Tool: block.Name, Input: string(block.Input)})
		}
	}
	return response, nil
}

// buildParams accepts a zero model, for a model that the API has not listed.
func buildParams(request Request, model anthropic.ModelInfo) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{
		Model: anthropic.Model(request.Model), MaxTokens: min(cmp.Or(model.MaxTokens, maxOutputTokens), maxOutputTokens),
		System: []anthropic.TextBlockParam{{Text: request.SystemPrompt}}, CacheControl: anthropic.NewCacheControlEphemeralParam(),
	}
	if !model.JSON.Capabilities.Valid() || model.Capabilities.Thinking.Types.Adaptive.Supported {
		params.Thinking.OfAdaptive = &anthropic.ThinkingConfigAdaptiveParam{Display: anthropic.ThinkingConfigAdaptiveDisplaySummarized}
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Schema),
		}})
	}
	for _, message := range request.Messages {
		converted := anthropic.NewUserMessage(convertContent(message)...)
		if message.Role == RoleAssistant {
			converted.Role = anthropic.MessageParamRoleAssistant
		}
		// The results of parallel calls belong in one message.
		if last := len(params.Messages) - 1; last >= 0 && params.Messages[last].Role == converted.Role {
			params.Messages[last].Content = append(params.Messages[last].Content, converted.Content...)
		} else if len(converted.Content) > 0 {
			params.Messages = append(params.Messages, converted)
		}
	}
	return params
}

func convertContent(message Message) (blocks []anthropic.ContentBlockParamUnion) {
	if message.Role == RoleTool {
		if strings.TrimSpace(message.Text) == "" {
			message.Text = "(no output)" // the API rejects blank text
		}
		return append(blocks, anthropic.NewToolResultBlock(message.CallID, message.Text, message.IsError))
	}
	for _, native := range message.Native {
		blocks = append(blocks, param.Override[anthropic.ContentBlockParamUnion](native))
	}
	for _, image := range message.Images {
		blocks = append(blocks, anthropic.NewImageBlockBase64(image.MediaType, image.Data))
	}
	if message.Native == nil && strings.TrimSpace(message.Text) != "" {
		blocks = append(blocks, anthropic.NewTextBlock(message.Text))
	}
	return blocks
}
