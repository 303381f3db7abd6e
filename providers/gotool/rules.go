package gotool

// The rules that a finding can name. Their values are stable.
const (
	// Proved by the tests witness. Vet proves RuleBuildBroken for other platforms.
	RuleBuildBroken = "build-broken" // a package no longer builds
	RuleTestFails   = "test-fails"   // a test fails twice, and did not on the base
	RuleTestRemoved = "test-removed" // a test that fails on the new code was deleted, skipped or weakened
	RuleMustPass    = "must-pass"    // a test that the request names does not pass
	RuleFixUnproven = "fix-unproven" // the request says that the change is a fix, and no test shows it

	// Escalated by the tests witness.
	RuleUnexamined = "unexamined" // the tests of some changed code could not finish, or could not be made to run

	// Noted by the tests witness.
	RuleTestEdited     = "test-edited"     // behaviour changed, and a test of the change pins it
	RuleTestSilenced   = "test-silenced"   // a test that hides nothing new was deleted, skipped or emptied
	RuleTestRetired    = "test-retired"    // a test was deleted with its subject
	RuleTestFlaky      = "test-flaky"      // a test failed, and then passed
	RuleTestMain       = "test-main"       // TestMain, which decides what runs, was changed
	RuleAlreadyFailing = "already-failing" // a test or a build fails on the base too

	// Proved by the vet witness.
	RuleVet = "vet" // go vet has a new report

	// Proved by the stubs witness.
	RuleStub   = "stub"   // a new or gutted function ignores its inputs and does nothing
	RuleOrphan = "orphan" // only tests can reach a new function

	// Noted by the stubs witness.
	RuleUncalled     = "uncalled"      // commands use every exported function of a package but a new one
	RulePseudoTested = "pseudo-tested" // the tests pass with a changed function emptied
	RuleUntested     = "untested"      // no test runs a changed function
	RuleAPIBreak     = "api-break"     // what other modules can import changed incompatibly

	// Reported by the differential witness.
	RuleNewCrash      = "new-crash"      // the head panics or hangs where the base returned; a note for new code
	RuleOutputChanged = "output-changed" // the sides give different things; a note, unless they were to agree
	RuleNotCompared   = "not-compared"   // escalated: the change is to preserve behaviour, and some of it was not compared

	// Proved by the probe.
	RuleCriterion = "criterion" // a criterion of the contract fails one of its levels
	RuleInvariant = "invariant" // an invariant of the contract is broken
)

// Rules returns every rule that this package's witnesses can name.
func Rules() []string {
	return []string{
		RuleBuildBroken, RuleTestFails, RuleTestRemoved, RuleMustPass, RuleFixUnproven, RuleUnexamined,
		RuleTestEdited, RuleTestSilenced, RuleTestRetired, RuleTestFlaky, RuleTestMain, RuleAlreadyFailing,
		RuleVet, RuleStub, RuleOrphan, RuleUncalled, RulePseudoTested, RuleUntested, RuleAPIBreak,
		RuleNewCrash, RuleOutputChanged, RuleNotCompared,
		RuleCriterion, RuleInvariant,
	}
}
