package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/repo/layout"
	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify/audit"
)

// An Author does the work, in the user's working tree.
//
// Build is called for one turn at a time, and owns the turn. It must return
// promptly once the context ends, and leave nothing running. Work that is poor or
// unfinished is no error: the seats judge that. An error stops the loop without
// using a try, and the turn is given again on the next run, as it is after a crash;
// the tree then holds whatever the broken turn left.
//
// An author can also have a method Ready(context.Context) error, whose error
// refuses the loop before it starts.
type Author interface {
	Build(context.Context, Turn) (Work, error)
}

// AuthorFunc makes a function an [Author].
type AuthorFunc func(context.Context, Turn) (Work, error)

// Build calls f.
func (f AuthorFunc) Build(ctx context.Context, t Turn) (Work, error) { return f(ctx, t) }

// A Turn is all that an author is told.
type Turn struct {
	Dir   string // the request's directory, in the working tree
	Round int    // from 1
	Tries int    // the budget

	Goal      string
	Scope     string             // from a negotiated plan
	Contract  *contract.Contract // may be nil
	Claims    []string
	MustPass  []string // tests to make pass, without a change to those that exist
	Rules     []panel.Fact
	Protected []string // globs for the files to leave alone

	// Failures are what the last round found wrong; a first try has none. Earlier
	// holds those of the rounds before that, oldest first.
	Failures []Failure
	Earlier  [][]Failure
}

// Work is an author's word on its turn.
type Work struct {
	Account string // what it did; this goes to the audit trail, and never to a seat
	Usage   panel.Usage
}

// CommandAuthor returns an author that runs a shell line in the working tree,
// with the caller's rights and model keys. It gets [Turn.Prompt] on standard input
// and the round's number in CROSSEXAM_ROUND. Its exit ends its turn, whatever the
// status, unless that says that the command could not be run.
func CommandAuthor(line string) Author {
	return AuthorFunc(func(ctx context.Context, t Turn) (Work, error) {
		result, err := proc.Run(ctx, proc.Cmd{
			Args: proc.Shell(line), Dir: t.Dir, Stdin: []byte(t.Prompt()), KeepKeys: true, MaxOutput: 256 << 20,
			// An author is no seat, so it may run reviews of its own.
			Env: []string{"CROSSEXAM_ROUND=" + strconv.Itoa(t.Round), nest.Env(ctx)},
		})
		if notRunnable := []int{126, 127, 9009}; err == nil && slices.Contains(notRunnable, result.ExitCode) {
			err = fmt.Errorf("its command could not be run: %s", secret.Mask(result.Tail()))
		}
		return Work{Account: fmt.Sprintf("exit status %d\n%s", result.ExitCode, result.Tail())}, err
	})
}

// build gives the author its turn.
func (s *Session) build(ctx context.Context) error {
	turn, err := s.turn()
	if err != nil {
		return err
	}
	started := time.Now()
	work, err := s.loop.Author.Build(ctx, turn)
	elapsed := time.Since(started)
	s.spend("author", false, work.Usage, elapsed)

	// Saving replaces state.json, so an edit to that must be noticed now.
	s.st.Edited = append(s.st.Edited, s.editedOwn()...)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return errors.Join(fmt.Errorf("the author's turn in round %d: %w", turn.Round, err), s.writeState())
	}
	_, changed, _ := s.survey(ctx) // only for the record; the attack reports a tree that cannot be read
	s.st.Next = Attack
	s.owe("author", turn.Round, changed, work, elapsed)
	return nil
}

// owe notes a turn for the audit trail.
func (s *Session) owe(role string, round int, files []string, work Work, elapsed time.Duration) {
	s.st.OwedStep = &audit.Step{
		Loop: s.name, Role: role, Round: round, Base: s.st.Base, Files: files,
		Account: textenc.Clip(secret.Mask(work.Account), 16<<10), Usage: work.Usage, Elapsed: elapsed,
	}
}

func (s *Session) turn() (t Turn, err error) {
	st := s.st
	t = Turn{
		Round: len(st.Rounds) + 1, Tries: st.tries(), Goal: st.Goal, Scope: st.Scope,
		Claims: st.Claims, MustPass: st.MustPass, Protected: st.Protected, Failures: st.last().Failures,
	}
	for _, r := range st.Rounds[:max(len(st.Rounds)-1, 0)] {
		t.Earlier = append(t.Earlier, r.Failures)
	}
	t = deep.Copy(t)
	t.Contract, t.Rules = s.terms(), s.rules()
	t.Dir, err = filepath.Abs(s.loop.Request.Dir)
	return t, err
}

// rules returns the project's rules as the seats get them, but for the guides of subdirectories.
func (s *Session) rules() (rules []panel.Fact) {
	read, _ := layout.ReadRules(s.trusted.FS()) // each review reports one that cannot be read
	guides, _ := layout.ReadGuides(s.trusted.FS(), nil)
	for _, rule := range append(read, guides...) {
		rules = append(rules, panel.Fact(rule))
	}
	return secret.Scrub(append(rules, s.loop.Request.Rules...))
}
