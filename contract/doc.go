// Package contract holds acceptance criteria as data.
//
// A [Contract] is declared before the work starts. Write it as a Go literal,
// start from a [Template], or read it from JSON, YAML or the front matter of a
// Markdown file with [Load] or [Parse].
//
// # Validation
//
// [Contract.Validate] refuses a contract that cannot mean what its author
// intended; Load and Parse do the same, and give the line of each problem.
// [Contract.ValidateNegotiated] is the higher bar for criteria that a model
// proposed: enough of them, none vague, and failure considered.
//
// # Deciding
//
// There are two ways to hold work to a contract. Evaluators can score each
// criterion, and [Contract.Grade] compares their scores with the thresholds.
// And a criterion with the four slots [Exists], [Substantive], [Wired] and
// [Functional] can be checked with no model at all, by package probe.
package contract
