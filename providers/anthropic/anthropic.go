// Package anthropic is a [providers.Model] for Anthropic's Messages API.
//
// It marks the prefix that a panel's seats share for prompt caching, and sends
// thinking blocks back with their signatures.
package anthropic

import (
	"cmp"
	"context"
	"net/http"

	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/internal/modelapi"
)

// Options adjust a [Model]. Nil means the defaults.
type Options struct {
	APIKey  string // empty means ANTHROPIC_API_KEY, or else the bearer token ANTHROPIC_AUTH_TOKEN
	BaseURL string // empty means ANTHROPIC_BASE_URL, or else https://api.anthropic.com
	NoKey   bool   // send no key: the server needs none, or HTTPClient or Header supplies it

	HTTPClient *http.Client // nil means http.DefaultClient; redirects are followed only if it has a CheckRedirect
	Header     http.Header  // added to each request, in place of ours of the same name

	Attempts int                // tries for one request; zero means 5
	Limiter  *providers.Limiter // to share with other models on the account; nil means one of its own
	NoStream bool               // ask for whole responses, which a proxy may time out
	MaxBytes int                // of one response on the wire; zero means 64 MiB

	// Version is the header anthropic-version. Empty means 2023-06-01, which
	// every gateway knows. From 2026-10-21 on, the key goes as a bearer token.
	Version string

	Effort   string // such as "high"; empty sends none
	Thinking bool   // ask for adaptive thinking; false leaves it to the model's default
}

// A Model is one model on one server. It is safe for concurrent use.
type Model struct{ client *modelapi.Client }

// New returns the model of that name. It reads the environment once, here.
func New(model string, opts *Options) *Model {
	o := cmp.Or(opts, &Options{})
	cfg := modelapi.Config{
		Vendor: "anthropic", Model: model, KeyVar: "ANTHROPIC_API_KEY", BaseVar: "ANTHROPIC_BASE_URL",
		BaseURL:  cmp.Or(modelapi.Setting(o.BaseURL, "ANTHROPIC_BASE_URL"), "https://api.anthropic.com"),
		Defaults: map[string]string{"Anthropic-Version": cmp.Or(o.Version, "2023-06-01")},
		NoKey:    o.NoKey, Header: o.Header, HTTPClient: o.HTTPClient,
		Attempts: o.Attempts, Limiter: o.Limiter, NoStream: o.NoStream, MaxBytes: o.MaxBytes,
	}
	switch key, token := modelapi.Setting(o.APIKey, cfg.KeyVar), modelapi.Setting("", "ANTHROPIC_AUTH_TOKEN"); {
	case o.NoKey:
	case key == "" && token != "":
		cfg.Key, cfg.KeyVar, cfg.Defaults["Authorization"] = token, "ANTHROPIC_AUTH_TOKEN", "Bearer "+token
	case o.Version >= "2026-10-21":
		cfg.Key, cfg.Defaults["Authorization"] = key, "Bearer "+key
	default:
		cfg.Key, cfg.Defaults["X-Api-Key"] = key, key
	}
	return &Model{modelapi.New(cfg, dialect{Model: model, Effort: o.Effort, Thinking: o.Thinking})}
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
