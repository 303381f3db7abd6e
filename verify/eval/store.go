package eval

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
	"github.com/crossexam/crossexam/verify/config"
)

// A Store keeps finished work, so that a run that was stopped or killed can be taken up.
//
// Work is reused only by the same program, with the same Go toolchain and the
// same settings, and while the files and variables that the seats name are
// unchanged. What else a seat reads is not known: after changing that, set Fresh.
type Store struct {
	Dir   string // empty means crossexam/eval in the user's cache directory
	Fresh bool   // reuse nothing, and replace what was kept
}

func (s Store) dir() (string, error) {
	if s.Dir != "" {
		return s.Dir, os.MkdirAll(s.Dir, 0o700)
	}
	return sandbox.CacheDir("eval")
}

// load reads what is kept under key. Whatever is damaged is done again.
func (s Store) load(key string, into any) bool {
	dir, err := s.dir()
	if err != nil || s.Fresh {
		return false
	}
	data, err := os.ReadFile(filepath.Join(dir, key+".json"))
	if err != nil {
		return false
	}
	var file keptFile
	whole := json.Unmarshal(data, &file) == nil && file.Sum == digest(file.Value)
	return whole && json.Unmarshal(file.Value, into) == nil
}

type keptFile struct {
	Sum   string // of Value
	Value json.RawMessage
}

func (s Store) save(key string, value any) error {
	dir, err := s.dir()
	if err == nil {
		raw := json.RawMessage(encode(value))
		err = atomicfile.Write(dir, key+".json", encode(keptFile{digest(raw), raw}))
	}
	if err != nil {
		return fmt.Errorf("finished work cannot be kept; choose another directory for it: %w", err)
	}
	return nil
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // it is plain data
	return data
}

// digest returns a name for some plain data.
func digest(values ...any) string { return fmt.Sprintf("%.16x", sha256.Sum256(encode(values))) }

var programKey = sync.OnceValues(func() (string, error) {
	name, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.ReadFile(name)
	return fmt.Sprintf("%x", sha256.Sum256(program)), err
})

// machineKey names this program, and the Go toolchain with its settings.
func machineKey(ctx context.Context) (string, error) {
	program, err := programKey()
	if err != nil {
		return "", fmt.Errorf("reading this program, to tell its results from another's: %w", err)
	}
	// Cases in other languages need no toolchain.
	goEnv, _ := toolchain.Go{Exec: proc.Run}.Settings(ctx,
		"GOVERSION", "GOOS", "GOARCH", "GOFLAGS", "GOEXPERIMENT", "CGO_ENABLED")
	return digest(program, goEnv), nil
}

// inputs are what the settings lead a seat to read.
type inputs struct {
	commands string
	files    []string // that may or may not exist
}

// inputsOf takes each word of a seat, such as a script or a saved reply, for a file in one of dirs.
func inputsOf(settings *config.Config, dirs ...string) inputs {
	in := inputs{commands: settings.Setup}
	seats := slices.Clone(settings.Seats)
	for _, rule := range settings.PathRules {
		seats = append(seats, rule.Seats...)
	}
	for _, seat := range seats {
		in.commands += " " + seat.Use
	}
	for _, critic := range []config.Critic{settings.Critics.Code, settings.Critics.Security, settings.Critics.Domain} {
		in.commands += " " + critic.Model
	}
	words := strings.FieldsFunc(in.commands, func(r rune) bool { return strings.ContainsRune(" \t\n:=;&|<>()'\"", r) })
	words = append(words, strings.FieldsFunc(in.commands, func(r rune) bool { return r == '"' || r == '\'' })...)
	for _, seat := range seats {
		_, argument, _ := strings.Cut(seat.Use, ":") // a file's name may hold spaces
		words = append(words, strings.TrimSpace(argument))
	}
	for _, word := range words {
		if word = os.ExpandEnv(word); filepath.IsAbs(word) {
			in.files = append(in.files, word)
			continue
		}
		for _, dir := range dirs {
			name, _ := filepath.Abs(filepath.Join(dir, word))
			in.files = append(in.files, name)
		}
	}
	in.files = slices.Compact(slices.Sorted(slices.Values(in.files)))
	return in
}

// read returns a digest of each file, and of the variables that the commands or the files mention.
func (in inputs) read() map[string]string {
	digests := map[string]string{}
	text := []byte(in.commands)
	for _, name := range in.files {
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		data, _ := os.ReadFile(name)
		digests[name] = digest(data)
		if !bytes.Contains(data, []byte{0}) {
			text = append(text, data...)
		}
	}
	var mentioned []string
	for _, variable := range proc.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasSuffix(name, "_BASE_URL") || len(name) > 1 && bytes.Contains(text, []byte(name)) {
			mentioned = append(mentioned, variable)
		}
	}
	slices.Sort(mentioned)
	digests["environment"] = digest(mentioned)
	return digests
}

// unchanged returns the entries of before that after has too.
func unchanged(before, after map[string]string) map[string]string {
	same := maps.Clone(before)
	maps.DeleteFunc(same, func(name, sum string) bool { return after[name] != sum })
	return same
}
