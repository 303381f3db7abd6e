package inputs

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A snippet is a piece of Go source, with what it needs around it.
type snippet struct {
	v       *Vocabulary
	text    string
	imports map[string]bool
	needs   []*snippet // declarations that were copied from tests
	failed  bool       // it names something that a program cannot

	declares string // for such a declaration, its name
	topLevel bool   // the declaration cannot stand inside a function
}

func (v *Vocabulary) newSnippet() *snippet { return &snippet{v: v, imports: map[string]bool{}} }

// spellType returns a type as source, or nil if a program cannot name it.
func (v *Vocabulary) spellType(t types.Type) *snippet {
	s := v.newSnippet()
	if s.text = s.typ(t); s.failed {
		return nil
	}
	return s
}

// include returns the text of another snippet, and takes on its needs.
func (s *snippet) include(other *snippet) string {
	maps.Copy(s.imports, other.imports)
	s.needs = append(s.needs, other.needs...)
	return other.text
}

// declarations returns all that the snippets need, each after what it needs itself.
func declarations(snippets ...*snippet) (ordered []*snippet) {
	seen := map[*snippet]bool{}
	var visit func(*snippet)
	visit = func(s *snippet) {
		for _, needed := range s.needs {
			if !seen[needed] {
				seen[needed] = true
				visit(needed)
				ordered = append(ordered, needed)
			}
		}
	}
	for _, s := range snippets {
		visit(s)
	}
	return ordered
}

// importBlock returns the imports of the snippets, the standard library's first.
func (v *Vocabulary) importBlock(snippets []*snippet) string {
	paths := map[string]bool{}
	for _, s := range snippets {
		maps.Copy(paths, s.imports)
	}
	var standard, others string
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		line := "\t" + strconv.Quote(path) + "\n"
		if name := v.qualifier[path]; !strings.HasSuffix("/"+path, "/"+name) {
			line = "\t" + name + " " + line[1:]
		}
		if harmless[path] != nil || path == "testing" {
			standard += line
		} else {
			others += line
		}
	}
	return "import (\n" + standard + "\n" + others + ")\n"
}

// qualify returns the name under which a package is imported, and a dot.
func (s *snippet) qualify(path, name string) string {
	v := s.v
	for n := 1; v.qualifier[path] == ""; n++ {
		candidate := name
		if n > 1 {
			candidate += strconv.Itoa(n)
		}
		if !v.isTaken(candidate) {
			v.qualifier[path] = candidate
		}
	}
	s.imports[path] = true
	return v.qualifier[path] + "."
}

// isTaken reports whether a program has a meaning for a name already.
func (v *Vocabulary) isTaken(name string) bool {
	inCommand := v.command != nil && v.command.Scope().Lookup(name) != nil
	isReserved := token.IsKeyword(name) || types.Universe.Lookup(name) != nil || name == "t" || name == "got"
	return inCommand || isReserved || slices.Contains(slices.Collect(maps.Values(v.qualifier)), name)
}

// name spells an object of a package's scope, or a type that a test declares.
func (s *snippet) name(obj types.Object) string {
	switch {
	case s.v.inTest(obj):
		declaration := s.v.copy(obj)
		s.failed = s.failed || declaration.failed
		s.needs = append(s.needs, declaration)
		return declaration.declares
	case !s.v.visible(obj):
		s.failed = true
	case obj.Pkg() != nil && obj.Pkg() != s.v.command:
		return s.qualify(obj.Pkg().Path(), obj.Pkg().Name()) + obj.Name()
	}
	return obj.Name()
}

func (s *snippet) typ(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		s.failed = s.failed || t.Info() == 0 || t.Info()&types.IsUntyped != 0
		return t.Name()
	case *types.Named:
		s.failed = s.failed || t.TypeParams().Len() != t.TypeArgs().Len() || isConstraint(t)
		return s.name(t.Obj()) + s.typeArguments(slices.Collect(t.TypeArgs().Types()))
	case *types.Pointer:
		return "*" + s.typ(t.Elem())
	case *types.Slice:
		return "[]" + s.typ(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.typ(t.Elem()))
	case *types.Map:
		return "map[" + s.typ(t.Key()) + "]" + s.typ(t.Elem())
	case *types.Signature:
		return s.signature(t, func(int) string { return "" })
	case *types.Struct:
		return s.structType(t)
	case *types.Interface:
		s.failed = s.failed || !t.Empty()
		return "interface{}"
	}
	s.failed = true
	return ""
}

func isConstraint(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return ok && !iface.IsMethodSet()
}

func (s *snippet) typeArguments(args []types.Type) string {
	if len(args) == 0 {
		return ""
	}
	var names []string
	for _, arg := range args {
		names = append(names, s.typ(arg))
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func (s *snippet) signature(sig *types.Signature, paramName func(int) string) string {
	var params, results []string
	for i := range sig.Params().Len() {
		text := s.typ(paramType(sig, i, false))
		if sig.Variadic() && i == sig.Params().Len()-1 {
			text = "..." + text
		}
		params = append(params, paramName(i)+text)
	}
	for result := range sig.Results().Variables() {
		results = append(results, s.typ(result.Type()))
	}
	text := "func(" + strings.Join(params, ", ") + ")"
	if len(results) > 1 {
		return text + " (" + strings.Join(results, ", ") + ")"
	}
	return strings.TrimSpace(text + " " + strings.Join(results, ""))
}

func (s *snippet) structType(t *types.Struct) string {
	var fields []string
	for i := range t.NumFields() {
		f := t.Field(i)
		text := s.typ(f.Type())
		if !f.Embedded() {
			text = f.Name() + " " + text
		}
		if t.Tag(i) != "" {
			text += " " + quote(t.Tag(i))
		}
		fields = append(fields, text)
	}
	if len(fields) == 0 {
		return "struct{}"
	}
	return "struct{ " + strings.Join(fields, "; ") + " }"
}

// quote returns the string literal that is easier to read.
func quote(text string) string {
	if strings.ContainsAny(text, `"\`) && strconv.CanBackquote(text) && !strings.Contains(text, "\t") {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
