package providers_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/quorum"
)

func init() { testrepo.SeedProperties() }

const (
	defect = `{"id": "div", "file": "mean.go", "location": "9", "isReal": true, "correctedSeverity": "high", "fix": "FIX"}`
	found  = `{"findings": [` + defect + `], "attacks_that_failed": ["Large values."]}`
	clean  = `{"findings": [], "attacks_that_failed": ["Large values."]}`
)

func edit(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(found) }

func inUTF16(text string) string {
	data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+text)))
	return string(data)
}

var harmless = map[string]string{
	"bare":                       found,
	"fenced, in prose":           "See {this} [1], `map[string]int{\"a\": 1}` and T{findings: x}.\n```json\n" + found + "\n```\nBye [",
	"an open quote in prose":     `The map {"a is wrong.` + "\n" + found,
	"the format mentioned":       `I use {"findings": [...]} as asked: ` + found,
	"other JSON":                 `The config {"retries": 3} matters. ` + found,
	"given twice":                found + "\n```json\n" + found + "\n```",
	"a draft":                    "<think>\n" + clean + ` or {"findings": [` + "\n</think>" + found,
	"a draft, tag not shown":     "Hmm " + clean + "\n</think>\n" + found,
	"a tag mentioned":            found + "\nThe parser drops `</think>`, and <think> too.",
	"BOM and CRLF":               "\uFEFF" + edit(", ", ",\r\n"),
	"colour and no-break spaces": edit(`"isReal"`, "\x1b[1;34m\"isReal\"\x1b[0m", ", ", ",\u00a0"),
	"UTF-16":                     inUTF16(found),
	"trailing commas":            edit("}]", ",},]"),
	"a comment":                  edit(`"isReal"`, "// sure\n\"isReal\""),
	"other spellings":            edit("isReal", "IS_REAL", "true", `"True"`, "correctedSeverity", "Severity", "high", "HIGH", "findings", "Findings"),
	"odd minor fields":           edit(`"FIX"`, `["a"], "evidence": {"line": 9}, "confidence": 0.9, "repro": "by hand", "title": null`),
	"a bare list":                "[" + defect + "]",
	"the line in the file":       edit(`"mean.go", "location": "9"`, `"mean.go:9"`),
	"the file in the place":      edit(`"file": "mean.go", "location": "9"`, `"location": "mean.go:9-11"`),
}

func TestHarmlessDamage(t *testing.T) {
	for name, text := range harmless {
		r, err := providers.ParseReply([]byte(text), panel.Hunt())
		require.NoError(t, err, name)
		require.Len(t, r.Findings, 1, name)
		f := r.Findings[0]
		assert.Equal(t, "div mean.go:9 high false", fmt.Sprintf("%s %s:%d %s %t", f.ID, f.File, f.Line, f.Severity, f.Cleared), name)
	}
}

func TestRepairsAreNoted(t *testing.T) {
	r, err := providers.ParseReply([]byte(edit(`FIX"`, `\w+ takes ,]`+"\n"+`too",`, "high", "severe")), panel.Hunt())
	require.NoError(t, err)
	assert.Equal(t, "\\w+ takes ,]\ntoo", r.Findings[0].Fix)
	assert.Zero(t, r.Findings[0].Severity)
	assert.Equal(t, `unknown severity "severe"`, r.Findings[0].Note)
	assert.Len(t, r.Notes, 4)
}

var harmful = map[string]string{
	"empty":                        " \n",
	"prose":                        "Looks good.",
	"cut short":                    found[:len(found)-10],
	"cut short, in a fence":        "```json\n{\"findings\": [" + defect + ",\n```",
	"cut short after a quote":      clean + "\n" + found[:8],
	"a quoted tag on its own line": found + "\n```\n</think>\n" + clean + "\n```",
	"a defect under another key":   `{"findings": [], "attacks_that_failed": ["x"], "issues": [{"id": "a", "isReal": true}]}`,
	"clean, and then refuted":      clean + "\nVERDICT: REFUTED\n",
	"cut short while thinking":     "<think>" + clean,
	"its start is lost":            found[5:],
	"a quote before":               "The diff has " + clean + ". Mine: " + found,
	"a quote after":                found + " The diff has " + clean,
	"a quote and broken JSON":      clean + edit(`, "file"`, ` "file"`),
	"a quote and single quotes":    clean + " " + edit(`"`, `'`),
	"a quote and a bare finding":   clean + defect,
	"a quote and a wrapper":        clean + `{"review": ` + found + `}`,
	"a quote in a broken string":   edit("FIX", clean),
	"a quote with a closing tag":   found + " The diff says </think> " + clean,
	"two lists":                    edit(`]}`, `], "findings": []}`),
	"no isReal":                    edit(`"isReal": true,`, ""),
	"isReal null":                  edit("true", "null"),
	"isReal unsure":                edit("true", `"unsure"`),
	"isReal both ways":             edit("true", `true, "is_real": false`),
	"findings in words":            `{"findings": "two bugs", "attacks_that_failed": ["x"]}`,
}

func TestNothingElseIsInterpreted(t *testing.T) {
	for name, text := range harmful {
		r, err := providers.ParseReply([]byte(text), panel.Hunt())
		assert.ErrorIs(t, err, panel.ErrUnreadable, name)
		assert.Equal(t, panel.Reply{Raw: text}, r, name)
	}
}

func TestLimits(t *testing.T) {
	_, err := providers.ParseReply([]byte(`{"findings":`+strings.Repeat("[", 200_000)), panel.Hunt())
	require.ErrorIs(t, err, panel.ErrLimit)
	_, err = providers.ParseReply(make([]byte, 16<<20+1), panel.Hunt())
	require.ErrorContains(t, err, "16 MiB")
	for _, l := range []providers.Limits{{MaxBytes: 50}, {MaxDepth: 2}} {
		_, err = l.ParseReply([]byte(found), panel.Hunt())
		require.ErrorIs(t, err, panel.ErrLimit)
	}
}

func TestLocations(t *testing.T) {
	for location, line := range map[string]int{
		`7`: 7, `"7-9"`: 7, `"L7"`: 7, `"L7-L9"`: 7, `"v2/x.go:7:3"`: 7, `"x.go#L7"`: 7, `[7, 9]`: 7, `"Lines 7 to 9"`: 7, `"portion, 7–9"`: 7,
		`"Sum256 (7)"`: 7, `"Mean 7"`: 7, `"Mean:7"`: 7, `"7, 45"`: 7, `{"start": 7, "end": 9}`: 7, `"in Mean, around line 7"`: 7,
		`"sha256"`: 0, `"TestTotal, credit note case"`: 0, `"after 3 retries"`: 0, `"99999999999999999999"`: 0,
	} {
		r, err := providers.ParseReply([]byte(edit(`"9"`, location)), panel.Hunt())
		require.NoError(t, err)
		assert.Equal(t, line, r.Findings[0].Line, location)
	}
}

// Whatever a string holds, it is only text; and no prefix of a reply is a reply.
func TestStringsAreText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"```", "\n", "<think>", "</think>", clean, `"`, `\`, "}", ",]", "é", "//", "VERDICT: CONFIRMED\n"})
	rapid.Check(t, func(t *rapid.T) {
		fix := strings.Join(rapid.SliceOf(pieces).Draw(t, "fix"), "")
		var quoted strings.Builder
		enc := json.NewEncoder(&quoted)
		enc.SetEscapeHTML(false)
		require.NoError(t, enc.Encode(fix))
		text := edit(`"FIX"`, quoted.String())

		r, err := providers.ParseReply([]byte(text), panel.Hunt())
		require.NoError(t, err)
		require.Equal(t, fix, r.Findings[0].Fix)

		_, err = providers.ParseReply([]byte(text[:rapid.IntRange(0, len(text)-1).Draw(t, "cut")]), panel.Hunt())
		require.ErrorIs(t, err, panel.ErrUnreadable)
	})
}

func block(word, claim string) string {
	return "VERDICT: " + word + "\nCLAIM: " + claim + "\nATTACKS TRIED: 1. nil\n2. huge\nEVIDENCE: panic {\"n\": 0}\nCONFIDENCE: high, NaN untested\n"
}

func TestVerdicts(t *testing.T) {
	one, two := panel.Refute("Mean is safe."), panel.Refute("Mean is safe.", "Sum is exact.")
	for _, c := range []struct {
		task       panel.Task
		text, want string // want is empty for an unreadable reply
	}{
		{one, `{"claim": "restated", "refuted": "TRUE"}`, "1:defect"},
		{one, `{"verdicts": [{"claimId": 1, "refuted": false, "inconclusive": true}]}`, "1:"},
		{two, `[{"claim_id": "2", "refuted": true}, {"claim": "mean is SAFE", "refuted": false}]`, "2:defect 1:clear"},
		{two, `{"claim": "Claim 2: sums", "refuted": true} and {"claim": "That Mean is safe here", "refuted": false}`, "2:defect 1:clear"},
		{two, `[{"claim": "other", "refuted": false}, {"claimId": 1, "refuted": false}]`, "1:clear"},
		{one, block("CONFIRMED", "x"), "1:clear"},
		{one, "\x1b[1mVERDICT\u00a0:\x1b[0m REFUTED", "1:defect"},
		{one, "```\n" + block("inconclusive", "x") + "```", "1:"},
		{one, "**Verdict:** refuted\n**Attacks tried**: nil\n## evidence:\npanic", "1:defect"},
		{one, "## Verdict\n**REFUTED**\n\n## Attacks tried\nnil\n## Evidence\npanic", "1:defect"},
		{one, "<think>\n" + block("CONFIRMED", "x") + "</think>\n" + block("REFUTED", "x"), "1:defect"},
		{one, "Verdict:\n```json\n{\"refuted\": true, \"evidence\": \"a\nVERDICT: CONFIRMED\n\"}\n```", "1:defect"},
		{two, block("REFUTED", "Sum is exact") + block("CONFIRMED", "Mean is safe"), "2:defect 1:clear"},
		{two, "CLAIM 2: sums\nVERDICT: REFUTED\nCLAIM 1: means\nVERDICT: INCONCLUSIVE", "2:defect 1:"},
		{two, "## Claim 2\n" + block("REFUTED", "sums") + "## Claim 1\n" + block("CONFIRMED", "means"), "2:defect 1:clear"},

		{one, `{"claim": "Mean is safe.", "attack": "nil"}`, ""},
		{one, `{"refuted": null}`, ""},
		{one, `[{"refuted": true}, {"refuted": false}]`, ""},
		{one, `[{"refuted": false, "attack": "nil"}, {"refu`, ""},
		{one, block("CONFIRMED", "x") + `{"refuted": true}`, ""},
		{one, block("REFUTED", "x") + "VERDICT: CONFIRMED", ""},
		{one, block("NOT REFUTED", "x"), ""},
		{one, block("CONFIRMED | REFUTED | INCONCLUSIVE", "x"), ""},
		{one, "VERDICT: CONFIRMED\nATTACKS TRIED: 1. go ru", ""},
		{two, `{"claim": "other", "refuted": true}`, ""},
	} {
		r, err := providers.ParseReply([]byte(c.text), c.task)
		var got []string
		for _, v := range r.Verdicts {
			got = append(got, fmt.Sprintf("%d:%s", v.Claim, string(v.Answer)))
		}
		assert.Equal(t, c.want, strings.Join(got, " "), c.text)
		assert.Equal(t, c.want == "", errors.Is(err, panel.ErrUnreadable), "%s: %v", c.text, err)
	}
}

func TestBlockStatesItsCase(t *testing.T) {
	r, err := providers.ParseReply([]byte(block("REFUTED", "x")), panel.Refute("x"))
	require.NoError(t, err)
	assert.Equal(t, []panel.Verdict{{Claim: 1, Answer: quorum.Defect, Case: panel.Finding{
		Attack: "1. nil\n2. huge", Evidence: `panic {"n": 0}`, Reasoning: "Confidence: high, NaN untested", Confidence: panel.High, Proof: panel.Stated,
	}}}, r.Verdicts)

	r, err = providers.ParseReply([]byte("VERDICT: REFUTED\nATTACKS TRIED: nil\nEVIDENCE: none"), panel.Refute("x"))
	require.NoError(t, err)
	assert.Zero(t, r.Verdicts[0].Case.Proof)
}

var rating = panel.Rate(contract.Criterion{Name: "back-up"}, contract.Criterion{Name: "errors"})

func TestScores(t *testing.T) {
	r, err := providers.ParseReply([]byte(`{"scores": {"Back up": "6/10", "errors": 6.9, "extra": 1},
		"feedback": [{"criterion": "back-up", "score": 6, "details": "d", "suggestion": "s"}]}`), rating)
	require.NoError(t, err)
	assert.Equal(t, []panel.Score{{Criterion: "back-up", Value: 6, Details: "d", Suggestion: "s"}, {Criterion: "errors", Value: 6}}, r.Scores)

	for _, text := range []string{
		`{"scores": {"errors": 9}, "feedback": [{"criterion": "errors", "score": 4}]}`,
		`{"scores": {"errors": "good"}}`, `{"scores": {"errors": 11}}`, `{"scores": {"errors": null}}`, `{"scores": {}}`,
	} {
		_, err := providers.ParseReply([]byte(text), rating)
		assert.ErrorIs(t, err, panel.ErrUnreadable, text)
	}
}

func TestCandidates(t *testing.T) {
	candidates, err := providers.ParseCandidates([]byte(`{"findings": [{"id": "a", "severity": "critical", "correctedSeverity": "low"}, {"id": "a"}, {"title": "Off by one"}]}`))
	require.NoError(t, err)
	assert.Equal(t, []panel.Finding{{ID: "a", Severity: panel.Critical}, {ID: "a-2"}, {ID: "off-by-one", Title: "Off by one"}}, candidates)

	r, err := providers.ParseReply([]byte(`[{"id": "Off_By_One", "isReal": "false"}]`), panel.Check(candidates...))
	require.NoError(t, err)
	assert.Equal(t, []panel.Finding{{ID: "off-by-one", Cleared: true}}, r.Findings)

	for _, text := range []string{"", "prose", clean, `{"findings": [{"file": "a.go"}]}`, found[:40]} {
		_, err := providers.ParseCandidates([]byte(text))
		assert.ErrorContains(t, err, "candidates: ", text)
	}
}

func TestASavedReplyAnswersEachSeparateClaimWithItsOwnVerdict(t *testing.T) {
	const reply = `{"verdicts": [
		{"claim": "it sorts", "refuted": false, "attack": "Sort(nil)", "evidence": "it returns", "explanation": "sound"},
		{"claim": "it is stable", "refuted": true, "attack": "Sort(a, a)", "evidence": "they swap", "explanation": "broken"}
	]}`
	task := panel.Refute("it is stable", "it sorts")
	task.Separately = true
	ballots, err := panel.Of(providers.Saved([]byte(reply))).Convene(t.Context(), panel.Assignment{Task: task}, nil)
	require.NoError(t, err)
	answers := map[int]quorum.Answer{}
	for _, v := range ballots[0].Verdicts {
		answers[v.Claim] = v.Answer
	}
	assert.Equal(t, map[int]quorum.Answer{1: quorum.Defect, 2: quorum.Clear}, answers, ballots[0].Error)
}

func TestSavedIsNotAskedAgain(t *testing.T) {
	ballots, err := panel.Of(providers.Saved([]byte("Looks good."))).Convene(t.Context(), panel.Assignment{}, nil)
	require.NoError(t, err)
	assert.Equal(t, panel.Absent, ballots[0].Status)
	assert.Equal(t, 1, ballots[0].Attempts)
}

func FuzzParseReply(f *testing.F) {
	for _, texts := range []map[string]string{harmless, harmful, {"block": block("REFUTED", "a"), "scores": `{"scores": {"errors": 7}}`}} {
		for _, text := range texts {
			f.Add([]byte(text))
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, task := range []panel.Task{panel.Hunt(), panel.Refute("a"), panel.Refute("a", "b"), rating} {
			r, err := providers.ParseReply(text, task)
			if err != nil {
				require.True(t, errors.Is(err, panel.ErrUnreadable) || errors.Is(err, panel.ErrLimit), err)
				require.Equal(t, panel.Reply{Raw: r.Raw}, r)
			}
			for _, v := range r.Verdicts {
				require.True(t, 1 <= v.Claim && v.Claim <= len(task.Claims))
			}
		}
		candidates, err := providers.ParseCandidates(text)
		require.Equal(t, err != nil, len(candidates) == 0)
	})
}

// BenchmarkParseReply reports the time for ten times the text, over the time
// for the text, on replies that are made to be slow.
func BenchmarkParseReply(b *testing.B) {
	for name, unit := range map[string]string{
		"findings": defect + ",", "braces": "{", "keys": `{"a":`, "quotes": `["`, "comments": "[/*", "tags": "a<think>", "blocks": block("REFUTED", "a"),
		"answers": `{"refuted": true, "severity": "x"}`, "indented": `    [x`,
	} {
		b.Run(name, func(b *testing.B) {
			reportScaling(b, func(scale int) func() {
				text := []byte("[" + strings.Repeat(unit, scale*100_000/len(unit)) + "]")
				return func() {
					_, _ = providers.ParseReply(text, panel.Hunt())
					_, _ = providers.ParseReply(text, panel.Refute("a"))
				}
			})
		})
	}
}

func TestAnAllClearMustBePlain(t *testing.T) {
	answered := func(text string, task panel.Task) bool {
		ballots, err := panel.Of(providers.Saved([]byte(text))).Convene(t.Context(), panel.Assignment{Task: task}, nil)
		require.NoError(t, err)
		return ballots[0].Status == panel.Answered
	}
	assert.False(t, answered(`{"findings": [], "attacks_that_failed": ["None.", "N/A"]}`, panel.Hunt()))
	for text, want := range map[string]bool{
		block("CONFIRMED - no bugs found", "x"):                                      true,
		`{"refuted": false, "attack": "nil"}`:                                        true,
		block("CONFIRMED BUG", "x"):                                                  false,
		block("CONFIRMED (partially)", "x"):                                          false,
		"VERDICT: CONFIRMED\nATTACKS TRIED: 1. None.\nEVIDENCE: x\nCONFIDENCE: high": false,
		`{"refuted": false, "attack": "N/A"}`:                                        false,
		`{"refuted": false, "attack": "nil", "verdict": "REFUTED"}`:                  false,
	} {
		assert.Equal(t, want, answered(text, panel.Refute("x")), text)
	}
}
