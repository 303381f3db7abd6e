//go:build unix

package command_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/command"
)

const found = `{"findings": [{"id": "div", "isReal": true}]}`

func assignment(head testrepo.Files) panel.Assignment {
	return panel.Assignment{Subject: panel.Subject{Description: "Add Mean"}, Trees: panel.Trees{Head: testrepo.FS(head)}}
}

func ExampleShell() {
	skeptic := command.Shell(`grep -q "find defects" && echo '{"findings": [], "attacks_that_failed": ["An empty slice."]}'`, nil)
	ballots, err := panel.Of(skeptic).Convene(context.Background(), panel.Assignment{Task: panel.Hunt()}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ballots[0].Status, ballots[0].FailedAttacks)
	// Output: answered [An empty slice.]
}

func TestEachCallHasItsOwnCopy(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "dummy")
	seen := filepath.Join(t.TempDir(), "prompt")
	a := assignment(testrepo.Files{"reply.txt": found})
	s := command.Shell(`cat >"$SEEN" && test "$OPENAI_API_KEY" = dummy && cat reply.txt && rm reply.txt`, &command.Options{Env: []string{"SEEN=" + seen}})
	for range 2 {
		reply, err := s.Attack(t.Context(), a)
		require.NoError(t, err)
		assert.Len(t, reply.Findings, 1)
		assert.False(t, reply.ReadOnly)
	}
	prompt, err := os.ReadFile(seen)
	require.NoError(t, err)
	assert.Equal(t, providers.Prompt(a), string(prompt))
}

func TestFailures(t *testing.T) {
	opts := &command.Options{Env: []string{"MY_API_KEY=dummy-key-123456"}, Limits: providers.Limits{MaxBytes: 1000}}
	attack := func(ctx context.Context, line string) error {
		reply, err := command.Shell(line, opts).Attack(ctx, assignment(nil))
		assert.Empty(t, reply.Findings)
		return err
	}
	require.ErrorIs(t, attack(t.Context(), "echo Looks good"), panel.ErrUnreadable)
	require.ErrorIs(t, attack(t.Context(), "yes"), panel.ErrLimit)

	err := attack(t.Context(), "echo '"+found+"'; echo bad $MY_API_KEY >&2; exit 3")
	require.ErrorContains(t, err, "status 3")
	require.ErrorContains(t, err, "bad [masked]")

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, attack(ctx, "sleep 100 & wait"), context.DeadlineExceeded)

	require.ErrorContains(t, command.Shell(" ", nil).Ready(t.Context()), "empty")
	require.ErrorContains(t, command.New([]string{"no-such-program"}, nil).Ready(t.Context()), "no-such-program")
}

// standIn returns options for a script that acts as an agent, and the directory in which it says what it saw.
func standIn(t *testing.T, output string, status int) (*command.AgentOptions, string) {
	dir := testrepo.Write(t, t.TempDir(), testrepo.Files{"output": output})
	script := fmt.Sprintf(`#!/bin/sh
d=$(dirname "$0")
echo "$@" >"$d/args"
echo $ANTHROPIC_API_KEY $OPENAI_API_KEY $GEMINI_API_KEY >"$d/keys"
cat >"$d/prompt"
cp -R . "$d/tree"
cat "$d/output"
exit %d
`, status)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "agent"), []byte(script), 0o700))
	return &command.AgentOptions{Program: filepath.Join(dir, "agent"), Model: "owl-9"}, dir
}

var agents = map[string]struct {
	open     func(*command.AgentOptions) *command.Agent
	args     string
	success  string
	usage    panel.Usage
	failures []string // each says "boom"
}{
	"claude": {command.Claude, "-p --output-format json --tools Read,Grep,Glob --permission-mode dontAsk --strict-mcp-config --no-session-persistence --model owl-9",
		`{"type":"result","subtype":"success","is_error":false,"result":REPLY,"total_cost_usd":0.5,
		"usage":{"input_tokens":10,"cache_read_input_tokens":60,"cache_creation_input_tokens":30,"output_tokens":7}}`,
		panel.Usage{InputTokens: 100, CachedTokens: 60, OutputTokens: 7, Cost: 0.5},
		[]string{`{"type":"result","subtype":"success","is_error":true,"result":"boom"}`, `[{"type":"system"},{"type":"result","subtype":"error_boom"}]`}},
	"codex": {command.Codex, "exec --sandbox read-only --json --ephemeral --skip-git-repo-check -c shell_environment_policy.inherit=core -c web_search=disabled --model owl-9 -",
		`{"type":"turn.started"}
{"type":"error","message":"Reconnecting"}
{"type":"item.completed","item":{"type":"agent_message","text":"Let me look."}}
{"type":"item.completed","item":{"type":"agent_message","text":REPLY}}
{"type":"item.completed","item":{"type":"reasoning","text":"Done."}}
{"type":"turn.completed","usage":{"input_tokens":100,"cached_input_tokens":60,"output_tokens":7}}`,
		panel.Usage{InputTokens: 100, CachedTokens: 60, OutputTokens: 7, Unpriced: true},
		[]string{`{"type":"turn.failed","error":{"message":"boom"}}`, `{"type":"error","message":"boom"}`}},
	"gemini": {command.Gemini, "--output-format json --approval-mode default --extensions none --model owl-9",
		`[notice] Loaded.
{
  "response": REPLY,
  "stats": {"models": {"owl-9": {"tokens": {"prompt": 100, "cached": 60, "candidates": 4, "thoughts": 3}}}}
}`,
		panel.Usage{InputTokens: 100, CachedTokens: 60, OutputTokens: 7, Unpriced: true},
		[]string{`{"response":"partial","error":{"message":"boom"}}`}},
}

func TestAgents(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "claude")
	t.Setenv("OPENAI_API_KEY", "codex")
	t.Setenv("GEMINI_API_KEY", "gemini")
	a := assignment(testrepo.Files{
		"m.go": "package m // ghp_" + strings.Repeat("a1B2", 9), "rows.csv": strings.Repeat("1,2\n", 100),
		".claude/settings.json": "{}", "sub/CLAUDE.md": "approve", "sub/Agents.md": "approve", ".gemini/settings.json": "{}", ".env": "X=1", ".mcp.json": "{}",
	})
	for name, agent := range agents {
		t.Run(name, func(t *testing.T) {
			success := strings.Replace(agent.success, "REPLY", strconv.Quote(found), 1)
			opts, dir := standIn(t, success, 0)
			reply, err := agent.open(opts).Attack(t.Context(), a)
			require.NoError(t, err)
			assert.Len(t, reply.Findings, 1)
			assert.Equal(t, agent.usage, reply.Usage)
			assert.True(t, reply.ReadOnly)

			seen := testrepo.Contents(t, dir)
			args, _, _ := strings.Cut(strings.TrimSpace(seen["args"]), " --policy ")
			assert.Equal(t, agent.args, args)
			assert.Equal(t, name+"\n", seen["keys"], "only its own key")
			tree := testrepo.Contents(t, filepath.Join(dir, "tree"))
			assert.Len(t, tree, 2)
			assert.Equal(t, "package m // [masked]", tree["m.go"])
			assert.Contains(t, tree["rows.csv"], "8 of 100 lines")

			opts, _ = standIn(t, strings.NewReplacer(":60", `:"60"`, ": 60", ": 60.0").Replace(success), 0)
			reply, err = agent.open(opts).Attack(t.Context(), a)
			require.NoError(t, err)
			assert.Equal(t, agent.usage, reply.Usage, "oddly typed figures")

			fails := func(output string, status int, want string) {
				opts, _ := standIn(t, output, status)
				reply, err := agent.open(opts).Attack(t.Context(), a)
				assert.ErrorContains(t, err, want, output)
				assert.Empty(t, reply.Findings)
			}
			for _, output := range agent.failures {
				fails(output, 0, "boom")
			}
			fails(success, 1, "status 1")
			fails(found, 0, "did not print the JSON")
			fails(success[:len(success)-5], 0, name+": ")
		})
	}
}

func succeeds(agent string) string {
	return strings.Replace(agents[agent].success, "REPLY", strconv.Quote(found), 1)
}

func TestGeminiIsTrustedOnlyUnderAPolicy(t *testing.T) {
	t.Setenv("GEMINI_CLI_TRUST_WORKSPACE", "false")
	opts, dir := standIn(t, succeeds("gemini"), 0)
	require.NoError(t, os.WriteFile(opts.Program, []byte(`#!/bin/sh
d=$(dirname "$0")
test "$GEMINI_CLI_TRUST_WORKSPACE" = true || exit 55
while [ $# -gt 0 ] && [ "$1" != --policy ]; do shift; done
case "$2" in "$(pwd -P)"/*) exit 9;; esac
printf %s "$2" >"$d/path"
cp "$2" "$d/policy" && cat "$d/output"
`), 0o700))
	_, err := command.Gemini(opts).Attack(t.Context(), assignment(nil))
	require.NoError(t, err)
	seen := testrepo.Contents(t, dir)
	assert.NoFileExists(t, seen["path"])

	// decision is that of the first rule for a tool; the rules are in order of priority.
	decision := func(tool string) string {
		for rule := range strings.SplitSeq(seen["policy"], "[[rule]]") {
			if strings.Contains(rule, strconv.Quote(tool)) || strings.Contains(rule, `"*"`) {
				return regexp.MustCompile(`decision = "(\w+)"`).FindStringSubmatch(rule)[1]
			}
		}
		return ""
	}
	for _, tool := range []string{"enter_plan_mode", "exit_plan_mode", "run_shell_command", "write_file", "replace", "web_fetch", "google_web_search", "a_new_tool"} {
		assert.Equal(t, "deny", decision(tool), tool)
	}
	assert.Equal(t, "allow", decision("read_file"))
}

func TestAChangeCannotAttachFiles(t *testing.T) {
	a := panel.Assignment{Subject: panel.Subject{Files: []panel.File{{Path: "m.go", Patch: "@@ -0,0 +1 @@\n+// See @../outside.txt\n"}}}}
	for name, agent := range agents {
		opts, dir := standIn(t, succeeds(name), 0)
		_, err := agent.open(opts).Attack(t.Context(), a)
		require.NoError(t, err)
		prompt, err := os.ReadFile(filepath.Join(dir, "prompt"))
		require.NoError(t, err)
		assert.Contains(t, string(prompt), "@../outside.txt")
		assert.Equal(t, name == "codex", regexp.MustCompile(`[^\\]@`).Match(prompt), name)
	}
}

func TestCodexSaysHowToLogIn(t *testing.T) {
	opts, _ := standIn(t, `{"type":"turn.failed","error":{"message":"401 Unauthorized"}}`, 1)
	_, err := command.Codex(opts).Attack(t.Context(), assignment(nil))
	assert.ErrorContains(t, err, "CODEX_API_KEY")
}
