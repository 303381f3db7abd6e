package command

import (
	_ "embed" // for the policy
	"strings"

	"github.com/crossexam/crossexam/providers"
)

// A preset is what we know of one program.
type preset struct {
	name       string
	args, last []string // before and after the user's
	env        []string
	keys       []string // the prefixes of the variables with its keys
	policy     string   // the text of a file to name with --policy
	mentions   bool     // it takes @PATH in a prompt as an order to attach that file
	login      string   // how to log in, where that is not what a user would guess

	// open returns the final message, and with it or an error, the usage.
	open func(stdout []byte) (providers.Response, error)
}

// Claude returns a skeptic that runs Claude Code, with only its tools to read and search.
func Claude(opts *AgentOptions) *Agent {
	return newAgent(opts, preset{
		name: "claude", open: openClaude, keys: []string{"ANTHROPIC_", "CLAUDE_", "AWS_"}, mentions: true,
		args: []string{
			"-p", "--output-format", "json", "--tools", "Read,Grep,Glob",
			"--permission-mode", "dontAsk", // the user's own mode may allow reading anywhere
			"--strict-mcp-config", "--no-session-persistence",
		},
	})
}

// Codex returns a skeptic that runs Codex, which may run commands in its own
// read-only sandbox. They get no keys, but can read the user's files. They
// cannot build, so a failing case counts only once it is reproduced.
func Codex(opts *AgentOptions) *Agent {
	return newAgent(opts, preset{
		name: "codex", open: openCodex, keys: []string{"OPENAI_API_", "CODEX_"},
		args: []string{
			"exec", "--sandbox", "read-only", "--json", "--ephemeral", "--skip-git-repo-check",
			"-c", "shell_environment_policy.inherit=core", "-c", "web_search=disabled",
		},
		last:  []string{"-"},
		login: "run codex login or set CODEX_API_KEY; OPENAI_API_KEY alone is not enough",
	})
}

//go:embed gemini_policy.toml
var geminiPolicy string

// Gemini returns a skeptic that runs Gemini CLI, under a policy that allows only
// its tools to read and search. The copy is marked as trusted, since the program
// runs in no other folder; without the policy, that would allow every tool.
func Gemini(opts *AgentOptions) *Agent {
	return newAgent(opts, preset{
		name: "gemini", open: openGemini, keys: []string{"GEMINI_", "GOOGLE_"}, mentions: true,
		args:   []string{"--output-format", "json", "--approval-mode", "default", "--extensions", "none"},
		env:    []string{"GEMINI_CLI_TRUST_WORKSPACE=true"},
		policy: geminiPolicy,
	})
}

// escapeMentions keeps a change from naming files for the program to attach.
// The backslashes reach the model, so it is told of them.
func escapeMentions(prompt string) string {
	if !strings.Contains(prompt, "@") {
		return prompt
	}
	return strings.ReplaceAll(prompt, "@", `\@`) + "\nA backslash was put before each at sign above. " +
		"It is no part of the text: leave it out when you quote or write code.\n"
}
