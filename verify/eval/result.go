package eval

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// A Status is how a case scored.
type Status string

// The statuses: three for a bug, two for an ordinary commit, and one for either.
const (
	Caught  Status = "caught"  // a listed finding has a test that fails on the commit and passes on the fix
	Located Status = "located" // not caught, but a listed finding lies in the function that the fix mended
	Missed  Status = "missed"
	Passed  Status = "passed"
	Blocked Status = "blocked" // the review failed or escalated
	Skipped Status = "skipped"
)

// Scored is a case, and what came of it under the settings in force.
type Scored struct {
	Case
	Status Status `json:"status"`
	Reason string `json:"reason"`
	Skip   Skip   `json:"skip,omitempty"`

	Outcome  verify.Outcome `json:"outcome,omitempty"` // of its review
	Findings []Finding      `json:"findings,omitempty"`
	Absent   []string       `json:"absent,omitempty"` // seats that gave no answer; such a case is not kept
	Counts   []Count        `json:"counts,omitempty"` // under each setting, those in force first

	Usage   panel.Usage   `json:"usage,omitzero"`
	Elapsed time.Duration `json:"elapsed_ns,omitempty"`
	Kept    bool          `json:"kept,omitempty"` // an earlier run finished it
}

// A Count is how one case scores under one setting.
type Count struct {
	Setting
	Status  Status      `json:"status"`
	Blocked bool        `json:"blocked"`
	Usage   panel.Usage `json:"usage,omitzero"`
}

// A Result is what [Run] found. It is plain data, and much of its text is untrusted.
type Result struct {
	Totals      // under the settings in force
	Skipped int `json:"skipped"`

	// Partial says that some cases were not reached. Another run takes them up.
	Partial bool        `json:"partial"`
	Spent   panel.Usage `json:"spent"` // by this run, without the cases that were kept

	Settings []Row `json:"settings"` // those in force first

	// Choice is the setting that blocks the most bugs, of those whose OrdinaryBlockedRate
	// reaches down to one in twenty, or else that block the fewest. A tie goes to more bugs
	// caught, fewer ordinary commits blocked, the lower cost, and the earlier row.
	// It is nil unless both bugs and ordinary commits were scored.
	Choice *Setting `json:"choice"`

	Cases []Scored `json:"cases"`
}

// Totals count the cases that were scored.
type Totals struct {
	Bugs        int `json:"bugs"`
	Caught      int `json:"caught"`
	Located     int `json:"located"`      // and not caught
	BugsBlocked int `json:"bugs_blocked"` // for whatever reason

	Regressions       int `json:"regressions"` // among the bugs
	RegressionsCaught int `json:"regressions_caught"`

	Ordinary        int `json:"ordinary"`
	OrdinaryBlocked int `json:"ordinary_blocked"`

	Usage panel.Usage `json:"usage"`
}

// A Row is the totals under one setting.
type Row struct {
	Setting
	Totals

	CaughtRate          Interval `json:"caught_rate"`
	BugsBlockedRate     Interval `json:"bugs_blocked_rate"`
	OrdinaryBlockedRate Interval `json:"ordinary_blocked_rate"`
}

// An Interval holds a true rate, from 0 to 1, with a confidence of 95%. It is Wilson's score interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func wilson(hits, trials int) Interval {
	const z = 1.959964
	if trials == 0 {
		return Interval{0, 1}
	}
	k, n := float64(hits), float64(trials)
	centre := (k + z*z/2) / (n + z*z)
	margin := z * math.Sqrt(k*(n-k)/n+z*z/4) / (n + z*z)
	round := func(x float64) float64 { return math.Abs(math.Round(x*1e4) / 1e4) }
	return Interval{round(centre - margin), round(centre + margin)}
}

func summarize(cases []Scored, spent panel.Usage) *Result {
	r := &Result{Cases: cases, Spent: spent, Settings: []Row{}}
	var scored []Scored
	var settings []Setting
	for _, c := range cases {
		if c.Status == Skipped {
			r.Skipped++
			r.Partial = r.Partial || c.Skip == NotReached
			continue
		}
		scored = append(scored, c)
		for _, count := range c.Counts {
			if !slices.Contains(settings, count.Setting) {
				settings = append(settings, count.Setting)
			}
		}
	}
	for _, setting := range settings {
		r.Settings = append(r.Settings, total(scored, setting))
	}
	if len(r.Settings) > 0 {
		r.Totals = r.Settings[0].Totals
	}
	if r.Bugs > 0 && r.Ordinary > 0 {
		choice := slices.MinFunc(r.Settings, betterFirst)
		r.Choice = &choice.Setting
	}
	return r
}

func total(cases []Scored, setting Setting) Row {
	var t Totals
	for _, c := range cases {
		// A seat that did not sit on this case, as with autoVerify, changes nothing by leaving.
		i := slices.IndexFunc(c.Counts, func(count Count) bool { return count.Setting == setting })
		t.add(c.Kind, c.Counts[max(i, 0)])
	}
	return Row{
		Setting: setting, Totals: t,
		CaughtRate:          wilson(t.Caught, t.Bugs),
		BugsBlockedRate:     wilson(t.BugsBlocked, t.Bugs),
		OrdinaryBlockedRate: wilson(t.OrdinaryBlocked, t.Ordinary),
	}
}

func (t *Totals) add(kind Kind, c Count) {
	t.Usage = t.Usage.Add(c.Usage)
	if kind == Ordinary {
		t.Ordinary++
		t.OrdinaryBlocked += one(c.Blocked)
		return
	}
	t.Bugs++
	t.Caught += one(c.Status == Caught)
	t.Located += one(c.Status == Located)
	t.BugsBlocked += one(c.Blocked)
	if kind == Regression {
		t.Regressions++
		t.RegressionsCaught += one(c.Status == Caught)
	}
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// betterFirst orders rows as Result.Choice says.
func betterFirst(a, b Row) int {
	return cmp.Or(
		cmp.Compare(a.clearFalseAlarms(), b.clearFalseAlarms()),
		cmp.Compare(b.BugsBlocked, a.BugsBlocked),
		cmp.Compare(b.Caught, a.Caught),
		cmp.Compare(a.OrdinaryBlocked, b.OrdinaryBlocked),
		cmp.Compare(a.Usage.Cost, b.Usage.Cost),
		cmp.Compare(a.Usage.Tokens(), b.Usage.Tokens()),
	)
}

// clearFalseAlarms returns the ordinary commits blocked, or zero if their true
// rate may be tolerable: samples are small, and some ordinary commits have a bug too.
func (r Row) clearFalseAlarms() int {
	const tolerable = 1.0 / 20
	if r.OrdinaryBlockedRate.Low <= tolerable {
		return 0
	}
	return r.OrdinaryBlocked
}
