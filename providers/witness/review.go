package witness

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/match/baseline"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
)

// A Review is one call of a witness: the change, and a record of what the
// witness makes of it. It is not safe for concurrent use.
type Review struct {
	panel.Subject
	Base, Head *Side // Base is empty, not nil, where there is none

	record panel.Reply
	ids    unique.Names
}

func newReview(ctx context.Context, a panel.Assignment, opts Options) (*Review, error) {
	if a.Trees.Head == nil {
		return nil, errors.New("a witness needs the files to work on, and this review has no tree")
	}
	if err := refuseOwnTest(a.Trees.Head); err != nil {
		return nil, err
	}
	// The seat may have been made anew around its skeptic, and the witness must vouch for no more than it reads.
	own := panel.Seat{Paths: opts.Paths}
	a.Subject.Files = slice.Filter(a.Subject.Files, func(f panel.File) bool { return own.Covers(f.Path) })
	if a.Trees.Base == nil {
		a.Trees.Base = embed.FS{}
	}
	return &Review{
		Subject: a.Subject, ids: unique.Names{},
		Base: newSide(ctx, "base", a.Trees.Base, opts), Head: newSide(ctx, "head", a.Trees.Head, opts),
	}, nil
}

// Brought returns those of a tool's findings on the head that it did not make
// on the base, though lines have moved and files were renamed. It compares
// their Rule, Title, File and Line. Each of base excuses at most one, so a copy
// of an old fault is new, and has the old one's line as its Twin.
func (r *Review) Brought(head, base []panel.Finding) (brought []panel.Finding) {
	change, before, after := r.change(), asReports(base), asReports(head)
	for i, isNew := range change.Brought(after, before) {
		if isNew {
			f := head[i]
			f.Twin = change.Twin(after[i], before)
			brought = append(brought, f)
		}
	}
	return brought
}

// Wrote reports whether the change added or edited a line of the head.
func (r *Review) Wrote(file string, line int) bool {
	return r.change().Wrote(baseline.Report{File: file, Line: line})
}

func (r *Review) change() baseline.Change {
	c := baseline.Change{Base: r.Base.FS, Head: r.Head.FS, Renamed: map[string]string{}}
	for _, f := range r.Files {
		if f.OldPath != "" && f.OldPath != f.Path {
			c.Renamed[f.OldPath] = f.Path
		}
	}
	return c
}

func asReports(findings []panel.Finding) (reports []baseline.Report) {
	for _, f := range findings {
		reports = append(reports, baseline.Report{Rule: f.Rule, Message: f.Title, File: f.File, Line: f.Line})
	}
	return reports
}

var notSlug = regexp.MustCompile(`[^\pL\pN]+`)

// Report records a finding. It fails the review unless it is Suspected or
// Escalates, or its Rule is set otherwise.
//
// The finding's ID should name what is accused in a way that outlives a change
// of line numbers, such as a test or a function; the rule is put before it. With
// none, its File serves. A finding with no File gets one of the changed files.
func (r *Review) Report(f panel.Finding) {
	f.ID = cmp.Or(f.ID, f.File)
	f.ID = r.ids.Take(strings.Trim(notSlug.ReplaceAllString(f.Rule+"-"+textenc.Clip(f.ID, 80), "-"), "-"))
	f.Title, _, _ = strings.Cut(textenc.Clip(r.Plain(f.Title), 300), "\n")
	for _, text := range []*string{&f.Location, &f.Attack, &f.Reasoning, &f.Fix} {
		*text = r.Plain(*text)
	}
	f.Evidence = textenc.Clip(r.Plain(f.Evidence), 4000)
	if f.File == "" && len(r.Files) > 0 {
		isSource := func(f panel.File) bool { return f.Exempt == "" && !f.Deleted }
		f.File = r.Files[max(slices.IndexFunc(r.Files, isSource), 0)].Path
	}
	r.record.Findings = append(r.record.Findings, f)
}

// Vouch lists changed files as examined, so that they can pass with no other seat. It is for a tool
// that builds or tests them, and not for one that checks their style. Other names are ignored.
func (r *Review) Vouch(files ...string) { r.record.Examined = append(r.record.Examined, files...) }

// Account adds to the account of what is known to have been built and run.
func (r *Review) Account(a *panel.Account) { r.record.Account = r.record.Account.Add(a) }

// Gap says why a changed file was not examined, unless the witness also vouches for it.
func (r *Review) Gap(file, why string) {
	r.record.Unexamined = append(r.record.Unexamined, panel.Gap{File: file, Why: textenc.Clip(r.Plain(why), 500)})
}

// Ran says, in a sentence, what the witness ran.
func (r *Review) Ran(format string, args ...any) {
	r.record.FailedAttacks = append(r.record.FailedAttacks, r.Plain(fmt.Sprintf(format, args...)))
}

// Note adds a remark for the report's reader.
func (r *Review) Note(format string, args ...any) {
	r.record.Notes = append(r.record.Notes, textenc.Clip(r.Plain(fmt.Sprintf(format, args...)), 1000))
}

// Plain readies a tool's output for a report: it has no secret, and paths run
// from the tree's root. The methods that record text apply it themselves.
func (r *Review) Plain(text string) string {
	for _, side := range []*Side{r.Base, r.Head} {
		if place := side.checkout.Opened(); place != nil {
			text = strings.NewReplacer(
				place.Dir+string(filepath.Separator), "", filepath.ToSlash(place.Dir)+"/", "", place.Dir, ".",
				place.Scratch, "$TMPDIR",
			).Replace(text)
		}
	}
	return strings.TrimSpace(strings.ToValidUTF8(secret.Mask(text), "\ufffd"))
}

// reply returns what was recorded, with each changed file listed at most once.
func (r *Review) reply() panel.Reply {
	reply := r.record
	reply.Examined, reply.Unexamined = nil, nil
	vouched := slices.Sorted(slices.Values(r.record.Examined))
	for _, f := range r.Files {
		gap := slices.IndexFunc(r.record.Unexamined, func(g panel.Gap) bool { return g.File == f.Path })
		if _, ok := slices.BinarySearch(vouched, f.Path); ok {
			reply.Examined = append(reply.Examined, f.Path)
		} else if gap >= 0 {
			reply.Unexamined = append(reply.Unexamined, r.record.Unexamined[gap])
		}
	}
	return reply
}
