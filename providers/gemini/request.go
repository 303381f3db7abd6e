package gemini

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/internal/modelapi"
)

type dialect struct {
	Model, Version, Effort string
	Temperature            *float64
}

type request struct {
	SystemInstruction content         `json:"systemInstruction,omitzero"`
	Contents          []content       `json:"contents"`
	Tools             []toolSet       `json:"tools,omitempty"`
	ToolConfig        json.RawMessage `json:"toolConfig,omitempty"`
	GenerationConfig  struct {
		MaxOutputTokens    int             `json:"maxOutputTokens,omitempty"`
		Temperature        *float64        `json:"temperature,omitempty"`
		ResponseMIMEType   string          `json:"responseMimeType,omitempty"`
		ResponseJSONSchema json.RawMessage `json:"responseJsonSchema,omitempty"`
		ThinkingConfig     struct {
			ThinkingLevel string `json:"thinkingLevel"`
		} `json:"thinkingConfig,omitzero"`
	} `json:"generationConfig"`
}

type content struct {
	Role  string `json:"role"`
	Parts any    `json:"parts"` // a []part, or a turn's State
}

type part struct {
	Text             string           `json:"text,omitempty"`
	Thought          bool             `json:"thought,omitempty"`
	FunctionCall     functionCall     `json:"functionCall,omitzero"`
	FunctionResponse functionResponse `json:"functionResponse,omitzero"`
}

type functionCall struct {
	ID   string          `json:"id,omitempty"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

type functionResponse struct {
	ID       string `json:"id,omitempty"`
	Name     string `json:"name"`
	Response struct {
		Output string `json:"output,omitempty"`
		Error  string `json:"error,omitempty"`
	} `json:"response"`
}

type toolSet struct {
	FunctionDeclarations []declaration `json:"functionDeclarations"`
}

type declaration struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parametersJsonSchema"`
}

func (d dialect) Encode(req providers.Request, q modelapi.Quirks) (string, any) {
	var body request
	if req.System != "" {
		body.SystemInstruction = content{"user", []part{{Text: req.System}}}
	}
	for _, m := range modelapi.Turns(req.Messages) {
		body.Contents = append(body.Contents, contentOf(m))
	}
	var declarations []declaration
	for _, t := range req.Tools {
		declarations = append(declarations, declaration{t.Name, t.Description, t.Schema})
	}
	if declarations != nil {
		body.Tools = []toolSet{{declarations}}
	}
	if req.NoCalls {
		body.ToolConfig = json.RawMessage(`{"functionCallingConfig":{"mode":"NONE"}}`)
	}
	config := &body.GenerationConfig
	config.MaxOutputTokens, config.Temperature = req.MaxTokens, d.Temperature
	config.ThinkingConfig.ThinkingLevel = strings.ToUpper(d.Effort)
	if req.Schema != nil {
		config.ResponseMIMEType, config.ResponseJSONSchema = "application/json", req.Schema
	}
	path := "/" + url.PathEscape(d.Version) + "/models/" + url.PathEscape(strings.TrimPrefix(d.Model, "models/"))
	if q.NoStream {
		return path + ":generateContent", body
	}
	return path + ":streamGenerateContent?alt=sse", body
}

func contentOf(m providers.Message) content {
	if len(m.State) > 0 {
		return content{"model", m.State}
	}
	var parts []part
	for _, r := range m.Results {
		result := functionResponse{ID: r.ID, Name: r.Name}
		if r.Failed {
			result.Response.Error = r.Text
		} else {
			result.Response.Output = r.Text
		}
		parts = append(parts, part{FunctionResponse: result})
	}
	if m.Text != "" {
		parts = append(parts, part{Text: m.Text})
	}
	for _, c := range m.Calls {
		parts = append(parts, part{FunctionCall: functionCall{c.ID, c.Name, modelapi.Object(c.Arguments)}})
	}
	if m.Assistant {
		return content{"model", parts}
	}
	return content{"user", parts}
}
