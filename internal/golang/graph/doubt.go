package graph

import (
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// doubts collects the ways to call a function that leave no call in the source.
type doubts struct {
	reflective bool            // live code can call methods by name
	exposed    []*box          // values handed to third parties, who may do the same
	printed    []*box          // values that are in an interface only to be printed
	asserted   map[string]bool // method names that a dependency's interfaces declare
	opened     [2]typeSet      // by whether all exported methods were in doubt
}

// hiddenMethods are those that the standard library looks for through
// interfaces that are unexported, or declared in a package that the caller
// need not import.
var hiddenMethods = strings.Fields("Error String GoString Format Unwrap Is As Timeout Temporary " +
	"IsBoolFlag IsZero Len " +
	"MarshalText UnmarshalText AppendText MarshalBinary UnmarshalBinary AppendBinary MarshalJSON UnmarshalJSON " +
	"GobEncode GobDecode Scan Value Read Write Close CloseWrite CloseIdleConnections Flush FlushError Seek " +
	"ReadFrom WriteTo ReadByte WriteByte WriteString SetReadDeadline SetWriteDeadline EnableFullDuplex AfterFunc")

func (d *doubts) mayBeAsserted(method string) bool {
	return d.asserted[method] || slices.Contains(hiddenMethods, method)
}

// callsByName reports whether fn calls methods that it finds by reflection.
func callsByName(fn *types.Func) bool {
	if fn.Pkg() == nil {
		return false
	}
	switch name := fn.Name(); fn.Pkg().Path() {
	case "reflect":
		return strings.HasPrefix(name, "Method")
	case "text/template", "html/template":
		return strings.HasPrefix(name, "Execute")
	case "net/rpc":
		return strings.HasPrefix(name, "Register")
	}
	return false
}

// mayRender reports whether a dependency may give a template whatever lies in a value of type t, as web frameworks do.
func mayRender(receiver types.Object, t types.Type) bool {
	content, ok := element(t).(*types.Interface)
	isTemplate := func(p *types.Package) bool { return p.Path() == "html/template" || p.Path() == "text/template" }
	return ok && content.Empty() && renderer.MatchString(receiver.Name()) &&
		thirdParty(receiver.Pkg()) && slices.ContainsFunc(receiver.Pkg().Imports(), isTemplate)
}

var renderer = regexp.MustCompile(`HTML|Render|Templ|View|Execute`)

// onlyPrints reports whether obj is a function that never hands its arguments
// back to the program.
func onlyPrints(obj types.Object) bool {
	fn, ok := obj.(*types.Func)
	return ok && fn.Pkg() != nil && (fn.Pkg().Path() == "log" || fn.Pkg().Path() == "fmt" && fn.Name() != "Errorf")
}

func thirdParty(pkg *types.Package) bool {
	if pkg == nil {
		return false
	}
	host, _, _ := strings.Cut(pkg.Path(), "/")
	return strings.Contains(host, ".")
}

// doubt adds what might run. Other modules may import libraries.
func (s *solver) doubt(libraries []*Package) {
	s.doubts.asserted = s.assertedMethods()
	s.doubtForeignCallers()
	for _, pkg := range libraries {
		scope := pkg.Types.Scope()
		for _, name := range scope.Names() {
			if obj := scope.Lookup(name); obj.Exported() {
				if v, ok := obj.(*types.Var); ok {
					s.use(v)
				}
				s.open(obj.Type(), true, edge{pos: obj.Pos(), how: "by an importer"})
			}
		}
	}
	for {
		for _, b := range s.doubts.exposed {
			s.open(b.t, true, b.by.as("perhaps by a dependency"))
		}
		for _, b := range slices.Concat(s.boxes, s.doubts.printed) {
			s.open(b.t, s.doubts.reflective, b.by.as("perhaps by reflection or a dependency"))
		}
		if len(s.queue) == 0 {
			return
		}
		s.drain()
	}
}

var exportDirective = regexp.MustCompile(`^//(export|go:linkname|go:wasmexport) `)

// doubtForeignCallers adds the functions that C, the linker or another build names.
func (s *solver) doubtForeignCallers() {
	for _, f := range s.prog.Funcs() {
		if !s.linked[f.Pkg] {
			continue
		}
		named := func(pkg *Package) bool {
			return s.linked[pkg] && pkg.excluded[f.Decl.Name.Name] && (pkg == f.Pkg || f.Decl.Name.IsExported())
		}
		if slices.ContainsFunc(s.prog.Packages, named) {
			s.reach(s.node(f), edge{pos: f.Decl.Pos(), how: "perhaps by a file for another platform or build tag"})
		}
		if f.Decl.Doc == nil {
			continue
		}
		for _, c := range f.Decl.Doc.List {
			if exportDirective.MatchString(c.Text) {
				s.reach(s.node(f), edge{pos: f.Decl.Pos(), how: "perhaps from outside Go"})
			}
		}
	}
}

func (s *solver) assertedMethods() map[string]bool {
	names := map[string]bool{}
	for _, iface := range s.prog.importedInterfaces(slices.Collect(maps.Keys(s.linked))) {
		for method := range iface.Methods() {
			names[method.Name()] = true
		}
	}
	return names
}

// open adds what code with no knowledge of t can get at through a value of it:
// methods that it could assert (with all, every exported one), functions that
// the value holds, and the same for its exported fields and its elements.
func (s *solver) open(t types.Type, all bool, by edge) {
	seen := &s.doubts.opened[0]
	if all {
		seen = &s.doubts.opened[1]
	}
	if t = types.Unalias(t); !seen.add(t) {
		return
	}
	if named, ok := t.(*types.Named); ok {
		if s.prog.outside(named.Obj()) && named.TypeArgs() == nil && element(named) == named.Underlying() {
			return
		}
		s.openMethods(named, all, by)
	}
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() || field.Embedded() {
				s.use(field)
				s.open(field.Type(), all, by)
			}
		}
	case *types.Signature:
		s.callValue(t, by)
		for result := range t.Results().Variables() {
			s.open(result.Type(), all, by)
		}
	case *types.Interface:
		if all {
			s.handOver(t, by)
		}
	case *types.Map:
		s.open(t.Key(), all, by)
		s.open(t.Elem(), all, by)
	case interface{ Elem() types.Type }:
		s.open(t.Elem(), all, by)
	}
}

func (s *solver) openMethods(t *types.Named, all bool, by edge) {
	for method := range t.Origin().Methods() {
		n := s.declared(method)
		if n == nil || !method.Exported() || !all && !s.doubts.mayBeAsserted(method.Name()) {
			continue
		}
		s.reach(n, by)
		for result := range method.Signature().Results().Variables() {
			s.open(result.Type(), all, by)
		}
	}
}
