package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/verify"
)

func (s *Session) differs(what string) error {
	return fmt.Errorf("the loop in %s was begun with another %s: give the same one, or use another name or directory",
		s.store.path(""), what)
}

// resume makes sure that the saved loop is the one asked for.
func (s *Session) resume(ctx context.Context) error {
	l, st := &s.loop, s.st
	if !st.Approved {
		st.Preset, st.MaxRetries = l.Preset.Name, l.Preset.Tries-1
	}
	unknownTest := func(name string) bool { return !slices.Contains(st.MustPass, name) }
	switch {
	case l.Preset.Name != st.Preset:
		return s.differs("preset, " + st.Preset)
	case l.Goal != "" && secret.Mask(l.Goal) != st.Goal:
		return s.differs("goal")
	case len(l.Request.Claims) > 0 && !slices.Equal(secret.Scrub(l.Request.Claims), st.Claims):
		return s.differs("list of claims")
	case l.Contract != nil && !sameJSON(l.Contract, st.Contract):
		return s.differs("contract")
	case s.testsFixed() && slices.ContainsFunc(l.Request.MustPass, unknownTest):
		return s.differs("list of tests that must pass")
	}
	if err := s.resumeTests(ctx); err != nil {
		return err
	}
	switch {
	case l.Reopen:
		return s.reopen(ctx)
	case st.Status == complete:
		return s.stillPasses(ctx)
	}
	return nil
}

// testsFixed reports whether it is too late to say which tests must pass.
func (s *Session) testsFixed() bool {
	if s.st.Next == "" && !s.loop.Reopen {
		return true
	}
	return s.st.Approved && len(s.st.MustPass) > 0
}

// resumeTests chooses the tests for a loop that has yet to fix any, such as one
// that an earlier release began.
func (s *Session) resumeTests(ctx context.Context) error {
	if s.testsFixed() {
		return nil
	}
	if err := s.chooseTests(ctx); err != nil || !s.st.Approved {
		return err
	}
	return s.pinTests(ctx)
}

func (s *Session) reopen(ctx context.Context) error {
	st := s.st
	if st.Next == "" {
		st.MaxRetries, st.Downgraded = len(st.Rounds)+s.loop.Preset.Tries-1, false
		st.Status, st.Reason, st.Next = running, "", Attack
		for i := range st.Rounds {
			st.Rounds[i].Tree = "" // so that an unchanged tree is judged again
		}
		if !st.Approved {
			st.Next, st.Proposals = Negotiate, 0
		}
	}
	if !st.Approved {
		return nil
	}
	st.Edited, st.Protected = nil, nil
	return s.pin(ctx)
}

// stillPasses refuses to report an old pass for work that has changed since.
func (s *Session) stillPasses(ctx context.Context) error {
	req := s.request()
	req.Setup = ""
	snap, err := verify.Open(ctx, req)
	if err != nil && !errors.Is(err, verify.ErrEmpty) {
		return err
	} else if err == nil {
		defer snap.Close()
		if digestOf(snap) == s.st.last().Tree {
			return nil
		}
	}
	return fmt.Errorf("the loop in %s has passed, and the tree has changed since: "+
		"reopen it to judge again, or use another name", s.store.path(""))
}
