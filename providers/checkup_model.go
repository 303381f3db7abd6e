package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/crossexam/crossexam/panel"
)

// A modelWatch is a [Model] that keeps the turns of another, for [CheckSeat].
type modelWatch struct {
	model Model

	mu    sync.Mutex // a call can outlive the panel's wait for it
	turns []watchedTurn
}

type watchedTurn struct {
	req  Request
	resp Response
}

// watched returns a copy of s that has one turn with tools, and no cache.
func (s *Skeptic) watched() (*Skeptic, *modelWatch) {
	watch := &modelWatch{model: s.model}
	opts := s.opts
	opts.CacheDir = ""
	opts.MaxSteps = min(opts.MaxSteps, 1)
	return &Skeptic{model: watch, opts: opts}, watch
}

func (w *modelWatch) Generate(ctx context.Context, req Request) (Response, error) {
	resp, err := w.model.Generate(ctx, req)
	if err == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.turns = append(w.turns, watchedTurn{req, resp})
	}
	return resp, err
}

// steps returns what the turns show, and whether there was any.
func (w *modelWatch) steps(b panel.Ballot) (steps []CheckupStep, reached bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.turns) == 0 {
		return []CheckupStep{
			{"key", StepFailed, "the first request failed: " + b.Error},
			{"tools", StepSkipped, "the model was not reached"},
			{"schema", StepSkipped, "the model was not reached"},
		}, false
	}
	model := cmp.Or(w.turns[0].resp.Model, "the model")
	key := CheckupStep{"key", StepOK, "the request was accepted, and " + model + " answered"}
	return []CheckupStep{key, w.toolsStep(), w.schemaStep()}, true
}

func (w *modelWatch) toolsStep() CheckupStep {
	first := w.turns[0]
	switch {
	case len(first.req.Tools) == 0:
		return CheckupStep{"tools", StepSkipped, "the seat is set up without tools"}
	case first.resp.ToolsRefused:
		return CheckupStep{"tools", StepWeak, "the server takes no tools, so the model sees only the diff"}
	case first.resp.Stop != Done:
		return CheckupStep{"tools", StepSkipped, "the model did not finish its first turn"}
	case len(first.resp.Calls) == 0:
		return CheckupStep{"tools", StepWeak, "the model called no tool, though asked to; the server may ignore them"}
	case len(w.turns) == 1:
		return CheckupStep{"tools", StepFailed, "the model called a tool, and the request with its result failed"}
	}
	messages := w.turns[1].req.Messages
	results := messages[len(messages)-1].Results
	served := slices.IndexFunc(results, func(r ToolResult) bool { return !r.Failed })
	if served < 0 {
		return CheckupStep{"tools", StepWeak, "the model's call could not be served: " + results[0].Text}
	}
	return CheckupStep{"tools", StepOK, "the model called " + results[served].Name + ", and took the result"}
}

func (w *modelWatch) schemaStep() CheckupStep {
	last := w.turns[len(w.turns)-1]
	switch {
	case last.req.Schema == nil:
		return CheckupStep{"schema", StepSkipped, "the seat is set up without one"}
	case last.resp.SchemaRefused:
		return CheckupStep{"schema", StepWeak, "the server takes none, so the format is asked for in words alone"}
	case last.resp.SchemaWithheld:
		return CheckupStep{"schema", StepSkipped, "it is not sent while the model may call tools"}
	case last.resp.Stop != Done || len(last.resp.Calls) > 0:
		return CheckupStep{"schema", StepSkipped, "there is no whole answer to hold against it"}
	case !json.Valid([]byte(last.resp.Text)):
		return CheckupStep{"schema", StepWeak, "the server took it, but the answer is not bare JSON"}
	}
	return CheckupStep{"schema", StepOK, "the server took it, and the answer is bare JSON"}
}
