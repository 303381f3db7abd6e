package modelapi_test

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/anthropic"
	"github.com/crossexam/crossexam/providers/gemini"
	"github.com/crossexam/crossexam/providers/modeltest"
	"github.com/crossexam/crossexam/providers/openai"
)

const key = "test-key-123456"

// settings are the options that all back ends have, as far as these tests use them.
type settings struct {
	url      string
	client   *http.Client
	noStream bool
}

type backend struct {
	name   string
	format wiretest.Format
	open   func(settings) providers.Model
}

func openAI(api openai.API) func(settings) providers.Model {
	return func(s settings) providers.Model {
		return openai.New("owl-9", &openai.Options{API: api, APIKey: key, BaseURL: s.url, HTTPClient: s.client, NoStream: s.noStream})
	}
}

var backends = []backend{
	{"chat", wiretest.Chat, openAI(openai.Chat)},
	{"responses", wiretest.Responses, openAI(openai.Responses)},
	{"anthropic", wiretest.Anthropic, func(s settings) providers.Model {
		return anthropic.New("owl-9", &anthropic.Options{APIKey: key, BaseURL: s.url, HTTPClient: s.client, NoStream: s.noStream})
	}},
	{"gemini", wiretest.Gemini, func(s settings) providers.Model {
		return gemini.New("owl-9", &gemini.Options{APIKey: key, BaseURL: s.url, HTTPClient: s.client, NoStream: s.noStream})
	}},
}

func eachBackend(t *testing.T, test func(*testing.T, backend)) {
	for _, b := range backends {
		t.Run(b.name, func(t *testing.T) { test(t, b) })
	}
}

var (
	question = providers.Request{Messages: []providers.Message{{Text: "?"}}}
	answer   = providers.Response{Message: providers.Message{Text: "the answer"}, Stop: providers.Done}
	calling  = providers.Response{Message: providers.Message{Calls: []providers.ToolCall{{ID: "c1", Name: "f", Arguments: `{"a":1}`}}}, Stop: providers.Done}
)

// A transport is a server with no socket, so that its tests can run on a fake clock.
type transport func(r *http.Request, body string) *http.Response

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) {
	defer r.Body.Close()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	if resp := f(r, string(body)); resp != nil {
		return resp, nil
	}
	return nil, io.ErrUnexpectedEOF
}

func (f transport) settings() settings {
	return settings{url: "http://127.0.0.1/v1", client: &http.Client{Transport: f}}
}

func respond(status int, body string, header ...string) *http.Response {
	resp := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
	for i := 0; i < len(header); i += 2 {
		resp.Header.Set(header[i], header[i+1])
	}
	return resp
}

func always(body string) settings {
	return transport(func(*http.Request, string) *http.Response { return respond(200, body) }).settings()
}

func streamOf(format wiretest.Format, turn providers.Response) string {
	_, events := format(turn)
	return wiretest.Stream(events)
}

func TestConformance(t *testing.T) {
	eachBackend(t, func(t *testing.T, b backend) {
		for name, noStream := range map[string]bool{"streamed": false, "whole": true} {
			t.Run(name, func(t *testing.T) {
				modeltest.Run(t, func(t *testing.T, v modeltest.Vendor) providers.Model {
					return b.open(settings{url: wiretest.Serve(t, b.format, v).URL, noStream: noStream})
				}, nil)
			})
		}
	})
}

func TestReasoningStateGoesBack(t *testing.T) {
	for _, b := range backends[1:] {
		server := wiretest.Serve(t, b.format, wiretest.Turns(calling, answer))
		m := b.open(settings{url: server.URL})
		first, err := m.Generate(t.Context(), question)
		require.NoError(t, err)
		assert.Empty(t, first.Text, "%s: thoughts are no answer", b.name)

		var stored providers.Message // state must survive a cache
		require.NoError(t, json.Unmarshal([]byte(wiretest.JSON(first.Message)), &stored))
		results := providers.Message{Results: []providers.ToolResult{{ID: "c1", Name: "f", Text: "1"}}}
		_, err = m.Generate(t.Context(), providers.Request{Messages: []providers.Message{{Text: "?"}, stored, results}})
		require.NoError(t, err)
		assert.Contains(t, server.Requests()[1].Body, wiretest.Signature, b.name)
	}
}

func TestKeyIsNeverEchoed(t *testing.T) {
	eachBackend(t, func(t *testing.T, b backend) {
		echo := answer
		echo.Text = "your key is " + key
		resp, err := b.open(always(streamOf(b.format, echo))).Generate(t.Context(), question)
		require.NoError(t, err)
		assert.Equal(t, "your key is [masked]", resp.Text)

		m := b.open(transport(func(*http.Request, string) *http.Response {
			return respond(401, `{"error":{"message":"bad key `+key+`"}}`)
		}).settings())
		_, err = m.Generate(t.Context(), question)
		require.ErrorContains(t, err, "bad key [masked]; check ")
		assert.NotContains(t, m.(interface{ ID() string }).ID(), key)
	})
}

func FuzzResponse(f *testing.F) {
	for _, b := range backends {
		whole, _ := b.format(calling)
		f.Add(wiretest.JSON(whole))
		f.Add(streamOf(b.format, calling))
	}
	f.Add(`data: {"choices":[{"finish_reason":"eos","delta":{"reasoning_details":[{"index":0,"text":"a"},{"index":0,"signature":"s"},1]}}],"usage":{"cost":{"total":"1"}}}`)
	f.Add(`data: {"error":{"message":"try again in 1m2.5s"}}`)
	f.Fuzz(func(t *testing.T, body string) {
		client := always(body).client
		for _, m := range []providers.Model{
			openai.New("m", &openai.Options{NoKey: true, Attempts: 1, HTTPClient: client, API: openai.Chat}),
			openai.New("m", &openai.Options{NoKey: true, Attempts: 1, HTTPClient: client, API: openai.Responses}),
			anthropic.New("m", &anthropic.Options{NoKey: true, Attempts: 1, HTTPClient: client}),
			gemini.New("m", &gemini.Options{NoKey: true, Attempts: 1, HTTPClient: client}),
		} {
			if resp, err := m.Generate(t.Context(), question); err == nil {
				require.NotEmpty(t, resp.Reason)
				require.True(t, json.Valid(resp.State), "state %q", resp.State)
			}
		}
	})
}

func TestOddFiguresCostNoAnswer(t *testing.T) {
	turn := answer
	turn.Usage = panel.Usage{InputTokens: 777, OutputTokens: 1}
	eachBackend(t, func(t *testing.T, b backend) {
		whole, _ := b.format(turn)
		for _, body := range []string{wiretest.JSON(whole), streamOf(b.format, turn)} {
			for odd, want := range map[string]int64{`777.0`: 777, `"777"`: 777, `{"n":1}`: 0, `null`: 0} {
				resp, err := b.open(always(strings.ReplaceAll(body, "777", odd))).Generate(t.Context(), question)
				require.NoError(t, err, odd)
				assert.Equal(t, answer.Text, resp.Text, odd)
				assert.Equal(t, want, resp.Usage.InputTokens, odd)
			}
		}
	})
}

func TestOtherServersWordsForAStop(t *testing.T) {
	own := regexp.MustCompile(`"(stop|end_turn|STOP)"`)
	for _, b := range []backend{backends[0], backends[2], backends[3]} {
		for word, want := range map[string]providers.Stop{
			"eos": providers.Done, "end_turn": providers.Done, "STOP": providers.Done, "stop_sequence": providers.Done,
			"max_tokens": providers.Truncated, "SAFETY": providers.Refused, "abort": "", "error": "", "pause_turn": "",
		} {
			body := own.ReplaceAllString(streamOf(b.format, answer), `"`+word+`"`)
			resp, err := b.open(always(body)).Generate(t.Context(), question)
			require.NoError(t, err)
			assert.Equal(t, want, resp.Stop, "%s: %s", b.name, word)
		}
	}
}

func TestARefusalIsExplained(t *testing.T) {
	why := strings.Repeat("It asks for private thoughts. ", 5) + "See the policy."
	stop := `"stop_reason":"refusal","stop_details":{"category":"reasoning_extraction","explanation":"` + why + `"}`
	for _, c := range []struct {
		backend backend
		body    string
	}{
		{backends[2], `{"content":[],` + stop + `}`},
		{backends[2], `data: {"type":"message_delta","delta":{` + stop + "}}\n\n" + `data: {"type":"message_stop"}`},
		{backends[3], `{"candidates":[{"finishReason":"SAFETY","finishMessage":"reasoning_extraction: ` + why + `"}]}`},
	} {
		_, err := providers.Ask(t.Context(), c.backend.open(always(c.body)), question)
		assert.ErrorContains(t, err, "reasoning_extraction: "+why)
	}
}
