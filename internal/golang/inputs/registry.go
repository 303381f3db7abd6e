package inputs

import (
	"fmt"
	"slices"
	"strings"
)

// A Registry is the Go file that hands a vocabulary to the driver. Each side of
// a change needs one of its own, to drop what does not compile there.
type Registry struct {
	v       *Vocabulary
	values  []*snippet // by key; nil where there is none
	types   []*snippet
	dropped map[*snippet]bool
	lines   []*snippet // what each line of the last file belongs to
}

// Registry returns the registry with nothing dropped.
func (v *Vocabulary) Registry() *Registry {
	r := &Registry{v: v, values: make([]*snippet, len(v.symbols)), dropped: map[*snippet]bool{}}
	for key, s := range v.symbols {
		if s.admitted {
			r.values[key] = s.snippet
		}
	}
	for _, t := range v.types {
		r.types = append(r.types, v.spellType(t))
	}
	return r
}

// File returns the source, for package main. Settings are further fields of the driver's registry.
func (r *Registry) File(driverPath, settings string) []byte {
	kept := slices.DeleteFunc(slices.Concat(r.values, r.types), r.isDropped)
	needed := declarations(kept...)
	var file strings.Builder
	r.lines = nil
	write := func(owner *snippet, format string, args ...any) {
		text := fmt.Sprintf(format, args...) + "\n"
		file.WriteString(text)
		r.lines = append(r.lines, slices.Repeat([]*snippet{owner}, strings.Count(text, "\n"))...)
	}
	write(nil, "package main\nimport _crossexam %q\n%s", driverPath, r.v.importBlock(slices.Concat(kept, needed)))
	for _, s := range needed {
		write(s, "%s", s.text)
	}
	write(nil, "func init() {\n_crossexam.Serve(_crossexam.Registry{%s,\nValues: map[int]interface{}{", settings)
	for key, s := range r.values {
		if !r.isDropped(s) {
			write(s, "%d: %s,", key, s.text)
		}
	}
	write(nil, "},\nTypes: map[int]interface{}{")
	for key, s := range r.types {
		if !r.isDropped(s) {
			write(s, "%d: (*%s)(nil),", key, s.text)
		}
	}
	write(nil, "}})\n}")
	return []byte(file.String())
}

func (r *Registry) isDropped(s *snippet) bool {
	isBroken := func(s *snippet) bool { return s.failed || r.dropped[s] }
	return s == nil || isBroken(s) || slices.ContainsFunc(declarations(s), isBroken)
}

// Drop leaves out what a line of the last file holds, and reports whether it holds anything.
func (r *Registry) Drop(line int) bool {
	if line < 1 || line > len(r.lines) || r.lines[line-1] == nil {
		return false
	}
	r.dropped[r.lines[line-1]] = true
	return true
}

// DropImports leaves out all that needs a package for which missing holds.
func (r *Registry) DropImports(missing func(path string) bool) {
	all := slices.DeleteFunc(slices.Concat(r.values, r.types), func(s *snippet) bool { return s == nil })
	for _, s := range slices.Concat(all, declarations(all...)) {
		for path := range s.imports {
			r.dropped[s] = r.dropped[s] || missing(path)
		}
	}
}
