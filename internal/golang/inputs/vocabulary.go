package inputs

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/crossexam/crossexam/internal/golang/driver"
	"github.com/crossexam/crossexam/internal/golang/graph"
)

// A Target says what programs are to call.
type Target struct {
	Program  *graph.Program
	Packages []*graph.Package // those of the entries; a command must be alone
	Entries  []*types.Func    // the nearest to the change first
	Standard []string         // what [Standard] returned for the program's load
	From     string           // the import path at which programs are compiled

	Changed []ast.Node // the changed declarations of both sides, for their constants
	Texts   []string   // further texts that may be input, such as a fuzz corpus
}

// A Vocabulary is all that programs can name. It is not safe for concurrent use.
type Vocabulary struct {
	Target
	Seeds []Program // the parts of the tests that call an entry point

	own       map[*types.Package]*graph.Package
	command   *types.Package // the package of which programs are part, if any
	tests     []*graph.Tests
	isEntry   map[*types.Func]bool
	qualifier map[string]string // the name of each import, by path

	symbols  []*symbol
	symbolOf map[string]*Expr // by text
	copies   map[types.Object]*snippet
	copied   int

	types   []types.Type // those of the registry, by key
	typeKey typeutil.Map
	visited typeutil.Map
	nodes   map[types.Type]*driver.Node
	opened  map[*types.Package]bool

	callables []*callable
	values    []*Expr // constants and variables
	words     dictionary
}

// A symbol is a value of the registry.
type symbol struct {
	*snippet
	admitted bool
}

// A callable is a function, or a method with the type of its receiver.
type callable struct {
	obj       *types.Func
	signature *types.Signature
	symbol    *Expr
	receiver  types.Type
}

// maxCallables bounds the functions that are admitted only because they may be of use.
const maxCallables = 1500

// NewVocabulary reads the target's packages and their tests.
func NewVocabulary(target Target) *Vocabulary {
	v := &Vocabulary{
		Target: target, own: map[*types.Package]*graph.Package{}, isEntry: map[*types.Func]bool{},
		qualifier: map[string]string{}, symbolOf: map[string]*Expr{}, copies: map[types.Object]*snippet{},
		nodes: map[types.Type]*driver.Node{}, opened: map[*types.Package]bool{},
	}
	for _, pkg := range target.Program.Packages {
		v.own[pkg.Types] = pkg
	}
	for _, fn := range target.Entries {
		v.isEntry[fn] = true
	}
	for _, pkg := range target.Packages {
		if pkg.Name == "main" {
			v.command = pkg.Types
		}
		v.tests = append(v.tests, target.Program.CheckTests(pkg))
	}
	for _, t := range slices.Concat(plainTypes, []types.Type{anyType, errorType}) {
		v.admitType(t)
	}
	for _, pkg := range target.Packages {
		v.admitPackage(pkg.Types)
	}
	v.admitMakers()
	v.readSeeds()
	v.readWords()
	return v
}

// IsOwn reports whether fn, which may be nil, is of the module.
func (v *Vocabulary) IsOwn(fn *types.Func) bool { return fn != nil && v.own[fn.Pkg()] != nil }

func (v *Vocabulary) inTest(obj types.Object) bool {
	if obj.Pkg() == nil || v.own[obj.Pkg()] == nil && !strings.HasSuffix(obj.Pkg().Path(), "_test") {
		return false
	}
	file := v.Program.Fset.File(obj.Pos())
	return file != nil && strings.HasSuffix(file.Name(), "_test.go")
}

// visible reports whether a program can name obj, which no test declares.
func (v *Vocabulary) visible(obj types.Object) bool {
	switch pkg := obj.Pkg(); {
	case pkg == nil || pkg == v.command:
		return true
	case !obj.Exported():
		return false
	case v.isStandard(pkg) && !isHarmless(obj):
		return false
	default:
		isMember := obj.Parent() == nil
		return isMember || pkg.Name() != "main" && CanImport(v.From, pkg.Path())
	}
}

// CanImport reports whether the rule for internal packages lets one package import another.
func CanImport(from, path string) bool {
	i := strings.LastIndex("/"+path+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(from+"/", path[:i])
}

// symbol returns the expression for a function, constant or variable of type t, or nil.
func (v *Vocabulary) symbol(obj types.Object, t types.Type, typeArgs []types.Type) *Expr {
	s := v.newSnippet()
	s.text = s.name(obj) + s.typeArguments(typeArgs)
	if _, isVar := obj.(*types.Var); !isVar {
		return v.intern(s, t, obj)
	}
	s.text = "&" + s.text
	if address := v.intern(s, types.NewPointer(t), obj); address != nil {
		return &Expr{Op: driver.Deref, Type: t, Args: []*Expr{address}}
	}
	return nil
}

func (v *Vocabulary) intern(s *snippet, t types.Type, obj types.Object) *Expr {
	if s.failed {
		return nil
	}
	if v.symbolOf[s.text] == nil {
		v.symbolOf[s.text] = &Expr{Op: driver.Symbol, Type: t, N: len(v.symbols), Obj: obj}
		v.symbols = append(v.symbols, &symbol{snippet: s})
	}
	return v.symbolOf[s.text]
}
