package inputs

import (
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// Simpler returns the ways to make p smaller, the boldest first. Each makes its
// program only when it is called, since few are tried.
func (v *Vocabulary) Simpler(p Program) (ways []func() Program) {
	for _, s := range slices.Backward(p) {
		if v.isEntry[s.Callee()] && len(p) > 3 && len(ways) < 4 {
			ways = append(ways, func() Program { return p.neededBy(func(other Step) bool { return other.ID == s.ID }) })
		}
	}
	for _, cut := range cuts(len(p)) {
		ways = append(ways, func() Program { return p.withoutSteps(cut.from, cut.to) })
	}
	for _, t := range v.ownStructs(p) {
		fields := exportedFields(t)
		for _, cut := range cuts(len(fields)) {
			ways = append(ways, func() Program {
				return p.retyped(t, structOf(slices.Delete(slices.Clone(fields), cut.from, cut.to))).tidy()
			})
		}
	}
	for _, at := range p.sites() {
		if usual := usualFor(p[at.step].Callee()); len(usual) > 0 && slices.Contains(usual[0], at.Text) {
			continue // GET reads better than a shorter method
		}
		if at.Expr == p[at.step].Expr {
			at.slot = nil // a variable keeps its type
		}
		for _, simpler := range at.simpler() {
			ways = append(ways, func() Program { return p.replace(at, simpler()).tidy() })
		}
	}
	return ways
}

type cut struct{ from, to int }

// cuts returns stretches of n things: all, the halves, the quarters and so on, each size from the end.
func cuts(n int) (all []cut) {
	for size := n; size > 0; size = (size + 1) / 2 {
		for to := n; to > 0; to -= size {
			all = append(all, cut{max(0, to-size), to})
		}
		if size == 1 {
			break
		}
	}
	return all
}

func (at site) simpler() (ways []func() *Expr) {
	e := at.Expr
	add := func(simpler *Expr) { ways = append(ways, func() *Expr { return simpler }) }
	if first, width := e.optional(); width > 0 {
		for _, cut := range cuts((len(e.Args) - first) / width) {
			ways = append(ways, func() *Expr { return e.without(first+cut.from*width, first+cut.to*width) })
		}
	}
	for _, part := range e.Args {
		isValue := part.Op != driver.Method && part.Op != driver.Param
		if at.slot != nil && isValue && types.AssignableTo(part.Type, at.slot) {
			add(part)
		}
	}
	switch {
	case e.Op != driver.Literal:
		if at.slot != nil && isText(e.Type) {
			add(literal(e.Type, "a"))
		} else if at.slot != nil && (isAny(at.slot) || types.Identical(at.slot, intType)) {
			add(literal(intType, "1"))
		}
	case isText(e.Type):
		add(literal(e.Type, "a"))
		add(literal(e.Type, "b"))
		for _, parts := range pieces(e.Text) {
			for _, cut := range cuts(len(parts)) {
				ways = append(ways, func() *Expr {
					return literal(e.Type, strings.Join(parts[:cut.from], "")+strings.Join(parts[cut.to:], ""))
				})
			}
		}
	case has(e.Type, types.IsNumeric):
		n, _ := strconv.ParseFloat(e.Text, 64)
		for _, smaller := range []int64{1, 0, 2, -1, 10, int64(n / 100), int64(n / 10), int64(n)} {
			if text := strconv.FormatInt(smaller, 10); textSize(text) < textSize(e.Text) && (smaller >= 0 || n < 0) {
				add(literal(e.Type, text))
			}
		}
	}
	return ways
}

// pieces cuts a text in the ways in which it is worth shortening: by lines, tokens and characters.
func pieces(text string) (ways [][]string) {
	if strings.Count(text, "\n") > 1 {
		ways = append(ways, strings.SplitAfter(text, "\n"))
	}
	parts := tokens(text)
	ways = append(ways, parts)
	if len(text) <= 40 && len(parts) < len(text) {
		ways = append(ways, strings.Split(text, ""))
	}
	return ways
}
