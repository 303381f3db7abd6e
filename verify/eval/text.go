package eval

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/render"
)

// WriteText writes the result for people: the cases that need a look, the totals,
// the settings that differ from those in force in one way, and the choice.
func (r *Result) WriteText(w io.Writer) error {
	var text strings.Builder
	r.writeCases(&text)
	fmt.Fprintf(&text, "Bugs caught: %d of %d, and %d more located. Regressions caught: %d of %d.\n",
		r.Caught, r.Bugs, r.Located, r.RegressionsCaught, r.Regressions)
	fmt.Fprintf(&text, "Ordinary commits blocked: %d of %d. Cases skipped: %d.\n",
		r.OrdinaryBlocked, r.Ordinary, r.Skipped)
	if r.Partial {
		text.WriteString("The run stopped early. Run it again to take up the cases that are left.\n")
	}
	if len(r.Settings) > 0 {
		r.writeSettings(&text)
	}
	text.WriteString("\n" + r.advice() + "\n")
	_, err := io.WriteString(w, text.String())
	return err
}

func (r *Result) writeCases(text *strings.Builder) {
	for _, c := range r.Cases {
		if c.Status != Passed && c.Status != Missed && c.Skip != NotReached {
			fmt.Fprintf(text, "%-8s %s\n", c.Status, render.InertLine(fmt.Sprintf("%v: %.300s", c.Case, c.Reason)))
		}
		if len(c.Absent) > 0 {
			seats := strings.Join(c.Absent, ", ")
			fmt.Fprintf(text, "absent   %s\n", render.InertLine(fmt.Sprintf("%v: no answer from %s", c.Case, seats)))
		}
	}
	if text.Len() > 0 {
		text.WriteString("\n")
	}
}

func (r *Result) writeSettings(text *strings.Builder) {
	table := tabwriter.NewWriter(text, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\nsetting\tbugs caught\tbugs blocked\tordinary blocked\tcost")
	own := r.Settings[0].Setting
	for _, row := range r.Settings {
		sameThresholds := row.FailOn == own.FailOn && row.FailOnByOrigin == own.FailOnByOrigin
		differsTwice := row.Policy != own.Policy && !sameThresholds
		if differsTwice && (r.Choice == nil || *r.Choice != row.Setting) {
			continue
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", render.InertLine(row.String()),
			rate(row.Caught, row.Bugs, row.CaughtRate),
			rate(row.BugsBlocked, row.Bugs, row.BugsBlockedRate),
			rate(row.OrdinaryBlocked, row.Ordinary, row.OrdinaryBlockedRate),
			cost(row.Usage))
	}
	_ = table.Flush() // a builder takes every write
	text.WriteString("The first row is the settings in force. In brackets: where the true rate lies, at 95%.\n")
}

func rate(hits, trials int, interval Interval) string {
	if trials == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d (%.0f-%.0f%%)", hits, trials, 100*interval.Low, 100*interval.High)
}

func cost(u panel.Usage) string {
	if u.Unpriced || u.Cost == 0 && u.Tokens() > 0 {
		return fmt.Sprintf("%d tokens", u.Tokens())
	}
	return fmt.Sprintf("$%.2f", u.Cost)
}

func (r *Result) advice() string {
	if r.Choice == nil {
		return "To choose settings, score both bugs and ordinary commits."
	}
	if unheard := slice.Filter(r.Cases, func(c Scored) bool { return len(c.Absent) > 0 }); len(unheard) > 0 {
		return fmt.Sprintf("A seat gave no answer on %d of the cases, and that alone can block one. "+
			"Run this again, which asks only about those, before you choose settings.", len(unheard))
	}
	choice := render.InertLine(r.Choice.String())
	if *r.Choice == r.Settings[0].Setting {
		return "No other setting does better on these cases. Keep: " + choice
	}
	return "This does best on these cases; where the intervals overlap, that may be chance. Choose: " + choice
}
