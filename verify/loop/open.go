package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/glob"
	"github.com/crossexam/crossexam/internal/repo/layout"
	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/panel"
)

// Open starts the loop or resumes it, and takes no step. It refuses whatever
// would stop the loop later, such as a seat with no key, so that no work is paid
// for in vain. The caller must close the session.
func (l Loop) Open(ctx context.Context) (*Session, error) {
	l.Request.Dir = cmp.Or(l.Request.Dir, ".")
	name, err := l.name()
	if err := cmp.Or(err, nest.Check(ctx, l.Request.Dir)); err != nil {
		return nil, err
	}
	if l.Contract != nil {
		if err := l.Contract.Validate(); err != nil {
			return nil, err
		}
	}
	s := &Session{loop: l, name: name}
	if s.repo, err = git.Open(ctx, l.Request.Dir); err != nil {
		return nil, err
	}
	defer s.repo.Bind(ctx)()
	if s.store, err = openStore(s.repo.Root, l.StateDir, name); err != nil {
		return nil, errors.Join(err, s.repo.Close())
	}
	if err := s.load(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Session) load(ctx context.Context) (err error) {
	saved, err := s.store.state()
	if err != nil {
		return err
	}
	// Until something is approved or paid for, the user may ask for another loop.
	var stale *contract.Contract
	if saved != nil && saved.Schema > 0 && !saved.Approved && saved.Proposals == 0 {
		if saved.Copied {
			stale = saved.Contract
		}
		saved = nil
	}
	resumed := saved != nil && saved.Schema > 0
	s.st = saved
	if !resumed {
		if s.st, err = s.fresh(ctx, stale); err != nil {
			return err
		}
	}
	if err := s.configure(ctx); err != nil {
		return err
	}
	if err := s.store.hide(); err != nil {
		return err
	}
	if resumed {
		err = s.resume(ctx)
	} else {
		err = s.begin(ctx, saved)
	}
	if err != nil || s.Done() {
		return err
	}
	if err := s.ready(ctx); err != nil {
		return err
	}
	if c := s.st.Contract; !resumed && c != nil && !s.store.holds(c) {
		s.st.Copied = true
		if err := s.store.writeJSON(contractFile, c); err != nil {
			return err
		}
	}
	return s.save(ctx)
}

// fresh returns the state of a new loop, as far as it is known before the settings
// are. A contract that lies in its directory is taken up, unless it is the stale copy.
func (s *Session) fresh(ctx context.Context, stale *contract.Contract) (*state, error) {
	st := &state{Status: running, PassThreshold: contract.MinThreshold, Goal: secret.Mask(s.loop.Goal)}
	var err error
	if st.Contract, err = s.store.contract(); err != nil {
		return nil, err
	}
	st.Copied = stale != nil && sameJSON(st.Contract, stale)
	if st.Copied {
		st.Contract = cmp.Or(deep.Copy(s.loop.Contract), stale)
	}
	if st.Contract != nil && s.loop.Contract != nil && !sameJSON(st.Contract, s.loop.Contract) {
		return nil, s.differs("contract")
	}
	st.Contract = cmp.Or(st.Contract, deep.Copy(s.loop.Contract))

	head, err := s.repo.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	st.Base, _, err = s.repo.ForkPoint(ctx, s.loop.Request.Base, head)
	return st, err
}

// configure reads the trusted files, and lets the caller act on them.
func (s *Session) configure(ctx context.Context) (err error) {
	if s.trusted, err = s.repo.Tree(ctx, s.st.Base); err != nil {
		return fmt.Errorf("reading the loop's base: %w", err)
	}
	local, err := s.repo.Untracked(ctx, layout.LocalSettings)
	if err != nil {
		return err
	}
	if s.st.Approved && s.st.Next != "" && !s.loop.Reopen {
		// They are about to choose the judges, so failing a round later would be too late.
		if edited := differing(s.st.Local, pinsOf(local)); len(edited) > 0 {
			return fmt.Errorf("%s has changed since the plan was approved: "+
				"restore it, or if the edit is yours, reopen the loop", edited[0])
		}
	}
	s.st.Local = pinsOf(local)
	maps.Copy(s.trusted, local)
	if s.loop.Configure != nil {
		if err := s.loop.Configure(s.trusted.FS(), &s.loop); err != nil {
			return err
		}
	}
	return s.loop.validate()
}

func (l *Loop) validate() error {
	switch r := l.Request; {
	case l.Preset.Gate == nil || l.Preset.Tries < 1:
		return errors.New("the loop needs a preset with a gate and at least one try, such as loop.Scored()")
	case l.Author == nil:
		return errors.New("the loop needs an author")
	case r.Head != "" || r.Patch != nil || len(r.Files) > 0 || len(r.Candidates) > 0:
		return errors.New("a loop judges the working tree: its request takes no Head, Patch, Files or Candidates")
	}
	if err := glob.Validate(slices.DeleteFunc(slices.Clone(l.Protected), filepath.IsAbs)); err != nil {
		return fmt.Errorf("the protected path %w", err)
	}
	return l.Preset.Ending.validate()
}

// begin completes the state of a new loop, or of one that an older tool began.
func (s *Session) begin(ctx context.Context, legacy *state) error {
	l, st := &s.loop, s.st
	st.Preset, st.MaxRetries = l.Preset.Name, l.Preset.Tries-1
	st.Claims = secret.Scrub(l.Request.Claims)
	st.Next = Approve
	if st.Contract == nil && l.Preset.Negotiates && l.Goal != "" && l.Planner != nil {
		st.Next = Negotiate
	}
	if err := s.chooseTests(ctx); err != nil || legacy == nil {
		return err
	}
	return s.adopt(ctx, legacy)
}

// ready asks the gate and the seats whether a round could be judged.
func (s *Session) ready(ctx context.Context) error {
	c := s.st.Contract
	if s.st.Next == Negotiate || s.st.Next == ReviewPlan {
		if s.loop.Planner == nil {
			return errors.New("the loop is still negotiating its contract, and needs a planner")
		}
		c = &contract.Contract{Criteria: []contract.Criterion{
			{Name: "criterion", Description: "still to be negotiated"},
		}}
	}
	exam, err := s.exam(c, nil)
	if err != nil {
		return err
	}
	v := exam.Verifier
	judged := len(criteriaOf(c)) > 0 || len(s.st.MustPass) > 0 || slices.ContainsFunc(v.Panel.Seats, judges)
	if s.st.Goal != "" && !judged {
		return errNoJudge // a pass would say only that nothing else broke
	}
	if v.Panel.MaxCost > 0 && v.Panel.Estimate(panel.Assignment{Task: exam.Task}).Unpriced {
		return errors.New("a seat has no price, so a limit on cost cannot hold: " +
			"give its model a price, or limit tokens")
	}
	return cmp.Or(v.Check(ctx, exam.Task), panel.Ready(ctx, s.loop.Author))
}
