package verify

import (
	"regexp"
	"slices"

	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
)

// followUp gives each finding its fate, and holds the change to the earlier ones
// that still stand. It only ever adds to what is against a pass.
func (c *adjudication) followUp() {
	if c.Earlier == nil {
		return
	}
	r, earlier := c.report, slices.Clone(c.Earlier.Defects)
	seen := r.recognise(earlier)
	c.inheritFingerprints(earlier, seen)
	r.Retired = slices.Clone(c.Earlier.Retired)
	r.Followup = []Followup{}
	var standing []Entry
	for i, t := range earlier {
		if t.Witness && c.actionOn(t.Finding, ActionFail) != ActionFail {
			t.Test = "" // its rule fails nothing now
		}
		f := t.fateIn(r, seen[i])
		confirmed := seen[i].Entry != nil && seen[i].standing == isConfirmed
		switch {
		case f.Fate == FateFixed || f.Fate == FateWaived:
		case confirmed:
			c.strengthen(seen[i].Entry, t)
			f.Defect = r.defect(*seen[i].Entry)
		case c.waiversFor(t.Finding)[0] != nil:
			f = Followup{Defect: t.Defect, Fate: FateWaived, Why: "a waiver covers it"}
		case t.Test == panel.Reproduced:
			f.Defect = r.defect(c.reopen(seen[i].Entry, t))
			standing = append(standing, f.Entry)
		case t.leftUnchecked(f, r) && !t.Advice:
			c.object(t.cause(NotReexamined, f.Why))
		}
		r.Followup = append(r.Followup, f)
	}
	r.Followup = append(r.Followup, r.unrecognised(seen)...)
	for _, e := range standing {
		isIt := func(other Entry) bool { return other.Fingerprint == e.Fingerprint }
		r.Unconfirmed = slices.DeleteFunc(r.Unconfirmed, isIt)
		r.Dismissed = slices.DeleteFunc(r.Dismissed, isIt)
		if e.Undecided {
			r.Unconfirmed = append(r.Unconfirmed, e)
		} else {
			r.Confirmed = append(r.Confirmed, e)
		}
	}
}

// leftUnchecked reports whether this review ought to have settled t, and nothing did.
func (t Retest) leftUnchecked(f Followup, r *Report) bool {
	return t.Test == panel.Invalid || f.Fate == FateNotExamined && t.inViewOf(r)
}

// strengthen adds to an entry that is confirmed again what its earlier test shows.
func (c *adjudication) strengthen(e *Entry, t Retest) {
	if t.Test != panel.Reproduced {
		return
	}
	e.Promised = e.Promised || t.Promised
	if e.Proof != panel.Reproduced && !e.Witness {
		e.Repro, e.Proof = t.Repro, panel.Reproduced
		if e.Advice || t.Origin != panel.OriginPreExisting {
			e.Origin = t.Origin
		}
	}
	e.EarlierTests = t.failingBeside(e.Repro)
	blockedBefore := !t.Undecided && severity(t.Finding) >= c.failOn(t.Entry)
	if e.Advice && (blockedBefore || e.Severity >= c.failOn(*e)) {
		e.Advice = false
		e.Origin = t.Origin
		e.Severity = max(e.Severity, severity(t.Finding))
		c.object(e.confirmation())
	}
}

// reopen returns the entry for an earlier finding whose test still fails, though
// the seats no longer confirm it. reported is what some still say of it, or nil.
func (c *adjudication) reopen(reported *Entry, t Retest) Entry {
	e := t.Entry
	if reported != nil {
		e = *reported
		e.Repro, e.EarlierTests, e.Origin = t.Repro, t.EarlierTests, t.Origin
		e.Promised = e.Promised || t.Promised
		e.Undecided = t.Undecided
	}
	e.Severity = max(e.Severity, severity(t.Finding))
	e.Proof = panel.Reproduced
	e.Guess, e.Suspected, e.Cleared = false, false, false
	e.Note = t.Detail
	e.explain(&e.Finding, ByRerun, "an earlier review found it, and its test still fails", false)

	blocks := e.Severity >= c.failOn(e)
	e.Advice = !blocks && !e.Undecided
	if !blocks {
		return e
	}
	// What is added here stands at least as much in the way as what it replaces.
	c.causes = slices.DeleteFunc(c.causes, func(cause Cause) bool {
		return cause.Kind == FindingUndecided && cause.Fingerprint == e.Fingerprint
	})
	if e.Undecided {
		c.object(e.cause(FindingUndecided, "an earlier review left it open, and its test still fails"))
	} else {
		c.object(e.confirmation())
	}
	return e
}

var fingerprintPattern = regexp.MustCompile(`^[0-9a-f]{16}(-\d{1,9}){0,9}$`)

// inheritFingerprints gives each recognised entry the fingerprint that it had,
// and every other one that no earlier finding had.
func (c *adjudication) inheritFingerprints(earlier []Retest, seen map[int]sighting) {
	taken, inherited := unique.Names{}, map[*Entry]string{}
	for i := range earlier {
		t := &earlier[i]
		if !fingerprintPattern.MatchString(t.Fingerprint) {
			t.Fingerprint = identity(t.Finding, "").Fingerprint()
		}
		t.Fingerprint = taken.Take(t.Fingerprint)
		inherited[seen[i].Entry] = t.Fingerprint
	}
	for _, fingerprint := range c.Earlier.Retired {
		taken[fingerprint] = 1
	}
	r, renamed := c.report, map[string]string{"": ""}
	for _, entries := range [][]Entry{r.Confirmed, r.Unconfirmed, r.Dismissed, r.Waived} {
		for i, e := range entries {
			now, ok := inherited[&entries[i]]
			if !ok {
				now = taken.Take(e.Fingerprint)
			}
			renamed[e.Fingerprint] = now
			entries[i].Fingerprint = now
		}
	}
	for _, causes := range [][]Cause{c.causes, r.Causes} {
		for i, cause := range causes {
			causes[i].Fingerprint = renamed[cause.Fingerprint]
		}
	}
}
