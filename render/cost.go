package render

import (
	"fmt"
	"slices"
	"time"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// seatsSection lists each seat with what it cost, referrals included.
func seatsSection(r *verify.Report, hide Hide) section {
	s := section{Title: "Seats", Head: []string{"seat", "status", "model", "time", "tokens", "cost", "remark"}}
	for _, b := range allBallots(r) {
		row := []cell{{Text: b.Name}, attendance(b), {b.Model, faint}}
		s.Rows = append(s.Rows, slices.Concat(row, hide.cells(b.Elapsed, b.Usage), texts(b.Error)))
	}
	if total := hide.cells(0, r.Usage()); len(s.Rows) > 1 && total[1].Text+total[2].Text != "" {
		s.Rows = append(s.Rows, slices.Concat([]cell{{"total", faint}, {}, {}}, total, []cell{{}}))
	}
	return s.withoutBlankColumns()
}

// allBallots returns the seats' ballots, and then those of the referrals, named as such.
func allBallots(r *verify.Report) []panel.Ballot {
	fresh := slice.FlatMap(r.Referrals, func(referral verify.Referral) []panel.Ballot { return referral.Ballots })
	for i := range fresh {
		fresh[i].Name += " (referral)"
	}
	return slices.Concat(r.Seats, fresh)
}

// cells returns the time, the tokens and the money. Those that are hidden or zero are blank.
func (h Hide) cells(elapsed time.Duration, u panel.Usage) []cell {
	cells := []cell{{Tone: faint}, {Tone: faint}, {Tone: faint}}
	if !h.Time {
		cells[0].Text = duration(elapsed)
	}
	if !h.Tokens && u.Tokens() > 0 {
		cells[1].Text = fmt.Sprintf("%s in, %s out", thousands(u.InputTokens), thousands(u.OutputTokens))
	}
	if !h.Cost {
		cells[2].Text = money(u)
	}
	return cells
}

func duration(d time.Duration) string {
	switch {
	case d < 50*time.Millisecond:
		return ""
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func thousands(n int64) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.2fM", float64(n)/1e6)
}

func money(u panel.Usage) string {
	amount := fmt.Sprintf("$%.2f", u.Cost)
	if u.Cost < 0.1 {
		amount = fmt.Sprintf("$%.4f", u.Cost)
	}
	switch {
	case u.Unpriced && u.Cost == 0:
		return "no price"
	case u.Unpriced:
		return "over " + amount
	case u.Cost == 0:
		return ""
	}
	return amount
}

func (s section) withoutBlankColumns() section {
	for i := len(s.Head) - 1; i >= 0; i-- {
		if slices.ContainsFunc(s.Rows, func(row []cell) bool { return row[i].Text != "" }) {
			continue
		}
		s.Head = slices.Delete(s.Head, i, i+1)
		for j, row := range s.Rows {
			s.Rows[j] = slices.Delete(row, i, i+1)
		}
	}
	return s
}
