// Package probe checks a contract against a tree of source code, with no model.
//
// A green test is not a met criterion: the function may be a stub, or nothing
// may call it. So [Run] takes each criterion through four levels, and stops at
// the first that does not pass:
//
//   - Exists: the files are there, and the parser finds the symbols in them.
//   - Substantive: the real symbols run on the contract's inputs, give the
//     wanted results and effects, reach their coverage floor and are no stubs.
//   - Wired: a path of calls leads to them from the entry point.
//   - Functional: the tests run, and those that are named pass.
//
// The contract's invariants are checked on every run, whatever became of the
// criteria. What cannot be checked is [Unknown], which is never a pass.
//
// # What a probe touches
//
// A probe needs no git, and writes nothing in the directories that it is given:
// it builds and runs code in a private copy. That code, and every command in
// the contract, runs with the caller's rights, less the model vendors' keys.
// Probe only what you would run "go test" on.
package probe
