package inputs

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/driver"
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

// fieldName returns what a field is called in programs, where the types of tests have other names.
func (v *Vocabulary) fieldName(f *types.Var) string {
	if named := namedOf(f.Type()); f.Embedded() && named != nil && v.inTest(named.Obj()) {
		return v.copy(named.Obj()).declares
	}
	return f.Name()
}

// copy returns the declaration of something in a test, under a name of its own.
func (v *Vocabulary) copy(obj types.Object) *snippet {
	if s := v.copies[obj]; s != nil {
		return s
	}
	s := v.newSnippet()
	v.copies[obj] = s
	v.copied++
	s.declares = obj.Name() + driver.Harness + strconv.Itoa(v.copied)
	switch node := v.declarationOf(obj).(type) {
	case *ast.FuncDecl:
		s.text, s.topLevel = s.source(node), true
	case *ast.ValueSpec:
		s.text, s.topLevel = "var "+s.source(node), true
		s.failed = s.failed || len(node.Names) > 1 || obj.Parent() != obj.Pkg().Scope()
	case *ast.TypeSpec:
		s.text, s.topLevel = "type "+s.source(node), node.TypeParams != nil
		s.copyMethods(obj.Type())
	default:
		s.failed = true
	}
	return s
}

// copyMethods adds those methods of a test's type that can be copied.
func (s *snippet) copyMethods(t types.Type) {
	named, ok := t.(*types.Named)
	for i := 0; ok && i < named.NumMethods(); i++ {
		method := s.v.newSnippet()
		if node := s.v.declarationOf(named.Method(i)); node != nil {
			method.text = method.source(node)
		}
		if !method.failed {
			s.text += "\n\n" + s.include(method)
			s.topLevel = true
		}
	}
}

// fileAt returns the test file that holds a position.
func (v *Vocabulary) fileAt(pos token.Pos) (*ast.File, []byte, *types.Info) {
	for _, tests := range v.tests {
		for _, file := range tests.Files {
			if file.FileStart <= pos && pos < file.FileEnd {
				return file, tests.Sources[file], tests.Info
			}
		}
	}
	return nil, nil, nil
}

// declarationOf returns the function or the spec by which a test declares obj, or nil.
func (v *Vocabulary) declarationOf(obj types.Object) (found ast.Node) {
	file, _, _ := v.fileAt(obj.Pos())
	if file == nil {
		return nil
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Name.Pos() == obj.Pos() {
				found = n
			}
		case *ast.TypeSpec, *ast.ValueSpec:
			if n.Pos() == obj.Pos() {
				found = n
			}
		}
		return n != nil && within(obj.Pos(), n)
	})
	return found
}

func within(pos token.Pos, n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }

// source returns the text of a node of a test, with the names that it has in programs.
func (s *snippet) source(node ast.Node) string {
	file, src, info := s.v.fileAt(node.Pos())
	var text strings.Builder
	done := node.Pos()
	put := func(n ast.Node, name string) {
		text.Write(src[done-file.FileStart : n.Pos()-file.FileStart])
		text.WriteString(name)
		done = n.End()
	}
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			if qualifier, ok := n.X.(*ast.Ident); ok && isPackage(info.Uses[qualifier]) {
				put(n, s.identifier(n.Sel, node, info))
				return false
			}
		case *ast.Ident:
			put(n, s.identifier(n, node, info))
		case *ast.GoStmt:
			s.failed = true
		}
		return true
	})
	text.Write(src[done-file.FileStart : node.End()-file.FileStart])
	return text.String()
}

func isPackage(obj types.Object) bool {
	_, ok := obj.(*types.PkgName)
	return ok
}

// identifier spells a name inside a node that is being copied.
func (s *snippet) identifier(name *ast.Ident, node ast.Node, info *types.Info) string {
	obj := info.Uses[name]
	if obj == nil {
		defined, isDefinition := info.Defs[name]
		s.failed = s.failed || !isDefinition && name.Name != "_"
		if copied := s.v.copies[defined]; copied == s {
			return s.declares
		}
		return name.Name
	}
	variable, isVar := obj.(*types.Var)
	constant, isConst := obj.(*types.Const)
	switch inTest := s.v.inTest(obj); {
	case isVar && variable.IsField():
		s.failed = s.failed || !inTest && !obj.Exported() && obj.Pkg() != s.v.command
		return s.v.fieldName(variable)
	case obj.Parent() == nil: // a method or a label
		s.failed = s.failed || !inTest && !s.v.visible(obj)
		return name.Name
	case inTest && within(obj.Pos(), node) && s.v.copies[obj] != s:
		return name.Name
	case inTest && isConst:
		return s.constant(constant)
	}
	return s.name(obj)
}

func (s *snippet) constant(c *types.Const) string {
	if has(c.Type(), types.IsUntyped) {
		return c.Val().ExactString()
	}
	return s.typ(c.Type()) + "(" + c.Val().ExactString() + ")"
}
