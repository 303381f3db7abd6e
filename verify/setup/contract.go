package setup

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

const contractHeader = `# This says what a change has, and not yet what it should do. To sharpen it:
# say in each description what counts as done, give substantive some inputs with the results that you
# want, and set entry_point to the program that must reach the code.
`

func contractFile(ctx context.Context, root, dir string, o Options) (File, error) {
	snap, err := verify.Open(ctx, verify.Request{Dir: dir, Base: o.Base})
	if err != nil {
		return File{}, err
	}
	defer snap.Close()
	c := contract.Contract{Feature: snap.Subject.Description, Criteria: criteria(snap)}
	if len(c.Criteria) == 0 {
		return File{}, errors.New("the change adds or edits no Go function; make one first, or name an earlier base")
	}
	if c.Feature == "" {
		c.Feature = c.Criteria[0].Description
	}
	data, err := json.Marshal(c)
	if err == nil {
		data, err = yaml.JSONToYAML(data)
	}
	if err != nil {
		return File{}, err
	}
	name := o.Contract
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	name, err = filepath.Abs(name)
	name = fromRoot(root, name)
	next := "sharpen it, and at the top of the repository run crossexam probe " + name
	return File{Path: name, Content: contractHeader + string(data), Next: next}, err
}

// criteria returns one for each file of source in which a function is new or edited.
func criteria(snap *verify.Snapshot) (all []contract.Criterion) {
	tests := map[string][]string{} // by directory
	for _, f := range snap.Subject.Files {
		if syntax.IsTest(f.Path) {
			dir := path.Dir(f.Path)
			tests[dir] = append(tests[dir], slices.DeleteFunc(changedFuncs(snap.Trees, f), isNoTest)...)
		}
	}
	for _, f := range snap.Subject.Files {
		if !syntax.IsCode(f.Path) || syntax.Ignored(f.Path) || f.Exempt != "" {
			continue
		}
		symbols := slices.DeleteFunc(changedFuncs(snap.Trees, f), cannotBeCalled)
		if len(symbols) == 0 {
			continue
		}
		dir := path.Dir(f.Path)
		all = append(all, contract.Criterion{
			Name:        strings.TrimSuffix(f.Path, ".go"),
			Description: "The tests run " + strings.Join(symbols, ", ") + " and pass",
			Exists:      &contract.Exists{Files: []string{f.Path}, Symbols: symbols},
			Substantive: &contract.Substantive{CoverageMin: 0.5},
			Wired:       &contract.Wired{EntryPoint: dir},
			Functional:  &contract.Functional{Target: strings.TrimSuffix("./"+dir, "/."), MustPass: tests[dir]},
		})
	}
	return all
}

func changedFuncs(trees panel.Trees, f panel.File) (names []string) {
	before := map[string]string{}
	for _, d := range syntax.Read(trees.Base, f.OldPath).Funcs() {
		before[d.Name] = d.Text()
	}
	for _, d := range syntax.Read(trees.Head, f.Path).Funcs() {
		if before[d.Name] != d.Text() {
			names = append(names, d.Name)
		}
	}
	return names
}

func isNoTest(name string) bool {
	return !strings.HasPrefix(name, "Test") || name == "TestMain" || strings.Contains(name, ".")
}

func cannotBeCalled(name string) bool { return name == "main" || name == "init" || name == "_" }
