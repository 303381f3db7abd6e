// Package modelapi is what the vendors' HTTP back ends share: sending with
// retries, reading event streams, understanding errors, and adapting to servers
// that lack a parameter. A [Dialect] supplies the wire format.
package modelapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/providers"
)

// A Dialect is one wire format.
type Dialect interface {
	// Encode returns the path below the base URL, and the body to marshal.
	// The quirks on tools, schema and the cap are already applied to req.
	Encode(req providers.Request, q Quirks) (path string, body any)

	// Decode reads a response. For a stream that ends early it returns [ErrBroken].
	Decode(Body) (providers.Response, error)
}

// Config is a back end's options, with the environment and the defaults applied.
type Config struct {
	Vendor, Model   string
	KeyVar, BaseVar string // the variables to name in errors
	Key             string
	NoKey           bool
	BaseURL         string
	Defaults        map[string]string // the vendor's headers
	Header          http.Header       // the user's, which win
	HTTPClient      *http.Client
	Attempts        int
	Limiter         *providers.Limiter
	NoStream        bool
	MaxBytes        int

	// Responses is the dialect to change to, if the server says that the request belongs in that API.
	Responses Dialect

	// SchemaSilencesTools says that servers of the first dialect may enforce a
	// schema by a grammar that leaves the model no way to call a tool.
	SchemaSilencesTools bool
}

// A Client is a providers.Model, given a dialect.
type Client struct {
	Config
	dialect Dialect

	mu      sync.Mutex
	learned Quirks
}

// New returns a client. What is wrong with cfg is left for Ready to say.
func New(cfg Config, d Dialect) *Client {
	cfg.BaseURL = strings.TrimRight(cfg.BaseURL, "/")
	cfg.Attempts = cmp.Or(cfg.Attempts, 5)
	cfg.MaxBytes = cmp.Or(cfg.MaxBytes, 64<<20)
	cfg.Limiter = cmp.Or(cfg.Limiter, new(providers.Limiter))

	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"crossexam"}}
	for name, value := range cfg.Defaults {
		header.Set(name, value)
	}
	for name, values := range cfg.Header {
		header[http.CanonicalHeaderKey(name)] = append([]string(nil), values...)
	}
	cfg.Header = header

	// A redirect would carry the key's header, and the code, to whatever host it names.
	client := *cmp.Or(cfg.HTTPClient, http.DefaultClient)
	if client.CheckRedirect == nil {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	cfg.HTTPClient = &client
	c := &Client{Config: cfg, dialect: d}
	c.learned = c.assumed()
	return c
}

// assumed returns the quirks that hold before the server has refused anything.
func (c *Client) assumed() Quirks {
	q := Quirks{NoStream: c.NoStream, schemaSilencesTools: c.SchemaSilencesTools}
	if c.Responses != nil {
		q.route = mayMove
	}
	return q
}

func (c *Client) dialectFor(q Quirks) Dialect {
	if q.route == moved {
		return c.Responses
	}
	return c.dialect
}

// Setting returns the value given, or else that of the first variable that is set.
func Setting(given string, variables ...string) string {
	given = strings.TrimSpace(given)
	for _, name := range variables {
		given = cmp.Or(given, strings.TrimSpace(os.Getenv(name)))
	}
	return given
}

// Ready reports why no request could succeed.
func (c *Client) Ready() error {
	base, err := url.Parse(c.BaseURL)
	switch {
	case strings.TrimSpace(c.Model) == "":
		return fmt.Errorf("%s: no model is named", c.Vendor)
	case c.Key == "" && !c.NoKey:
		return fmt.Errorf("%s: no API key: set %s (to \"none\", for a server that needs none)", c.Vendor, c.KeyVar)
	case strings.ContainsAny(c.Key, "\r\n\x00"):
		return fmt.Errorf("%s: the API key has a line break in it: check %s", c.Vendor, c.KeyVar)
	case err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https":
		return fmt.Errorf("%s: the base URL must begin with http:// or https:// and a host: check %s",
			c.Vendor, c.BaseVar)
	case c.Attempts < 0 || c.MaxBytes < 0:
		return fmt.Errorf("%s: a limit in the options is negative; use zero for the default", c.Vendor)
	}
	return nil
}

// ID names the model, its server, and the settings in its dialect. It holds no key.
func (c *Client) ID() string {
	server := ""
	if u, err := url.Parse(c.BaseURL); err == nil {
		server = u.Host + u.Path
	}
	settings, _ := json.Marshal(c.dialect) // plain data
	return fmt.Sprintf("%s:%s@%s %s", c.Vendor, c.Model, server, settings)
}

// Generate takes one turn.
func (c *Client) Generate(ctx context.Context, req providers.Request) (providers.Response, error) {
	if err := c.Ready(); err != nil {
		return providers.Response{}, err
	}
	c.mu.Lock()
	q := c.learned
	c.mu.Unlock()
	for {
		sent := q.apply(req)
		resp, err := c.send(ctx, sent, q)
		if err == nil {
			c.learn(q)
			resp.Assistant, resp.Model = true, cmp.Or(resp.Model, c.Model)
			resp.ToolsRefused = q.noTools && len(req.Tools) > 0
			resp.SchemaRefused = q.noSchema && req.Schema != nil
			resp.SchemaWithheld = !q.noSchema && req.Schema != nil && sent.Schema == nil
			return c.withoutKey(resp), nil
		}
		var f *Failure
		if !errors.As(err, &f) || !q.adapt(f, sent) {
			return providers.Response{}, c.explain(ctx, err)
		}
	}
}

// learn keeps the quirks that worked, so that later requests need not find them again.
func (c *Client) learn(q Quirks) {
	q.maxCap = max(q.maxCap, 0) // giving up the cap may have suited only that prompt
	c.mu.Lock()
	defer c.mu.Unlock()
	if q != c.assumed() {
		c.learned = q
	}
}

// withoutKey guards against a server that echoes the key into its answer.
func (c *Client) withoutKey(r providers.Response) providers.Response {
	const minKey = 8 // a shorter one is a placeholder, and may be an ordinary word
	if len(c.Key) < minKey {
		return r
	}
	r.State = bytes.ReplaceAll(r.State, []byte(c.Key), []byte(secret.Masked))
	return deep.Map(r, func(s string) string { return strings.ReplaceAll(s, c.Key, secret.Masked) })
}

// mask hides all that the user gave us to prove who they are.
func (c *Client) mask(text string) string {
	secrets := []string{c.Key}
	for name, values := range c.Header {
		if name != "Content-Type" && name != "User-Agent" && !strings.HasSuffix(name, "-Version") {
			for _, v := range values {
				secrets = append(secrets, v[strings.LastIndexByte(v, ' ')+1:]) // less a scheme such as Bearer
			}
		}
	}
	if u, err := url.Parse(c.BaseURL); err == nil {
		for _, values := range u.Query() {
			secrets = append(secrets, values...)
		}
	}
	return secret.Mask(text, secrets...)
}
