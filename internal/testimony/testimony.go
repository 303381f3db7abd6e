// Package testimony holds what all witnesses share: their view of a change,
// and the keeping of their reply.
package testimony

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/match/baseline"
	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/panel"
)

// A Record is one call of a witness. It is not safe for concurrent use.
type Record struct {
	baseline.Change // its Base is empty, not nil, where there is none
	Files           []panel.File

	reply panel.Reply
	ids   map[string]bool
	dirs  []string // where trees were checked out
}

// New opens the record of an assignment.
func New(a panel.Assignment) (*Record, error) {
	if a.Trees.Head == nil {
		return nil, errors.New("a witness needs the files to work on, and this review has no tree")
	}
	r := &Record{Files: a.Subject.Files, ids: map[string]bool{}}
	r.Change = baseline.Change{Base: a.Trees.Base, Head: a.Trees.Head, Renamed: map[string]string{}}
	if r.Base == nil {
		r.Base = embed.FS{}
	}
	for _, f := range r.Files {
		if f.OldPath != "" && f.OldPath != f.Path {
			r.Renamed[f.OldPath] = f.Path
		}
	}
	return r, nil
}

// Checkout copies a tree to disk. It refuses where this process is itself a
// test that a witness runs, and the tree is the one that the test lives in.
func (r *Record) Checkout(ctx context.Context, tree fs.FS, key string) (*workspace.Dir, error) {
	// Only the environment tells: the context also knows the caller's own directory.
	if err := nest.Check(context.Background(), "."); err != nil && holdsWorkingDir(tree) {
		return nil, err
	}
	dir, err := workspace.Checkout(ctx, tree, key)
	if err != nil {
		return nil, err
	}
	r.dirs = append(r.dirs, dir.Path)
	return dir, nil
}

// holdsWorkingDir reports whether tree has the files of the working directory,
// at the same place below one of its ancestors.
func holdsWorkingDir(tree fs.FS) bool {
	wd, _ := os.Getwd()
	entries, _ := os.ReadDir(wd)
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !strings.HasSuffix(e.Name(), "_test.go") })
	for root := wd; len(entries) > 0 && root != filepath.Dir(root); root = filepath.Dir(root) {
		rel, _ := filepath.Rel(root, filepath.Join(wd, entries[0].Name()))
		if _, err := fs.Stat(tree, filepath.ToSlash(rel)); err == nil {
			return true
		}
	}
	return false
}

var notSlug = regexp.MustCompile(`[^\pL\pN]+`)

// Find adds a finding. Its ID is made distinct from its rule and the subject,
// which should be a name that outlives a change of line numbers.
func (r *Record) Find(subject string, f panel.Finding) {
	id := strings.Trim(notSlug.ReplaceAllString(f.Rule+"-"+textenc.Clip(subject, 80), "-"), "-")
	f.ID = id
	for n := 2; r.ids[f.ID]; n++ {
		f.ID = fmt.Sprintf("%s-%d", id, n)
	}
	r.ids[f.ID] = true
	f.Title, _, _ = strings.Cut(textenc.Clip(r.Plain(f.Title), 300), "\n")
	f.Evidence = textenc.Clip(r.Plain(f.Evidence), 4000)
	r.reply.Findings = append(r.reply.Findings, f)
}

// Plain readies a tool's output for a report: it has no secret, and no path of
// a private copy.
func (r *Record) Plain(text string) string {
	for _, dir := range r.dirs {
		for _, prefix := range []string{dir + string(filepath.Separator), filepath.ToSlash(dir) + "/"} {
			text = strings.ReplaceAll(text, prefix, "")
		}
		text = strings.ReplaceAll(text, dir, ".")
	}
	return strings.TrimSpace(strings.ToValidUTF8(secret.Mask(text), "\ufffd"))
}

// AnyFile returns a changed file to point at where a tool names none.
func (r *Record) AnyFile() string {
	if i := slices.IndexFunc(r.Files, func(f panel.File) bool { return f.Exempt == "" && !f.Deleted }); i >= 0 {
		return r.Files[i].Path
	}
	if len(r.Files) > 0 {
		return r.Files[0].Path
	}
	return ""
}

// Ran says what the witness ran.
func (r *Record) Ran(format string, args ...any) {
	r.reply.FailedAttacks = append(r.reply.FailedAttacks, r.Plain(fmt.Sprintf(format, args...)))
}

// Note adds a remark.
func (r *Record) Note(format string, args ...any) {
	r.reply.Notes = append(r.reply.Notes, textenc.Clip(r.Plain(fmt.Sprintf(format, args...)), 1000))
}

// Vouch lists files as examined. Names that are no changed file are ignored.
func (r *Record) Vouch(names ...string) { r.reply.Examined = append(r.reply.Examined, names...) }

// Gap says why a file was not examined, unless the witness also vouches for it.
func (r *Record) Gap(name, why string) {
	r.reply.Unexamined = append(r.reply.Unexamined, panel.Gap{File: name, Why: textenc.Clip(r.Plain(why), 500)})
}

// Reply returns what was recorded, with each changed file listed at most once.
func (r *Record) Reply() panel.Reply {
	reply := r.reply
	reply.Examined, reply.Unexamined = nil, nil
	vouched := slices.Sorted(slices.Values(r.reply.Examined))
	for _, f := range r.Files {
		if _, ok := slices.BinarySearch(vouched, f.Path); ok {
			reply.Examined = append(reply.Examined, f.Path)
		} else if i := slices.IndexFunc(r.reply.Unexamined, func(g panel.Gap) bool { return g.File == f.Path }); i >= 0 {
			reply.Unexamined = append(reply.Unexamined, r.reply.Unexamined[i])
		}
	}
	return reply
}
