// Package loop gets defects mended: an author builds, fresh seats attack the
// whole change, and the author tries again with what failed.
//
// # Running a loop
//
// Fill in a [Loop] with a preset, an [Author] and a verifier, and call
// [Loop.Run]. The result is the last round's report, with the loop's summary in
// it. To go a round at a time, use [Loop.Open].
//
//	negotiate → review the plan → approve → build → attack ─▶ pass
//	                                          ▲───────┘ ────▶ end of the budget
//
// A contract that the caller gives skips the first two steps. There is one
// engine, and [Scored], [Reverify] and [Critics] are values of [Preset] for it.
//
// # Roles
//
// A function, a command or a model can take each role: see [AuthorFunc],
// [CommandAuthor] and [ModelAuthor], and the like for a [Planner]. The judges are
// the seats of any verify.Verifier.
//
// # Resuming
//
// State is saved after each step. Running the same Loop again goes on where it
// stood, and gives the report of one that has ended. A second process gets [ErrRunning].
//
// # The author is no judge
//
// Nothing that the author says reaches a seat. On approval the base, the contract
// and the protected files are fixed, and an edit to them or to the loop's state
// fails the round, also where the process was killed in between.
//
// That guards against an author that takes a short cut. It is no sandbox: an
// author with the caller's rights could forge the whole state, checksum included,
// and then kill the process, or replace a program that a seat runs. Run such an
// author as another user or in a container, with the StateDir out of its reach.
package loop
