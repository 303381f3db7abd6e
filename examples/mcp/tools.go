package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
)

type tools struct {
	life         context.Context // of the server
	request      verify.Request
	contractPath string
	contract     []byte // as it was at the start

	tests sync.Map // a panel.Finding that has one, by its key; an argument can only choose among these
}

type (
	reviewArgs struct {
		Description string `json:"description,omitempty" jsonschema:"what the change is for, in one line"`
	}
	claimArgs struct {
		Claims []string `json:"claims" jsonschema:"statements to refute, such as: Parse refuses an empty name"`
	}
	rerunArgs struct {
		Key string `json:"key" jsonschema:"the key of a finding that has a test"`
	}

	verdict struct {
		Outcome  verify.Outcome `json:"outcome" jsonschema:"pass, fail, or escalate: not decided, so tell the user"`
		Summary  string         `json:"summary"`
		Findings []finding      `json:"findings,omitempty"`
	}
	finding struct {
		Key     string `json:"key"`
		Title   string `json:"title"`
		HasTest bool   `json:"has_test"`
	}
	rerun struct {
		Proof  panel.Proof `json:"proof" jsonschema:"reproduced (it fails), not-reproduced (it passes) or invalid"`
		Detail string      `json:"detail"`
	}

	call   = *mcp.CallToolRequest
	result = *mcp.CallToolResult // nil: the SDK makes it from the typed value
)

func (t *tools) review(ctx context.Context, c call, args reviewArgs) (result, *verdict, error) {
	req := t.request
	req.Description = args.Description
	return t.run(ctx, c, req)
}

func (t *tools) checkClaims(ctx context.Context, c call, args claimArgs) (result, *verdict, error) {
	req := t.request
	req.Claims = append([]string{}, args.Claims...) // nil would ask for a hunt
	return t.run(ctx, c, req)
}

func (t *tools) run(ctx context.Context, c call, req verify.Request) (result, *verdict, error) {
	ctx, say, done := t.begin(ctx, c)
	defer done()
	runner := config.Runner{Progress: func(e panel.Event) {
		if e.Ballot == nil {
			say(e.Seat + " is at work")
		} else {
			say(fmt.Sprint(e.Seat, ": ", e.Ballot.Status))
		}
	}}
	reviewed, err := runner.Review(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	v, err := t.answer(reviewed.Report)
	return nil, v, err
}

func (t *tools) probe(ctx context.Context, c call, _ struct{}) (result, *verdict, error) {
	ctx, say, done := t.begin(ctx, c)
	defer done()
	if now, _ := os.ReadFile(t.contractPath); !bytes.Equal(now, t.contract) { // a contract can name commands
		return nil, nil, errors.New("the contract was edited: ask the user to read it, and to restart this server")
	}
	say("probing the contract")
	probed, err := config.Runner{}.Probe(ctx, t.request, t.contractPath, nil)
	if err != nil {
		return nil, nil, err
	}
	v, err := t.answer(render.FromProbe(probed))
	return nil, v, err
}

func (t *tools) rerunTest(ctx context.Context, c call, args rerunArgs) (result, *rerun, error) {
	ctx, say, done := t.begin(ctx, c)
	defer done()
	kept, _ := t.tests.Load(args.Key)
	f, ok := kept.(panel.Finding)
	if !ok {
		return nil, nil, fmt.Errorf("no finding with a test has the key %q: take one from review", args.Key)
	}
	review, err := config.Runner{}.Open(ctx, t.request)
	if err != nil {
		return nil, nil, err
	}
	defer review.Close()
	trial := verify.Trial{Tree: review.Snapshot.Trees.Head, Repro: *f.Repro, Accused: []string{f.File}}
	if f.File == "" {
		trial.Accused = nil
		for _, changed := range review.Snapshot.Subject.Files {
			trial.Accused = append(trial.Accused, changed.Path)
		}
	}
	say("running the test")
	proof, detail, err := review.Config.Reproducer().Reproduce(ctx, trial)
	return nil, &rerun{proof, render.Inert(detail)}, err
}

// answer words a report, and keeps its findings' tests.
func (t *tools) answer(r *verify.Report) (*verdict, error) {
	var text strings.Builder
	err := render.Brief{}.Render(&text, r)
	v := &verdict{Outcome: r.Outcome, Summary: text.String()}
	add := func(key, title string, f panel.Finding) {
		v.Findings = append(v.Findings, finding{key, render.InertLine(title), f.Repro != nil})
		if f.Repro == nil {
			t.tests.Delete(key) // the key may have been another's
		} else {
			t.tests.Store(key, f)
		}
	}
	for _, c := range r.FailedClaims {
		add(c.ID, c.Claim, c.Finding)
	}
	for _, e := range r.Confirmed {
		add(e.Fingerprint, e.Title, e.Finding)
	}
	return v, err
}

// begin returns a context that ends with the call or with the server, and a
// function that reports progress if the client asked for it.
func (t *tools) begin(ctx context.Context, c call) (_ context.Context, say func(string), done func()) {
	ctx, cancel := context.WithCancel(ctx)
	release := context.AfterFunc(t.life, cancel)
	var mu sync.Mutex
	var steps float64
	say = func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if token := c.Params.GetProgressToken(); token != nil {
			steps++
			progress := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: steps, Message: message}
			_ = c.Session.NotifyProgress(ctx, progress) // the result matters more
		}
	}
	return ctx, say, func() {
		release()
		cancel()
	}
}
