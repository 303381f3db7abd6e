// Package verify is the front door: it takes a change through a panel of
// skeptics, checks their evidence, and counts their votes.
//
// # Running a review
//
// Give a [Verifier] a panel, call [Verifier.Run], and act on [Report.Err], which
// is nil only for a pass. The seats come from the providers packages: gotool
// needs no key, and fake needs not even git, with [SnapshotOf].
//
// An outcome is [Pass], [Fail] or [Escalate]. The third is what keeps the first
// honest: where seats were absent, source went unexamined, or the votes leave a
// question open, the review neither passes nor fails.
//
// # The stages
//
// Run is a pipeline, and each stage can be called alone:
//
//	Open           Request  → Snapshot   read the change from git
//	Panel.Convene  Snapshot → Ballots    seats attack it, in isolation
//	Verifier.Hear  Ballots  → Hearing    ground findings, run their tests
//	Adjudicate     Hearing  → Report     merge, count, calibrate
//	Render         Report   → bytes      see package render
//
// Data moves one way, with one exception: a report may ask for referrals, which
// [Verifier.Review] puts to fresh seats once before it adjudicates again.
// Subjects, ballots and reports survive a round trip through JSON, so the stages
// can run in different jobs.
//
// # Reading a report
//
// What was decided is in typed fields, and sentences are made from them:
// [Report.Causes] says why a review is no pass, and an entry's [Grounds] why it
// is in its list. Package history follows defects from one report to the next.
//
// # Evidence
//
// A finding counts only if its place is in the tree; a wrong line is corrected
// by its quote or symbol. With a [Reproducer], such as [Sandbox], a seat's
// failing test is run before it is believed.
//
// # Extending
//
// Each part is a small interface: [Skeptic], [Lens], quorum.Policy,
// [Reproducer], [Adjudicator] and [Renderer]. Package verifytest has
// conformance suites for them.
package verify
