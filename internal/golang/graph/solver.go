package graph

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A node is code that can run: a function, a closure or a package's initializers.
type node struct {
	name   string
	pkg    *Package
	sig    *types.Signature
	body   *ast.BlockStmt
	answer Answer
	by     edge // the first way found to it

	sites, mentions []token.Pos // direct calls; uses as a value
	dispatches      []*dispatch // the indirect calls that can land on it
}

// An edge is a place in live code that leads to another node.
type edge struct {
	from *node
	pos  token.Pos
	how  string
}

func (e edge) as(how string) edge { return edge{e.from, e.pos, how} }

// A solver grows the set of live code until nothing more follows. It does so
// twice: first by what is known to be called, then also by what might be.
type solver struct {
	prog   *Program
	answer Answer // what the current round can establish
	nodes  map[*Func]*node
	linked map[*Package]bool
	queue  []func()

	used    map[*types.Var]bool
	waiting map[*types.Var][]func()
	fields  map[string]*types.Var

	values     []value // functions used as values
	boxes      []*box  // types put into interfaces
	boxed      typeSet
	funcCalls  []*dispatch
	ifaceCalls []*dispatch
	doubts     doubts
}

func (p *Program) solve(roots []*Func, libraries []*Package) *Reach {
	s := &solver{
		prog: p, answer: Called, nodes: map[*Func]*node{}, linked: map[*Package]bool{},
		used: map[*types.Var]bool{}, waiting: map[*types.Var][]func(){}, fields: map[string]*types.Var{},
	}
	for _, f := range roots {
		s.reach(s.node(f), edge{pos: f.Decl.Pos()})
	}
	for _, f := range roots {
		s.link(f.Pkg)
		if f.Obj != nil { // whoever calls a root may call what it returns
			for result := range f.Obj.Signature().Results().Variables() {
				s.handOver(result.Type(), edge{s.node(f), f.Decl.Pos(), "returned to the caller"})
			}
		}
	}
	for _, pkg := range libraries {
		s.link(pkg)
	}
	s.drain()
	s.answer = Possible
	s.doubt(libraries)
	return &Reach{s}
}

func (s *solver) drain() {
	for len(s.queue) > 0 {
		next := s.queue[0]
		s.queue = s.queue[1:]
		next()
	}
}

func (s *solver) node(f *Func) *node {
	n := s.nodes[f]
	if n == nil {
		n = &node{name: f.String(), pkg: f.Pkg, body: f.Decl.Body}
		if f.Obj != nil {
			n.sig = f.Obj.Signature()
		}
		s.nodes[f] = n
	}
	return n
}

// declared returns the node of fn, or nil if fn is not the program's own.
func (s *solver) declared(fn *types.Func) *node {
	if f := s.prog.funcs[fn.Origin()]; f != nil {
		return s.node(f)
	}
	return nil
}

func (s *solver) reach(n *node, by edge) {
	if n.answer != Unreachable {
		return
	}
	n.answer, n.by = s.answer, by
	if n.body != nil {
		s.queue = append(s.queue, func() { walker{s, n, n.pkg.Info}.block(n.body.List) })
	}
}

// call is reach for a call whose place is known to be n's.
func (s *solver) call(n *node, by edge) {
	if s.answer == Called {
		n.sites = append(n.sites, by.pos)
	}
	s.reach(n, by)
}

// link runs the initialization of pkg and of what it imports.
func (s *solver) link(pkg *Package) {
	if s.linked[pkg] {
		return
	}
	s.linked[pkg] = true
	for _, dep := range pkg.imports {
		s.link(dep)
	}
	for _, file := range pkg.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.VAR {
				body := &ast.BlockStmt{List: []ast.Stmt{&ast.DeclStmt{Decl: decl}}}
				s.reach(&node{name: "the variables of " + pkg.Name, pkg: pkg, body: body}, edge{pos: decl.Pos()})
			}
		}
	}
	for _, f := range pkg.Funcs {
		if f.Name == "init" {
			s.reach(s.node(f), edge{pos: f.Decl.Pos()})
		}
	}
}

// A holder is the chain of variables and fields that a value is being stored
// in. The value matters only if all are used. Nil means that it is used at once.
type holder struct {
	v     *types.Var // nil discards the value
	outer *holder
}

// when runs do once every variable of h has been used.
func (s *solver) when(h *holder, do func()) {
	for ; h != nil; h = h.outer {
		if h.v == nil {
			return
		}
		if v, outer := s.canonical(h.v), h.outer; !s.used[v] {
			s.waiting[v] = append(s.waiting[v], func() { s.when(outer, do) })
			return
		}
	}
	do()
}

func (s *solver) use(v *types.Var) {
	if v = s.canonical(v); !s.used[v] {
		s.used[v] = true
		s.queue = append(s.queue, s.waiting[v]...)
		delete(s.waiting, v)
	}
}

// canonical makes one of a package's fields of the same name, as values move
// freely between identical struct types, whose fields are distinct objects.
func (s *solver) canonical(v *types.Var) *types.Var {
	if !v.IsField() || v.Pkg() == nil {
		return v.Origin()
	}
	key := v.Pkg().Path() + "." + v.Name()
	if s.fields[key] == nil {
		s.fields[key] = v
	}
	return s.fields[key]
}
