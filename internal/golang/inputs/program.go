// Package inputs writes small programs that call a package as its users would.
//
// A [Program] is data. It can be encoded for the driver, which runs it by
// reflection, and printed as the body of a Go test. A [Vocabulary] holds what
// programs may name, and the programs that it read out of the package's own
// tests. A [Generator] makes new programs, and varies old ones.
package inputs

import (
	"go/types"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// An Expr is an expression. It is never changed once it is made, so programs share parts.
type Expr struct {
	Op   driver.Op
	Type types.Type // for a call, the tuple of its results
	Text string
	N    int
	Args []*Expr      // the children of the driver's node, without the type
	Keys []string     // for a struct, the field that each of Args sets
	Obj  types.Object // what a symbol or a method names, if anything
}

// hole stands for a value of a test that could not be read. A generator fills it.
const hole driver.Op = 255

// A Step is a call, an assignment, or a value that later steps use. Calls are
// never nested, so that each result is observed.
type Step struct {
	ID int // by which variables name it
	*Expr
}

// A Program is a sequence of steps.
type Program []Step

// Callee returns the function or method that a step calls by name, or nil.
func (s Step) Callee() *types.Func {
	if s.Op != driver.Call {
		return nil
	}
	fn, _ := s.Args[0].Obj.(*types.Func)
	return fn
}

// results returns the variables that a step defines.
func (s Step) results() (vars []*Expr) {
	tuple, isCall := s.Type.(*types.Tuple)
	if s.Op == driver.Assign {
		return nil
	} else if !isCall {
		return []*Expr{{Op: driver.Var, Type: s.Type, N: s.ID * driver.MaxResults}}
	}
	for i := range tuple.Len() {
		vars = append(vars, &Expr{Op: driver.Var, Type: tuple.At(i).Type(), N: s.ID*driver.MaxResults + i})
	}
	return vars
}

// Defines reports whether a fact is about one of the program's variables, or its output.
func (p Program) Defines(f driver.Fact) bool {
	if f.Var == driver.Stdout {
		return true
	} else if f.Var/driver.MaxResults > min(f.Step, len(p)-1) {
		return false
	}
	switch t := p[f.Var/driver.MaxResults].Type.(type) {
	case nil:
		return false
	case *types.Tuple:
		return f.Var%driver.MaxResults < t.Len()
	}
	return f.Var%driver.MaxResults == 0
}

// stepID returns the step that defines a variable.
func (e *Expr) stepID() int { return e.N / driver.MaxResults }

func literal(t types.Type, text string) *Expr { return &Expr{Op: driver.Literal, Type: t, Text: text} }

func zero(t types.Type) *Expr { return &Expr{Op: driver.Zero, Type: t} }

func addressOf(e *Expr) *Expr {
	return &Expr{Op: driver.Addr, Type: types.NewPointer(e.Type), Args: []*Expr{e}}
}

func call(fn *Expr, args ...*Expr) *Expr {
	return &Expr{Op: driver.Call, Type: signatureOf(fn).Results(), Args: append([]*Expr{fn}, args...)}
}

func signatureOf(fn *Expr) *types.Signature { return fn.Type.Underlying().(*types.Signature) }

func (e *Expr) withArgs(args []*Expr) *Expr {
	changed := *e
	changed.Args = args
	return &changed
}

// without returns e with some of its children left out.
func (e *Expr) without(from, to int) *Expr {
	changed := e.withArgs(slices.Delete(slices.Clone(e.Args), from, to))
	if e.Op == driver.Struct {
		changed.Keys = slices.Delete(slices.Clone(e.Keys), from, to)
	}
	return changed
}

// contains reports whether match holds for e or any part of it.
func (e *Expr) contains(match func(*Expr) bool) bool {
	if match(e) {
		return true
	}
	for _, arg := range e.Args {
		if arg.contains(match) {
			return true
		}
	}
	return false
}

func (e *Expr) each(visit func(*Expr)) {
	visit(e)
	for _, arg := range e.Args {
		arg.each(visit)
	}
}

func (e *Expr) isClosed() bool {
	return !e.contains(func(part *Expr) bool { return part.Op == driver.Var || part.Op == hole })
}

// rewritten returns e with what change returns in the place of each part, from the leaves up.
func (e *Expr) rewritten(change func(*Expr) *Expr) *Expr {
	rebuilt := e
	for i, arg := range e.Args {
		if changed := arg.rewritten(change); changed != arg {
			if rebuilt == e {
				rebuilt = e.withArgs(slices.Clone(e.Args))
			}
			rebuilt.Args[i] = changed
		}
	}
	return change(rebuilt)
}

func (p Program) rewritten(change func(*Expr) *Expr) Program {
	changed := make(Program, len(p))
	for i, s := range p {
		changed[i] = Step{s.ID, s.rewritten(change)}
	}
	return changed
}

// Size measures how much there is to read.
func (p Program) Size() (size int) {
	for _, s := range p {
		size += 4 + s.size()
	}
	return size
}

func (e *Expr) size() (size int) {
	e.each(func(part *Expr) {
		size += 3
		switch part.Op {
		case driver.Literal:
			size += textSize(part.Text)
		case driver.Zero, driver.Struct:
			size += typeSize(part.Type)
		}
	})
	return size
}

// textSize counts odd characters twice. An empty text or a zero is odder than
// "a" or 1, and so stays in an example only where it matters.
func textSize(text string) int {
	if text == "" || text == "0" {
		return 2
	}
	size := len(text)
	for _, r := range text {
		if (r < 'a' || r > 'z') && (r < '0' || r > '9') {
			size++
		}
	}
	return size
}

// tidy drops the steps that use a variable that is gone, and the values that no step uses.
func (p Program) tidy() Program {
	defined := map[int]bool{}
	dangles := func(e *Expr) bool { return e.Op == driver.Var && !defined[e.stepID()] }
	var whole Program
	for _, s := range p {
		if !s.contains(dangles) {
			defined[s.ID] = true
			whole = append(whole, s)
		}
	}
	return whole.neededBy(func(s Step) bool { return s.Op == driver.Call || s.Op == driver.Assign })
}

// neededBy returns the chosen steps, and those that define their variables.
func (p Program) neededBy(chosen func(Step) bool) (needed Program) {
	used := map[int]bool{}
	for _, s := range slices.Backward(p) {
		if !used[s.ID] && !chosen(s) {
			continue
		}
		needed = append(needed, s)
		s.each(func(e *Expr) {
			if e.Op == driver.Var {
				used[e.stepID()] = true
			}
		})
	}
	slices.Reverse(needed)
	return needed
}
