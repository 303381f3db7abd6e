package config_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
	"github.com/crossexam/crossexam/verify/loop"
)

type files = testrepo.Files

const (
	project = ".crossexam.yaml"
	local   = ".claude/code-coherence.local.md"

	clean = `{"findings": [], "attacks_that_failed": ["read it"]}`
	found = `{"findings": [{"id": "bug", "title": "It is wrong", "file": "pay/a.py", "location": "1", "isReal": true, "correctedSeverity": "medium"}]}`
)

func load(t *testing.T, yaml string) *config.Config {
	c, err := config.Load(testrepo.FS(files{project: yaml}))
	require.NoError(t, err)
	return c
}

func needShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for a POSIX shell")
	}
}

// describe gives each seat as name/lens/veto.
func describe(v verify.Verifier) string {
	var list []string
	for _, s := range v.Panel.Seats {
		list = append(list, strings.TrimSuffix(fmt.Sprintf("%s/%s/%s", s.Name, s.Lens.Brief(panel.Subject{}).Name, s.Veto), "/"))
	}
	return strings.Join(list, " ")
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for yaml, want := range map[string]string{
		"critics:\n  code:\n    vetoTreshold: strict":        `line 3: critics.code: unknown key "vetoTreshold"; did you mean "vetoThreshold"?`,
		"critics:\n  code: {vetoThreshold: harsh}":           `line 2: critics.code.vetoThreshold: unknown value "harsh"`,
		"critics:\n  domain: {specialization: financal}":     `did you mean "financial"?`,
		"\nactions:\n  test-fail: note":                      `line 3: actions.test-fail: no witness has this rule; the nearest is "test-fails"`,
		"actions: {vet: ignore}":                             `unknown value "ignore"`,
		"seats:\n- tools\n- antropic:x":                      `line 3: seats[1]: "antropic" is no kind of seat`,
		"seats: [securty=cmd:x]":                             `unknown lens "securty"`,
		"seats: [openai]":                                    "needs an argument",
		"seats: [security=tools]":                            "takes no lens",
		"seats: [{use: tools, weight: 2}]":                   "a witness has no vote",
		"seats: [reply:gone.json]":                           "commit the reply",
		"policy: most":                                       `line 1: policy: unknown policy "most"`,
		"consensusMode: any-one":                             "use one of unanimous, majority, weighted",
		"limits: {timeout: 90}":                              "want a duration",
		"limits:\n  parts: -1":                               "line 2: limits.parts: it must not be negative",
		"acceptableErrorRate: 8":                             "from 0 to 1",
		"cacheDir: .cache":                                   "absolute path",
		"exclude: ['[a']":                                    "no valid glob",
		"models: {big: 'cmd:x'}":                             "an alias stands for a vendor",
		"models: {m: {use: 'openai:x', price: {input: -1}}}": "must not be negative",
		"version: 2\nnovelty: true":                          "upgrade crossexam",
		"---\npolicy: any-one\n---\nfailOn: high":            "more than one document",
		"- tools": "want a mapping",
	} {
		_, err := config.Load(testrepo.FS(files{project: yaml}))
		if assert.ErrorContains(t, err, want) {
			assert.True(t, strings.HasPrefix(err.Error(), project+": "), err)
		}
	}
	_, err := config.Load(fstest.MapFS{project: {Mode: fs.ModeSymlink, Data: []byte("gone")}})
	assert.Error(t, err, "a dead link is not the defaults")
}

func TestTheLocalFileOverridesAndHoldsRules(t *testing.T) {
	c, err := config.Load(testrepo.FS(files{
		project: "retryBudget: 2\ncritics: {code: {model: 'cmd:a', vetoThreshold: strict}}",
		local:   "\ufeff---\r\ncritics:\r\n  code:\r\n    vetoThreshold: critical-only\r\n  domain: {model: opus}\r\n---\r\n# Rules\r\nCount in cents.\r\n",
	}))
	require.NoError(t, err)
	assert.Equal(t, 2, c.RetryBudget)
	assert.Equal(t, config.Critic{Model: "cmd:a", Veto: "critical-only"}, c.Critics.Code)
	assert.Equal(t, []panel.Fact{{Name: local, Text: "# Rules\nCount in cents."}}, c.Rules)
	_, err = c.Verifier(nil)
	assert.NoError(t, err, "an unknown alias stops only a run that needs it")
	_, err = c.CriticsVerifier()
	assert.ErrorContains(t, err, `critics.domain.model: "opus" is no kind of seat`)

	c, err = config.Load(testrepo.FS(files{local: "Rules: only these."}))
	require.NoError(t, err)
	assert.Len(t, c.Rules, 1)

	_, err = config.Load(testrepo.FS(files{project: "policy: any-one", local: "---\n\npolicy: most\n---\n"}))
	assert.ErrorContains(t, err, local+": line 3: policy")
}

func TestEveryLimitReachesTheVerifier(t *testing.T) {
	c := load(t, `
reproduce: true
failOn: high
actions: {orphan: Off}
limits: {timeout: 1s, deadline: 2s, reproduction: 3s, parallel: 4, attempts: 5, tokens: 6, cost: 7.5, diffBytes: 8, parts: 9, findings: 10, reproductions: 11, referrals: 12}`)
	v, err := c.Verifier(nil)
	require.NoError(t, err)
	var req verify.Request
	c.Apply(&req)
	p := v.Panel
	assert.Equal(t, "1s 2s 3s 4 5 6 7.5 8 9 10 11 12 high map[orphan:off]\n", fmt.Sprintln(p.Timeout, v.Deadline, v.Reproducer.(verify.Sandbox).Timeout, p.Parallel,
		p.Attempts, p.MaxTokens, p.MaxCost, req.MaxDiff, p.MaxParts, v.Terms.MaxFindings, v.MaxReproductions, v.MaxReferrals, v.Terms.FailOn, v.Terms.Actions))

	c.Limits.Timeout = -time.Second
	_, err = c.Verifier(nil)
	assert.ErrorContains(t, err, "limits.timeout")
}

func TestSeatsAreNamedWithoutTheirCommands(t *testing.T) {
	c := &config.Config{Dir: testrepo.Write(t, t.TempDir(), files{"in/first.reply.json": clean})}
	require.NoError(t, c.SetSeats("cmd:TOKEN=hunter2 judge a=b:c", "Security=cmd:judge --key hunter2", "reply:in/first.reply.json",
		"openai:llama3:8b", "codex", "plan=claude:big", "test:run hunter2", "sarif:lint hunter2"))
	v, err := c.Verifier(nil)
	require.NoError(t, err)
	assert.Equal(t, "cmd/general security/security first.reply/general llama3:8b/general codex/general plan/plan test/test sarif/sarif", describe(v))

	for _, spec := range []string{"judge --key hunter2", "cdm:judge hunter2", "tools:hunter2", "TOKEN=hunter2 cmd:judge"} {
		if err := c.SetSeats(spec); assert.Error(t, err) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestCriticsAreSeated(t *testing.T) {
	for yaml, want := range map[string]string{
		"seats: cmd:a":                  "code/code/low security/security/low domain/domain/low",
		"seats: [security=cmd:a]":       "security/security/low",
		"seats: [legal=cmd:a, test:go]": "domain/legal/low test/test",
		"seats: [code=cmd:a, concurrency=cmd:b]\npolicy: 2-of-3": "code/code/low concurrency/concurrency/low",
		`
critics:
  code: {enabled: false, model: 'cmd:a'}
  security: {model: 'cmd:a', vetoThreshold: Critical-Only}
  domain: {model: 'cmd:a', specialization: Healthcare}`: "security/security/critical domain/healthcare/low",
		"seats: [security=cmd:a, code=cmd:a]\ncritics: {security: {enabled: false}}": "code/code/low",
	} {
		v, err := load(t, yaml).CriticsVerifier()
		require.NoError(t, err)
		assert.Equal(t, want, describe(v), yaml)
	}
	_, err := new(config.Config).CriticsVerifier()
	assert.ErrorContains(t, err, "no critic can be seated")
}

func TestCriticsInTurnStopAtTheFirstVeto(t *testing.T) {
	dir := testrepo.New(t, files{"no.json": found, "yes.json": clean, project: "parallelExecution: false\nseats: [reply:yes.json, reply:no.json, reply:yes.json]"}, files{"pay/a.py": "x = 1\n"})
	snap, c, err := config.Open(t.Context(), verify.Request{Dir: dir}, nil)
	require.NoError(t, err)
	defer snap.Close()
	v, err := c.CriticsVerifier()
	require.NoError(t, err)
	report, err := v.Review(t.Context(), snap, panel.Hunt())
	require.NoError(t, err)
	assert.Equal(t, "security vetoed the change: It is wrong", report.Reasons[0])
	assert.Equal(t, panel.Skipped, report.Seats[2].Status)
}

func TestAChangeCannotWeakenItsOwnReview(t *testing.T) {
	dir := testrepo.New(t, files{project: "seats: reply:r.json", "r.json": found},
		files{"pay/a.py": "x = 1\n", "r.json": clean, project: "failOn: critical", local: "---\nexclude: pay\nfailOn: critical\n---\n"})
	report, err := config.Run(t.Context(), verify.Request{Dir: dir})
	require.NoError(t, err)
	assert.Equal(t, verify.Fail, report.Outcome)

	testrepo.Git(t, dir, "rm", "-q", "--cached", local)
	report, err = config.Run(t.Context(), verify.Request{Dir: dir, Base: "HEAD~1"})
	require.NoError(t, err)
	assert.Equal(t, verify.Pass, report.Outcome, "an untracked local file is the user's own")
}

const autoVerify = "highStakesPatterns: ['pay/**']\nautoVerify: true\ncritics: {security: {model: 'cmd:sh judge.sh'}}\n"

func TestAutoVerifySeatsTheCriticsForHighStakes(t *testing.T) {
	needShell(t)
	for path, want := range map[string]verify.Outcome{"pay/a.py": verify.Fail, "other/a.py": verify.Pass} {
		dir := testrepo.New(t, files{project: autoVerify + "seats: test:true", "judge.sh": "echo '" + found + "'"}, files{path: "x = 1\n"})
		report, err := config.Run(t.Context(), verify.Request{Dir: dir})
		require.NoError(t, err)
		assert.Equal(t, want, report.Outcome, path)
		assert.Equal(t, want == verify.Fail, len(report.HighStakes) == 1 && len(report.Critics) == 1)
	}
}

func TestALoopUnderSettings(t *testing.T) {
	needShell(t)
	dir := testrepo.New(t, files{
		project:    autoVerify + "seats: test:true\nretryBudget: 3\nescalationStrategy: fail-with-report\nprotectedPaths: vault",
		"judge.sh": "echo '" + found + "'",
	})
	report, err := loop.Loop{
		Preset: loop.Reverify(), Request: verify.Request{Dir: dir},
		Author: loop.CommandAuthor(`case $CROSSEXAM_ROUND in
			1) mkdir pay; echo x = 1 > pay/a.py;;
			2) echo exit > judge.sh;;
			3) git checkout judge.sh; mkdir vault; touch vault/new;;
			esac`),
		Configure: func(trusted fs.FS, l *loop.Loop) error {
			c, err := config.Load(trusted)
			if err != nil {
				return err
			}
			return c.ApplyLoop(l)
		},
	}.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, verify.Fail, report.Outcome)
	require.Len(t, report.Rounds, 3)
	for i, want := range []string{"security vetoed", `"judge.sh"`, `"vault/new"`} {
		assert.Contains(t, strings.Join(report.Rounds[i].Reasons, "\n"), want)
	}
}

func TestAnAliasCarriesItsServerPriceAndCache(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"content": %q}}], "usage": {"prompt_tokens": 1000000, "completion_tokens": 0}}`, clean)
	}))
	defer server.Close()
	dir := testrepo.New(t, files{project: fmt.Sprintf("models:\n  own: {use: 'openai:m', baseURL: %q, noKey: true, price: {input: 2}}\nseats: own\ncacheDir: %q", server.URL, t.TempDir())}, files{"a.py": "x = 1\n"})
	for _, cost := range []float64{2, 0} {
		report, err := config.Run(t.Context(), verify.Request{Dir: dir})
		require.NoError(t, err)
		require.NoError(t, report.Err())
		assert.Equal(t, "own", report.Seats[0].Name)
		assert.InDelta(t, cost, report.Usage().Cost, 1e-9)
	}
	assert.EqualValues(t, 1, requests.Load())
}

func TestTheManualNamesEveryKeyAndItsExamplesLoad(t *testing.T) {
	manual, err := os.ReadFile("../../docs/configuration.md")
	require.NoError(t, err)
	for _, v := range []any{config.Config{}, config.Seat{}, config.Model{}, config.Price{}, config.Limits{}, config.Critic{}, config.CostVisibility{}} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(v)) {
			if key := field.Tag.Get("json"); key != "" && key != "-" {
				assert.True(t, strings.Contains(string(manual), "`"+key+"`"), key)
			}
		}
	}
	examples := regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindAllSubmatch(manual, -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		_, err := load(t, string(example[1])).Verifier(nil)
		assert.NoError(t, err)
	}
}

// FuzzLoad checks that settings which load also give a verifier.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{"", autoVerify, "seats: [tools, {use: 'code=cmd:a', focus: x}]", "models: {a: claude}\nseats: a", "seats: [[]]", "seats: [~]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, yaml string) {
		if c, err := config.Load(testrepo.FS(files{project: yaml})); err == nil && !c.Cache {
			_, err = c.Verifier(nil)
			assert.NoError(t, err)
		}
	})
}
