// Package baseline tells the reports that a change brought from those that its
// base already had, though lines have moved and files were renamed.
package baseline

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/internal/repo/diff"
)

// A Report is one message of a tool.
type Report struct {
	Rule, Message string
	File          string // from the tree's root
	Line          int
}

// A Change is what lies between two runs of a tool.
type Change struct {
	Base, Head fs.FS
	Renamed    map[string]string // old path to new
}

// Brought reports, for each of head, whether it is new. Each of base excuses
// at most one, so a copy of an old fault is new.
func (c Change) Brought(head, base []Report) []bool {
	files := map[string]*file{}
	oldName := map[string]string{}
	for old, name := range c.Renamed {
		oldName[name] = old
	}
	open := func(name string) *file {
		if files[name] == nil {
			old, renamed := oldName[name]
			if !renamed {
				old = name
			}
			files[name] = c.read(old, name)
		}
		return files[name]
	}
	var before, after []keys
	for _, r := range base {
		if name, renamed := c.Renamed[r.File]; renamed {
			r.File = name
		}
		before = append(before, open(r.File).base.keys(r))
	}
	for _, r := range head {
		after = append(after, open(r.File).head.keys(r))
	}
	return unmatched(after, before)
}

// Twin returns the line of the nearest of base that says what a report on the
// head says, in the same file, or zero.
func (c Change) Twin(r Report, base []Report) (line int) {
	distance := func(line int) int { return max(line-r.Line, r.Line-line) }
	for _, old := range base {
		sameFile := old.File == r.File || c.Renamed[old.File] == r.File
		nearer := line == 0 || distance(old.Line) < distance(line)
		if sameFile && nearer && old.Rule == r.Rule && match.Message(old.Message) == match.Message(r.Message) {
			line = old.Line
		}
	}
	return line
}

// Wrote reports whether the change added or edited the line of a report on the head.
func (c Change) Wrote(r Report) bool {
	old := r.File
	for from, to := range c.Renamed {
		if to == r.File {
			old = from
		}
	}
	places := c.read(old, r.File).head.places
	return 1 <= r.Line && r.Line <= len(places) && places[r.Line-1]%2 == 1
}

type key struct {
	rule, message, file, text string
	place                     int
}

// keys are the ways to recognise a report, surest first: by its place in the
// diff, and by the text of its line, wherever that has gone.
type keys [2]key

func unmatched(after, before []keys) []bool {
	brought := slices.Repeat([]bool{true}, len(after))
	spent := make([]bool, len(before))
	for way := range len(keys{}) {
		free := map[key][]int{}
		for i, k := range before {
			if !spent[i] {
				free[k[way]] = append(free[k[way]], i)
			}
		}
		for i, k := range after {
			if twins := free[k[way]]; brought[i] && len(twins) > 0 {
				brought[i], spent[twins[0]], free[k[way]] = false, true, twins[1:]
			}
		}
	}
	return brought
}

type file struct{ base, head side }

// A side is one version of a file. A line that the change left alone has the
// same even place on both sides; all the lines of one edit share an odd one.
type side struct {
	lines  []string
	places []int
}

func (c Change) read(old, name string) *file {
	before, _ := fs.ReadFile(c.Base, old)
	after, _ := fs.ReadFile(c.Head, name)
	f := &file{
		base: side{lines: strings.Split(string(before), "\n")},
		head: side{lines: strings.Split(string(after), "\n")},
	}
	place := 0
	keep := func(upTo int) {
		for len(f.head.places) < upTo {
			place += 2
			f.base.places, f.head.places = append(f.base.places, place), append(f.head.places, place)
		}
	}
	for line := range diff.Lines(diff.Compute(before, after)) {
		switch line.Op {
		case '-':
			keep(line.New - 1)
			f.base.places = append(f.base.places, place+1)
		case '+':
			keep(line.New - 1)
			f.head.places = append(f.head.places, place+1)
		}
	}
	keep(len(f.head.lines))
	return f
}

// Messages cite other lines, and count things that any edit alters.
var numbers = regexp.MustCompile(`\b\d+\b`)

func (s side) keys(r Report) keys {
	byPlace := key{rule: r.Rule, message: numbers.ReplaceAllString(r.Message, "0"), file: r.File}
	if r.Line < 1 || r.Line > min(len(s.lines), len(s.places)) {
		return keys{byPlace, byPlace}
	}
	byText := key{rule: r.Rule, message: byPlace.message, text: strings.Join(strings.Fields(s.lines[r.Line-1]), " ")}
	byPlace.place = s.places[r.Line-1]
	return keys{byPlace, byText}
}
