// Package gotool seats the Go toolchain as witnesses, so that a review needs
// no model and no key.
//
// # The default panel
//
// [Panel] has these seats, each also available alone:
//
//   - [Tests] runs the tests that the change can affect, and keeps an account
//     of which ran what. It also runs the base's tests against the new code, so
//     deleting a failing test hides nothing.
//   - [Vet] reports what go vet newly says. It also checks the files for other
//     platforms and build tags that the change bears on.
//   - [Stubs] finds new functions that do nothing or that nothing calls, and
//     changed ones whose tests would not notice if they were emptied.
//   - [Differential] calls the base and the head with the same inputs, in a
//     sandbox, and shows where they differ.
//
// Each finding names one of [Rules]. What the base already showed is not held
// against the change. A witness reports facts, and does not judge logic: add
// voting seats with [panel.Panel.With] for that.
//
// # What a witness vouches for
//
// A witness lists as examined only the changed files that it built or checked.
// If it cannot tell, as when neither side builds, it is absent, and the run
// does not pass. Nor does it where the only tests of changed code cannot finish.
//
// # Trust
//
// Tests are code from the change. They run in a private copy of the tree,
// without the model vendors' keys, but otherwise with the caller's rights. Set
// [Options.Sandbox] for a change that you would not run yourself.
package gotool
