package audit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// Independence says how far the seats catch, and miss, the same things.
//
// It counts each finding that a voter or critic raised and that was neither
// dismissed nor waived, each refuted claim, and each escaped defect. A finding
// that recurs on one base counts once, as first seen. Witnesses are left out.
type Independence struct {
	Defects int              `json:"defects"`
	Seats   []Catch          `json:"seats"` // by name
	Pairs   []quorum.Overlap `json:"pairs"`
}

// A Catch is one seat's share of the defects.
type Catch struct {
	Seat   string `json:"seat"`
	Asked  int    `json:"asked"` // defects in changes that it examined
	Caught int    `json:"caught"`
	Alone  int    `json:"alone"` // caught by no other seat; a false alarm can be among these
}

// Independence compares the seats over the whole trail. Seats are known by name.
func (t Trail) Independence() (Independence, error) {
	var defects []map[string]quorum.Answer
	seen := map[[2]string]bool{}
	passed := map[string][]panel.Ballot{}
	add := func(r *verify.Report, key, file string, sources []verify.Source) {
		answers := answersOn(r.Seats, file, sources)
		if !seen[[2]string{r.Base, key}] && catchers(answers) > 0 {
			seen[[2]string{r.Base, key}] = true
			defects = append(defects, answers)
		}
	}
	err := t.scan(func(r Record) {
		switch {
		case r.Escape != nil:
			defects = append(defects, answersOn(passed[r.Escape.Run], r.Escape.File, nil))
		case r.Report != nil:
			for _, e := range slices.Concat(r.Report.Confirmed, r.Report.Unconfirmed) {
				add(r.Report, e.Fingerprint, e.File, e.Sources)
			}
			for _, c := range slices.Concat(r.Report.FailedClaims, r.Report.UndecidedClaims, r.Report.HeldClaims) {
				add(r.Report, c.Claim, "", c.Sources)
			}
			if r.Report.Outcome == verify.Pass {
				passed[r.Hash] = slice.Map(r.Report.Seats, func(b panel.Ballot) panel.Ballot {
					return panel.Ballot{Seat: b.Seat, Status: b.Status}
				})
			}
		}
	})
	return Independence{len(defects), catches(defects), append([]quorum.Overlap{}, quorum.Overlaps(defects)...)}, err
}

// answersOn returns what each seat that could have seen a defect said at first sight.
func answersOn(ballots []panel.Ballot, file string, sources []verify.Source) map[string]quorum.Answer {
	answers := map[string]quorum.Answer{}
	for _, b := range ballots {
		raised := func(s verify.Source) bool {
			return s.Seat == b.Name && s.Vote == quorum.Defect && s.Void == "" && !s.Referred
		}
		switch {
		case b.Witness:
		case slices.ContainsFunc(sources, raised):
			answers[b.Name] = quorum.Defect
		case b.Status == panel.Answered && (file == "" || b.Covers(file)):
			answers[b.Name] = quorum.Silent
		}
	}
	return answers
}

func catchers(answers map[string]quorum.Answer) int {
	return slice.Count(slices.Collect(maps.Values(answers)), func(a quorum.Answer) bool { return a == quorum.Defect })
}

func catches(defects []map[string]quorum.Answer) []Catch {
	bySeat := map[string]Catch{}
	for _, answers := range defects {
		for seat, answer := range answers {
			c := bySeat[seat]
			c.Seat, c.Asked = seat, c.Asked+1
			if answer == quorum.Defect {
				c.Caught++
				if catchers(answers) == 1 {
					c.Alone++
				}
			}
			bySeat[seat] = c
		}
	}
	list := slices.AppendSeq([]Catch{}, maps.Values(bySeat))
	slices.SortFunc(list, func(a, b Catch) int { return cmp.Compare(a.Seat, b.Seat) })
	return list
}

// An ErrorRate says how often a pass was wrong, as far as users have said so.
type ErrorRate struct {
	Passes  int     `json:"passes"`
	Escaped int     `json:"escaped"` // passes with at least one escaped defect
	Rate    float64 `json:"rate"`    // Escaped over Passes; zero with no pass
}

// ErrorRate counts the reviews that passed, and those of them that a defect escaped.
func (t Trail) ErrorRate() (ErrorRate, error) {
	var rate ErrorRate
	unblemished := map[string]bool{}
	err := t.scan(func(r Record) {
		if r.Report.Err() == nil {
			unblemished[r.Hash] = true
			rate.Passes++
		} else if r.Escape != nil && unblemished[r.Escape.Run] {
			unblemished[r.Escape.Run] = false
			rate.Escaped++
		}
	})
	rate.Rate = float64(rate.Escaped) / float64(max(rate.Passes, 1))
	return rate, err
}
