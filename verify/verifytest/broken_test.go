package verifytest_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/verifytest"
)

// Each table below has one implementation for each rule of a suite, under words of that rule.

func TestBrokenLenses(t *testing.T) {
	var calls atomic.Int64
	for want, lens := range map[string]panel.LensFunc{
		"one-word name": func(panel.Subject) panel.Brief { return panel.Brief{Name: "blank"} },
		"it panicked":   func(s panel.Subject) panel.Brief { return panel.Brief{Name: "first", Focus: s.Files[0].Path} },
		"equal briefs":  func(panel.Subject) panel.Brief { return panel.Brief{Name: "n", Focus: fmt.Sprint(calls.Add(1))} },
		"unchanged": func(s panel.Subject) panel.Brief {
			slices.Reverse(s.Files)
			return panel.General.Brief(s)
		},
	} {
		fails(t, func(t testing.TB) { verifytest.Lens(t, lens) }, want)
	}
}

type policy struct {
	name   string
	decide func([]quorum.Vote) quorum.Decision
}

func (p policy) String() string                         { return p.name }
func (p policy) Decide(v []quorum.Vote) quorum.Decision { return p.decide(v) }

func TestBrokenPolicies(t *testing.T) {
	majority := quorum.Majority().Decide
	var calls atomic.Int64
	for want, p := range map[string]quorum.Policy{
		"have a name":   policy{"", majority},
		"suit some":     quorum.KOfN(4, 3),
		"with no votes": policy{"yes", func([]quorum.Vote) quorum.Decision { return quorum.Decision{Result: quorum.Sustained} }},
		"the order":     policy{"chair", func(v []quorum.Vote) quorum.Decision { return majority(v[:min(len(v), 1)]) }},
		"alike":         policy{"moody", func([]quorum.Vote) quorum.Decision { return quorum.Decision{Why: fmt.Sprint(calls.Add(1))} }},
		"unchanged": policy{"sorts", func(v []quorum.Vote) quorum.Decision {
			slices.Reverse(v)
			return majority(v)
		}},
		"absent voters": policy{"of those present", func(v []quorum.Vote) quorum.Decision {
			return majority(slices.DeleteFunc(slices.Clone(v), func(v quorum.Vote) bool { return v.Answer == quorum.Absent }))
		}},
	} {
		fails(t, func(t testing.TB) { verifytest.Policy(t, p) }, want)
	}
}

func TestBrokenAdjudicators(t *testing.T) {
	var calls atomic.Int64
	for want, spoil := range map[string]func(verify.Hearing, *verify.Report){
		"saved and read":    func(_ verify.Hearing, r *verify.Report) { r.Outcome = "fine" },
		"none of the":       func(_ verify.Hearing, r *verify.Report) { r.Unconfirmed = nil },
		"ruled on 0 claims": func(_ verify.Hearing, r *verify.Report) { r.HeldClaims = nil },
		"hearing unchanged": func(h verify.Hearing, _ *verify.Report) { h.Ballots[0].Name = "" },
		"equal reports":     func(_ verify.Hearing, r *verify.Report) { r.Headline = fmt.Sprint(calls.Add(1)) },
		"nobody examined": func(_ verify.Hearing, r *verify.Report) {
			if len(r.Confirmed) == 0 {
				r.Outcome = verify.Pass
			}
		},
		"order of the ballots": func(h verify.Hearing, r *verify.Report) {
			if len(h.Ballots[0].Findings) > 0 {
				r.Outcome = verify.Fail
			}
		},
	} {
		a := verify.AdjudicatorFunc(func(ctx context.Context, h verify.Hearing) (*verify.Report, error) {
			report, err := verify.Adjudicate(ctx, h)
			if err == nil {
				spoil(h, report)
			}
			return report, err
		})
		fails(t, func(t testing.TB) { verifytest.Adjudicator(t, a) }, want)
	}
	quitter := verify.AdjudicatorFunc(func(ctx context.Context, h verify.Hearing) (*verify.Report, error) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return verify.Adjudicate(ctx, h)
	})
	fails(t, func(t testing.TB) { verifytest.Adjudicator(t, quitter) }, "context has ended")
}

func TestBrokenRenderers(t *testing.T) {
	prints := func(text func(*verify.Report) string) verify.RendererFunc {
		return func(w io.Writer, r *verify.Report) error {
			_, err := io.WriteString(w, text(r))
			return err
		}
	}
	without := func(chars string) verify.RendererFunc {
		return prints(func(r *verify.Report) string {
			return strings.Join(strings.FieldsFunc(r.Headline, func(c rune) bool { return strings.ContainsRune(chars, c) }), "")
		})
	}
	const escapes = "\x1b\u009b\a\r"
	var calls atomic.Int64
	for want, r := range map[string]verify.Renderer{
		"a terminal escape": without(""),
		"a bidi override":   without(escapes),
		"a CI command":      without(escapes + "\u202e"),
		"a live tag":        render.Text{},
		"a link":            without(escapes + "\u202e#:<"),
		"a mention":         without(escapes + "\u202e#:<["),
		"as a pass":         prints(func(r *verify.Report) string { return fmt.Sprint(len(r.Confirmed), " defects") }),
		"equal output":      prints(func(*verify.Report) string { return fmt.Sprint(calls.Add(1)) }),
		"unchanged":         prints(func(r *verify.Report) string { slices.Reverse(r.Confirmed); return "" }),
		"it panicked":       prints(func(r *verify.Report) string { return r.Seats[0].Name }),
		"the writer's":      verify.RendererFunc(func(w io.Writer, r *verify.Report) error { fmt.Fprint(w, r.Outcome); return nil }),
	} {
		fails(t, func(t testing.TB) { verifytest.Renderer(t, r, &verifytest.RendererOptions{Markdown: true}) }, want)
	}
}

func TestBrokenSkeptics(t *testing.T) {
	shared := []string{"an attack"}
	var mu sync.Mutex
	var seen []string
	for want, s := range map[string]panel.SkepticFunc{
		"can be counted": fake.Says("Looks good to me.").Attack,
		"give up its reply": func(context.Context, panel.Assignment) (panel.Reply, error) {
			return panel.Reply{FailedAttacks: shared}, nil
		},
		"from another call": func(_ context.Context, a panel.Assignment) (panel.Reply, error) {
			mu.Lock()
			defer mu.Unlock()
			seen = append(seen, a.Subject.Files[0].Path)
			return panel.Reply{FailedAttacks: slices.Clone(seen)}, nil
		},
		"no trees": func(_ context.Context, a panel.Assignment) (panel.Reply, error) {
			_, err := fs.ReadFile(a.Trees.Head, "go.mod")
			return panel.Reply{FailedAttacks: []string{"read it"}}, err
		},
		"still at work": func(ctx context.Context, _ panel.Assignment) (panel.Reply, error) {
			if ctx.Err() != nil {
				<-t.Context().Done()
			}
			return panel.Reply{FailedAttacks: []string{"waited"}}, nil
		},
	} {
		fails(t, func(t testing.TB) {
			verifytest.Skeptic(t, s, &verifytest.SkepticOptions{HuntOnly: true, Grace: 50 * time.Millisecond})
		}, want)
	}
	mute := &fake.Skeptic{Script: []fake.Step{{Reply: &panel.Reply{}}}}
	fails(t, func(t testing.TB) { verifytest.Skeptic(t, mute, &verifytest.SkepticOptions{Witness: true}) }, "names no file")
}
