package adapter

import (
	"cmp"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv2"
)

// Agents that predate config options list their models in a member of the session
// setup result, and change the model with a method. No schema has either.
const (
	legacyModelsMember   = "models"
	methodLegacySetModel = "session/set_model"
)

type legacyModels struct {
	CurrentModelID  string `json:"currentModelId"`
	AvailableModels []struct {
		ModelID     string         `json:"modelId"`
		Name        string         `json:"name"`
		Description *string        `json:"description"`
		Meta        acpjson.Object `json:"_meta"`
	} `json:"availableModels"`
}

// storeLegacyModels returns the unknown members of a setup result, without the models
// if they have become an option.
func (c *v1AgentConfig) storeLegacyModels(members acpjson.Object) acpjson.Object {
	var models legacyModels
	if isPresent, err := members.Get(legacyModelsMember, &models); !isPresent || err != nil {
		return members
	}
	if c.models = &models; c.buildModelOption() != nil {
		delete(members, legacyModelsMember)
	}
	return members
}

func (c *v1AgentConfig) buildModelOption() *acpv2.SessionConfigOption {
	if c.models == nil {
		return nil
	}
	var choices acpv2.SessionConfigSelectOptionsUngrouped
	for _, model := range c.models.AvailableModels {
		choices = append(choices, acpv2.SessionConfigSelectOption{
			Value: acpv2.SessionConfigValueID(model.ModelID), Name: cmp.Or(model.Name, model.ModelID), Description: model.Description, Meta: model.Meta,
		})
	}
	return c.deriveOption(acpv2.SessionConfigOptionCategoryModel, "Model", c.models.CurrentModelID, choices)
}

func (t *v1AgentTranslator) setLegacyModel(c *call, s *v1AgentSession, modelID string, meta acpjson.Object, done setOptionHandler) {
	params := acpjson.Object{"sessionId": encodeString(string(s.id)), "modelId": encodeString(modelID)}
	if meta != nil {
		params[metaMember] = encodeObject(meta)
	}
	models := s.config.models
	t.agent.sendRawRequest(c, methodLegacySetModel, encodeObject(params), func(_ acpjson.Raw, failure *acp.Error) {
		if failure == nil {
			models.CurrentModelID = modelID
		}
		done(acpv2.SetSessionConfigOptionResponse{}, failure)
	})
}
