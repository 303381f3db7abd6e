package inputs

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// A printer writes a program as Go statements.
type printer struct {
	*snippet
	program Program
	names   map[int]string // of variables
	inlined map[int]*Expr  // the steps that stand where they are used, by ID
	lines   []string
}

// describe returns a text that only equal programs share.
func (v *Vocabulary) describe(p Program) string {
	var text []byte
	for _, s := range p {
		s.each(func(e *Expr) {
			if text = append(append(text, byte(e.Op)), e.Text...); e.Op != driver.Var {
				text = strconv.AppendInt(text, int64(e.N), 10)
			}
			if e.Op == driver.Struct || e.Op == driver.Zero || e.Op == driver.Literal {
				text = fmt.Append(text, e.Type, e.Keys)
			}
		})
	}
	return string(text)
}

// newPrinter plans the statements of a program, after which the variable seen is
// looked at. That may be nil.
func (v *Vocabulary) newPrinter(p Program, seen *Expr) *printer {
	pr := &printer{snippet: v.newSnippet(), program: p, names: map[int]string{}, inlined: map[int]*Expr{}}
	uses, pinned := map[int]int{}, map[int]bool{}
	for _, at := range p.sites() {
		if at.Op == driver.Var {
			uses[at.N]++
		}
		for i, arg := range at.Args {
			pinned[arg.N] = pinned[arg.N] || arg.Op == driver.Var && needsVariable(at.Expr, i, p)
		}
		if at.Op != driver.Call && at.Op != driver.Assign && at.Type != nil {
			pr.v.newSnippet().typ(at.Type) // so that no variable takes the name of a package
		}
	}
	if seen != nil {
		uses[seen.N] += 2
	}
	var user *Expr // the next step that stands alone, or has been inlined into it
	for _, s := range slices.Backward(p) {
		results := s.results()
		isUsedOnce := len(results) == 1 && uses[results[0].N] == 1 && !pinned[results[0].N]
		isNext := isUsedOnce && user != nil && pr.mentions(user, s.ID)
		if isUsedOnce && s.Op != driver.Call && s.isClosed() && s.size() < 80 || isNext && s.size() < 40 {
			pr.inlined[s.ID] = s.Expr
		} else {
			user = s.Expr
		}
	}
	for _, s := range p {
		for _, e := range s.results() {
			if uses[e.N] > 0 && pr.inlined[s.ID] == nil {
				pr.names[e.N] = pr.freeName(e.Type)
			}
		}
	}
	return pr
}

// needsVariable reports whether child i of e, which is a variable, must have a name.
func needsVariable(e *Expr, i int, p Program) bool {
	if e.Op == driver.Method {
		isCall := func(s Step) bool { return s.ID == e.Args[0].stepID() && s.Op == driver.Call }
		return !isReference(e.Args[0].Type) || !slices.ContainsFunc(p, isCall)
	}
	return i == 0 && e.Op != driver.Convert && e.slot(0) == nil
}

func (pr *printer) mentions(e *Expr, id int) bool {
	return e.contains(func(part *Expr) bool {
		if part.Op != driver.Var {
			return false
		}
		inner := pr.inlined[part.stepID()]
		return part.stepID() == id || inner != nil && pr.mentions(inner, id)
	})
}

func (pr *printer) freeName(t types.Type) string {
	stem := "v"
	switch named := namedOf(t); {
	case types.Identical(t, errorType):
		stem = "err"
	case named != nil && named.Obj().Exported():
		letters := []rune(named.Obj().Name())
		for i := 0; i < len(letters) && unicode.IsUpper(letters[i]); i++ {
			letters[i] = unicode.ToLower(letters[i])
		}
		stem = string(letters)
	case isText(t):
		stem = "text"
	}
	if pr.v.isTaken(stem) {
		stem = stem[:1]
	}
	for n := 1; ; n++ {
		name := stem
		if n > 1 {
			name += strconv.Itoa(n)
		}
		isUsed := false
		for _, other := range pr.names {
			isUsed = isUsed || other == name
		}
		if !isUsed && !pr.v.isTaken(name) && name != "ok" && name != "want" {
			return name
		}
	}
}

// statements prints the steps.
func (pr *printer) statements() {
	for _, s := range pr.program {
		if pr.inlined[s.ID] == nil {
			pr.lines = append(pr.lines, pr.statement(s))
		}
	}
}

func (pr *printer) statement(s Step) string {
	if s.Op == driver.Assign {
		return pr.expr(s.Args[0], nil) + " = " + pr.expr(s.Args[1], s.Args[0].Type)
	}
	var names []string
	isUsed := false
	for _, e := range s.results() {
		name, ok := pr.names[e.N]
		if !ok {
			name = "_"
		}
		isUsed = isUsed || ok
		names = append(names, name)
	}
	switch {
	case !isUsed && setsEnvironment(s) && s.Callee().Name() == "Setenv":
		return "t.Setenv(" + pr.arguments(s.Expr) + ")"
	case !isUsed && s.Op == driver.Call:
		return pr.expr(s.Expr, nil)
	case !isUsed:
		return "_ = " + pr.expr(s.Expr, nil)
	case s.Op == driver.Zero:
		return "var " + names[0] + " " + pr.typ(s.Type)
	}
	return strings.Join(names, ", ") + " := " + pr.expr(s.Expr, nil)
}

// expr prints e where a value of type slot is wanted. Slot may be nil.
func (pr *printer) expr(e *Expr, slot types.Type) string {
	operand := func() string { return parenthesised(pr.expr(e.Args[0], nil)) }
	switch e.Op {
	case driver.Zero, driver.Literal:
		return pr.constantOf(e, slot)
	case driver.Symbol:
		return pr.include(pr.v.symbols[e.N].snippet)
	case driver.Var:
		if inner := pr.inlined[e.stepID()]; inner != nil {
			return pr.expr(inner, slot)
		}
		return pr.names[e.N]
	case driver.Call:
		return operand() + "(" + pr.arguments(e) + ")"
	case driver.Field, driver.Method:
		return operand() + "." + e.Text
	case driver.Index:
		return operand() + "[" + pr.expr(e.Args[1], nil) + "]"
	case driver.Addr:
		return "&" + pr.expr(e.Args[0], nil)
	case driver.Deref:
		return strings.TrimPrefix("*"+pr.expr(e.Args[0], nil), "*&")
	case driver.Convert:
		return parenthesised(pr.typ(e.Type)) + "(" + pr.expr(e.Args[0], nil) + ")"
	case driver.Assert:
		return operand() + ".(" + pr.typ(e.Type) + ")"
	case driver.Param:
		return "p" + strconv.Itoa(e.N)
	case driver.Stub:
		return pr.stub(e, slot)
	}
	return pr.typ(e.Type) + "{" + pr.elements(e) + "}"
}

func parenthesised(text string) string {
	if strings.HasPrefix(text, "*") || strings.HasPrefix(text, "&") || strings.HasPrefix(text, "func(") {
		return "(" + text + ")"
	}
	return text
}

func (pr *printer) arguments(e *Expr) string {
	var args []string
	for i, arg := range e.Args[1:] {
		args = append(args, pr.expr(arg, e.slot(i+1)))
	}
	return strings.Join(args, ", ") + strings.Repeat("...", e.N)
}

func (pr *printer) elements(e *Expr) string {
	var parts []string
	for i, arg := range e.Args {
		text := pr.expr(arg, e.slot(i))
		isComposite := arg.Op == driver.Struct || arg.Op == driver.List || arg.Op == driver.Map
		if e.Op != driver.Struct && isComposite && types.Identical(arg.Type, e.slot(i)) {
			text = strings.TrimPrefix(text, pr.typ(arg.Type))
		}
		switch {
		case e.Op == driver.Struct:
			parts = append(parts, e.Keys[i]+": "+text)
		case e.Op == driver.Map && i%2 == 1:
			parts[len(parts)-1] += ": " + text
		default:
			parts = append(parts, text)
		}
	}
	if line := strings.Join(parts, ", "); len(line) < 80 || len(parts) == 1 {
		return line
	}
	return "\n" + strings.Join(parts, ",\n") + ",\n"
}

func (pr *printer) constantOf(e *Expr, slot types.Type) string {
	text, natural := e.Text, types.Type(nil)
	switch {
	case has(e.Type, types.IsString):
		text, natural = quote(text), stringType
	case has(e.Type, types.IsBoolean):
		text, natural = strconv.FormatBool(text == "true"), types.Typ[types.Bool]
	case has(e.Type, types.IsNumeric):
		if natural = intType; text == "" {
			text = "0"
		} else if strings.ContainsAny(text, ".e") {
			natural = types.Typ[types.Float64]
		}
	case e.Op == driver.Literal:
		return pr.typ(e.Type) + "(" + quote(text) + ")"
	case is[*types.Struct](e.Type) || is[*types.Array](e.Type):
		return pr.typ(e.Type) + "{}"
	default:
		text = "nil"
	}
	if natural != nil && types.Identical(e.Type, natural) || slot != nil && types.Identical(e.Type, slot) {
		return text
	}
	return parenthesised(pr.typ(e.Type)) + "(" + text + ")"
}

func (pr *printer) stub(e *Expr, slot types.Type) string {
	sig := signatureOf(e)
	var results []string
	for i, result := range e.Args {
		results = append(results, pr.expr(result, sig.Results().At(i).Type()))
	}
	usesParams := e.contains(func(part *Expr) bool { return part.Op == driver.Param })
	text := pr.signature(sig, func(i int) string {
		if usesParams {
			return "p" + strconv.Itoa(i) + " "
		}
		return ""
	})
	if len(results) == 0 {
		text += " {}"
	} else {
		text += " { return " + strings.Join(results, ", ") + " }"
	}
	if namedOf(e.Type) != nil && (slot == nil || !types.Identical(slot, e.Type)) {
		return pr.typ(e.Type) + "(" + text + ")"
	}
	return text
}
