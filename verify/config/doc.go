// Package config turns a project's settings into a verifier.
//
// [Run] is the whole of it for most callers: it reviews a change under the
// settings of its base, so that a change cannot weaken its own review. With no
// settings at all, the Go toolchain takes the seats.
//
// A [Runner] is all that the command does for a review or a probe: it lets flags
// override the files, and saves the result. [Load], [Config.Apply] and
// [Config.Verifier] are its steps, and a [Config] can as well be written as a literal.
//
// A [Registry] lets settings name the caller's own kinds of seat, lenses and rules.
//
// # Files
//
// The settings are in .crossexam.yaml, and then in the front matter of
// .claude/code-coherence.local.md, whose body is the project's domain rules. A
// key that is unknown is an error, with its line and the nearest known key.
// docs/configuration.md lists the keys.
//
// Settings name commands to run and servers to send code to. Trust a base as
// you would trust its Makefile.
package config
