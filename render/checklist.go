package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// A history is what a round knows of those before it.
type history struct {
	round    int      // this one; zero for a document that is not saved
	previous int      // the last that has a record
	open     []defect // as of that round
	err      error    // why its record could not be read
}

// A defect is a confirmed finding or a failed claim, as later rounds need it.
type defect struct {
	verify.Entry
	Claim   string `json:"claim,omitempty"`
	Round   int    `json:"round"`
	Base    string `json:"base"`
	Changed bool   `json:"changed,omitempty"` // its file was part of the change
}

func defects(r *verify.Report, round int) (all []defect) {
	for _, c := range r.FailedClaims {
		all = append(all, defect{Entry: verify.Entry{Finding: c.Finding}, Claim: c.Claim, Round: round})
	}
	for _, e := range r.Confirmed {
		all = append(all, defect{
			Entry: e, Round: round, Base: r.Base, Changed: slices.Contains(r.Files, e.File),
		})
	}
	return all
}

// A fate is what became of an earlier defect. Its value is shown in the checklist.
type fate string

const (
	gone       fate = "gone"
	persists   fate = "still there"
	waived     fate = "waived"
	disputed   fate = "still reported, now unconfirmed"
	unexamined fate = "not examined in this round"
)

func (h history) checklist(r *verify.Report) string {
	var list []string
	add := func(box string, d defect, remark string) {
		what := "Fix " + code(d.ID) + ": " + prose(d.Title)
		if d.Claim != "" {
			what = "Make the claim hold: " + prose(d.Claim)
		}
		list = append(list, join(" ", "- "+box, mark(d.Severity.String()), what, remark))
	}
	for i, f := range h.fates(r) {
		remark := fmt.Sprintf("(from round %d: %s)", h.open[i].Round, f)
		if f == gone {
			add("[x]", h.open[i], remark)
		} else if f != persists {
			add("[ ]", h.open[i], remark)
		}
	}
	for _, d := range defects(r, h.round) {
		add("[ ]", d, "")
	}
	if r.Outcome != verify.Pass && r.Outcome != verify.Fail {
		list = append(list, "- [ ] Have a person decide what the review left open")
	}
	if h.err != nil {
		list = append(list, fmt.Sprintf("- [ ] Check the defects of round %d yourself; its record is unreadable: %s", h.previous, prose(h.err.Error())))
	}
	return strings.Join(list, "\n")
}

// unsettled returns the earlier defects that the next round has to account for.
func (h history) unsettled(r *verify.Report) (carried []defect) {
	for i, f := range h.fates(r) {
		if f == unexamined || f == disputed {
			carried = append(carried, h.open[i])
		}
	}
	return carried
}

// fates says what became of each open defect. It errs towards leaving one open.
func (h history) fates(r *verify.Report) []fate {
	again, fates := h.reportedAgain(r), make([]fate, len(h.open))
	for i, d := range h.open {
		isIt := func(c verify.Ruling) bool { return c.Claim == d.Claim }
		switch {
		case d.Claim != "" && slices.ContainsFunc(r.FailedClaims, isIt):
			fates[i] = persists
		case again[i] != "":
			fates[i] = again[i]
		case d.Claim != "" && slices.ContainsFunc(r.HeldClaims, isIt), d.Claim == "" && d.soughtIn(r):
			fates[i] = gone
		default:
			fates[i] = unexamined
		}
	}
	return fates
}

// A sighting is an earlier defect, by its index, or a finding of this round with its fate.
type sighting struct {
	verify.Entry
	index int
	fate  fate
}

// reportedAgain finds the earlier findings in r, also where they moved or were reworded.
func (h history) reportedAgain(r *verify.Report) map[int]fate {
	var all []sighting
	for i, d := range h.open {
		if d.Claim == "" {
			all = append(all, sighting{Entry: d.Entry, index: i})
		}
	}
	if len(all) == 0 {
		return nil
	}
	silenced := slices.DeleteFunc(slices.Clone(r.Dismissed), func(e verify.Entry) bool { return e.Votes == 0 })
	for f, list := range map[fate][]verify.Entry{persists: r.Confirmed, waived: r.Waived, disputed: slices.Concat(r.Unconfirmed, silenced)} {
		for _, e := range list {
			all = append(all, sighting{Entry: e, fate: f})
		}
	}
	byName := func(s sighting) string { return s.File + "\x00" + s.ID }
	byCode := func(s sighting) string { return s.Fingerprint + "\x00" + s.File }
	// A tool words like defects alike, and names each one reliably.
	inWords := slices.DeleteFunc(slices.Clone(all), func(s sighting) bool { return s.Rule != "" })
	again := map[int]fate{}
	for _, group := range slices.Concat(quorum.Dedup(all, byCode, nil), quorum.Dedup(inWords, byName, &quorum.DedupOptions[sighting]{Traits: sighting.traits})) {
		var now fate
		for _, s := range group {
			now = stronger(now, s.fate)
		}
		for _, s := range group {
			if s.fate == "" {
				again[s.index] = stronger(again[s.index], now)
			}
		}
	}
	return again
}

func stronger(a, b fate) fate {
	order := []fate{"", waived, disputed, persists}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

func (s sighting) traits() quorum.Traits {
	return quorum.Traits{ // no line, since a fix moves them
		Source: fmt.Sprint(s.fate == ""), Title: s.Title, Label: s.ID, File: s.File, Scope: s.Function,
		Text: join("\n", s.Attack, s.Evidence, s.Reasoning, s.Fix),
	}
}

// soughtIn reports whether r comes from a review that would have found d, were it still there.
func (d defect) soughtIn(r *verify.Report) bool {
	inView := slices.Contains(r.Files, d.File) || r.Base == d.Base && (r.Base != "" || !d.Changed)
	if !inView || slices.ContainsFunc(r.Unexamined, func(g panel.Gap) bool { return g.File == d.File }) {
		return false
	}
	ruledOn := slices.ContainsFunc(r.Dismissed, func(e verify.Entry) bool { return e.ID == d.ID && e.File == d.File })
	seats, answered := 0, 0
	for _, b := range r.Seats {
		raisedIt := slices.ContainsFunc(d.Sources, func(s verify.Source) bool { return s.Seat == b.Name && s.Vote == quorum.Defect })
		looked := b.Status == panel.Answered && !slices.ContainsFunc(b.Unexamined, func(g panel.Gap) bool { return g.File == d.File })
		switch {
		case raisedIt && !looked:
			return false
		case d.Witness && raisedIt:
			return true
		case d.Witness || b.Witness || !b.Covers(d.File) || b.Votes() && r.Task != "hunt" && !ruledOn:
		case looked:
			seats, answered = seats+1, answered+1
		default:
			seats++
		}
	}
	return 2*answered > seats
}
