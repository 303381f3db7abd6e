package loop

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
	"github.com/crossexam/crossexam/internal/store/lock"
)

const (
	stateFile    = "state.json"
	contractFile = "contract.json"
	lockFile     = "loop.lock"
	ignoreFile   = ".gitignore"

	loopsDir  = ".crossexam/loops"
	legacyDir = ".claude/adversarial"

	// ignoreText names the loop's files one by one, so that the directory cannot
	// hide anything else from a review.
	ignoreText = "/.gitignore\n/state.json\n/contract.json\n/loop.lock\n/feedback-round-*.json\n/.crossexam-tmp-*\n"
)

func feedbackFile(round int) string { return fmt.Sprintf("feedback-round-%d.json", round) }

var (
	validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)
	nameWords = regexp.MustCompile(`[a-z0-9]+`)
)

// name returns the loop's name.
func (l *Loop) name() (string, error) {
	if l.Name != "" && !validName.MatchString(l.Name) {
		return "", fmt.Errorf("the name %q cannot be used: "+
			"give up to 100 letters, digits, dots, hyphens and underscores, starting with a letter or a digit", l.Name)
	}
	text := l.Goal
	if text == "" && l.Contract != nil {
		text = l.Contract.Feature
	}
	const longest = 50
	slug := strings.Join(nameWords.FindAllString(strings.ToLower(secret.Mask(text)), -1), "-")
	if len(slug) > longest || strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		// What is left may be another goal's too.
		slug = strings.TrimRight(slug[:min(len(slug), longest)], "-")
		slug = strings.TrimLeft(slug+"-"+digest([]byte(text))[:8], "-")
	}
	return cmp.Or(l.Name, slug, "loop"), nil
}

// A store is a loop's directory, locked.
type store struct {
	root *os.Root // no read or write leaves it
	dir  string   // below root, slash-separated

	// exposed says that dir is in the working tree, at a place that reviews do not leave out.
	exposed bool
	held    *lock.Lock
}

func openStore(top, stateDir, name string) (*store, error) {
	root, dir, err := locate(top, stateDir, name)
	if err != nil {
		return nil, err
	}
	known := (path.Dir(dir) == loopsDir || path.Dir(dir) == legacyDir) && !strings.Contains(dir, "testdata")
	s := &store{dir: dir, exposed: root == top && !known && !strings.HasPrefix(dir+"/", ".git/")}
	if s.root, err = os.OpenRoot(root); err != nil {
		return nil, err
	}
	if err = s.root.MkdirAll(dir, 0o777); err == nil {
		s.held, err = lock.Try(s.path(lockFile))
	}
	if errors.Is(err, lock.ErrHeld) {
		err = fmt.Errorf("%w in %s: wait for that process, or end it", ErrRunning, s.path(""))
	}
	if err != nil {
		return nil, errors.Join(err, s.root.Close())
	}
	return s, nil
}

// locate splits the loop's directory into a root and a path below it. The root is
// the repository's top wherever that holds the directory.
func locate(top, stateDir, name string) (root, dir string, err error) {
	if stateDir == "" {
		_, errNew := os.Lstat(filepath.Join(top, loopsDir, name))
		if _, errOld := os.Lstat(filepath.Join(top, legacyDir, name)); errOld == nil && errNew != nil {
			return top, path.Join(legacyDir, name), nil
		}
		return top, path.Join(loopsDir, name), nil
	}
	if root, err = filepath.Abs(stateDir); err != nil {
		return "", "", err
	}
	if err := os.MkdirAll(root, 0o777); err != nil {
		return "", "", err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return "", "", err
	}
	realTop, _ := filepath.EvalSymlinks(top)
	if rel, err := filepath.Rel(realTop, root); err == nil && rel == "." {
		return "", "", errors.New("the top of the repository cannot hold a loop's state: name a directory of its own")
	} else if err == nil && filepath.IsLocal(rel) {
		return top, filepath.ToSlash(rel), nil
	}
	return root, ".", nil
}

func (s *store) close() error { return errors.Join(s.held.Release(), s.root.Close()) }

func (s *store) path(name string) string { return filepath.Join(s.root.Name(), s.dir, name) }

func (s *store) read(name string) ([]byte, error) {
	data, err := s.root.ReadFile(path.Join(s.dir, name))
	return textenc.UTF8(data), err
}

func (s *store) write(name string, data []byte) error {
	if err := atomicfile.Write(s.root.Name(), filepath.Join(s.dir, name), data); err != nil {
		return fmt.Errorf("saving %s: %w", s.path(name), err)
	}
	return nil
}

func (s *store) writeJSON(name string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return s.write(name, append(data, '\n'))
}

func (s *store) remove(name string) error {
	if err := s.root.Remove(path.Join(s.dir, name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s *store) damaged(name string, why error) error {
	return fmt.Errorf("%w: %s: %w; restore the file, or remove its directory to start anew",
		ErrDamaged, s.path(name), why)
}

// state returns the saved state, or nil if the loop is new.
func (s *store) state() (*state, error) {
	data, err := s.read(stateFile)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := s.read(feedbackFile(1)); err == nil {
			return nil, s.damaged(stateFile, errors.New("it is gone, though rounds were run"))
		}
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	st, err := decodeState(data)
	if err != nil {
		return nil, s.damaged(stateFile, err)
	}
	return st, nil
}

// contract returns what contract.json holds, or nil if there is none.
func (s *store) contract() (*contract.Contract, error) {
	data, err := s.read(contractFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	c, err := contract.Parse(data)
	if err != nil {
		return nil, s.damaged(contractFile, err)
	}
	return c, nil
}

// holds reports whether contract.json says what c says, however it is laid out.
func (s *store) holds(c *contract.Contract) bool {
	saved, err := s.contract()
	return err == nil && sameJSON(saved, c)
}

// hide keeps git, and so the seats, from seeing the loop's files.
func (s *store) hide() error {
	if s.dir == "." { // outside the tree
		return nil
	}
	text, err := s.read(ignoreFile)
	if errors.Is(err, fs.ErrNotExist) {
		return s.write(ignoreFile, []byte(ignoreText))
	} else if err == nil && s.exposed && string(text) != ignoreText {
		return fmt.Errorf("%s is not the loop's own: remove it, or give the loop a directory to itself",
			s.path(ignoreFile))
	}
	return err
}

// shownIn reports whether a tree that is meant for the seats has any of the loop's files.
func (s *store) shownIn(head fs.FS) bool {
	if !s.exposed {
		return false
	}
	entries, _ := fs.ReadDir(head, s.dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == stateFile || strings.HasPrefix(e.Name(), "feedback-round-")
	})
}
