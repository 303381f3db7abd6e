// Package eval scores a panel on the bugs that a repository really shipped.
//
// A [Case] names a commit that brought a bug, with the later commit that fixed
// it, or an ordinary commit with no known bug. [Mine] finds cases in a
// repository's history, and [Run] reviews each of them.
//
// # Scoring
//
// No model judges. A bug is caught if the report lists a finding whose test
// fails on the commit and passes on the fix. It is located if a finding only lies
// in the function that the fix mended. A commit is blocked if it does not pass.
//
// The seats answer once. Their ballots are then counted under each [Setting], so
// that one run shows what another policy, or one seat fewer, would change.
//
// # A model's memory
//
// A model may have been trained on a public project, fixes included. Only
// private history, or history more recent than its training, measures it fairly.
package eval
