package command

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/model/browse"
	"github.com/crossexam/crossexam/internal/secret"
)

// agentFiles are what the programs load as settings, hooks or instructions, at
// any depth. Through them a change could run code with the user's keys, point
// the program at another server, hide a file from it, or brief its own reviewer.
// Each preset loses them all, since the programs read each other's.
var agentFiles = []string{
	".claude", "claude.md", "claude.local.md", ".mcp.json",
	".codex", ".agents", "agents.md", "agents.override.md",
	".gemini", "gemini.md", ".geminiignore", ".env",
	".ignore", ".rgignore", ".gitignore",
}

// sanitize makes a copy of the head fit for an agent to work in.
func sanitize(ctx context.Context, dir string) error {
	masker := secret.NewMasker()
	return filepath.WalkDir(dir, func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case name != dir && slices.Contains(agentFiles, strings.ToLower(e.Name())):
			if err := os.RemoveAll(name); err != nil || !e.IsDir() {
				return err
			}
			return filepath.SkipDir
		case e.Type().IsRegular():
			return reduce(name, masker)
		}
		return nil
	})
}

// reduce rewrites a text file as a model may see it.
func reduce(name string, masker secret.Masker) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	text := string(textenc.UTF8(data))
	if strings.Contains(text[:min(len(text), 8000)], "\x00") {
		return nil
	}
	shown := browse.Shown(masker, filepath.ToSlash(name), text)
	if shown == text {
		return nil
	}
	return os.WriteFile(name, []byte(shown), 0o600)
}
