//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// TestMain is the server, when a test starts this program as one.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "-C" {
		main()
		return
	}
	m.Run()
}

const (
	half  = "package m\n\nfunc Share(total, n int) int { return total / n }\n"
	found = `{"findings": [{"id": "zero", "title": "Share divides by zero", "file": "a.go", "location": "3", "isReal": true,
		"correctedSeverity": "high", "repro": {"path": "a_test.go", "test": "TestZero",
		"content": "package m\n\nimport \"testing\"\n\nfunc TestZero(t *testing.T) { Share(1, 0) }\n"}}]}`
	refuted  = `{"verdicts": [{"claim": 1, "refuted": true, "confidence": "high", "attack": "Share(1, 0)", "evidence": "a.go:3"}]}`
	contract = `{feature: Shares, criteria: [{name: share, description: It is there,
  exists: {file: b.go}, substantive: {command: "true"}, wired: {command: "true"}, functional: {command: "true"}}]}`
)

type client struct {
	*mcp.ClientSession
	root, seat string
	progress   chan string
}

// connect starts a server for a change whose one seat runs the script in the file c.seat.
func connect(t *testing.T) *client {
	c := &client{seat: filepath.Join(t.TempDir(), "seat.sh"), progress: make(chan string, 100)}
	c.root = testrepo.New(t, testrepo.Files{
		"go.mod": testrepo.GoMod, "contract.yaml": contract, ".crossexam.yaml": fmt.Sprintf("seats: [%q]\n", "cmd:sh "+c.seat),
	})
	testrepo.Write(t, c.root, testrepo.Files{"a.go": half})
	opts := &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
		c.progress <- r.Params.Message
	}}
	server := exec.Command(os.Args[0], "-C", c.root, "-contract", "contract.yaml")
	server.Stderr = os.Stderr
	var err error
	c.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, opts).
		Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func (c *client) replies(t *testing.T, reply string) {
	require.NoError(t, os.WriteFile(c.seat, []byte("cat <<'EOF'\n"+reply+"\nEOF\n"), 0o600))
}

// use calls a tool, and returns its result, or the text of its error.
func use[T any](t *testing.T, c *client, tool, args string) (out T, failure string) {
	params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)}
	params.SetProgressToken("p")
	r, err := c.CallTool(t.Context(), params)
	if err != nil {
		return out, err.Error()
	}
	text := r.Content[0].(*mcp.TextContent).Text
	if r.IsError {
		return out, text
	}
	require.NoError(t, json.Unmarshal([]byte(text), &out))
	return out, ""
}

func TestReviewThenRerun(t *testing.T) {
	c := connect(t)
	c.replies(t, found)
	v, failure := use[verdict](t, c, "review", `{}`)
	require.Equal(t, verify.Fail, v.Outcome, failure+v.Summary)
	assert.Contains(t, v.Summary, "a.go:3: Share divides by zero")
	assert.Contains(t, <-c.progress, "is at work")

	testrepo.NeedSandbox(t)
	key := fmt.Sprintf(`{"key": %q}`, v.Findings[0].Key)
	before, failure := use[rerun](t, c, "rerun_test", key)
	assert.Equal(t, panel.Reproduced, before.Proof, failure+before.Detail)
	testrepo.Write(t, c.root, testrepo.Files{"a.go": strings.Replace(half, "/ n", "/ max(n, 1)", 1)})
	after, failure := use[rerun](t, c, "rerun_test", key)
	assert.Equal(t, panel.NotReproduced, after.Proof, failure+after.Detail)
}

func TestClaimsAndProbe(t *testing.T) {
	c := connect(t)
	c.replies(t, refuted)
	v, failure := use[verdict](t, c, "check_claims", `{"claims": ["Share never panics"]}`)
	assert.Equal(t, []finding{{Key: "claim-1", Title: "Share never panics"}}, v.Findings, failure+v.Summary)

	v, failure = use[verdict](t, c, "probe", `{}`)
	assert.Equal(t, verify.Fail, v.Outcome, failure)
	testrepo.Write(t, c.root, testrepo.Files{"b.go": "package m\n"})
	v, failure = use[verdict](t, c, "probe", `{}`)
	assert.Equal(t, verify.Pass, v.Outcome, failure+v.Summary)
}

func TestArgumentsNameNoCommandOrSeat(t *testing.T) {
	c := connect(t)
	testrepo.Write(t, c.root, testrepo.Files{"contract.yaml": contract + "\n# edited\n"})
	for _, refused := range [][3]string{
		{"review", `{"seat": "tests"}`, "seat"},
		{"review", `{"base": "HEAD"}`, "base"},
		{"check_claims", `{"claims": []}`, "claim"},
		{"probe", `{"contract": "other.yaml"}`, "contract"},
		{"probe", `{}`, "was edited"},
		{"rerun_test", `{"key": "true"}`, "no finding"},
	} {
		_, failure := use[verdict](t, c, refused[0], refused[1])
		assert.Contains(t, failure, refused[2], refused)
	}
}

func TestCancellingEndsTheSeat(t *testing.T) {
	c := connect(t)
	require.NoError(t, os.WriteFile(c.seat, []byte(`echo $$ >"$0.pid"; exec sleep 600`), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() { _, _ = c.CallTool(ctx, &mcp.CallToolParams{Name: "review"}) }()
	var pid int
	require.Eventually(t, func() bool {
		data, _ := os.ReadFile(c.seat + ".pid")
		pid, _ = strconv.Atoi(strings.TrimSpace(string(data)))
		return pid > 0
	}, time.Minute, 20*time.Millisecond)
	cancel()
	require.Eventually(t, func() bool { return syscall.Kill(pid, 0) != nil }, time.Minute, 20*time.Millisecond)

	c.replies(t, found)
	v, failure := use[verdict](t, c, "review", `{}`)
	assert.Equal(t, verify.Fail, v.Outcome, "the server goes on: %s", failure)
}
