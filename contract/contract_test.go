package contract_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
)

func init() { testrepo.SeedProperties() }

const firstSpelling = `feature: Back up before repair
criteria:
  - name: backup
    description: Repair leaves FILE.bak
    threshold: 8
    critic: code
    exists: {file: wal.go, symbol: Backup}
    substantive:
      imports: [os]
      inputs:
        - setup: 'os.WriteFile("a", []byte("x"), 0o600)'
          call: 'Backup("a")'
          want: nil
      must_implement: ["writes:*.bak"]
      must_not: [panic, error]
      coverage_min: 0.6
    wired:
      entry_point: cmd/wal/main.go
      symbols: [Backup]
      call_site: {file: wal.go, line_range: [60, 80]}
      by_moonlight: 3
    functional: {runner: go test, target: ./..., exit_code: 0, must_pass: [TestBackup]}
invariants:
  no_new_dependencies: true
  public_api_unchanged: [Open]
  no_secret_patterns: ['tok_\w+']
  coverage: {new_code_minimum: 0.8}
  no_bad_vibes: true
`

func TestSpellingsAgree(t *testing.T) {
	want := &contract.Contract{
		Feature: "Back up before repair",
		Criteria: []contract.Criterion{{
			Name: "backup", Description: "Repair leaves FILE.bak", Threshold: 8, Critic: "code",
			Exists: &contract.Exists{Files: []string{"wal.go"}, Symbols: []string{"Backup"}},
			Substantive: &contract.Substantive{
				Imports:       []string{"os"},
				Inputs:        []contract.Input{{Setup: `os.WriteFile("a", []byte("x"), 0o600)`, Call: `Backup("a")`, Want: "nil"}},
				MustImplement: []string{"writes:*.bak"}, MustNot: []string{"panic", "error"}, CoverageMin: 0.6,
			},
			Wired: &contract.Wired{
				EntryPoint: "cmd/wal/main.go", Symbols: []string{"Backup"},
				CallSite:  &contract.CallSite{File: "wal.go", Lines: [2]int{60, 80}},
				Unchecked: contract.Extra{"by_moonlight": []byte("3")},
			},
			Functional: &contract.Functional{Runner: "go test", Target: "./...", MustPass: []string{"TestBackup"}},
		}},
		Invariants: contract.Invariants{
			NoNewDependencies: true, PublicAPIUnchanged: []string{"Open"}, NoSecretPatterns: []string{`tok_\w+`},
			NewCodeCoverage: 0.8, Custom: contract.Extra{"no_bad_vibes": []byte("true")},
		},
	}
	second := strings.NewReplacer(
		"feature:", "anvil_contract_version: 1\nledger_id: 7\nnotes: [a]\ngoal:", "name:", "id:", "description:", "statement:",
		"{file: wal.go, symbol: Backup}", "{paths: [wal.go], symbols: [Backup]}", "  symbols:", "  reachable_symbols:",
		"functional: {", "functional: {probe: {", "[TestBackup]}", "[TestBackup]}}",
	).Replace(firstSpelling)
	encoded, err := json.Marshal(want)
	require.NoError(t, err)
	for _, text := range []string{firstSpelling, "---\n" + second + "---\n# Why\n", string(encoded)} {
		got, err := contract.Parse([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	var nested struct{ Contract *contract.Contract }
	require.NoError(t, json.Unmarshal([]byte(`{"Contract": `+string(encoded)+`}`), &nested))
	assert.Equal(t, want, nested.Contract)
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"criteria:", "critria:", `line 2: unknown key "critria"; did you mean "criteria"?`},
		{"feature:", "owner:", `line 1: unknown key "owner"`},
		{"must_not:", "must_nott:", `line 15: criteria[0].substantive: unknown key "must_nott"; did you mean "must_not"?`},
		{"no_new_dependencies", "no_new_dependencys", `line 24: invariants: unknown key "no_new_dependencys"; did you mean "no_new_dependencies"?`},
		{"  coverage: {", "  covrage: {", `did you mean "coverage.new_code_minimum"?`},
		{"    exists: {file: wal.go, symbol: Backup}\n", "", `line 3: criteria[0]: "backup" lacks the slot "exists"`},
		{"{file: wal.go, symbol: Backup}", "{}", "line 7: criteria[0].exists: name a file"},
		{"{file: wal.go, symbol", "{file: ../wal.go, symbol", "not a path inside the tree"},
		{"{file: wal.go, symbol", "{command: ls, symbol", "a command decides its slot alone"},
		{"invariants:", "  - {name: backup, description: again}\ninvariants:", `line 23: criteria[1].name: duplicate name "backup"`},
		{"threshold: 8", "threshold: 6", "line 5: criteria[0].threshold: 6 is not from 7 to 10"},
		{"writes:*.bak", "writes:[", `line 14: criteria[0].substantive.must_implement[0]: bad pattern "["`},
		{"writes:*.bak", "stdout:(", `bad pattern "("`},
		{"writes:*.bak", "wirtes:x", `did you mean "writes"?`},
		{`tok_\w+`, "tok_(", "line 26: invariants.no_secret_patterns[0]: bad pattern"},
		{`tok_\w+`, "x*", "matches every line"},
		{"0.6", "60", "write 80% as 0.8"},
		{"[60, 80]", "[80, 60]", "line 20"},
		{`'Backup("a")'`, `'Backup("a"'`, "line 12: criteria[0].substantive.inputs[0].call"},
		{"want: nil", `want: ""`, "line 13: criteria[0].substantive.inputs[0].want: it is empty"},
		{firstSpelling, "", "the contract is empty"},
	} {
		path := filepath.Join(t.TempDir(), "contract.yaml")
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(firstSpelling, c.from, c.to, 1)), 0o600))
		_, err := contract.Load(path)
		var invalid *contract.Error
		require.ErrorAs(t, err, &invalid, c.to)
		assert.Equal(t, path, invalid.File)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestVagueness(t *testing.T) {
	for text, vague := range map[string]bool{
		"The code works correctly":                           true,
		"Errors are handled gracefully":                      true,
		"It is fast and has a clean design":                  true,
		"Tests pass":                                         true,
		"Mean of no numbers returns ErrEmpty":                false,
		"go test -run Test_empty exits 0":                    false,
		"Rounds correctly: 2.5 gives 3":                      false,
		"A second login ends the session of the first login": false,
	} {
		assert.Equal(t, vague, contract.Criterion{Description: text}.Vagueness() != "", text)
	}
}

func TestNegotiated(t *testing.T) {
	for _, template := range []contract.Template{contract.Financial, contract.Security, contract.Performance} {
		assert.NoError(t, template.Contract("x").ValidateNegotiated(), template)
	}
	assert.Error(t, contract.Template("other").Contract("x").Validate())

	c := &contract.Contract{Feature: "x", Criteria: []contract.Criterion{{Name: "a", Description: "It works well"}}}
	require.NoError(t, c.Validate())
	for _, want := range []string{"5 to 15", `"a" is vague`, "error handling"} {
		assert.ErrorContains(t, c.ValidateNegotiated(), want)
	}
}

func TestGradePassesOnlyIfEveryScoreDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		threshold := rapid.IntRange(0, 10).Draw(t, "threshold")
		c := contract.Contract{Criteria: []contract.Criterion{{Name: "a", Threshold: threshold}}}
		var evaluators []contract.Scores
		scores := rapid.SliceOfN(rapid.IntRange(0, 11), 0, 3).Draw(t, "scores")
		want := len(scores) > 0
		for _, s := range scores {
			evaluators = append(evaluators, contract.Scores{"a": s, "other": 10})
			want = want && s >= 7 && s >= threshold && s <= 10
		}
		_, passed := c.Grade(evaluators...)
		assert.Equal(t, want, passed)
	})
}

func FuzzParse(f *testing.F) {
	f.Add(firstSpelling)
	f.Add(`{"criteria": [{"id": "a", "statement": "b"}], "invariants": {"public_api_unchanged": true}}`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := contract.Parse([]byte(text))
		if err != nil {
			require.ErrorAs(t, err, new(*contract.Error))
			return
		}
		encoded, err := json.Marshal(c)
		require.NoError(t, err)
		again, err := contract.Parse(encoded)
		require.NoError(t, err, "%s", encoded)
		reencoded, err := json.Marshal(again)
		require.NoError(t, err)
		require.Equal(t, string(encoded), string(reencoded))
	})
}
