// Package setup starts a repository off: it writes commented settings, and on
// request a workflow, hooks and a first contract. It never overwrites a file.
//
// [Init] writes the files. [Survey] says what this machine has of what reviews need.
package setup

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
)

//go:embed files
var files embed.FS

// embedded returns the text of one of the files, with the line ends that a shell needs.
func embedded(name string) string {
	data, _ := files.ReadFile("files/" + name) // the tests read each one
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// Options say what [Init] writes besides the settings. Nil means nothing.
type Options struct {
	Workflow bool // for GitHub Actions

	// Hooks are any of pre-commit, pre-push, claude, codex, gemini and cursor.
	Hooks []string

	// Contract is a path, from the directory given to Init, for a contract that
	// names the Go functions and tests of the current change.
	Contract string
	Base     string // of that change; see verify.Request
}

// A File is one that [Init] wrote, or would have.
type File struct {
	Path    string // from the top of the repository; absolute for one outside it
	Content string
	Kept    bool   // a file was there already, and is untouched
	Next    string // what the user has to do for it to take effect; may be empty

	executable bool
}

// Init writes the files into the repository that holds dir. Options that are
// wrong are refused before anything is written. If a write fails, the files
// before it are returned with the error.
func Init(ctx context.Context, dir string, opts *Options) ([]File, error) {
	dir = cmp.Or(dir, ".")
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	if repo.Bare {
		return nil, fmt.Errorf("%s is a bare repository: run in a clone of it", repo.Root)
	}
	planned, err := plan(ctx, repo, dir, *cmp.Or(opts, &Options{}))
	if err != nil {
		return nil, err
	}
	for i := range planned {
		if err := planned[i].create(repo.Root); err != nil {
			return planned[:i], fmt.Errorf("cannot write %s: %w", planned[i].Path, err)
		}
	}
	return planned, nil
}

func plan(ctx context.Context, repo *git.Repo, dir string, o Options) ([]File, error) {
	settings, err := settingsFile(ctx, repo)
	if err != nil {
		return nil, err
	}
	planned := []File{settings}
	if o.Workflow {
		planned = append(planned, workflowFile(ctx, repo))
	}
	for _, name := range o.Hooks {
		file, err := hookFile(ctx, repo, name)
		if err != nil {
			return nil, err
		}
		planned = append(planned, file)
	}
	if o.Contract != "" {
		file, err := contractFile(ctx, repo.Root, dir, o)
		if err != nil {
			return nil, fmt.Errorf("no contract can be drawn up: %w", err)
		}
		planned = append(planned, file)
	}
	return planned, nil
}

func workflowFile(ctx context.Context, repo *git.Repo) File {
	content := embedded("crossexam.yml")
	if branch := repo.DefaultBranchName(ctx); branch != "" && branch != "main" {
		content = strings.Replace(content, "branches: [main]", fmt.Sprintf("branches: [%q]", branch), 1)
	}
	return File{
		Path: ".github/workflows/crossexam.yml", Content: content,
		Next: "pin a version in it, and choose whether an escalation fails the check",
	}
}

func (f *File) create(root string) error {
	dir, name := root, filepath.FromSlash(f.Path)
	if filepath.IsAbs(name) {
		dir, name = filepath.Split(name)
	}
	err := atomicfile.Create(dir, name, []byte(f.Content))
	f.Kept = errors.Is(err, os.ErrExist)
	if f.Kept {
		return nil
	}
	if err == nil && f.executable {
		err = os.Chmod(filepath.Join(dir, name), 0o755)
	}
	return err
}

// fromRoot returns an absolute path as [File].Path has it.
func fromRoot(root, path string) string {
	if within, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(within) {
		return filepath.ToSlash(within)
	}
	return path
}
