package git

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"context"
	"crypto"
	_ "crypto/sha1" // the two hashes that git names objects by
	_ "crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/repo/tree"
)

// An origin is what the .git of a copy takes from the user's repository.
type origin struct {
	gitDir string // the one that its worktrees share
	hash   crypto.Hash
	branch string // in full; empty if it is not known
	tags   string // lines of packed-refs, for the tags that the commit descends from
}

// originFacts reads what rev-parse prints. The line for a revision is missing where that is no ref.
var originFacts = regexp.MustCompile(`(?s)^(?:(refs/heads/\S+)\n|\S+\n)??(sha1|sha256)\n(.+)$`)

func (r *Repo) origin(ctx context.Context, side Side) (origin, error) {
	// A branch that is gone by now, or an unborn one, is only a name that is not known.
	out, err := r.text(ctx, "rev-parse", "--symbolic-full-name", cmp.Or(side.Rev, side.Commit),
		"--show-object-format", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		out, err = r.text(ctx, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir")
	}
	facts := originFacts.FindStringSubmatch(out)
	if err != nil || facts == nil {
		return origin{}, cmp.Or(err, fmt.Errorf("git rev-parse printed %q", out))
	}
	o := origin{branch: facts[1], hash: crypto.SHA1, gitDir: filepath.FromSlash(facts[3])}
	if facts[2] == "sha256" {
		o.hash = crypto.SHA256
	}
	if side.Commit != "" {
		o.tags, err = r.text(ctx,
			"for-each-ref", "--merged", side.Commit, "--format=%(objectname) %(refname)", "refs/tags")
	}
	return o, err
}

func (o origin) objects() string { return filepath.Join(o.gitDir, "objects") }

// config has no remote and no hook. It tells git to go by sizes and times alone, since
// that is all that the index has.
const config = `[core]
	bare = false
	hooksPath = .git/hooks
	fsmonitor = false
	checkStat = minimal
	trustctime = false
[gc]
	auto = 0
[submodule]
	active = .
`

// writeGitDir makes dir/.git, which borrows the origin's objects.
func (o origin) writeGitDir(dir string, side Side) (*index, error) {
	files := map[string]string{
		"config":                  config + "[core]\n\trepositoryformatversion = 0\n",
		"HEAD":                    side.Commit + "\n",
		"objects/info/alternates": strconv.Quote(filepath.ToSlash(o.objects())) + "\n",
		"refs/tags/.keep":         "", // git needs the directory, and passes over the file
	}
	if o.hash == crypto.SHA256 {
		files["config"] = config + "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
	}
	if o.branch != "" || side.Commit == "" {
		files["HEAD"] = "ref: " + cmp.Or(o.branch, "refs/heads/main") + "\n"
	}
	if o.branch != "" && side.Commit != "" {
		files[o.branch] = side.Commit + "\n"
	}
	if o.tags != "" {
		files["packed-refs"] = o.tags + "\n"
	}
	for _, name := range []string{"shallow", "info/exclude"} {
		text, err := os.ReadFile(filepath.Join(o.gitDir, name))
		if err == nil {
			files[name] = string(text)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	index := &index{dir: dir, hash: o.hash, entries: tree.Entries{}}
	for name, entry := range side.Files {
		if !entry.Stored {
			data, err := entry.Read()
			if err != nil {
				return nil, err
			}
			var object string
			entry.ID, object = looseBlob(o.hash, data)
			files["objects/"+entry.ID[:2]+"/"+entry.ID[2:]] = object
		}
		index.entries[name] = entry
	}
	for name, text := range files {
		file := filepath.Join(dir, ".git", name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return nil, err
		}
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			return nil, err
		}
	}
	return index, index.write(nil)
}

// looseBlob returns the id of data, and the content of its file in an object store.
func looseBlob(hash crypto.Hash, data []byte) (id, object string) {
	raw := append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...)
	sum := hash.New()
	sum.Write(raw)
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed) // the level is valid, and a buffer takes every write
	_, _ = w.Write(raw)
	_ = w.Close()
	return hex.EncodeToString(sum.Sum(nil)), packed.String()
}

// withAlternates adds to found an object store, and those that it borrows from in turn.
func withAlternates(objects string, found []string) []string {
	if slices.Contains(found, objects) {
		return found
	}
	found = append(found, objects)
	list, _ := os.ReadFile(filepath.Join(objects, "info", "alternates")) // most have none
	for line := range strings.Lines(string(list)) {
		other := strings.TrimSpace(line)
		if unquoted, err := strconv.Unquote(other); err == nil {
			other = unquoted
		}
		if !filepath.IsAbs(other) {
			other = filepath.Join(objects, other)
		}
		if _, err := os.Stat(other); err == nil {
			found = withAlternates(filepath.Clean(other), found)
		}
	}
	return found
}
