package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/loosejson"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
)

// Limits bound a reply. Past one, the error wraps [panel.ErrLimit].
type Limits struct {
	MaxBytes int // zero means 16 MiB
	MaxDepth int // levels of nesting; zero means 100
}

// ParseReply reads a seat's answer to task, within the default [Limits].
//
// Damage that has one reading is repaired, and listed in the reply's Notes.
// Nothing else is interpreted: for prose, a reply that is cut short, conflicting
// answers, or a deciding field that cannot be read, the error wraps
// [panel.ErrUnreadable] and the reply holds only Raw. Whether the reply covers
// the whole task is for the panel to check.
func ParseReply(text []byte, task panel.Task) (panel.Reply, error) {
	return Limits{}.ParseReply(text, task)
}

// ParseReply is like the function [ParseReply], within l.
func (l Limits) ParseReply(text []byte, task panel.Task) (panel.Reply, error) {
	raw, err := l.decode(text)
	if err != nil {
		return panel.Reply{}, err
	}
	r := reader{task: task}
	want, read := findingsShape, r.findings
	switch {
	case len(task.Claims) > 0:
		want, read = verdictsShape, r.verdicts
	case len(task.Criteria) > 0:
		want, read = scoresShape, r.scores
	}
	s, err := l.scan(raw, want)
	if err == nil {
		err = read(s)
	}
	if cause := textenc.Check(text); err != nil && cause != nil {
		err = unreadable("%v", cause)
	}
	if err != nil {
		return panel.Reply{Raw: raw}, err
	}
	for _, answer := range s.answers {
		for _, what := range answer.Repairs {
			r.note("repaired %s", what)
		}
	}
	r.Raw = raw
	return r.Reply, nil
}

func (l Limits) maxBytes() int { return cmp.Or(l.MaxBytes, proc.DefaultMaxOutput) }

func (l Limits) decode(text []byte) (string, error) {
	if len(text) > l.maxBytes() {
		return "", fmt.Errorf("%w: the reply is over %s", panel.ErrLimit, byteSize(l.maxBytes()))
	}
	return textenc.Decode(text), nil
}

func (l Limits) scan(text string, want shape) (*scan, error) {
	if strings.TrimSpace(text) == "" {
		return nil, unreadable("it is empty")
	}
	return scanReply(text, want, cmp.Or(l.MaxDepth, 100))
}

// onlyAnswer returns the one answer in text, within the default [Limits].
func onlyAnswer(text string, want shape) (loosejson.Value, error) {
	s, err := Limits{}.scan(text, want)
	if err != nil {
		return loosejson.Value{}, err
	}
	return s.only()
}

func byteSize(n int) string {
	if n%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}

// ParseCandidates reads an earlier reviewer's findings, for [panel.Check].
// They have the shape of a reply, but need no isReal. Each gets an id of its own.
func ParseCandidates(text []byte) ([]panel.Finding, error) {
	candidates, err := parseCandidates(text)
	if err != nil {
		return nil, fmt.Errorf(`candidates: %s; want {"findings": [{"id", "title", "file", "location", "severity"}]}`,
			strings.TrimPrefix(err.Error(), panel.ErrUnreadable.Error()+": "))
	}
	return candidates, nil
}

func parseCandidates(text []byte) ([]panel.Finding, error) {
	raw, err := Limits{}.decode(text)
	if err != nil {
		return nil, err
	}
	answer, err := onlyAnswer(raw, shape{"findings", "id", "title"})
	if err != nil {
		return nil, err
	}
	items, err := findingsOf(answer)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, errors.New("the list is empty, so there is nothing to check")
	}
	var r reader
	var candidates []panel.Finding
	taken := unique.Names{}
	for i, item := range items {
		f := r.finding(item, "severity", "claimedseverity", "correctedseverity")
		f.ID = cmp.Or(f.ID, slug(f.Title))
		if f.ID == "" {
			return nil, fmt.Errorf("finding %d has no id and no title", i+1)
		}
		f.ID = taken.Take(f.ID)
		candidates = append(candidates, f)
	}
	return candidates, nil
}

// Saved returns a skeptic that answers every call with a reply given earlier.
// If that cannot be read, or the call is a referral, the seat is absent at once.
func Saved(text []byte) panel.Skeptic {
	text = slices.Clone(text)
	return panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
		if ctx.Err() != nil {
			return panel.Reply{}, context.Cause(ctx)
		}
		if a.Referral {
			return panel.Reply{}, errors.New("a saved reply cannot answer a referral afresh")
		}
		reply, err := parseSaved(text, a)
		if errors.Is(err, panel.ErrUnreadable) {
			err = errors.New(err.Error()) // not wrapped: asking again would change nothing
		}
		return reply, err
	})
}

// parseSaved reads a reply against the whole task that it answers, and keeps what a asks for.
func parseSaved(text []byte, a panel.Assignment) (panel.Reply, error) {
	if len(a.Among) == 0 {
		return ParseReply(text, a.Task)
	}
	reply, err := ParseReply(text, panel.Refute(a.Among...))
	asked := slices.Index(a.Among, a.Task.Claims[0]) + 1
	reply.Verdicts = slices.DeleteFunc(reply.Verdicts, func(v panel.Verdict) bool { return v.Claim != asked })
	for i := range reply.Verdicts {
		reply.Verdicts[i].Claim = 1
	}
	return reply, err
}

// A reader builds the reply to one task.
type reader struct {
	task panel.Task
	panel.Reply
}

func (r *reader) note(format string, args ...any) {
	const maxNotes = 100
	if note := fmt.Sprintf(format, args...); len(r.Notes) < maxNotes && !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// decide reads a deciding field. It is never guessed: it must be there, and
// be true or false, the same each time that it is given.
func decide(v loosejson.Value, name string) (yes, ok bool) {
	given := v.All(name)
	for i, m := range given {
		word := strings.ToLower(strings.TrimSpace(m.Text))
		if word != "true" && word != "false" || i > 0 && yes != (word == "true") {
			return false, false
		}
		yes = word == "true"
	}
	return yes, len(given) > 0
}
