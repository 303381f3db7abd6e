models:
  local: {use: "openai:small", baseURL: "http://localhost:8080/v1", noKey: true, api: responses}
seats: [tests, vet, stubs, differential, correctness=local]
reproduce: true
isolation: wasm
failOn: medium
failOnByOrigin: {regression: low, new: high, pre-existing: never, unknown: critical}
pathRules:
  - paths: [internal/auth/**]
    failOn: low
    failOnByOrigin: {new: low}
    actions: {untested: escalate}
    seats: [security=local]
limits: {inputs: 500, search: 5s}
