// Package modeltest checks that a [providers.Model] keeps its contract.
//
// The suite plays the vendor. You supply the wiring between the two: usually a
// server on loopback that hands each request's body to the [Vendor], and writes
// the turn that it returns in your vendor's format.
package modeltest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
)

// A Vendor says what the far end answers to a request, which it gets as it went
// over the wire, in any text format. The context must end when the caller hangs up.
//
// Pass on the turn's Text, Calls, Usage and Stop; for the zero Stop, send a
// reason that the model does not know. For an error, send a failure that is not
// retried. A Vendor may be called concurrently.
type Vendor func(ctx context.Context, request []byte) (providers.Response, error)

// Options say what a model cannot do. Nil means that it does all.
type Options struct {
	NoTools bool // it makes no tool calls, and is seated with a negative MaxSteps
}

const toolsRule = "tool calls and their results make the round trip"

// Run checks the models that connect returns. It is called afresh for each rule.
func Run(t *testing.T, connect func(*testing.T, Vendor) providers.Model, opts *Options) {
	t.Helper()
	for _, rule := range rules {
		t.Run(rule.name, func(t *testing.T) {
			if rule.name == toolsRule && opts != nil && opts.NoTools {
				t.Skip("the model takes no tools")
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if err := rule.check(ctx, func(v Vendor) providers.Model { return connect(t, v) }); err != nil {
				t.Error(err)
			}
		})
	}
}

type connector func(Vendor) providers.Model

var rules = []struct {
	name  string
	check func(context.Context, connector) error
}{
	{"the whole request is sent, and left unchanged", sendsAll},
	{"text and usage come back as given", returnsAll},
	{"only a whole turn is Done", stops},
	{toolsRule, tools},
	{"a failure is an error", fails},
	{"concurrent calls share nothing", concurrent},
	{"a call ends with its context", cancels},
}

func question(text string) providers.Request {
	return providers.Request{Messages: []providers.Message{{Text: text}}}
}

func says(text string) providers.Response {
	return providers.Response{Message: providers.Message{Text: text}, Stop: providers.Done}
}

// A script is a vendor that gives its turns in order, and keeps the last request.
type script struct {
	mu    sync.Mutex
	turns []providers.Response
	last  []byte
}

func play(turns ...providers.Response) *script { return &script{turns: turns} }

func (s *script) next(_ context.Context, request []byte) (providers.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.turns) == 0 {
		return providers.Response{}, errors.New("one request too many")
	}
	turn := s.turns[0]
	s.turns, s.last = s.turns[1:], bytes.Clone(request)
	return turn, nil
}

func (s *script) saw(marks ...string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, mark := range marks {
		if !bytes.Contains(s.last, []byte(mark)) {
			return fmt.Errorf("the request lacks %s:\n%s", mark, s.last)
		}
	}
	return nil
}

func sendsAll(ctx context.Context, connect connector) error {
	build := func() providers.Request {
		return providers.Request{System: "SYSTEM_TEXT", MaxTokens: 4321, Messages: []providers.Message{
			{Text: "SHARED_TEXT", Cache: true}, {Text: "OWN_TEXT"},
			{Assistant: true, Text: "EARLIER_ANSWER"}, {Text: "LAST_TEXT"},
		}}
	}
	s, req := play(says("ok")), build()
	if _, err := connect(s.next).Generate(ctx, req); err != nil {
		return err
	}
	if !reflect.DeepEqual(req, build()) {
		return fmt.Errorf("the request was changed to %+v", req)
	}
	return s.saw("SYSTEM_TEXT", "SHARED_TEXT", "OWN_TEXT", "EARLIER_ANSWER", "LAST_TEXT", "4321")
}

func returnsAll(ctx context.Context, connect connector) error {
	want := says(" größe <&> \"🙂\"\n\ndata: [DONE]\n```\t\\ ")
	want.Usage = panel.Usage{InputTokens: 120, OutputTokens: 30, CachedTokens: 100}
	got, err := connect(play(want).next).Generate(ctx, question("?"))
	got.Usage.Cost, got.Usage.Unpriced = 0, false
	if got.Usage.CachedTokens == 0 {
		want.Usage.CachedTokens = 0 // a vendor may have no cache
	}
	if err == nil && (got.Text != want.Text || got.Usage != want.Usage || len(got.Calls) > 0) {
		return fmt.Errorf("got %q with %+v and %d calls, want %q with %+v",
			got.Text, got.Usage, len(got.Calls), want.Text, want.Usage)
	}
	return err
}

func stops(ctx context.Context, connect connector) error {
	for _, want := range []providers.Stop{providers.Done, providers.Truncated, providers.Refused, ""} {
		turn := says("looks like an answer")
		turn.Stop = want
		got, err := connect(play(turn).next).Generate(ctx, question("?"))
		if err != nil {
			return fmt.Errorf("the stop %q is no error, but gave: %w", want, err)
		}
		if got.Stop != want {
			return fmt.Errorf("the stop %q came back as %q", want, got.Stop)
		}
	}
	return nil
}

func tools(ctx context.Context, connect connector) error {
	turn := says("")
	turn.Calls = []providers.ToolCall{
		{ID: "call_1", Name: "look_up", Arguments: `{"word":"FIRST_WORD"}`},
		{ID: "call_2", Name: "look_up", Arguments: `{"word":"SECOND_WORD"}`},
	}
	s, req := play(turn, says("ok")), question("?")
	req.Tools = []providers.Tool{{Name: "look_up", Description: "TOOL_TEXT", Schema: json.RawMessage(
		`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"],"additionalProperties":false}`)}}
	m := connect(s.next)
	got, err := m.Generate(ctx, req)
	if err != nil {
		return err
	}
	if got.Stop != providers.Done || len(got.Calls) != 2 {
		return fmt.Errorf("got the Stop %q and %d Calls, want Done and 2", got.Stop, len(got.Calls))
	}
	got.Assistant = true // as the library does
	var results providers.Message
	for i, call := range got.Calls {
		var compact bytes.Buffer
		err := json.Compact(&compact, []byte(call.Arguments))
		if err != nil || call.Name != "look_up" || compact.String() != turn.Calls[i].Arguments {
			return fmt.Errorf("call %d is %+v, want %+v", i+1, call, turn.Calls[i])
		}
		results.Results = append(results.Results, providers.ToolResult{
			ID: call.ID, Name: call.Name, Text: fmt.Sprint("RESULT_", i), Failed: i == 1,
		})
	}
	req.Messages = append(req.Messages, got.Message, results)
	if _, err := m.Generate(ctx, req); err != nil {
		return err
	}
	return s.saw("TOOL_TEXT", "FIRST_WORD", "SECOND_WORD", "RESULT_0", "RESULT_1")
}

func fails(ctx context.Context, connect connector) error {
	if got, err := connect(play().next).Generate(ctx, question("?")); err == nil {
		return fmt.Errorf("got %+v and no error", got)
	}
	return nil
}

func concurrent(ctx context.Context, connect connector) error {
	marks := regexp.MustCompile(`QUESTION_\d+`)
	m := connect(func(_ context.Context, request []byte) (providers.Response, error) {
		return says(string(bytes.Join(marks.FindAll(request, -1), nil))), nil
	})
	errs := make([]error, 16)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() {
			want := fmt.Sprint("QUESTION_", i)
			got, err := m.Generate(ctx, question(want))
			if errs[i] = err; err == nil && got.Text != want {
				errs[i] = fmt.Errorf("the echo of %s is %q", want, got.Text)
			}
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

func cancels(ctx context.Context, connect connector) error {
	callCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := connect(func(vendorCtx context.Context, _ []byte) (providers.Response, error) {
		cancel()
		select {
		case <-vendorCtx.Done():
		case <-ctx.Done():
		}
		return providers.Response{}, context.Canceled
	})
	done := make(chan error, 1)
	go func() {
		_, err := m.Generate(callCtx, question("?"))
		done <- err
	}()
	select {
	case err := <-done:
		if !errors.Is(err, context.Canceled) {
			return fmt.Errorf("the error must wrap context.Canceled, and is %q", fmt.Sprint(err))
		}
		return nil
	case <-time.After(10 * time.Second):
		return errors.New("it had not returned ten seconds after its context ended")
	}
}
