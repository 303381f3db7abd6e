// Package openai is a [providers.Model] for OpenAI, and for the servers that
// speak its Chat Completions API, such as llama.cpp, Ollama, vLLM and OpenRouter.
//
// With no base URL it uses OpenAI's Responses API, and asks that nothing be
// stored. With one it uses Chat Completions, until the server says that a
// request belongs in Responses. [Options.API] fixes the choice.
package openai

import (
	"cmp"
	"context"
	"net/http"

	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/internal/modelapi"
)

// An API is one of OpenAI's wire formats.
type API int

// The APIs.
const (
	Responses API = iota + 1
	Chat          // Chat Completions
)

// Options adjust a [Model]. Nil means the defaults.
type Options struct {
	APIKey  string // empty means OPENAI_API_KEY
	BaseURL string // empty means OPENAI_BASE_URL, or else https://api.openai.com/v1
	NoKey   bool   // send no key: the server needs none, or HTTPClient or Header supplies it

	HTTPClient *http.Client // nil means http.DefaultClient; redirects are followed only if it has a CheckRedirect
	Header     http.Header  // added to each request, in place of ours of the same name

	Attempts int                // tries for one request; zero means 5
	Limiter  *providers.Limiter // to share with other models on the account; nil means one of its own
	NoStream bool               // ask for whole responses, which a proxy may time out
	MaxBytes int                // of one response on the wire; zero means 64 MiB

	API         API      // zero means Chat where a base URL is set, and otherwise Responses
	Effort      string   // of reasoning, such as "high"; empty sends none
	Temperature *float64 // nil sends none
}

// A Model is one model on one server. It is safe for concurrent use.
type Model struct{ client *modelapi.Client }

// New returns the model of that name. It reads the environment once, here.
func New(model string, opts *Options) *Model {
	o := cmp.Or(opts, &Options{})
	base := modelapi.Setting(o.BaseURL, "OPENAI_BASE_URL")
	cfg := modelapi.Config{
		Vendor: "openai", Model: model, KeyVar: "OPENAI_API_KEY", BaseVar: "OPENAI_BASE_URL",
		BaseURL: cmp.Or(base, "https://api.openai.com/v1"),
		NoKey:   o.NoKey, Header: o.Header, HTTPClient: o.HTTPClient,
		Attempts: o.Attempts, Limiter: o.Limiter, NoStream: o.NoStream, MaxBytes: o.MaxBytes,
	}
	if !o.NoKey {
		cfg.Key = modelapi.Setting(o.APIKey, cfg.KeyVar)
		cfg.Defaults = map[string]string{"Authorization": "Bearer " + cfg.Key}
	}
	s := settings{Model: model, Effort: o.Effort, Temperature: deep.Copy(o.Temperature)}
	if o.API == Responses || o.API != Chat && base == "" {
		return &Model{modelapi.New(cfg, responses{s})}
	}
	cfg.SchemaSilencesTools = true // as on llama.cpp, vLLM and Ollama
	if o.API != Chat {
		cfg.Responses = responses{s}
	}
	return &Model{modelapi.New(cfg, chat{s})}
}

// settings are what both dialects send.
type settings struct {
	Model       string
	Effort      string
	Temperature *float64
}

// Generate takes one turn. It retries failures that may pass, and leaves out
// a parameter that the server refuses by name.
func (m *Model) Generate(ctx context.Context, req providers.Request) (providers.Response, error) {
	return m.client.Generate(ctx, req)
}

// Ready reports a missing key or model name, or a base URL that is none. It makes no request.
func (m *Model) Ready(context.Context) error { return m.client.Ready() }

// ID names the model, its server and its settings, for a cache.
func (m *Model) ID() string { return m.client.ID() }
