package panel

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Lens gives a seat its angle of attack. It only adds to a prompt: the
// default to reject, the duty to report rather than edit, and the reply format
// are not its to change.
//
// Brief must be safe for concurrent use, must not change the subject, and must
// give equal briefs for equal subjects. The suite verifytest.Lens checks this.
type Lens interface {
	Brief(Subject) Brief
}

// LensFunc makes a function a [Lens].
type LensFunc func(Subject) Brief

// Brief calls f.
func (f LensFunc) Brief(s Subject) Brief { return f(s) }

// A Brief tells a seat where to press. It is itself a [Lens], for an angle that
// does not depend on the subject.
type Brief struct {
	Name  string `json:"name"`            // a short slug; the seat's default name
	Focus string `json:"focus"`           // instructions, in prose
	Style bool   `json:"style,omitempty"` // poor style counts as a defect
}

// Brief returns b.
func (b Brief) Brief(Subject) Brief { return b }

// An Angle is a built-in [Lens]. Its value is its name.
type Angle string

// The built-in lenses.
const (
	General         Angle = "general"
	Correctness     Angle = "correctness"
	Concurrency     Angle = "concurrency"
	FailurePaths    Angle = "failure-paths"
	Repro           Angle = "repro" // does the fix fix it?
	Regression      Angle = "regression"
	Security        Angle = "security"
	DoesItReproduce Angle = "does-it-reproduce" // for numbers in a report
	ClaimAudit      Angle = "claim-audit"       // for statements of fact
	Plan            Angle = "plan"              // for work not yet done

	// The critics' lenses, with Security. Domain applies the project's own rules.
	Code       Angle = "code"
	Domain     Angle = "domain"
	Financial  Angle = "financial"
	Healthcare Angle = "healthcare"
	Legal      Angle = "legal"
)

// Brief returns the angle's instructions.
func (a Angle) Brief(Subject) Brief {
	return Brief{Name: string(a), Focus: strings.Join(strings.Fields(focus[a]), " "), Style: a == Code}
}

// UnmarshalText reads the name of a built-in lens, in any letter case.
func (a *Angle) UnmarshalText(text []byte) error {
	named := Angle(strings.ToLower(string(text)))
	if focus[named] == "" {
		return fmt.Errorf("unknown lens %q: use one of %s", text, slices.Sorted(maps.Keys(focus)))
	}
	*a = named
	return nil
}

var focus = map[Angle]string{
	General: `
		Press wherever the change is weakest. Start with the lines on which the most depends, and follow them into
		their callers and callees.`,
	Correctness: `
		Find an input for which the code gives a wrong answer. Work through real values by hand: none, one, the
		boundary and one past it, negative, duplicate, huge, not ASCII. Hold each name, comment and message
		against what the code does.`,
	Concurrency: `
		Find an interleaving that breaks it. List the state that more than one thread can reach, and what guards
		each piece. Look for a gap between check and use, a lock dropped early or taken in two orders, a send or
		close that races, a wait that nothing ends, and work that outlives its caller. Spell out the schedule step
		by step.`,
	FailurePaths: `
		Make each call fail in turn: an error, a short read or write, a time-out, a cancellation, a crash between
		two steps. Ask what is left half done, leaked or locked, whether a retry is safe, and whether the caller
		hears of success.`,
	Repro: `
		Test the fix against the failure that it is meant to cure. Establish that the failure occurs on the base
		and not on the head; a test that passes on both shows nothing. Then vary the case with ill will, to find
		the sibling that still fails.`,
	Regression: `
		Find what worked before and no longer does. Read the removed lines as closely as the added ones. Visit
		every caller of what changed, and think of stored data, defaults and output that others parse. Distrust
		any test that was deleted, skipped or edited to match.`,
	Security: `
		Follow untrusted input from where it enters to where it acts: queries, commands, paths, templates,
		requests, decoders, allocations. Look for a missing or late check of identity or rights, secrets in logs
		or errors, weak randomness or cryptography, and checks that fail open. Say who the attacker is, and what
		they gain.`,
	DoesItReproduce: `
		Trust no reported number. Derive each again from the raw inputs, by your own route. Look for rows dropped
		or counted twice, a wrong denominator, unit or period, a join that multiplies, and a conclusion that the
		data does not carry.`,
	ClaimAudit: `
		Take each statement of fact back to its primary source: the code, the data or the document itself, never a
		summary of it. Report what the source contradicts, what it supports only in part, and what has no source
		at all.`,
	Plan: `
		Assume that this plan was followed and failed, and find out why: a false belief about the present code, a
		step missing or out of order, no way back, a part of the request left out, or a criterion that broken work
		could meet.`,
	Code: `
		Judge this as the engineer who must maintain it. Beyond outright defects, object to errors left unhandled,
		behaviour without a test, needless complexity or duplication, avoidable cost, and breaches of the
		project's conventions.`,
	Domain: `
		Hold the change against each of the project's rules and business invariants. Cite the rule that is broken,
		and give a case in which the code breaks it.`,
	Financial: `
		Follow the money. Look for binary floating point, rounding in the wrong place or direction, mixed
		currencies or units, a retry that pays twice, a transfer that can stop half way, books that do not
		balance, and a movement with no record. Apply the project's own rules too.`,
	Healthcare: `
		Put the patient first. Look for health data that reaches a log, a third party or a user with no need of
		it, access that leaves no record, consent not checked, records of two people mixed, and a wrong dose, unit
		or time. Apply the project's own rules too.`,
	Legal: `
		Look for personal data gathered, kept or shared without ground or consent, deletion that leaves copies,
		breaches of retention or of a legal hold, records that can be altered without trace, and licence terms not
		met. Apply the project's own rules too.`,
}
