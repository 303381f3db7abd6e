package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
	"github.com/crossexam/crossexam/verify/config"
)

const auditArgs = "show ID | search [TEXT] | independence | escaped ID TEXT | error-rate | verify"

// An auditor answers one question about the trail. A damaged trail is an error
// that comes after the answer from its sound records.
type auditor struct {
	*invocation
	trail  audit.Trail
	query  audit.Query
	format string
}

func runAudit(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	a := &auditor{invocation: inv}
	inv.StringVar(&a.format, "format", "text", "print as `NAME`: text or json; show takes any format of a report")
	inv.StringVar(&a.query.Seat, "seat", "", "search for reviews that had the seat `NAME`")
	inv.StringVar((*string)(&a.query.Outcome), "outcome", "",
		"search for reviews that ended in `OUTCOME`: pass, fail or escalate")
	inv.StringVar(&a.query.File, "file", "",
		"search for changes to `PATH`, or to a glob; with escaped, where the defect was")
	inv.Func("since", "search from `DATE`, such as 2026-01-31", dateFlag(&a.query.Since, 0))
	inv.Func("until", "search up to and including `DATE`", dateFlag(&a.query.Until, 24*time.Hour))
	args, err := inv.parse(1, 3)
	if err != nil {
		return "", err
	}
	if args[0] != "show" && a.format != "text" && a.format != "json" {
		return "", fmt.Errorf("unknown format %q: use text or json", a.format)
	}
	a.trail = audit.In(ctx, inv.dir)
	switch verb, n := args[0], len(args)-1; {
	case verb == "show" && n == 1:
		return verify.Pass, a.show(args[1])
	case verb == "search" && n <= 1:
		a.query.Text = strings.Join(args[1:], "")
		return verify.Pass, a.search()
	case verb == "independence" && n == 0:
		return verify.Pass, a.independence()
	case verb == "escaped" && n == 2:
		return verify.Pass, a.escaped(ctx, args[1], args[2])
	case verb == "error-rate" && n == 0:
		return a.errorRate()
	case verb == "verify" && n == 0:
		return verify.Pass, a.verify()
	}
	return "", errors.New("usage: " + inv.synopsis)
}

// dateFlag reads a time, or a day in UTC, to which it adds span.
func dateFlag(into *time.Time, span time.Duration) func(string) error {
	return func(text string) (err error) {
		if day, err := time.Parse(time.DateOnly, text); err == nil {
			*into = day.Add(span)
		} else if *into, err = time.Parse(time.RFC3339, text); err != nil {
			return errors.New("want a date such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z")
		}
		return nil
	}
}

// print writes value as JSON, or else what text writes, with its tabs aligned.
func (a *auditor) print(value any, text func(io.Writer)) error {
	if a.format == "json" {
		return a.printJSON(value)
	}
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	text(w)
	return w.Flush()
}

func (a *auditor) show(id string) error {
	record, damage := a.trail.Show(id)
	if record.Hash == "" {
		return damage
	}
	if record.Report == nil || a.format == "json" {
		return errors.Join(damage, a.print(record, func(w io.Writer) {
			fmt.Fprintln(w, record)
			if s := record.Step; s != nil {
				fmt.Fprintln(w, render.Inert(fmt.Sprintf("base %s, %v, %d tokens\nfiles: %s\n%s",
					s.Base, s.Elapsed.Round(time.Millisecond), s.Usage.Tokens(),
					strings.Join(s.Files, ", "), s.Account)))
			}
		}))
	}
	renderer, err := render.Named(a.format, nil)
	if err != nil {
		return err
	}
	if a.format == "text" {
		fmt.Fprintf(a.stdout, "%s\n\n", record)
		renderer = render.Text{Detailed: true, Color: render.WantsColor(a.stdout)}
	}
	return errors.Join(damage, renderer.Render(a.stdout, record.Report))
}

func (a *auditor) search() error {
	found, err := a.trail.Search(a.query)
	if len(found) == 0 && err == nil {
		a.say("No record matches.")
	}
	return errors.Join(err, a.print(append([]audit.Record{}, found...), func(w io.Writer) {
		for _, record := range found {
			fmt.Fprintln(w, record)
		}
	}))
}

func (a *auditor) independence() error {
	in, err := a.trail.Independence()
	return errors.Join(err, a.print(in, func(w io.Writer) {
		fmt.Fprintf(w, "Defects that a seat raised, or that escaped: %d\n\nseat\tasked\tcaught\talone\n", in.Defects)
		for _, c := range in.Seats {
			fmt.Fprintf(w, "%s\t%d\t%d\t%d\n", render.InertLine(c.Seat), c.Asked, c.Caught, c.Alone)
		}
		fmt.Fprint(w, "\npair\tboth\tfirst only\tsecond only\tneither\tshared catches\tshared misses\n")
		for _, o := range in.Pairs {
			fmt.Fprintf(w, "%s\t%d\t%d\t%d\t%d\t%.0f%%\t%.0f%%\n", render.InertLine(o.A+", "+o.B),
				o.Both, o.OnlyA, o.OnlyB, o.Neither, 100*o.SharedCatches(), 100*o.SharedMisses())
		}
	}))
}

func (a *auditor) escaped(ctx context.Context, id, description string) error {
	record, err := a.trail.AddEscape(ctx, audit.Escape{Run: id, Description: description, File: a.query.File})
	if err != nil {
		return err
	}
	return a.print(record, func(w io.Writer) { fmt.Fprintln(w, record) })
}

// errorRate fails if the rate is over the acceptable one.
func (a *auditor) errorRate() (verify.Outcome, error) {
	conf, err := config.Load(os.DirFS(a.trail.Root))
	if err != nil {
		return "", err
	}
	rate, err := a.trail.ErrorRate()
	outcome, target := verify.Pass, conf.AcceptableErrorRate
	if target != nil && rate.Rate > *target {
		outcome = verify.Fail
	}
	return outcome, errors.Join(err, a.print(struct {
		audit.ErrorRate
		Acceptable *float64 `json:"acceptable"`
	}{rate, target}, func(w io.Writer) {
		fmt.Fprintf(w, "A defect escaped %d of %d passes: %.1f%%.\n", rate.Escaped, rate.Passes, 100*rate.Rate)
		if target != nil {
			fmt.Fprintf(w, "The acceptable rate is %.1f%%: %s.\n", 100**target, outcome)
		}
	}))
}

func (a *auditor) verify() error {
	n, head, err := a.trail.Verify()
	return errors.Join(err, a.print(struct {
		Records int    `json:"records"`
		Head    string `json:"head"`
		Intact  bool   `json:"intact"`
	}{n, head, err == nil}, func(w io.Writer) { fmt.Fprintf(w, "Sound records: %d\nLatest hash: %s\n", n, head) }))
}
