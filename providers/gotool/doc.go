// Package gotool seats the Go toolchain as witnesses, so that a review needs
// no model and no key.
//
// # The default panel
//
// [Panel] has three seats, each also available alone:
//
//   - [Tests] runs the tests that the change can affect. It also runs the
//     base's tests against the new code, so deleting a failing test hides nothing.
//   - [Vet] reports what go vet newly says. It also checks changed files that
//     are meant for another platform or build tag.
//   - [Stubs] finds new functions that do nothing or that nothing calls, and
//     changed ones whose tests would not notice if they were emptied.
//
// Each finding names one of [Rules]. What the base already showed is not held
// against the change. A witness reports facts, and does not judge logic: add
// voting seats with [panel.Panel.With] for that.
//
// # What a witness vouches for
//
// A witness lists as examined only the changed files that it built or checked.
// If it cannot tell, as when neither side builds, it is absent, and the run
// does not pass.
//
// # Trust
//
// Tests are code from the change. They run in a private copy of the tree,
// without the model vendors' keys, but otherwise with the caller's rights. Set
// [Options.Sandbox] for a change that you would not run yourself.
package gotool
