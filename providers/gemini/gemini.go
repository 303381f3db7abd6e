// Package gemini is a [providers.Model] for Google's Gemini API.
//
// It sends the model's turns back with their thought signatures, and counts
// thoughts as output.
package gemini

import (
	"cmp"
	"context"
	"net/http"

	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/internal/modelapi"
)

// Options adjust a [Model]. Nil means the defaults.
type Options struct {
	APIKey  string // empty means GEMINI_API_KEY, or else GOOGLE_API_KEY
	BaseURL string // empty means GOOGLE_GEMINI_BASE_URL, or else https://generativelanguage.googleapis.com
	NoKey   bool   // send no key: the server needs none, or HTTPClient or Header supplies it

	HTTPClient *http.Client // nil means http.DefaultClient; redirects are followed only if it has a CheckRedirect
	Header     http.Header  // added to each request, in place of ours of the same name

	Attempts int                // tries for one request; zero means 5
	Limiter  *providers.Limiter // to share with other models on the account; nil means one of its own
	NoStream bool               // ask for whole responses, which a proxy may time out
	MaxBytes int                // of one response on the wire; zero means 64 MiB

	// Version is the API's. Empty means GOOGLE_GENAI_API_VERSION, or else
	// v1beta, because v1 lacks the preview models and the "latest" aliases.
	Version string

	Effort      string   // the thinking level, such as "high"; empty sends none
	Temperature *float64 // nil sends none
}

// A Model is one model on one server. It is safe for concurrent use.
type Model struct{ client *modelapi.Client }

// New returns the model of that name. It reads the environment once, here.
func New(model string, opts *Options) *Model {
	o := cmp.Or(opts, &Options{})
	cfg := modelapi.Config{
		Vendor: "gemini", Model: model, KeyVar: "GEMINI_API_KEY", BaseVar: "GOOGLE_GEMINI_BASE_URL",
		BaseURL: cmp.Or(modelapi.Setting(o.BaseURL, "GOOGLE_GEMINI_BASE_URL"),
			"https://generativelanguage.googleapis.com"),
		NoKey: o.NoKey, Header: o.Header, HTTPClient: o.HTTPClient,
		Attempts: o.Attempts, Limiter: o.Limiter, NoStream: o.NoStream, MaxBytes: o.MaxBytes,
	}
	if !o.NoKey {
		cfg.Key = modelapi.Setting(o.APIKey, cfg.KeyVar, "GOOGLE_API_KEY")
		cfg.Defaults = map[string]string{"X-Goog-Api-Key": cfg.Key}
	}
	version := modelapi.Setting(o.Version, "GOOGLE_GENAI_API_VERSION")
	if version == "" || version == "beta" {
		version = "v1beta"
	}
	return &Model{modelapi.New(cfg, dialect{
		Model: model, Version: version, Effort: o.Effort, Temperature: deep.Copy(o.Temperature),
	})}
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
