# What crossexam promises of itself. .ci/run probes it.
feature: A merge gate that passes only what was examined
criteria:
  - name: absence-is-no-vote
    description: A policy stays undecided while absent voters could change its result
    exists: {file: quorum/policy.go, symbol: tally.decide}
    substantive:
      inputs:
        - {call: 'KOfN(2, 3).Decide([]Vote{{Answer: Defect}, {Answer: Clear}, {}}).Result', want: Undecided}
        - {call: 'KOfN(2, 3).Decide([]Vote{{Answer: Defect}, {Answer: Defect}, {}}).Result', want: Sustained}
        - {call: 'KOfN(2, 3).Decide([]Vote{{Answer: Clear}, {Answer: Clear}, {}}).Result', want: Rejected}
      must_not: [panic]
      coverage_min: 1
    wired: {entry_point: examples/crossexam/main.go}
    functional: {target: ./quorum, must_pass: [TestPolicies, TestDecisionsIgnoreOrderAndOutlastLateVotes]}

  - name: prose-is-an-error
    description: A reply in prose gives an error, and is never read as an all-clear
    exists: {file: providers, symbol: Limits.ParseReply}
    substantive:
      imports: [github.com/crossexam/crossexam/panel]
      inputs:
        - call: 'ParseReply([]byte("Looks good to me."), panel.Hunt())'
      must_implement: [error]
      must_not: [panic]
    wired: {entry_point: examples/crossexam/main.go}
    functional: {target: ./panel, must_pass: [TestAFailedSeatIsAbsentAndSaysWhy]}

  - name: secrets-are-masked
    description: A token in the change is masked before a voter is asked
    exists: {file: internal/secret/secret.go, symbol: Masker.Mask}
    substantive:
      imports: [strings]
      inputs:
        - {call: 'Mask("t = ghp_" + strings.Repeat("a1", 18))', want: '"t = [masked]"'}
      must_not: [panic]
    wired: {entry_point: examples/crossexam/main.go}
    functional: {target: ./panel, must_pass: [TestVotersSeeNoSecretsAndFewRows]}
