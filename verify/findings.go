package verify

import (
	"cmp"
	"slices"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// findings counts the voters' findings, and their rulings on candidates.
func (c *adjudication) findings() {
	var questions []*question
	byID := map[string]*question{}
	for _, candidate := range c.Task.Candidates {
		byID[candidate.ID] = &question{candidate: &candidate}
		questions = append(questions, byID[candidate.ID])
	}
	answers, others := c.sortInto(questions, byID, c.findingsOf(c.voters, false))
	for q, said := range answers {
		q.said = said
	}
	questions = append(questions, others...)

	ids := referralIDs(questions)
	for _, referral := range c.Referrals {
		questions = append(questions, c.rehear(questions, ids, referral)...)
	}

	var short []panel.Finding
	for _, q := range questions {
		if e, refer := c.rule(q); refer {
			short = append(short, panel.Finding{
				ID: ids[q], Title: cmp.Or(e.Title, e.Attack), Severity: e.Severity,
				File: e.File, Line: e.Line, Location: e.Location, Quote: e.Quote,
			})
		}
	}
	slices.SortStableFunc(short, gravestFirst)
	c.ruleOnIntents()
	c.refer(panel.Check(append(short, c.intentCandidates()...)...))
}

// sortInto finds the question that each statement answers: by id, or else by
// likeness, since a seat may rule in its own words. The statements that answer
// none are grouped into new questions.
func (c *adjudication) sortInto(
	known []*question, byID map[string]*question, all []statement,
) (answers map[*question][]statement, others []*question) {
	answers = map[*question][]statement{}
	anchors := map[string]*question{}
	var loose []statement
	for _, s := range all {
		if q := byID[s.ID]; q != nil {
			answers[q] = append(answers[q], s)
		} else {
			loose = append(loose, s)
		}
	}
	for _, q := range known {
		anchor := statement{Finding: q.lead()} // of no seat
		anchors[anchor.identity().Key()] = q
		loose = append(loose, anchor)
	}
	for _, group := range c.group(loose) {
		said := slice.Filter(group, func(s statement) bool { return s.seat != "" })
		if i := slices.IndexFunc(group, func(s statement) bool { return s.seat == "" }); i >= 0 {
			q := anchors[group[i].identity().Key()]
			answers[q] = append(answers[q], said...)
		} else {
			others = append(others, &question{said: said})
		}
	}
	return answers, others
}

// referralIDs names each question as it would be put to fresh seats. The names
// depend on the first ballots alone, so a second adjudication finds them again.
func referralIDs(questions []*question) map[*question]string {
	ids, taken := map[*question]string{}, unique.Names{}
	for _, q := range questions {
		ids[q] = taken.Take(cmp.Or(q.lead().ID, "finding"))
	}
	return ids
}

// rehear applies a referral's ballots, and returns what they newly raised.
func (c *adjudication) rehear(questions []*question, ids map[*question]string, referral Referral) []*question {
	referred := map[string]*question{}
	for _, q := range questions {
		if slices.ContainsFunc(referral.Task.Candidates, func(f panel.Finding) bool { return f.ID == ids[q] }) {
			referred[ids[q]] = q
		}
	}
	// An answer on a witness's note is ruled on apart. One on what nobody here raised, as when
	// ballots are counted again without a seat, is not the answering seat's own finding.
	said := slices.DeleteFunc(c.findingsOf(referral.Ballots, true), func(s statement) bool {
		wasAsked := slices.ContainsFunc(referral.Task.Candidates, func(f panel.Finding) bool { return f.ID == s.ID })
		return wasAsked && referred[s.ID] == nil
	})
	answers, others := c.sortInto(questions, referred, said)
	for q, fresh := range answers {
		if referred[ids[q]] != nil {
			q.rehear(fresh)
		} else {
			q.said = append(q.said, fresh...)
		}
	}
	return others
}

// rule lists a question where it belongs, and says whether to refer it.
func (c *adjudication) rule(q *question) (e Entry, refer bool) {
	q.seat(c.voters)
	e = c.entry(q)
	d := q.decide(c.Policy)
	guessed := slices.ContainsFunc(q.said, func(s statement) bool { return s.alleges() && s.Guess })
	unraised := d.Result == quorum.Rejected && e.Votes == 0 && !guessed
	if !unraised && c.waive(e, c.waiversFor(e.Finding)[0]) {
		return e, false
	}
	e.explain(&e.Finding, ByVotes, d.Why, q.plain(c.Policy, d))
	switch {
	case unraised:
		c.report.Dismissed = append(c.report.Dismissed, e)
	case d.Result == quorum.Sustained:
		c.confirm(e)
		if least := c.failOn(e); e.Severity < least && q.couldReach(least) {
			c.object(Cause{Kind: SeverityOpen, ID: e.ID, Fingerprint: e.Fingerprint, Severity: least})
		}
	default:
		e.Undecided = d.Result != quorum.Rejected
		c.report.Unconfirmed = append(c.report.Unconfirmed, e)
		if e.Undecided && q.worst() >= c.failOn(e) {
			c.object(e.cause(FindingUndecided, d.Why))
		}
		refer = q.split(d) || c.Terms.CrossExamine && e.Votes > 0
	}
	return e, refer
}

// entry merges a question into an entry, calibrated and fingerprinted.
func (c *adjudication) entry(q *question) Entry {
	e := Entry{
		Finding: q.lead(), Votes: len(q.levels(statement.accuses)), Sources: q.sources(),
		Grounds: Grounds{Voters: names(q.seats)},
	}
	e.Fingerprint = c.fingerprints.Take(identity(e.Finding, "").Fingerprint())
	e.ID = cmp.Or(e.ID, e.Fingerprint)
	for _, s := range slice.Filter(q.said, statement.accuses) {
		e.Promised = e.Promised || s.Promised
		e.Patch = cmp.Or(e.Patch, s.Patch)
	}
	c.calibrate(q, &e.Finding)
	if e.Origin == panel.OriginPreExisting { // a later push has another description
		e.Promised = c.claimsToMend(e.Finding)
	}
	return e
}

func (c *adjudication) confirm(e Entry) {
	e.Advice = e.Severity < c.failOn(e)
	c.report.Confirmed = append(c.report.Confirmed, e)
	if !e.Advice {
		c.object(e.confirmation())
	}
}

func list(to *[]Entry, e Entry, basis Basis, why string) {
	e.explain(&e.Finding, basis, why, false)
	*to = append(*to, e)
}

func joinNotes(notes ...string) string { return say.Join("; ", notes...) }
