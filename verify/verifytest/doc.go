// Package verifytest puts reviews and probes into go test.
//
// # Checking your code
//
// Each helper is one line in a test, and fails it with the place and the evidence:
//
//	verifytest.Wired(t, "./cmd/shop", "cart.Total")
//	verifytest.Green(t, "contract.yaml", nil)
//	verifytest.Passes(t, v, verify.Request{Base: "origin/main"})
//	verifytest.Holds(t, v, verify.Request{}, "Rotate refuses an expired token")
//
// A review or a probe runs the tests of the tree, these among them. There
// [Passes], [Holds] and [Green] skip their test instead of starting another.
//
// # Testing without a model
//
// [Replay] records a skeptic's answers once, and plays them back with no key and
// no network. [Confirms] compares a report's defects with those that you expect.
//
// # Checking your implementations
//
// [Skeptic], [Lens], [Policy], [Adjudicator] and [Renderer] are conformance suites
// for the interfaces of those names. A failure names the rule that was broken.
// Run them with -race, which is what shows most unsafe sharing. Later releases
// may check more of what the interfaces already demand.
package verifytest
