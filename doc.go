// Package crossexam decides whether a code change does what it claims.
// Independent skeptics attack the change; code, never a model, checks their
// evidence, merges their findings and counts their votes.
//
// This package holds no code. Start at
// [github.com/crossexam/crossexam/verify], the front door. The others:
//
//   - panel puts a task to isolated seats and collects their ballots.
//   - quorum counts votes and groups duplicates.
//   - providers and its subpackages fill the seats: models, programs, the Go
//     toolchain and fakes.
//   - contract and contract/probe state acceptance criteria and check them at
//     four levels.
//   - render writes a report as text, JSON, Markdown, SARIF and more.
//   - verify/loop builds, attacks and retries; verify/audit keeps the record;
//     verify/config reads settings; verify/verifytest serves go test.
package crossexam
