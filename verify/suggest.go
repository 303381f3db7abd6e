package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/internal/repo/source"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// maxPatches bounds the patches that a review tries, since each takes a run of all tests.
const maxPatches = 5

// suggest tries the patches of the confirmed findings, and turns those that hold
// into suggestions. It has no bearing on the outcome.
func (c *checker) suggest(ctx context.Context, r *Report) {
	suite, ok := c.Reproducer.(SuiteRunner)
	if !ok || c.index == nil {
		return
	}
	t, tried := patchTester{checker: c, suite: suite, passing: map[string][]string{}}, 0
	for i := range r.Confirmed {
		e := &r.Confirmed[i]
		testable := e.Patch != "" && e.Proof == panel.Reproduced && e.Repro != nil && !isMasked(*e.Repro)
		if !testable || tried == maxPatches || ctx.Err() != nil {
			continue
		}
		tried++
		var err error
		if e.Suggestion, err = t.try(ctx, e.Finding); err != nil {
			note := "its patch is left out: " + oneLine(err)
			e.Note, e.Remark = joinNotes(e.Note, note), joinNotes(e.Remark, note)
		}
		isIt := func(f Followup) bool { return f.Fingerprint == e.Fingerprint }
		if at := slices.IndexFunc(r.Followup, isIt); at >= 0 {
			r.Followup[at].Entry = *e
		}
	}
}

type patchTester struct {
	*checker
	suite   SuiteRunner
	passing map[string][]string // on the head, by the file that was asked about
}

// try returns f's patch as a suggestion, or why it is none.
func (t patchTester) try(ctx context.Context, f panel.Finding) (*panel.Suggestion, error) {
	s, patched, err := applyPatch(t.snap.Trees.Head, f)
	if err != nil {
		return nil, err
	}
	trial := t.prover.trialOf(t.runnable(f))
	trial.Tree = patched
	if result := reproduceAll(ctx, t.Reproducer, []Trial{trial})[0]; result.Err != nil {
		return nil, result.Err
	} else if result.Proof != panel.NotReproduced {
		return nil, errors.New("the finding's test does not pass with it")
	}
	if t.passing[s.File] == nil {
		if t.passing[s.File], err = t.suite.Passing(ctx, t.snap.Trees.Head, s.File); err != nil {
			return nil, err
		}
	}
	after, err := t.suite.Passing(ctx, patched, s.File)
	if err != nil {
		return nil, err
	}
	after = slices.Sorted(slices.Values(after))
	broken := slice.Filter(t.passing[s.File], func(test string) bool {
		_, passes := slices.BinarySearch(after, test)
		return !passes
	})
	if len(broken) > 0 {
		return nil, fmt.Errorf("it breaks %s", some(broken))
	}
	return s, nil
}

// applyPatch returns f's patch as an edit of the head, and the tree that it gives.
func applyPatch(head fs.FS, f panel.Finding) (*panel.Suggestion, fs.FS, error) {
	name, hunks, err := diff.Target(f.Patch)
	if err != nil {
		return nil, nil, err
	}
	name = source.CleanPath(cmp.Or(name, f.File))
	files, err := tree.List(head)
	if err != nil {
		return nil, nil, err
	}
	file, exists := files[name]
	if !exists || !file.Mode.IsRegular() || !syntax.IsCode(name) {
		return nil, nil, fmt.Errorf("%s is no Go file of the head, or is a test", name)
	}
	content, err := file.Read()
	if err != nil {
		return nil, nil, err
	}
	edit, err := diff.EditOf(string(content), hunks)
	if err != nil {
		return nil, nil, err
	}
	if strings.Contains(secret.Mask(edit.Text), secret.Masked) {
		return nil, nil, errors.New("its lines hold a secret")
	}
	files[name] = tree.Of(file.Mode, []byte(edit.Apply(string(content))))
	return &panel.Suggestion{File: name, Line: edit.First, EndLine: edit.Last, Text: edit.Text}, files.FS(), nil
}
