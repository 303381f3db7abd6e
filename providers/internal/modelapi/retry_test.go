package modelapi_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/openai"
)

var chatAnswer = streamOf(wiretest.Chat, answer)

func chat(f transport) providers.Model { return openAI(openai.Chat)(f.settings()) }

func TestRetry(t *testing.T) {
	for name, c := range map[string]struct {
		status  int
		body    string
		header  []string
		wait    time.Duration // at least, and within a second
		refused string        // in the error, if it is not retried
	}{
		"no connection":         {},
		"408":                   {status: 408},
		"409":                   {status: 409},
		"429":                   {status: 429},
		"a gateway's page":      {status: 502, body: "<html>"},
		"529":                   {status: 529},
		"an empty body":         {status: 200},
		"an error in stream":    {status: 200, body: "event: error\ndata: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\"}}\n\n"},
		"told to retry":         {status: 400, header: []string{"X-Should-Retry", "true"}},
		"seconds":               {status: 429, header: []string{"Retry-After", "7"}, wait: 7 * time.Second},
		"milliseconds win":      {status: 429, header: []string{"Retry-After", "70", "Retry-After-Ms", "2500"}, wait: 2500 * time.Millisecond},
		"a date":                {status: 503, header: []string{"Retry-After", "Sat, 01 Jan 2000 00:00:30 GMT"}, wait: 30 * time.Second},
		"a nonsense delay":      {status: 429, header: []string{"Retry-After", "NaN"}},
		"a delay in the body":   {status: 429, body: `[{"error":{"code":429,"details":[{"retryDelay":"12s"}]}}]`, wait: 12 * time.Second},
		"a delay in words":      {status: 429, body: `{"error":{"message":"Please try again in 1m20.5s. Visit us."}}`, wait: 80500 * time.Millisecond},
		"in Azure's words":      {status: 429, body: `{"error":{"message":"Please retry after 26 seconds."}}`, wait: 26 * time.Second},
		"in milliseconds":       {status: 429, body: `Try again in 2500ms`, wait: 2500 * time.Millisecond},
		"in words, in a stream": {status: 200, body: `data: {"type":"error","message":"Try again in 20.5s."}`, wait: 20500 * time.Millisecond},

		"over a minute's tokens": {status: 429, body: `{"error":{"message":"Request too large for owl-9 on tokens per min (TPM)","code":"rate_limit_exceeded"}}`, refused: "lower the seat's budget"},
		"told not to":            {status: 500, header: []string{"X-Should-Retry", "false"}, refused: "HTTP 500"},
		"a day's wait":           {status: 429, header: []string{"Retry-After", "86400"}, refused: "a wait of 24h"},
		"a wrong key":            {status: 401, refused: "check OPENAI_API_KEY"},
		"402":                    {status: 402, refused: "quota is spent"},
		"spent at OpenAI":        {status: 429, body: `{"error":{"code":"insufficient_quota"}}`, refused: "quota is spent"},
		"at Anthropic":           {status: 429, body: `{"error":{"details":{"error_code":"org_spend_limit_reached"}}}`, refused: "quota is spent"},
		"at Gemini":              {status: 429, body: `{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDayPerModel"}]}]}}`, refused: "quota is spent"},
		"overflow":               {status: 400, body: `{"error":{"code":400,"type":"exceed_context_size_error","message":"with tools"}}`, refused: "too large for the model's context"},
		"no such model":          {status: 404, body: "nope", refused: "check the model's name"},
		"a redirect":             {status: 307, header: []string{"Location", "/elsewhere"}, refused: "redirects are not followed"},
		"a web page":             {status: 200, body: "\n<!doctype html>", refused: "web page"},
		"an error in 200":        {status: 200, body: `{"error":"no such model"}`, refused: "no such model"},
		"another API":            {status: 200, body: `{"ok":true}`, refused: "no finished answer"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				calls, start := 0, time.Now()
				resp, err := chat(func(*http.Request, string) *http.Response {
					switch calls++; {
					case calls > 1:
						return respond(200, chatAnswer)
					case c.status == 0:
						return nil
					}
					return respond(c.status, c.body, c.header...)
				}).Generate(t.Context(), question)
				if c.refused != "" {
					require.ErrorContains(t, err, c.refused)
					assert.Equal(t, 1, calls)
					return
				}
				require.NoError(t, err)
				assert.Equal(t, answer.Text, resp.Text)
				assert.WithinRange(t, time.Now(), start.Add(c.wait), start.Add(c.wait+time.Second))
			})
		})
	}
}

func TestRetriesEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		m := chat(func(*http.Request, string) *http.Response { calls++; return respond(503, "busy") })
		_, err := m.Generate(t.Context(), question)
		require.EqualError(t, err, "openai: HTTP 503: busy")
		assert.Equal(t, 5, calls)

		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		_, err = m.Generate(ctx, question)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.ErrorContains(t, err, "busy")
	})
}

// Wherever a stream breaks off, the result is the whole answer or an error.
func TestBrokenStream(t *testing.T) {
	eachBackend(t, func(t *testing.T, b backend) {
		synctest.Test(t, func(t *testing.T) {
			stream, failures := streamOf(b.format, answer), 0
			for n := 0; n < len(stream); n += 7 {
				resp, err := b.open(always(stream[:n])).Generate(t.Context(), question)
				if err != nil {
					failures++
					continue
				}
				require.Equal(t, answer.Text, resp.Text, "cut at %d", n)
			}
			assert.Greater(t, failures, len(stream)/7/2)
		})
	})
}

func TestResponseOverTheLimit(t *testing.T) {
	m := openai.New("m", &openai.Options{API: openai.Chat, NoKey: true, HTTPClient: always(chatAnswer).client, MaxBytes: 100})
	_, err := m.Generate(t.Context(), question)
	assert.ErrorIs(t, err, panel.ErrLimit)
}

func TestOneAccountWaitsTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var calls, underWay atomic.Int32
		client := transport(func(*http.Request, string) *http.Response {
			assert.EqualValues(t, 1, underWay.Add(1))
			defer underWay.Add(-1)
			if calls.Add(1) == 1 {
				return respond(429, "", "Retry-After", "20")
			}
			assert.GreaterOrEqual(t, time.Since(start), 20*time.Second)
			time.Sleep(time.Second)
			return respond(200, chatAnswer)
		}).settings().client
		account := &providers.Limiter{Parallel: 1}
		var wg sync.WaitGroup
		for _, name := range []string{"a", "b", "c"} {
			wg.Go(func() {
				m := openai.New(name, &openai.Options{API: openai.Chat, NoKey: true, HTTPClient: client, Limiter: account})
				_, err := m.Generate(t.Context(), question)
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		assert.EqualValues(t, 4, calls.Load())
	})
}

func TestAdapt(t *testing.T) {
	req := question
	req.Schema, req.MaxTokens = []byte(`{"type":"object"}`), 32000
	req.Tools = []providers.Tool{{Name: "f", Schema: []byte(`{"type":"object"}`)}}
	req.NoCalls = true // or the schema would not be sent
	for _, c := range []struct{ refuses, message, keeps string }{
		{`"response_format"`, "response_format is not supported", `"tools"`},
		{`"response_format"`, "Cannot use custom grammar constraints with tools", `"tools"`},
		{`"tools"`, "gemma does not support tools", `"response_format"`},
		{`"stream_options"`, "Unrecognized request argument: stream_options", `"stream":true`},
		{`"stream"`, "Your organization must be verified to stream this model", `"tools"`},
		{`"max_completion_tokens"`, "unknown field max_completion_tokens", `"max_tokens":32000`},
		{`32000`, "max_tokens is too large: 32000. This model supports at most 16384 completion tokens", `"max_completion_tokens":16384`},
	} {
		var bodies []string
		m := chat(func(_ *http.Request, body string) *http.Response {
			if bodies = append(bodies, body); strings.Contains(body, c.refuses) {
				return respond(400, fmt.Sprintf(`{"error":{"message":%q}}`, c.message))
			}
			return respond(200, chatAnswer)
		})
		for range 2 {
			resp, err := m.Generate(t.Context(), req)
			require.NoError(t, err, c.message)
			assert.Equal(t, c.refuses == `"tools"`, resp.ToolsRefused, c.message)
			assert.Equal(t, c.refuses == `"response_format"`, resp.SchemaRefused, c.message)
		}
		require.Len(t, bodies, 3, "%s: it is learned once", c.message)
		assert.Contains(t, bodies[2], c.keeps, c.message)
	}

	_, err := chat(func(_ *http.Request, body string) *http.Response {
		if strings.Contains(body, "32000") {
			return respond(400, "'max_tokens' is too large for the maximum context length of 8192")
		}
		return respond(200, chatAnswer)
	}).Generate(t.Context(), req)
	require.NoError(t, err)

	calls := 0
	_, err = chat(func(*http.Request, string) *http.Response {
		calls++
		return respond(400, "response_format, tools, stream, stream_options and max_completion_tokens at most 1000 are all wrong")
	}).Generate(t.Context(), req)
	require.Error(t, err)
	assert.LessOrEqual(t, calls, 8)
}
