package setup

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/crossexam/crossexam/internal/repo/git"
)

// Each agent is told to wait ten minutes, and its hook to answer within nine.
const (
	groupedHooks = `{
  "hooks": {
    "SessionStart": [{"hooks": [{"type": "command", "command": "crossexam hook %[1]s"}]}],
    "%[2]s": [{"hooks": [{"type": "command", "command": "crossexam hook %[1]s --time-limit 9m", "timeout": %[3]d}]}]
  }
}
`
	cursorHooks = `{
  "version": 1,
  "hooks": {
    "sessionStart": [{"command": "crossexam hook cursor"}],
    "stop": [{"command": "crossexam hook cursor --time-limit 9m", "timeout": 600}]
  }
}
`
)

func hookFile(ctx context.Context, repo *git.Repo, name string) (File, error) {
	switch name {
	case "pre-commit", "pre-push":
		dir, err := repo.HooksDir(ctx)
		return File{Path: fromRoot(repo.Root, filepath.Join(dir, name)), Content: embedded(name), executable: true}, err
	case "claude":
		return File{Path: ".claude/settings.json", Content: fmt.Sprintf(groupedHooks, name, "Stop", 600)}, nil
	case "codex":
		content := fmt.Sprintf(groupedHooks, name, "Stop", 600)
		return File{Path: ".codex/hooks.json", Content: content, Next: "trust it with /hooks in Codex"}, nil
	case "gemini": // it counts milliseconds
		return File{Path: ".gemini/settings.json", Content: fmt.Sprintf(groupedHooks, name, "AfterAgent", 600_000)}, nil
	case "cursor":
		return File{Path: ".cursor/hooks.json", Content: cursorHooks}, nil
	}
	return File{}, fmt.Errorf("unknown hook %q: use pre-commit, pre-push, claude, codex, gemini or cursor", name)
}
