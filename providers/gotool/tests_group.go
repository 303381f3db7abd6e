package gotool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// A remark is something to report of one test. Remarks of one kind and one cause become one finding.
type remark struct {
	kind     remarkKind
	run      *packageRun
	test     string
	causes   []string // it shares a cause with each remark that has one of these
	evidence string
}

// A remarkKind holds what the remarks of one kind share.
type remarkKind struct {
	rule      string
	severity  panel.Level
	weight    weight
	one, many string // what is said of one test, and of several
	attack    string // empty for the command that runs the test
	why, fix  string
}

// A weight is what a finding leads to by default.
type weight int

const (
	fails weight = iota
	escalates
	noted
)

// sameCause is the cause of remarks that all belong in one finding.
var sameCause = []string{"any"}

// causesOf returns what a failure has in common with others of the same bug:
// where it was noticed, or the changed functions that led to it.
func causesOf(result *suite.Result, test string, ran edit.Ran, funcs []*edit.Function) (causes []string) {
	var names []string
	for _, f := range funcs {
		if f.RanIn(ran) {
			names = append(names, f.File.Path+":"+f.Name)
		}
	}
	causes = []string{result.Site(test), strings.Join(names, " ")}
	return slices.DeleteFunc(causes, func(cause string) bool { return cause == "" })
}

// reportRemarks reports one finding for each kind and cause.
func (r *review) reportRemarks(remarks []remark) {
	var groups [][]remark
	for _, next := range remarks {
		i := slices.IndexFunc(groups, func(group []remark) bool { return slices.ContainsFunc(group, next.sharesCause) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], next)
	}
	for _, group := range groups {
		r.Report(r.findingOf(group))
	}
}

func (m remark) sharesCause(other remark) bool {
	shared := func(cause string) bool { return slices.Contains(other.causes, cause) }
	return m.kind == other.kind && slices.ContainsFunc(m.causes, shared)
}

func (r *review) findingOf(group []remark) panel.Finding {
	lead, kind := group[0], group[0].kind
	f := panel.Finding{
		ID: lead.test, Title: lead.subject() + " " + kind.one, Location: lead.test,
		Rule: kind.rule, Severity: kind.severity, Suspected: kind.weight == noted, Escalates: kind.weight == escalates,
		Attack:   cmp.Or(kind.attack, testCommand(lead.run.pkg, lead.test)),
		Evidence: lead.evidence, Reasoning: kind.why, Fix: kind.fix,
	}
	f.File, f.Line = r.placeOf(lead.run, lead.test)
	if more := group[1:]; len(more) > 0 {
		f.ID = fmt.Sprintf("%s and %d more", lead.test, len(more))
		f.Title = fmt.Sprintf("%s and %d more %s", lead.subject(), len(more), kind.many)
		others := strings.Join(slice.Map(more, remark.subject), ", ")
		f.Evidence = strings.TrimSpace(textenc.Clip(f.Evidence, 3000)) + "\nAlso: " + textenc.Clip(others, 600)
	}
	return f
}

func (m remark) subject() string {
	if m.test == suite.Outside {
		return "The test binary of " + m.run.pkg.Path
	}
	return m.test
}

// placeOf returns where a test is declared, or was.
func (r *review) placeOf(t *packageRun, test string) (file string, line int) {
	for _, src := range []gotest.Source{t.first.Source, t.before} {
		if d, declared := src.Find(test); declared {
			return d.File.Path, d.Line()
		}
		if test == suite.Outside && src.Main != nil {
			return src.Main.File.Path, src.Main.Line()
		}
	}
	return r.anyFile(t.pkg), 1
}

func testCommand(p *scope.Package, test string) string {
	var flags []string
	if test != suite.Outside {
		flags = []string{"-run", "'" + gotest.Pattern(test) + "'"}
	}
	return commandLine(p.Module, "go test", flags, scope.Patterns([]*scope.Package{p}))
}
