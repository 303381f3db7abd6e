package inputs

import (
	"go/types"
	"math/rand/v2"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// A Generator writes programs, the same ones each time. It passes no nil that
// the tests do not pass or the code does not test for, and makes a value with
// its constructor where there is one.
type Generator struct {
	*Vocabulary
	rand    *rand.Rand
	entries []*callable

	// Optional holds the names of the parameters and fields that the code compares with nil.
	Optional map[string]bool

	sources  typeutil.Map // of *sources
	methods  typeutil.Map // of []*callable
	examples typeutil.Map // the values that tests use, by type
	written  typeutil.Map // the struct types of which tests write literals
	passed   map[parameter][]*Expr
	kin      map[*types.Func][]string // the texts in the seeds that call a function
	dynamic  []types.Type             // those that tests put into an empty interface

	takesPointers bool // some of those are pointers, or there are none
}

type parameter struct {
	fn    *types.Func
	index int
}

// NewGenerator returns a generator for a vocabulary.
func NewGenerator(v *Vocabulary) *Generator {
	g := &Generator{
		Vocabulary: v, rand: rand.New(rand.NewPCG(1, 2)),
		passed: map[parameter][]*Expr{}, kin: map[*types.Func][]string{},
	}
	for _, fn := range v.Entries {
		for _, c := range v.callables {
			if c.obj == fn {
				g.entries = append(g.entries, c)
			}
		}
	}
	for _, seed := range v.Seeds {
		g.study(seed)
	}
	g.takesPointers = len(g.dynamic) == 0 || slices.ContainsFunc(g.dynamic, is[*types.Pointer])
	return g
}

// study notes the values that a seed uses, and where.
func (g *Generator) study(p Program) {
	var texts []string
	values := map[int]*Expr{}
	for _, at := range p.sites() {
		if at.Op == driver.Struct {
			g.written.Set(at.Type, true)
		}
		if isTextLiteral(at.Expr) {
			texts = append(texts, at.Text)
		}
		if at.slot == nil {
			continue
		}
		if isAny(at.slot) && !types.IsInterface(at.Type) {
			g.dynamic = append(g.dynamic, at.Type)
		}
		if at.isClosed() && (at.Op != driver.Zero || !isReference(at.Type)) {
			known, _ := g.examples.At(at.Type).([]*Expr)
			g.examples.Set(at.Type, append(known, at.Expr))
			if at.Expr == p[at.step].Expr {
				values[p[at.step].ID] = at.Expr
			}
		}
	}
	for _, s := range p {
		fn := s.Callee()
		if fn == nil {
			continue
		}
		g.kin[fn] = append(g.kin[fn], texts[:min(len(texts), 8)]...)
		for i, arg := range s.Args[1:] {
			if arg.Op == driver.Var {
				arg = values[arg.stepID()]
			}
			if arg != nil && arg.isClosed() {
				g.passed[parameter{fn, i}] = append(g.passed[parameter{fn, i}], arg)
			}
		}
	}
}

// Fresh returns a new program that calls an entry point, or nil if it found no input.
func (g *Generator) Fresh() Program {
	if len(g.entries) == 0 {
		return nil
	}
	d := &draft{}
	if g.invoke(d, g.someEntry(), 0) == nil {
		return nil
	}
	for g.chance(40) {
		g.goOn(d)
	}
	return d.steps.tidy()
}

// someEntry prefers those that are near the change.
func (g *Generator) someEntry() *callable {
	return g.entries[g.rand.IntN(1+g.rand.IntN(len(g.entries)))]
}

// Complete returns a seed with values in the place of those that could not be read, or nil.
func (g *Generator) Complete(p Program) Program {
	d := draftOf(p, 0)
	for _, s := range p {
		filled := s.rewritten(func(e *Expr) *Expr {
			if e.Op == hole {
				if value := g.value(d, e.Type, 1); value != nil {
					return value
				}
			}
			return e
		})
		if !filled.contains(func(e *Expr) bool { return e.Op == hole }) {
			d.steps = append(d.steps, Step{s.ID, filled})
		}
	}
	return d.steps.tidy()
}

// goOn adds a call of a method of some variable, or of an entry point.
func (g *Generator) goOn(d *draft) {
	receivers := slices.DeleteFunc(d.variables(), func(e *Expr) bool { return len(g.methodsOf(e.Type)) == 0 })
	if len(receivers) > 0 && g.chance(75) {
		g.use(d, pick(g, receivers), 0)
	} else if len(g.entries) > 0 {
		g.invoke(d, g.someEntry(), 0)
	}
}

// use calls some method of a variable.
func (g *Generator) use(d *draft, receiver *Expr, depth int) {
	methods := g.methodsOf(receiver.Type)
	if len(methods) == 0 {
		return
	}
	method := pick(g, methods)
	for try := 0; try < 3 && !g.isEntry[method.obj] && g.chance(50); try++ {
		method = pick(g, methods)
	}
	g.callOn(d, method, receiver, depth)
}

func (d *draft) variables() (all []*Expr) {
	for _, s := range d.steps {
		if s.Op != driver.Zero || !isReference(s.Type) {
			all = append(all, s.results()...)
		}
	}
	return all
}

func (g *Generator) methodsOf(t types.Type) []*callable {
	named := namedOf(t)
	if named == nil {
		return nil
	}
	methods, known := g.methods.At(named).([]*callable)
	if known {
		return methods
	}
	for _, c := range g.callables {
		if c.receiver != nil && types.Identical(pointee(c.receiver), named) {
			methods = append(methods, c)
		}
	}
	if isNamed(named, "bytes", "Buffer") { // so that what one call wrote, another can read
		for _, name := range []string{"WriteString", "Bytes", "String"} {
			member, _, _ := types.LookupFieldOrMethod(named, true, nil, name)
			fn := member.(*types.Func)
			methods = append(methods, &callable{obj: fn, signature: fn.Signature(), receiver: t})
		}
	}
	g.methods.Set(named, methods)
	return methods
}

// invoke adds a call, with all that it needs. It returns the step, or nil.
func (g *Generator) invoke(d *draft, c *callable, depth int) *Step {
	if c.receiver == nil {
		return g.callOn(d, c, nil, depth)
	}
	receiver := g.value(d, c.receiver, depth+1)
	if receiver == nil {
		return nil
	}
	if receiver.Op == driver.Addr && receiver.Args[0].Op == driver.Var {
		receiver = receiver.Args[0]
	}
	receiver = d.variable(receiver)
	for depth == 0 && g.chance(55) {
		g.use(d, receiver, depth+1)
	}
	return g.callOn(d, c, receiver, depth)
}

func (g *Generator) callOn(d *draft, c *callable, receiver *Expr, depth int) *Step {
	fn := c.symbol
	if receiver != nil {
		fn = &Expr{Op: driver.Method, Type: c.signature, Text: c.obj.Name(), Args: []*Expr{receiver}, Obj: c.obj}
	}
	n := c.signature.Params().Len()
	if c.signature.Variadic() {
		n += pick(g, []int{-1, 0, 0, 1, 2})
	}
	made := call(fn)
	for i := range n {
		arg := g.argument(d, made, i, depth+1)
		if arg == nil && c.signature.Variadic() && i >= c.signature.Params().Len()-1 {
			break
		} else if arg == nil {
			return nil
		}
		made.Args = append(made.Args, d.shared(arg))
	}
	d.add(made)
	return &d.steps[len(d.steps)-1]
}

// argument returns a value for parameter i of a call, or nil.
func (g *Generator) argument(d *draft, made *Expr, i, depth int) *Expr {
	sig, t := signatureOf(made.Args[0]), made.slot(i+1)
	fn, _ := made.Args[0].Obj.(*types.Func)
	passed := g.passed[parameter{fn, i}]
	if usual := usualFor(fn); i < len(usual) && len(passed) == 0 {
		return literal(t, g.usual(usual[i]))
	}
	if len(passed) > 0 && g.chance(50) {
		if e := pick(g, passed); types.AssignableTo(e.Type, t) {
			return e
		}
	}
	isOptional := i < sig.Params().Len() && fn != nil && g.Optional[fn.Name()+" "+sig.Params().At(i).Name()]
	if isOptional && g.knows(t) && isReference(t) && g.chance(20) {
		return zero(t)
	}
	return g.value(d, t, depth)
}

// usual returns one of the texts, or one of the project's that begins with a slash as they do.
func (g *Generator) usual(texts []string) string {
	for range 8 {
		if text := g.text(); strings.HasPrefix(texts[0], "/") && strings.HasPrefix(text, "/") {
			return text
		}
	}
	return pick(g, texts)
}
