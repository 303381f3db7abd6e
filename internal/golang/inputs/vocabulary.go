package inputs

import (
	"go/ast"
	"go/token"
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

// admitPackage admits what a package of the module offers its users.
func (v *Vocabulary) admitPackage(pkg *types.Package) {
	if v.opened[pkg] || v.own[pkg] == nil {
		return
	}
	v.opened[pkg] = true
	for _, name := range pkg.Scope().Names() {
		obj := pkg.Scope().Lookup(name)
		if !v.inTest(obj) && v.visible(obj) && name != "main" {
			v.admitObject(obj)
		}
	}
}

func (v *Vocabulary) admitObject(obj types.Object) {
	switch obj := obj.(type) {
	case *types.Func:
		v.admitFunc(obj)
	case *types.TypeName:
		if named, ok := obj.Type().(*types.Named); ok {
			for _, t := range instances(named, named.TypeParams()) {
				v.admitType(t.Type)
			}
		}
	default:
		if e := v.symbol(obj, obj.Type(), nil); e != nil && namedOf(obj.Type()) != nil {
			v.admit(e)
			v.values = append(v.values, e)
		}
	}
}

func (v *Vocabulary) admitFunc(fn *types.Func) {
	sig := fn.Signature()
	makesNamed := sig.Results().Len() > 0 && namedOf(sig.Results().At(0).Type()) != nil
	isHelper := fn.Pkg() == v.command || sig.TypeParams().Len() > 0
	mayHelp := len(v.callables) < maxCallables && (makesNamed || !isHelper)
	if !v.isEntry[fn] && !mayHelp || sig.Results().Len() > driver.MaxResults {
		return
	}
	for _, t := range instances(sig, sig.TypeParams()) {
		if e := v.symbol(fn, t.Type, t.args); e != nil {
			v.callables = append(v.callables, &callable{obj: fn, signature: signatureOf(e), symbol: e})
			v.admit(e)
		}
	}
}

func (v *Vocabulary) admitMakers() {
	for _, maker := range makers {
		if !slices.Contains(v.Standard, maker.path) {
			continue
		}
		if pkg, err := v.Program.Import(maker.path); err == nil {
			for name := range strings.FieldsSeq(maker.names) {
				v.admitObject(pkg.Scope().Lookup(name))
			}
		}
	}
}

// admit puts all that an expression names into the registry.
func (v *Vocabulary) admit(e *Expr) {
	e.each(func(part *Expr) {
		if part.Op == driver.Symbol {
			v.symbols[part.N].admitted = true
		}
		if part.Type != nil {
			v.admitType(part.Type)
		}
	})
}

// admitType registers t, the types that a caller meets in using it, and its methods.
func (v *Vocabulary) admitType(t types.Type) {
	t = types.Unalias(t)
	if v.visited.Set(t, true) != nil {
		return
	}
	switch t.(type) {
	case *types.Pointer, *types.Slice, *types.Array, *types.Map, *types.Tuple: // the driver composes these
	default:
		if v.spellType(t) != nil {
			v.typeKey.Set(t, len(v.types))
			v.types = append(v.types, t)
		}
	}
	named, isNamed := t.(*types.Named)
	if isNamed && named.Obj().Pkg() != nil {
		pkg := named.Obj().Pkg()
		if v.isStandard(pkg) && !is[*types.Signature](t) && !is[*types.Map](t) {
			return
		}
		v.admitPackage(pkg)
		if v.own[pkg] != nil && !v.inTest(named.Obj()) {
			v.admitMethods(named)
		}
	}
	for _, part := range partsOf(t.Underlying()) {
		v.admitType(part)
	}
}

func partsOf(t types.Type) (parts []types.Type) {
	switch t := t.(type) {
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case *types.Signature:
		return []types.Type{t.Params(), t.Results()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Tuple:
		for v := range t.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Struct:
		for f := range t.Fields() {
			if f.Exported() {
				parts = append(parts, f.Type())
			}
		}
	}
	return parts
}

func (v *Vocabulary) admitMethods(named *types.Named) {
	var receiver types.Type = types.NewPointer(named)
	if types.IsInterface(named) {
		receiver = named
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		fn := method.Obj().(*types.Func).Origin()
		sig := method.Type().(*types.Signature)
		isWanted := v.isEntry[fn] || len(v.callables) < maxCallables && fn.Exported() && v.own[fn.Pkg()] != nil
		if !isWanted || v.inTest(fn) || sig.Results().Len() > driver.MaxResults {
			continue
		}
		c := &callable{obj: fn, signature: sig, receiver: receiver}
		if !fn.Exported() { // reflection cannot find it
			if c = v.methodExpression(c); c == nil {
				continue
			}
		}
		v.callables = append(v.callables, c)
		v.admitType(sig)
	}
}

// methodExpression makes a method a function whose first parameter is the receiver.
func (v *Vocabulary) methodExpression(c *callable) *callable {
	s := v.newSnippet()
	s.text = "(" + s.typ(c.receiver) + ")." + c.obj.Name()
	params := []*types.Var{types.NewParam(token.NoPos, nil, "", c.receiver)}
	params = slices.AppendSeq(params, c.signature.Params().Variables())
	sig := types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), c.signature.Results(), c.signature.Variadic())
	e := v.intern(s, sig, c.obj)
	if e == nil {
		return nil
	}
	v.admit(e)
	return &callable{obj: c.obj, signature: sig, symbol: e}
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
