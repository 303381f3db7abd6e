version: 1
seats:
  - tools
  - {use: "security=cmd:./review.sh", name: script, weight: 2, paths: [api/], budget: 50000}
policy: any-one
failOn: high
reproduce: true
crossExamine: true
actions: {test-edited: escalate}
testFlags: [-short]
exclude: [vendor/]
models:
  big: {use: "anthropic:some-model", price: {input: 3, output: 15}}
limits: {timeout: 5m, tokens: 1000000, findings: 500}
highStakesPatterns: [billing/**]
autoVerify: false
critics:
  code: {enabled: true, model: big, vetoThreshold: strict}
  domain: {model: big, vetoThreshold: critical-only, specialization: financial}
consensusMode: majority
parallelExecution: false
retryBudget: 4
escalationStrategy: human-review
acceptableErrorRate: 0.01
costVisibility: {showTokens: true, showTime: false, estimateCost: true}
