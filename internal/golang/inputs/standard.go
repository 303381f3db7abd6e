package inputs

import (
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// harmless holds, for the packages of the standard library that a program may
// use, a pattern for the functions that it may call. They touch no file, network
// or clock, since the test that is made of a program runs on the user's machine.
var harmless = map[string]*regexp.Regexp{
	"bufio": all, "bytes": all, "database/sql": none, "encoding": all, "encoding/base64": all, "encoding/binary": all,
	"encoding/hex": all, "encoding/json": all, "encoding/xml": all, "errors": all, "io": all, "io/fs": none,
	"maps": all, "math": all, "math/big": all, "net/netip": all, "net/url": all, "path": all, "reflect": all,
	"regexp": all, "slices": all, "sort": all, "strconv": all, "strings": all, "sync": none, "sync/atomic": all,
	"testing/iotest": all, "unicode": all, "unicode/utf8": all,

	"context":           regexp.MustCompile(`^(Background|TODO|WithValue)$`),
	"fmt":               regexp.MustCompile(`^([SF]print|Sscan|Errorf)`),
	"io/ioutil":         regexp.MustCompile(`^(ReadAll|NopCloser)$`),
	"net":               regexp.MustCompile(`^(Parse|IPv4|CIDRMask)`),
	"net/http":          regexp.MustCompile(`^(NewRequest|ReadRequest|Error|NotFound|StatusText|NewServeMux)`),
	"net/http/httptest": regexp.MustCompile(`^(NewRequest|NewRecorder)`),
	"os":                regexp.MustCompile(`^(Setenv|Unsetenv|Getenv)$`),
	"time":              regexp.MustCompile(`^(Date|Unix|Parse|FixedZone)`),
}

var (
	all  = regexp.MustCompile(``)
	none = regexp.MustCompile(`^$`)
)

// makers are the functions that give values of the standard library's types.
var makers = []struct{ path, names string }{
	{"strings", "NewReader"}, {"bytes", "NewBufferString"}, {"errors", "New"}, {"context", "Background"},
	{"time", "Date FixedZone UTC"}, {"net/url", "Parse"}, {"net", "ParseIP"}, {"net/netip", "ParseAddr"},
	{"net/http/httptest", "NewRequest NewRecorder"}, {"regexp", "Compile"}, {"math/big", "NewInt"},
	{"bufio", "NewReader NewScanner"}, {"reflect", "TypeOf ValueOf"},
}

// usualArguments are the texts that a maker's first parameters need.
var usualArguments = map[string][][]string{
	"net/http/httptest.NewRequest": {{"GET", "POST", "PUT", "DELETE", "HEAD"}, {"/", "/a", "/a/b?c=d"}},
	"net/url.Parse":                {{"https://example.com/a?b=c", "/a/b"}},
	"net.ParseIP":                  {{"192.0.2.1", "2001:db8::1"}},
	"net/netip.ParseAddr":          {{"192.0.2.1", "2001:db8::1"}},
}

// usualFor returns the usual arguments of a function, which may be nil.
func usualFor(fn *types.Func) [][]string {
	if fn == nil || fn.Pkg() == nil || fn.Signature().Recv() != nil {
		return nil
	}
	return usualArguments[fn.Pkg().Path()+"."+fn.Name()]
}

// Standard returns the packages that a vocabulary needs to have loaded, given
// what the code and its tests import.
func Standard(imported []string) []string {
	needed := []string{"bytes", "errors", "os", "strings", "time"}
	for _, path := range imported {
		if path == "net/http" {
			needed = append(needed, "net/http/httptest")
		}
		if harmless[path] != nil {
			needed = append(needed, path)
		}
	}
	slices.Sort(needed)
	return slices.Compact(needed)
}

func (v *Vocabulary) isStandard(pkg *types.Package) bool {
	host, _, _ := strings.Cut(pkg.Path(), "/")
	return !strings.Contains(host, ".") && v.own[pkg] == nil && !strings.HasSuffix(pkg.Path(), "_test")
}

// isHarmless reports whether a program may use something of the standard library.
func isHarmless(obj types.Object) bool {
	functions := harmless[obj.Pkg().Path()]
	switch obj := obj.(type) {
	case *types.Func:
		if recv := obj.Signature().Recv(); recv != nil {
			return functions != nil && !reachesOut(recv.Type())
		}
		return functions != nil && functions.MatchString(obj.Name())
	case *types.Var:
		return functions != nil && !reachesOut(obj.Type()) && obj.Pkg().Path() != "os"
	}
	return obj.Pkg().Path() != "testing" && !reachesOut(obj.Type())
}

var outreach = regexp.MustCompile(`^(os|os/exec|database/sql)\.(File|Root|Process|Cmd|DB)$|^net.*\.(Client|Transport|` +
	`RoundTripper|Server|Dialer|Resolver|ListenConfig)$`)

// reachesOut reports whether the methods of t use files, processes or the network.
func reachesOut(t types.Type) bool {
	named := namedOf(t)
	if named == nil || named.Obj().Pkg() == nil {
		return false
	}
	return outreach.MatchString(named.Obj().Pkg().Path() + "." + named.Obj().Name())
}
