package loop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/unique"
)

var errNoJudge = errors.New("tools cannot tell whether the request was met: " +
	"name a test that must pass, give a contract with slots, or seat a model or a command")

// testName finds what could be a Go test in prose, with any subtest.
var testName = regexp.MustCompile(`\b(?:Test|Fuzz|Example)[\p{Lu}\pN_][\pL\pN_]*(?:/[\pL\pN_#=-]+)*`)

// chooseTests settles which tests must pass: those of the request, and those that the goal names.
//
// A name that no test has yet may be a type's, or from another language. It is
// taken only where nothing else could judge the goal, and the author has to write it.
func (s *Session) chooseTests(ctx context.Context) error {
	tests := slices.Clone(s.loop.Request.MustPass)
	if named := testName.FindAllString(s.st.Goal, -1); len(named) > 0 {
		files, err := s.workingTree(ctx)
		if err != nil {
			return err
		}
		packages := readTests(files)
		isGo := slices.ContainsFunc(slices.Collect(maps.Keys(files)), syntax.IsGo)
		needed := isGo && len(tests) == 0 && !s.hasJudge()
		for _, name := range named {
			declared := slices.ContainsFunc(packages, func(p testPackage) bool { return p.declares(name) })
			toWrite := needed && strings.HasPrefix(name, "Test") && name != "TestMain"
			if declared || toWrite {
				tests = append(tests, name)
			}
		}
	}
	s.st.MustPass = unique.Sorted(tests)
	return nil
}

// hasJudge reports whether a seat or a contract can rule on the goal.
func (s *Session) hasJudge() bool {
	return len(criteriaOf(s.st.Contract)) > 0 || slices.ContainsFunc(s.loop.Verifier.Panel.Seats, judges)
}

// pinTests fixes the tests that must pass as they stand, with what they rest on.
func (s *Session) pinTests(ctx context.Context) error {
	s.st.TestPins = nil
	if len(s.st.MustPass) == 0 {
		return nil
	}
	files, err := s.workingTree(ctx)
	s.st.TestPins = map[string]string{}
	for _, p := range readTests(files) {
		parts := p.parts()
		for _, key := range p.reach(s.st.MustPass) {
			s.st.TestPins[key] = parts[key]
		}
	}
	return err
}

// editedTests returns a reason for each pinned part of a test that is not as it was.
func (s *Session) editedTests(ctx context.Context) (reasons []string, err error) {
	if len(s.st.TestPins) == 0 {
		return nil, nil
	}
	files, err := s.workingTree(ctx)
	now := map[string]string{}
	for _, p := range readTests(files) {
		maps.Copy(now, p.parts())
	}
	for _, key := range slices.Sorted(maps.Keys(s.st.TestPins)) {
		if now[key] != s.st.TestPins[key] {
			reasons = append(reasons, fmt.Sprintf(
				"the author changed %s, which is part of a test that must pass, and must put it back as it was", key))
		}
	}
	return reasons, err
}
