package loop

import (
	"fmt"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A testPackage is the test files of one directory.
type testPackage struct {
	dir    string
	source gotest.Source
	decls  syntax.Index
	files  tree.Entries // of the whole tree
}

func readTests(files tree.Entries) (packages []testPackage) {
	fsys, at := files.FS(), map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		dir := path.Dir(name)
		if !syntax.IsTest(name) || slices.Contains(strings.Split(dir, "/"), "testdata") {
			continue
		}
		if _, known := at[dir]; !known {
			at[dir] = len(packages)
			packages = append(packages, testPackage{dir: dir, decls: syntax.Index{}, files: files})
		}
		p, file := &packages[at[dir]], syntax.Read(fsys, name)
		p.source.Add(file)
		p.decls.Add(file)
	}
	return packages
}

func (p testPackage) declares(test string) bool {
	_, ok := p.source.Find(test)
	return ok
}

// key names a part of the package, in the saved state and to people.
func (p testPackage) key(name string) string { return fmt.Sprintf("%s in %s/", name, p.dir) }

// parts returns a digest of each declaration and each file of test data, by key.
func (p testPackage) parts() map[string]string {
	texts := map[string][]string{}
	for _, decls := range p.decls {
		for _, d := range decls {
			texts[p.key(d.Name)] = append(texts[p.key(d.Name)], tokens(d.Text()))
		}
	}
	parts := map[string]string{}
	for key, namesakes := range texts {
		slices.Sort(namesakes)
		parts[key] = digest(fmt.Appendf(nil, "%q", namesakes))
	}
	for _, name := range p.testdata() {
		parts[name] = p.files[name].ID
	}
	return parts
}

// tokens returns source without its layout and comments.
func tokens(source string) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	var text []byte
	for _, tok, literal := s.Scan(); tok != token.EOF; _, tok, literal = s.Scan() {
		if tok != token.SEMICOLON {
			text = fmt.Appendln(text, tok, literal)
		}
	}
	return string(text)
}

func (p testPackage) testdata() []string {
	prefix := path.Join(p.dir, "testdata") + "/"
	isData := func(name string) bool { return strings.HasPrefix(name, prefix) }
	return slice.Filter(slices.Collect(maps.Keys(p.files)), isData)
}

// reach returns the keys of what decides those of the tests that are declared here:
// the tests, what runs before them, all that these name in the test files, and the
// test data if they mention it. The author may still add tests beside them.
func (p testPackage) reach(tests []string) (keys []string) {
	var queue []string
	for _, test := range tests {
		if p.declares(test) {
			queue = append(queue, gotest.Top(test), "TestMain", "init")
			keys = append(keys, p.key("TestMain"), p.key("init")) // so that none can be added
		}
	}
	readsData := false
	for seen := map[string]bool{"_": true}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		for _, d := range p.decls[queue[0]] {
			keys = append(keys, p.key(d.Name))
			readsData = readsData || strings.Contains(d.Text(), "testdata")
			queue = slices.AppendSeq(queue, maps.Keys(syntax.Mentions(d.Node)))
		}
	}
	if readsData {
		keys = append(keys, p.testdata()...)
	}
	return keys
}
