package providers_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/fake"
)

var token = "ghp_" + strings.Repeat("a1B2", 9)

func assignment(head testrepo.Files) panel.Assignment {
	return panel.Assignment{Subject: subject(), Trees: panel.Trees{Base: testrepo.FS(testrepo.Files{"m.go": "package old\n"}), Head: testrepo.FS(head)}}
}

func says(text string) providers.Response {
	return providers.Response{Message: providers.Message{Text: text}, Stop: providers.Done}
}

func calls(name, arguments string) providers.Response {
	return providers.Response{Message: providers.Message{Calls: []providers.ToolCall{{ID: "c", Name: name, Arguments: arguments}}}, Stop: providers.Done}
}

// useTool returns what the model is told after one call.
func useTool(t *testing.T, a panel.Assignment, opts *providers.Options, name, arguments string) providers.ToolResult {
	m := &fake.Model{Turns: []providers.Response{calls(name, arguments), says(found)}}
	reply, err := providers.NewSkeptic(m, opts).Attack(t.Context(), a)
	require.NoError(t, err)
	require.Len(t, reply.Findings, 1)
	assert.Equal(t, opts == nil, reply.ReadOnly)
	messages := m.Requests()[1].Messages
	return messages[len(messages)-1].Results[0]
}

func TestTools(t *testing.T) {
	a := assignment(testrepo.Files{
		"m.go": "package m\nvar half = 0\n", "cmd/main.go": "package main\n\nvar _ = m.half\n", ".git/config": "half",
		"key.go": `const t = "` + token + `"`, "rows.csv": strings.Repeat("1,2\n", 500) + "LAST,ROW\n", "a.bin": "half\x00",
		"long.txt": strings.Repeat("a line of some length\n", 5000),
	})
	for _, c := range []struct{ tool, arguments, want string }{
		{"read_file", `{"path": "./m.go"}`, "1\tpackage m\n2\tvar half = 0\n"},
		{"read_file", `{"path": "m.go", "tree": "base"}`, "1\tpackage old\n"},
		{"read_file", `{"path": "cmd\\main.go", "start_line": "3",}`, "3\tvar _ = m.half\n"},
		{"read_file", `{"path": "key.go"}`, "1\tconst t = \"[masked]\"\n"},
		{"list_files", ``, "a.bin\ncmd/\nkey.go\nlong.txt\nm.go\nrows.csv\n"},
		{"search", `{"pattern": "half", "path": "."}`, "cmd/main.go:3: var _ = m.half\nm.go:2: var half = 0\n"},
		{"search", `{"pattern": "^var", "path": "cmd"}`, "cmd/main.go:3: var _ = m.half\n"},
		{"search", `{"pattern": "ghp_a|LAST"}`, "no matches"},
	} {
		assert.Equal(t, providers.ToolResult{ID: "c", Name: c.tool, Text: c.want}, useTool(t, a, nil, c.tool, c.arguments), c.arguments)
	}
	assert.Contains(t, useTool(t, a, nil, "read_file", `{"path": "rows.csv"}`).Text, "8 of 501 lines")
	assert.Contains(t, useTool(t, a, nil, "read_file", `{"path": "long.txt"}`).Text, "read on from start_line")
	assert.Contains(t, useTool(t, a, nil, "search", `{"pattern": "line"}`).Text, "more matches")

	for _, c := range [][2]string{
		{"read_file", `{"path": "a.bin"}`}, {"read_file", `{"path": "none.go"}`}, {"read_file", `{"path": ".git/config"}`}, {"read_file", `{"path": `},
		{"read_file", `{"path": "m.go", "tree": "other"}`}, {"search", `{"pattern": "("}`}, {"run", `{"command": "true"}`}, {"write_file", `{}`},
	} {
		assert.True(t, useTool(t, a, nil, c[0], c[1]).Failed, c)
	}
}

func TestToolsStayInTheTree(t *testing.T) {
	outer := testrepo.Write(t, t.TempDir(), testrepo.Files{"outside.txt": "PRIVATE", "tree/m.go": "package m\n"})
	root := filepath.Join(outer, "tree")
	if os.Symlink("..", filepath.Join(root, "up")) != nil || os.Symlink("../outside.txt", filepath.Join(root, "link")) != nil {
		t.Skip("no symbolic links here")
	}
	a := panel.Assignment{Trees: panel.Trees{Head: os.DirFS(root)}}
	for _, path := range []string{"../outside.txt", filepath.Join(outer, "outside.txt"), "link", "up/outside.txt", "up"} {
		for _, tool := range []string{"read_file", "list_files", "search"} {
			assert.True(t, useTool(t, a, nil, tool, fmt.Sprintf(`{"path": %q, "pattern": "."}`, path)).Failed, "%s %s", tool, path)
		}
	}
	assert.Equal(t, "no matches", useTool(t, a, nil, "search", `{"pattern": "PRIVATE"}`).Text)
}

func needSandbox(t *testing.T) {
	if err := sandbox.Check(t.Context()); err != nil {
		t.Skip(err)
	}
}

func TestRun(t *testing.T) {
	needSandbox(t)
	t.Setenv("OPENAI_API_KEY", "short")
	result := useTool(t, assignment(testrepo.Files{"key.txt": token + "\n"}), &providers.Options{Run: true},
		"run", `{"command": "cat key.txt; echo key=$OPENAI_API_KEY >new; cat new; exit 3"}`)
	assert.Equal(t, "exit status 3\n[masked]\nkey=\n", result.Text)
}

func TestNeverAVote(t *testing.T) {
	with := func(stop providers.Stop, input int64) providers.Response {
		return providers.Response{Message: providers.Message{Text: clean}, Stop: stop, Reason: "why", Usage: panel.Usage{InputTokens: input}}
	}
	for why, c := range map[string]struct {
		turn     providers.Response
		requests int
	}{
		"cut short":            {with(providers.Truncated, 0), 3},
		"unknown reason":       {with("", 0), 3},
		"it is empty":          {says(""), 3},
		"refused":              {with(providers.Refused, 0), 1},
		"context is too small": {with(providers.Done, 100), 1},
		"still called tools":   {calls("list_files", "{}"), 21},
	} {
		m := &fake.Model{Turns: []providers.Response{c.turn}}
		ballots, err := panel.Of(providers.NewSkeptic(m, nil)).Convene(t.Context(), assignment(nil), nil)
		require.NoError(t, err)
		assert.Equal(t, panel.Absent, ballots[0].Status, why)
		assert.Contains(t, ballots[0].Error, why)
		requests := m.Requests()
		require.Len(t, requests, c.requests, why)
		if c.requests == 3 {
			assert.Equal(t, 4*requests[0].MaxTokens, requests[2].MaxTokens)
		}
	}
}

// investigator calls tools until it may not, or has had a result.
func investigator(turn providers.Response, once bool) *fake.Model {
	return &fake.Model{Func: func(_ context.Context, req providers.Request) (providers.Response, error) {
		resp := turn
		if req.NoCalls || once && len(req.Messages) > 2 {
			resp = says(edit("FIX", token))
		}
		resp.Usage = panel.Usage{InputTokens: 100_000, CachedTokens: 50_000, OutputTokens: 1000}
		return resp, nil
	}}
}

func TestBoundsAndCost(t *testing.T) {
	price := &providers.Price{Input: 2, CacheRead: 1, Output: 10}
	a := assignment(testrepo.Files{"m.go": "package m\n"})
	for turns, opts := range map[int]*providers.Options{4: {MaxSteps: 3, Price: price}, 2: {MaxReading: 1, Price: price}} {
		var spent panel.Usage
		a.Spend = func(u panel.Usage) { spent = spent.Add(u) }
		reply, err := providers.NewSkeptic(investigator(calls("list_files", "{}"), false), opts).Attack(t.Context(), a)
		require.NoError(t, err)
		assert.InDelta(t, 0.16*float64(turns), reply.Usage.Cost, 1e-9)
		assert.Equal(t, reply.Usage, spent)
	}

	m := fake.NewModel(clean)
	assert.True(t, providers.NewSkeptic(m, nil).Estimate(a).Unpriced)
	assert.Positive(t, providers.NewSkeptic(m, &providers.Options{Price: price}).Estimate(a).Cost)
	assert.Empty(t, m.Requests())
}

func TestCache(t *testing.T) {
	opts := &providers.Options{CacheDir: filepath.Join(t.TempDir(), "replies")}
	review := func(content string, round int) (requests int, ballots []panel.Ballot) {
		m := investigator(calls("read_file", `{"path": "caller.go"}`), true)
		a := assignment(testrepo.Files{"caller.go": content})
		a.Round = round
		ballots, err := panel.Of(providers.NewSkeptic(m, opts), panel.General, panel.General, panel.General).Convene(t.Context(), a, nil)
		require.NoError(t, err)
		return len(m.Requests()), ballots
	}
	requests, first := review("one", 1)
	assert.Equal(t, 6, requests, "like seats share no reply")

	requests, again := review("one", 1)
	assert.Zero(t, requests)
	for i, b := range again {
		assert.Equal(t, first[i].Findings, b.Findings)
		assert.Equal(t, first[i].Raw, b.Raw)
		assert.Zero(t, b.Usage)
	}

	requests, _ = review("two", 1)
	assert.Equal(t, 3, requests, "a file that was read has changed")
	requests, _ = review("one", 2)
	assert.Equal(t, 6, requests, "a new round has fresh seats")

	for name, content := range testrepo.Contents(t, opts.CacheDir) {
		assert.NotContains(t, content, token)
		testrepo.Write(t, opts.CacheDir, testrepo.Files{name: strings.Replace(content, "true", "false", 1)})
	}
	requests, _ = review("one", 1)
	assert.Equal(t, 6, requests, "a damaged entry is a miss")
}

func TestTheCacheIsBounded(t *testing.T) {
	opts := &providers.Options{CacheDir: testrepo.Write(t, t.TempDir(), testrepo.Files{"mine.json": "{}"}), CacheBytes: 4 * 4096}
	requests := func(round int) int {
		// Every entry grows older, whatever the clock's resolution.
		for name := range testrepo.Contents(t, opts.CacheDir) {
			info, err := os.Stat(filepath.Join(opts.CacheDir, name))
			require.NoError(t, err)
			require.NoError(t, os.Chtimes(filepath.Join(opts.CacheDir, name), time.Time{}, info.ModTime().Add(-time.Hour)))
		}
		m, a := investigator(calls("list_files", `{"path": "."}`), true), assignment(testrepo.Files{"a": ""})
		a.Round = round
		_, err := providers.NewSkeptic(m, opts).Attack(t.Context(), a)
		require.NoError(t, err)
		return len(m.Requests())
	}
	assert.Equal(t, []int{2, 2, 0, 2, 0, 2}, []int{requests(1), requests(2), requests(1), requests(3), requests(1), requests(2)})
	assert.Len(t, testrepo.Contents(t, opts.CacheDir), 5)
	assert.FileExists(t, filepath.Join(opts.CacheDir, "mine.json"))
}

func TestCacheReplaysCommands(t *testing.T) {
	needSandbox(t)
	opts := &providers.Options{CacheDir: t.TempDir(), Run: true}
	for i, want := range []int{2, 0, 1} {
		m := investigator(calls("run", `{"command": "date +%N"}`), true)
		_, err := providers.NewSkeptic(m, opts).Attack(t.Context(), assignment(testrepo.Files{"a": fmt.Sprint(i / 2)}))
		require.NoError(t, err)
		assert.Len(t, m.Requests(), want)
	}
}

func TestReady(t *testing.T) {
	nameless := providers.ModelFunc(fake.NewModel().Generate)
	require.NoError(t, providers.NewSkeptic(nameless, nil).Ready(t.Context()))
	require.Error(t, providers.NewSkeptic(nil, nil).Ready(t.Context()))
	for _, opts := range []providers.Options{{CacheDir: "x"}, {MaxTokens: -1}, {Price: &providers.Price{Input: -1}}, {Run: true, MaxSteps: -1}} {
		assert.Error(t, providers.NewSkeptic(nameless, &opts).Ready(t.Context()), "%+v", opts)
	}
}

type schema struct {
	Type                 string
	Properties           map[string]schema
	Required             []string
	Items                *schema
	Enum                 []string
	AdditionalProperties *bool
}

// instance checks that s is portable and that the prompt names its keys, and returns a value of it.
func (s schema) instance(t *testing.T, prompt string) any {
	switch s.Type {
	case "object":
		require.Equal(t, new(bool), s.AdditionalProperties)
		require.Len(t, s.Required, len(s.Properties))
		v := map[string]any{}
		for _, name := range s.Required {
			assert.Contains(t, prompt, name)
			v[name] = s.Properties[name].instance(t, prompt)
		}
		return v
	case "array":
		return []any{s.Items.instance(t, prompt)}
	}
	return map[string]any{"string": slices.Concat(s.Enum, []string{"errors"})[0], "integer": 1, "boolean": true}[s.Type]
}

func TestSchemaPromptAndReaderAgree(t *testing.T) {
	for _, task := range []panel.Task{panel.Hunt(), panel.Refute("x"), rating} {
		a := panel.Assignment{Task: task}
		m := providers.ModelFunc(func(_ context.Context, req providers.Request) (providers.Response, error) {
			var s schema
			require.NoError(t, json.Unmarshal(req.Schema, &s))
			text, err := json.Marshal(s.instance(t, providers.Prompt(a)))
			return says(string(text)), err
		})
		r, err := providers.NewSkeptic(m, nil).Attack(t.Context(), a)
		require.NoError(t, err)
		want := map[string][]int{"hunt": {1, 0, 0}, "refute": {1, 1, 0}, "score": {0, 0, 1}}
		assert.Equal(t, want[task.String()], []int{len(r.Findings), len(r.Verdicts), len(r.Scores)})
	}
}

func TestAsk(t *testing.T) {
	req := providers.Request{Messages: []providers.Message{{Text: "?"}}}
	for _, turn := range []providers.Response{says(""), says("prose"), says(`{"n": 1} {"n": 2}`), says(`{"n": "x"}`), says(`{"a": {"n": 1}, "n`), {Message: providers.Message{Text: `{"n": 1}`}, Stop: providers.Truncated}} {
		var v struct{ N int }
		_, err := providers.AskJSON(t.Context(), &fake.Model{Turns: []providers.Response{turn}}, req, &v)
		assert.ErrorIs(t, err, panel.ErrUnreadable, turn.Text)
	}
}
