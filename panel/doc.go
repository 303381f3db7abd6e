// Package panel puts one task to isolated seats and collects their ballots.
// It counts nothing; package verify does that.
//
// # Seating a panel
//
// A [Seat] is a [Skeptic], which does the attacking, and a [Lens], which gives
// it an angle. [Of] seats one skeptic behind several lenses; a [Panel] literal
// mixes them freely and sets the limits. The [Task] is one of [Hunt], [Refute],
// [Check] and [Rate].
//
// # What the panel does for every skeptic
//
// Before a voting seat is asked, secrets in the subject are masked, data files
// are reduced to a sample, and a diff over the seat's budget is split into
// parts, all of which the seat must answer. Each call has a time limit and its
// own copy of the assignment. An answer that cannot be counted is asked for
// again. After an error, a panic or a time-out the seat is absent, and its
// [Ballot] says why.
//
// # Writing a skeptic
//
// Implement Attack, or wrap a function in [SkepticFunc]. To seat a language
// model, implement the smaller providers.Model instead, and get the prompts,
// the tools and the reading of replies with it.
package panel
