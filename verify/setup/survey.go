package setup

import (
	"context"
	"os"
	"os/exec"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/verify"
)

// A Need is something that some reviews depend on.
type Need struct {
	Name   string // such as "sandbox" or "OPENAI_API_KEY"
	Found  bool
	Detail string // what it is for; or if it was not found, what to do
}

type vendor struct {
	name string
	keys []string // the variables that may hold its key
}

var vendors = []vendor{
	{"anthropic", []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}},
	{"openai", []string{"OPENAI_API_KEY"}},
	{"gemini", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
}

func isSet(variable string) bool { return os.Getenv(variable) != "" }

func (v vendor) hasKey() bool { return slices.ContainsFunc(v.keys, isSet) }

// Survey says which tools, sandbox and keys this machine has. It sends nothing
// anywhere, starts no agent, and returns no key.
func Survey(ctx context.Context) []Need {
	needs := []Need{
		checked("go", "for the seat tools", toolchain.Find()),
		checked("sandbox", "bubblewrap, for --sandbox and --reproduce", verify.Sandbox{}.Ready(ctx)),
		program("crossexam", "for hooks",
			"hooks need it on PATH: go install github.com/crossexam/crossexam/examples/crossexam@latest"),
	}
	for _, v := range vendors {
		need := Need{Name: v.keys[0], Detail: "set it to seat " + v.name + ":MODEL"}
		if i := slices.IndexFunc(v.keys, isSet); i >= 0 {
			need = Need{Name: v.keys[i], Found: true, Detail: "for the seat " + v.name + ":MODEL"}
		}
		needs = append(needs, need)
	}
	for _, agent := range []struct{ program, seat string }{
		{"claude", "claude"}, {"codex", "codex"}, {"gemini", "gemini-cli"},
	} {
		needs = append(needs, program(agent.program, "for the seat "+agent.seat, "install it to seat "+agent.seat))
	}
	return needs
}

func checked(name, purpose string, err error) Need {
	if err != nil {
		return Need{Name: name, Detail: err.Error()}
	}
	return Need{Name: name, Found: true, Detail: purpose}
}

func program(name, purpose, remedy string) Need {
	if _, err := exec.LookPath(name); err != nil {
		return Need{Name: name, Detail: remedy}
	}
	return Need{Name: name, Found: true, Detail: purpose}
}
