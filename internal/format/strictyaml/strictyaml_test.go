package strictyaml_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/format/strictyaml"
)

type settings struct {
	Name    string        `json:"name" alt:"id"`
	Timeout time.Duration `json:"timeout"`
	Paths   []string      `json:"paths"`
	Seats   []seat        `json:"seats"`
}

type seat struct {
	Weight int                        `json:"weight"`
	On     bool                       `json:"enabled"`
	Rest   map[string]json.RawMessage `alt:"*"`
}

func decode(text string) (s settings, lines strictyaml.Lines, err error) {
	root, _, err := strictyaml.Parse([]byte(text))
	if err == nil {
		lines, err = root.Decode(&s)
	}
	return s, lines, err
}

func TestFormsAgree(t *testing.T) {
	want := settings{"007", time.Minute, []string{"a"}, []seat{{2, true, nil}, {3, true, map[string]json.RawMessage{"colour": []byte(`["red",1]`)}}}}
	const yaml = "id: 007\ntimeout: 1m\npaths: a\nseats:\n- &s {weight: 2, enabled: yes}\n- <<: *s\n  weight: 3\n  colour: [red, 1]\n"
	for _, text := range []string{
		yaml, "---\n" + yaml, "\n---\n" + yaml + "---\n# Notes: [\n", "\ufeff" + strings.ReplaceAll(yaml, "\n", "\r\n"),
		"{\n\t\"name\": \"007\", \"timeout\": \"1m\", \"paths\": [\"\\u0061\"],\n\t\"seats\": [{\"weight\": 2, \"enabled\": true}, {\"weight\": 3.0, \"enabled\": true, \"colour\": [\"red\", 1]}]}",
	} {
		got, _, err := decode(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestLinesAndBody(t *testing.T) {
	const text = "---\nid: x\nseats:\n  - enabled: true\n    weight: 1\n---\nrules\n"
	_, lines, err := decode(text)
	require.NoError(t, err)
	assert.Equal(t, []int{2, 5, 4}, []int{lines.Of("name"), lines.Of("seats[0].weight"), lines.Of("seats[0].absent")})
	_, body, _ := strictyaml.Parse([]byte(text))
	assert.Equal(t, "rules\n", body)
}

func TestRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s*a%d]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8), i-1)
	}
	for text, want := range map[string]string{
		"name: x\ntimeuot: 1s":              `line 2: unknown key "timeuot"; did you mean "timeout"?`,
		"{\n\"name\": 1,\n\"Paths\": []}":   `line 3: unknown key "Paths"; did you mean "paths"?`,
		"seatbelts: 1":                      `the nearest known key is "seats"`,
		"seats:\n- wieght: 1":               `line 2: seats[0]: unknown key "wieght"`,
		"seats:\n- weight: 1.5":             "line 2: seats[0].weight: want a whole number",
		"seats: [{enabled: maybe}]":         "want true or false",
		"timeout: 5":                        "want a duration",
		"name: a\nid: b":                    `line 2: "name" and "id" mean the same`,
		"name: a\nname: b":                  `line 2: duplicate key "name"`,
		"{\"name\": 1,\n\"name\": 2}":       `line 2: duplicate key "name"`,
		"name: a\npaths: [b\nseats: {":      "not valid JSON or YAML",
		"paths:\n- *.go":                    "put a pattern in quotes",
		"paths: &a [*a]":                    "no anchor &a",
		"name: !ok x":                       "YAML tag",
		"name: a\n---\nname: b":             "line 3: a second document",
		"```yaml\nname: a\n```":             "remove the code fence",
		"name:\u00a0a\npaths: [b]":          "no-break space",
		"just words":                        "want a mapping",
		bomb:                                "limit of 20000 values",
		strings.Repeat("[", 100_000):        "limit of 100 levels",
		strings.Repeat("- ", 100_000):       "limit of 100 levels",
		strings.Repeat("a: 1\n", 100_000):   "limit of 20000 values",
		strings.Repeat("# note\n", 200_000): "limit of 1048576 bytes",
	} {
		_, _, err := decode(text)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a: &x [1, {b: c}]\nd: *x\n<<: {e: !!str 1}\n")
	f.Add(`{"seats": [{"weight": 1e2, "x": null}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		root, _, err := strictyaml.Parse([]byte(text))
		if err != nil {
			return
		}
		require.True(t, json.Valid(root.JSON()), "%s", root.JSON())
		_, _ = root.Decode(new(settings))
	})
}
