package hook

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/internal/format/textenc"
)

// An Agent is a coding agent, and so a dialect of events and answers.
type Agent string

// The agents.
const (
	Claude Agent = "claude" // Claude Code
	Codex  Agent = "codex"  // Codex CLI
	Gemini Agent = "gemini" // Gemini CLI
	Cursor Agent = "cursor"
)

func (a Agent) validate() error {
	if !slices.Contains([]Agent{Claude, Codex, Gemini, Cursor}, a) {
		return fmt.Errorf("unknown agent %q: use claude, codex, gemini or cursor", a)
	}
	return nil
}

// timeLimit is a little under the time after which the agent ends a hook by default, and stops in silence.
func (a Agent) timeLimit() time.Duration {
	if a == Claude || a == Codex {
		return 9 * time.Minute
	}
	return 50 * time.Second // Cursor's is not documented
}

// An Answer is what a hook has to say. The zero value lets the agent stop, and says nothing.
type Answer struct {
	Block  string // if set, the agent must go on, and is given this
	Notice string // otherwise, if set, the person is given this
}

// Failure returns the answer that tells the person why there was no review.
func Failure(err error) Answer {
	why := inert.Disarm(inert.OneLine(err.Error()))
	return Answer{Notice: fmt.Sprintf("crossexam did not review this work: %.2000s", why)}
}

// Write prints the answer as one JSON object, or nothing for the zero answer.
// Cursor has no way to address the person, so its agent is asked to pass a notice on.
func (a Agent) Write(w io.Writer, answer Answer) error {
	var out struct {
		Decision string `json:"decision,omitempty"`
		Reason   string `json:"reason,omitempty"`
		Message  string `json:"systemMessage,omitempty"`
		Followup string `json:"followup_message,omitempty"`
	}
	switch {
	case answer == Answer{}:
		return nil
	case a == Cursor:
		out.Followup = cmp.Or(answer.Block, "Change nothing more. Tell the user this, and stop:\n\n"+answer.Notice)
	case answer.Block == "":
		out.Message = answer.Notice
	default:
		out.Decision = "block"
		out.Reason = answer.Block
	}
	return inert.WriteJSON(w, out)
}

// An event holds the keys that matter, of all four dialects.
type event struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Dir     string `json:"cwd"`
	Active  bool   `json:"stop_hook_active"`

	// Cursor's.
	Conversation string   `json:"conversation_id"`
	Roots        []string `json:"workspace_roots"`
	Status       string   `json:"status"`
	Loops        int      `json:"loop_count"`
}

func parseEvent(data []byte) (e event, err error) {
	if err := textenc.Unmarshal(data, &e); err != nil {
		return e, fmt.Errorf("the hook expects the agent's event, as JSON on standard input: %w", err)
	}
	return e, nil
}

func (e event) startsSession() bool { return strings.EqualFold(e.Name, "SessionStart") }

// cutOff reports whether the agent did not choose to stop.
func (e event) cutOff() bool { return e.Status == "aborted" || e.Status == "error" }

// continued reports whether the agent says that a hook made it go on. Some fail to say so.
func (e event) continued() bool { return e.Active || e.Loops > 0 }

// dirs returns the directories that the agent works in; "" is the current one.
func (e event) dirs() []string {
	if e.Dir == "" && len(e.Roots) > 0 {
		return e.Roots
	}
	return []string{e.Dir}
}
