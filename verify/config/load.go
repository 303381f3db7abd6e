package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/strictyaml"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

const (
	version   = 1
	localFile = ".claude/code-coherence.local.md"
)

var fileNames = []string{".crossexam.yaml", ".crossexam.yml", localFile}

// Load reads the settings at the root of fsys. A file that is missing is no
// error. The local file overrides the project's, key by key; a list is replaced whole.
func Load(fsys fs.FS) (*Config, error) { return Registry{}.Load(fsys) }

// Load is like the function [Load], for settings that may use the names in r.
func (r Registry) Load(fsys fs.FS) (*Config, error) {
	c := &Config{Registry: r}
	var sources []source
	for _, name := range fileNames {
		data, err := fs.ReadFile(fsys, name)
		if _, there := fs.Lstat(fsys, name); errors.Is(there, fs.ErrNotExist) {
			continue // but a link that leads nowhere must not stand for the defaults
		} else if err != nil {
			return nil, fmt.Errorf("reading the settings: %w", err)
		}
		if len(sources) > 0 && name != localFile {
			return nil, errors.New("there is both a .crossexam.yaml and a .crossexam.yml: keep one")
		}
		lines, err := c.read(name, data)
		if err != nil {
			return nil, inFile(name, err)
		}
		sources = append(sources, source{name, lines})
		c.fromFile = true
	}
	if problems := append(c.problems(), c.readSeatFiles(fsys)...); len(problems) > 0 {
		return nil, errors.Join(slice.Map(problems, func(p problem) error { return locate(sources, p) })...)
	}
	return c, nil
}

// mentionsSandbox reports whether settings that cannot be read may have asked for the sandbox.
func mentionsSandbox(fsys fs.FS) bool {
	return slices.ContainsFunc(fileNames, func(name string) bool {
		data, _ := fs.ReadFile(fsys, name)
		return sandboxKey.MatchString(textenc.Decode(data))
	})
}

var sandboxKey = regexp.MustCompile(`(?i)sandbox\W*:\W*(true|yes|on)`)

// read lays one file over c.
func (c *Config) read(name string, data []byte) (strictyaml.Lines, error) {
	text := textenc.Decode(data)
	if name == localFile && !strings.HasPrefix(strings.TrimSpace(text), "---") {
		c.addRule(name, text)
		return nil, nil
	}
	root, body, err := strictyaml.Parse(data)
	if err != nil {
		return nil, err
	}
	if name == localFile {
		c.addRule(name, body)
		for _, pair := range root.Pairs {
			c.localKeys = append(c.localKeys, pair.Key)
		}
	} else if rest := strings.TrimSpace(body); rest != "" {
		return nil, errors.New("it holds more than one document: remove the --- between them")
	}
	// A newer format has keys that are unknown here, and those are not the cause.
	var v int
	if n := root.Get("version"); n != nil {
		if _, err := n.Decode(&v); err == nil && v > version {
			return nil, strictyaml.Errorf(n.Line, "version %d is newer than %d: upgrade crossexam", v, version)
		}
	}
	expandSeats(root)
	if rules := root.Get("pathRules"); rules != nil {
		for _, rule := range rules.Items {
			expandSeats(rule)
		}
	}
	if models := root.Get("models"); models != nil {
		for _, p := range models.Pairs {
			expand(p.Value)
		}
	}
	return root.Decode(c)
}

func expandSeats(owner *strictyaml.Node) {
	if seats := owner.Get("seats"); seats != nil && seats.Kind == strictyaml.List {
		for _, seat := range seats.Items {
			expand(seat)
		}
	} else if seats != nil {
		expand(seats)
	}
}

// expand rewrites the short form of a seat or a model, X, as {use: X}.
func expand(n *strictyaml.Node) {
	if n.Kind == strictyaml.String || n.Kind == strictyaml.Literal {
		value := *n
		use := strictyaml.Pair{Key: "use", Line: n.Line, Value: &value}
		*n = strictyaml.Node{Kind: strictyaml.Map, Line: n.Line, Pairs: []strictyaml.Pair{use}}
	}
}

func (c *Config) addRule(name, text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		c.Rules = append(c.Rules, panel.Fact{Name: name, Text: text})
	}
}

// readSeatFiles takes the saved replies and the lenses that the settings name from
// beside them, since on disk the change could write its own verdict.
func (c *Config) readSeatFiles(fsys fs.FS) (problems []problem) {
	for key, seat := range c.declaredSeats() {
		s, err := c.parse(*seat)
		if err != nil {
			continue // it is a problem already
		}
		if s.kind == "reply" {
			if seat.reply, err = fs.ReadFile(fsys, path.Clean(s.arg)); err != nil {
				problems = append(problems, problem{key, fmt.Errorf("%w; commit the reply beside the settings", err)})
			}
		}
		if s.lensFile == "" {
			continue
		}
		if seat.lensText, err = fs.ReadFile(fsys, path.Clean(s.lensFile)); err != nil {
			problems = append(problems, problem{key, fmt.Errorf("%w; commit the lens beside the settings", err)})
		} else if _, err := lensFrom(s.lensFile, seat.lensText); err != nil {
			problems = append(problems, problem{key, err})
		}
	}
	return problems
}

// A source is a file that was read.
type source struct {
	name  string
	lines strictyaml.Lines
}

// locate names the last file that set the key of p, and the line there.
func locate(sources []source, p problem) error {
	at := sources[0]
	for _, s := range sources {
		if s.lines[p.key] > 0 {
			at = s
		}
	}
	return inFile(at.name, strictyaml.Errorf(at.lines.Of(p.key), "%v", p))
}

// inFile puts the file's name before each line of err.
func inFile(name string, err error) error {
	return errors.New(name + ": " + strings.ReplaceAll(err.Error(), "\n", "\n"+name+": "))
}
