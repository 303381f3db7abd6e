package gotool

// The rules that a finding can name. Their values are stable.
const (
	// Proved by the tests witness. Vet proves RuleBuildBroken for other platforms.
	RuleBuildBroken = "build-broken" // a package no longer builds
	RuleTestFails   = "test-fails"   // a test fails twice, and did not on the base
	RuleTestRemoved = "test-removed" // a test that fails on the new code was deleted or skipped, or tests no longer run

	// Suspected by the tests witness.
	RuleTestEdited     = "test-edited"     // a test that fails on the new code was edited to match it
	RuleTestRetired    = "test-retired"    // a test was deleted with its subject
	RuleTestFlaky      = "test-flaky"      // a test failed, and then passed
	RuleTestMain       = "test-main"       // TestMain, which decides what runs, was changed
	RuleAlreadyFailing = "already-failing" // a test or a build fails on the base too

	// Proved by the vet witness.
	RuleVet = "vet" // go vet has a new report

	// Proved by the stubs witness.
	RuleStub   = "stub"   // a new function ignores its inputs and does nothing
	RuleOrphan = "orphan" // only tests can reach a new function

	// Suspected by the stubs witness.
	RuleUncalled     = "uncalled"      // in a module with commands, only importers and tests can reach a new function
	RulePseudoTested = "pseudo-tested" // the tests pass with a changed function emptied
	RuleUntested     = "untested"      // no test runs a changed function

	// Proved by the probe.
	RuleCriterion = "criterion" // a criterion of the contract fails one of its levels
	RuleInvariant = "invariant" // an invariant of the contract is broken
)

// Rules returns every rule that this package's witnesses can name.
func Rules() []string {
	return []string{
		RuleBuildBroken, RuleTestFails, RuleTestRemoved,
		RuleTestEdited, RuleTestRetired, RuleTestFlaky, RuleTestMain, RuleAlreadyFailing,
		RuleVet, RuleStub, RuleOrphan, RuleUncalled, RulePseudoTested, RuleUntested,
		RuleCriterion, RuleInvariant,
	}
}
