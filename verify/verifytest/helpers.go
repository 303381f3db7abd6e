package verifytest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

// Passes runs a review, and fails the test unless it passes: an escalation fails
// too. It returns the report, and ends the test where there is none.
func Passes(t testing.TB, v verify.Verifier, req verify.Request) *verify.Report {
	t.Helper()
	if root, err := moduleRoot(); err == nil {
		dependOn(root)
	}
	report, err := v.Run(t.Context(), req)
	expectPass(t, "the review", report, err)
	return report
}

// Holds is like [Passes], with claims added to the request.
func Holds(t testing.TB, v verify.Verifier, req verify.Request, claims ...string) *verify.Report {
	t.Helper()
	if req.Claims = slices.Concat(req.Claims, claims); len(req.Claims) == 0 {
		t.Fatal("verifytest.Holds was given no claim")
	}
	return Passes(t, v, req)
}

// Green probes the test's module against the contract in file, and fails the test
// unless every level and invariant passes. The file is looked for from the test's
// directory, and then from the module's root. The options may be nil.
func Green(t testing.TB, file string, opts *probe.Options) *probe.Result {
	t.Helper()
	root := mustRoot(t)
	if _, err := os.Stat(file); err != nil && !filepath.IsAbs(file) {
		file = filepath.Join(root, file)
	}
	c, err := contract.Load(file)
	if err != nil {
		t.Fatalf("the contract cannot be used: %s", render.Inert(err.Error()))
	}
	result, err := probe.Run(t.Context(), c, root, opts)
	expectPass(t, "the probe", render.FromProbe(result), err)
	return result
}

// Wired fails the test unless a path of calls leads from the entry point to each
// symbol. A test's call or dead code is no call, and nothing is run.
//
// The entry point is a package directory, a file, or FILE:FUNCTION, and is looked
// for as [Green] looks for its file. A symbol is written "Total", "cart.Total" or "Cart.Add".
func Wired(t testing.TB, entry string, symbols ...string) {
	t.Helper()
	root := mustRoot(t)
	place, function, _ := strings.Cut(entry, ":")
	if _, err := os.Stat(place); err == nil {
		here, _ := filepath.Abs(place) // mustRoot has shown that there is a working directory
		if rel, err := filepath.Rel(root, here); err == nil {
			entry = strings.TrimSuffix(filepath.ToSlash(rel)+":"+function, ":")
		}
	}
	check := probe.Wired(t.Context(), root, contract.Wired{EntryPoint: entry, Symbols: symbols}, nil)
	switch check.Status {
	case probe.Pass:
		t.Log(render.Inert(check.Evidence))
	case probe.Fail:
		t.Errorf("not wired: %s", render.Inert(check.Evidence))
	default:
		t.Errorf("not known to be wired: %s", render.Inert(check.Evidence))
	}
}

// Confirms fails the test unless the report confirms exactly the findings with
// these ids, in any order. A failed claim counts under its id, such as "claim-1".
// An escalation fails the test too, since it says nothing of what is absent.
func Confirms(t testing.TB, report *verify.Report, ids ...string) {
	t.Helper()
	if report == nil {
		t.Fatal("there is no report")
		return
	}
	got := slices.Concat(
		slice.Map(report.Confirmed, func(e verify.Entry) string { return e.ID }),
		slice.Map(report.FailedClaims, func(c verify.Ruling) string { return c.ID }))
	if diff := cmp.Diff(slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("confirmed defects (-want +got):\n%s\n%s", render.Inert(diff), show(report))
	} else if errors.Is(report.Err(), verify.ErrEscalated) {
		t.Errorf("the review was not decided:\n%s", show(report))
	}
}

func expectPass(t testing.TB, what string, report *verify.Report, err error) {
	t.Helper()
	switch {
	case errors.Is(err, verify.ErrNested):
		t.Skipf("%s is not started: this test is being run by a review or a probe of the same tree", what)
	case err != nil:
		t.Fatalf("%s could not run: %s", what, render.Inert(err.Error()))
	case report.Err() != nil:
		t.Errorf("%s did not pass:\n%s", what, show(report))
	}
}

func show(report *verify.Report) string {
	var out strings.Builder
	_ = render.Text{}.Render(&out, report) // a builder takes every write
	return out.String()
}

func mustRoot(t testing.TB) string {
	t.Helper()
	root, err := moduleRoot()
	if err != nil {
		t.Fatal(err)
	}
	dependOn(root)
	return root
}

func moduleRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", errors.New("no go.mod is in or above the test's directory")
		}
	}
	return "", err
}

// dependOn keeps go test from reusing a pass after the module has changed. Its
// cache knows what the test process opens, but not what git or the go command
// read on its behalf; an opened directory stands for all of its entries.
func dependOn(root string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		bulky := filepath.Base(path) == "node_modules" || path == filepath.Join(root, ".git", "objects")
		if err == nil && entry.IsDir() && bulky {
			return fs.SkipDir
		}
		return nil // what cannot be read is the review's to report
	})
}
