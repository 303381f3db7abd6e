package probe

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/internal/effect"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/stub"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A substantiveLevel is the Substantive level of one criterion.
type substantiveLevel struct {
	*prober
	criterion contract.Criterion
	prog      *graph.Program
	subjects  []subject
	demands   []demand
}

// A demand is an effect that must, or must not, occur.
type demand struct {
	effect.Effect
	text      string
	forbidden bool
}

func (p *prober) substantive(ctx context.Context, c contract.Criterion) Check {
	if !p.contract.IsGo() {
		return unknown("only Go can be run natively; use a command")
	}
	l := &substantiveLevel{prober: p, criterion: c}
	var err error
	if l.prog, l.subjects, err = p.load(ctx, c); err != nil {
		return fromError(err)
	}
	for i, text := range slices.Concat(c.Substantive.MustImplement, c.Substantive.MustNot) {
		e, _ := effect.Parse(text) // Validate parsed it
		l.demands = append(l.demands, demand{e, text, i >= len(c.Substantive.MustImplement)})
	}
	for _, f := range l.funcs() {
		if err := builds(f.Pkg); err != nil {
			return fromError(err)
		}
	}
	for _, s := range l.subjects {
		if why := l.stub(s.funcs[0]); s.named && why != stub.None {
			return fail("%s (%s:%d) is a stub: %s", s.name, s.funcs[0].File, s.funcs[0].Line, why)
		}
	}
	r, err := l.drive(ctx)
	if err != nil {
		return fromError(err)
	}
	return l.assess(ctx, r)
}

func (l *substantiveLevel) funcs() []*graph.Func {
	return funcsOf(l.subjects)
}

func (l *substantiveLevel) stub(f *graph.Func) stub.Kind {
	return stub.Of(l.prog, f, l.requires(effect.Stdout, effect.Stderr))
}

func (l *substantiveLevel) requires(kinds ...effect.Kind) bool {
	return slices.ContainsFunc(l.demands, func(d demand) bool { return !d.forbidden && slices.Contains(kinds, d.Kind) })
}

func (l *substantiveLevel) assess(ctx context.Context, r *observations) Check {
	var checks []Check
	for i := range r.inputs {
		checks = append(checks, l.result(r, i))
	}
	for _, s := range l.subjects {
		checks = append(checks, l.coverage(r, s))
	}
	if sound := all(checks...); sound.Status != Pass {
		return sound
	}
	for _, text := range l.criterion.Substantive.Branches {
		checks = append(checks, l.branch(r, text))
	}
	for _, d := range l.demands {
		if d.Kind != effect.Prose {
			checks = append(checks, l.effect(r, d))
		}
	}
	observed := all(checks...)
	if observed.Status != Pass {
		return observed
	}
	for _, d := range l.demands {
		if d.Kind == effect.Prose {
			checks = append(checks, l.judge(ctx, d, observed.Evidence))
		}
	}
	return all(checks...)
}

// result checks how the i-th input ended.
func (l *substantiveLevel) result(r *observations, i int) Check {
	in, o := l.criterion.Substantive.Inputs[i], r.inputs[i]
	wanted := strings.TrimSpace(in.Want) != ""
	switch {
	case len(o.Panics) > 0 && (wanted || !l.requires(effect.Panic)):
		return fail("%s panicked: %s", in.Call, o.Panics[0])
	case len(o.Panics) > 0:
		return pass("%s panicked: %s", in.Call, o.Panics[0])
	case wanted && len(o.Results) == 0:
		return fail("%s has no result, want %s", in.Call, in.Want)
	case wanted && !o.Matched:
		return fail("%s = %s, want %s", in.Call, strings.Join(o.Results, ", "), in.Want)
	case len(o.Results) == 0:
		return pass("%s returned", in.Call)
	}
	return pass("%s = %s", in.Call, strings.Join(o.Results, ", "))
}

// coverage checks that s ran, and ran enough.
func (l *substantiveLevel) coverage(r *observations, s subject) Check {
	entered := slice.Filter(s.funcs, r.trace.Entered)
	switch {
	case len(entered) == 0 && s.named && s.funcs[0].Decl.Body == nil:
		return unknown("%s has no body in Go, so it cannot be observed; use a command", s.name)
	case len(entered) == 0 && len(r.inputs) == 0:
		return fail("no test of its package runs %s; give inputs, or test it", s.name)
	case len(entered) == 0:
		return fail("no input runs the real %s", s.name)
	case !slices.ContainsFunc(entered, func(f *graph.Func) bool { return l.stub(f) == stub.None }):
		return fail("all that ran of %s is a stub: %s: %s", s.name, entered[0], l.stub(entered[0]))
	}
	var ran, total int
	var lines []string
	for _, f := range s.funcs {
		hit, missed := r.trace.Statements(f)
		ran += len(hit)
		total += len(hit) + len(missed)
		for _, pos := range missed {
			lines = append(lines, fmt.Sprintf("%s:%d", f.File, l.prog.Position(pos).Line))
		}
	}
	if floor := l.criterion.Substantive.CoverageMin; !reaches(ran, total, floor) {
		return fail("%d of the %d statements of %s ran, under the floor of %v; not run: %s",
			ran, total, s.name, floor, some(slices.Compact(lines)))
	}
	return pass("%d of the %d statements of %s ran", ran, total, s.name)
}

// reaches reports whether part is at least the share floor of whole.
func reaches(part, whole int, floor float64) bool {
	return whole == 0 || float64(part)/float64(whole) >= floor
}

func (l *substantiveLevel) judge(ctx context.Context, d demand, observed string) Check {
	if l.opts.Judge == nil {
		const remedy = "write it as error, panic, calls:, writes:, stdout: or stderr:"
		return unknown("%q is prose, and there is no judge; %s", d.text, remedy)
	}
	q := Question{
		Criterion: cmp.Or(l.criterion.Description, l.criterion.Name),
		Effect:    d.text,
		Forbidden: d.forbidden,
		Source:    l.masked(strings.Join(slice.Map(l.funcs(), l.source), "\n\n")),
		Observed:  l.masked(observed),
	}
	c := ask("the judge", func() (Check, error) { return l.opts.Judge(ctx, q) })
	c.Evidence = fmt.Sprintf("%q, as judged: %s", d.text, cmp.Or(c.Evidence, string(c.Status)))
	return c
}

// source returns the text of f, which starts at f.Decl.Pos().
func (l *substantiveLevel) source(f *graph.Func) string {
	src, _ := fs.ReadFile(l.head.FS, f.File) // it was read to be loaded
	start, end := l.prog.Position(f.Decl.Pos()).Offset, l.prog.Position(f.Decl.End()).Offset
	return string(src[min(start, len(src)):min(end, len(src))])
}
