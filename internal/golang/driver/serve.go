package driver

import (
	"fmt"
	"io"
	"math/bits"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MaxWork is the number of counters that a program may run. Counting, unlike a
// clock, ends an endless loop at the same point on any machine.
const MaxWork = 400_000

// A program has blocked once the process has woken this often without its end.
// On a busy machine that takes longer, as the program does.
const (
	tick     = 10 * time.Millisecond
	maxTicks = 30
)

// Harness is in the name of every function that was copied from a test.
const Harness = "_X"

// The counters are not synchronised: a lost count does no harm.
var (
	counts   [1 << 16]uint32
	work     int
	running  bool
	recursed bool
)

// spin is the panic that ends a program at MaxWork.
type spin struct{}

// Hit counts a stretch of code. The instrumented packages call it.
func Hit(counter int) bool {
	counts[uint16(counter)]++
	if work++; work%maxFrames == 0 && isTooDeep() {
		work, recursed = MaxWork+1, true
	}
	if work > MaxWork && running {
		panic(spin{})
	}
	return true
}

// maxFrames is the depth at which recursion is taken to be endless, long before the stack is full.
const maxFrames = 8 << 10

// Recursion is the message of a program that spun by calling itself.
const Recursion = "endless recursion"

func isTooDeep() bool { return runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 }

// The packages under review are initialised after this one, and get stand-ins.
var stdin, stdout = os.Stdin, os.Stdout

// IsDriver is the first argument of a process that is to serve.
const IsDriver = "crossexam-driver"

func init() {
	if len(os.Args) == 2 && os.Args[1] == IsDriver {
		os.Args = []string{"program"}
		os.Stdin, _ = os.CreateTemp("", "in")
		os.Stdout, _ = os.CreateTemp("", "out")
		os.Stderr, _ = os.Open(os.Stdin.Name()) // it takes no writes
	}
}

// Serve runs the programs on the standard input, prints the outcome of each,
// and exits. It exits early after a program that may still be running.
func Serve(registry Registry) {
	runtime.GOMAXPROCS(1) // which spares waking a thread for each program, and steadies the order of goroutines
	debug.SetMaxStack(32 << 20)
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(256 << 20)
	input, _ := io.ReadAll(stdin)
	s := newServer(&registry)
	var encoded []byte
	for r := (reader{rest: string(input)}); len(r.rest) > 0; {
		program := r.node()
		outcome := s.supervise(&program)
		encoded = outcome.append(encoded[:0])
		if _, err := stdout.Write(frame(encoded)); err != nil || outcome.Ending == Blocked {
			break
		}
	}
	os.Exit(0)
}

type server struct {
	*Registry
	names   map[reflect.Type]int
	ticker  *time.Ticker
	environ []string
	step    int // the one that is running
}

func newServer(registry *Registry) *server {
	s := &server{Registry: registry, names: map[reflect.Type]int{}, ticker: time.NewTicker(tick), environ: os.Environ()}
	for key, pointer := range registry.Types {
		t := reflect.TypeOf(pointer).Elem()
		if known, ok := s.names[t]; !ok || key < known {
			s.names[t] = key
		}
	}
	return s
}

// supervise runs a program from a clean start, as far as that can be had.
func (s *server) supervise(program *Node) *Outcome {
	counters := counts[:min(s.Counters, len(counts))]
	clear(counters)
	work, running, recursed = 0, true, false
	done := make(chan *Outcome, 1)
	go func() {
		outcome := &Outcome{Ending: Died} // by runtime.Goexit
		defer func() { done <- outcome }()
		outcome = s.run(program)
	}()
	var outcome *Outcome
	for ticks := 0; outcome == nil; ticks++ {
		select {
		case outcome = <-done:
		case <-s.ticker.C:
			if ticks > maxTicks {
				outcome = &Outcome{Ending: Blocked, Step: s.step}
			}
		}
	}
	running = false
	outcome.Work = work
	for i, n := range counters {
		if n > 0 {
			outcome.Hits = append(outcome.Hits, i*Buckets+min(bits.Len32(n)-1, Buckets-1))
		}
	}
	if printed := takeStdout(); outcome.Ending == Returned {
		fact := Fact{Step: len(program.Kids), Var: Stdout, Value: strconv.Quote(printed)}
		outcome.Facts = append(outcome.Facts, fact)
	}
	s.restoreEnviron()
	return outcome
}

func takeStdout() string {
	size, _ := os.Stdout.Seek(0, io.SeekCurrent)
	if size == 0 {
		return ""
	}
	printed := make([]byte, min(size, maxText))
	n, _ := os.Stdout.ReadAt(printed, 0)
	_ = os.Stdout.Truncate(0)
	_, _ = os.Stdout.Seek(0, io.SeekStart)
	return string(printed[:n])
}

func (s *server) restoreEnviron() {
	if slices.Equal(os.Environ(), s.environ) {
		return
	}
	os.Clearenv()
	for _, setting := range s.environ {
		name, value, _ := strings.Cut(setting, "=")
		_ = os.Setenv(name, value)
	}
}

// run takes the steps in turn. It observes the results of each call at once,
// and at the end every variable that a later step was given.
func (s *server) run(program *Node) *Outcome {
	m := &machine{Registry: s.Registry, vars: map[int]reflect.Value{}}
	o := &observer{names: s.names}
	outcome := &Outcome{}
	used := map[int]bool{}
	for i := range program.Kids {
		step := &program.Kids[i]
		s.step = i
		results := s.take(m, step, outcome)
		if outcome.Ending != Returned {
			outcome.Step, outcome.Facts = i, o.facts
			return outcome
		}
		markVars(step, used)
		for j := len(results) - 1; j >= 0; j-- { // the error first
			name := i*MaxResults + j
			if step.Op == Call {
				o.variable(i, name, results[j])
			}
			if failed(results) {
				break
			}
			m.vars[name] = variable(results[j])
		}
	}
	for name := 0; name < len(program.Kids)*MaxResults; name++ {
		if v, ok := m.vars[name]; ok && used[name] {
			o.variable(len(program.Kids), name, v)
		}
	}
	outcome.Facts = o.facts
	return outcome
}

func markVars(n *Node, used map[int]bool) {
	if n.Op == Var {
		used[n.N] = true
	}
	for i := range n.Kids {
		markVars(&n.Kids[i], used)
	}
}

// take runs one step. If it does not return, the outcome says why.
func (s *server) take(m *machine, step *Node, outcome *Outcome) []reflect.Value {
	called := false
	defer func() {
		switch cause := recover(); {
		case called && work > MaxWork:
			outcome.Ending = Spun
			if recursed {
				outcome.Message = Recursion
			}
		case cause == nil || cause == skip{}:
		case !called:
			outcome.Ending, outcome.Message = Invalid, fmt.Sprint(cause)
		default:
			s.describe(cause, outcome)
		}
	}()
	call := m.prepare(step)
	called = true
	return call()
}

func (s *server) describe(cause any, outcome *Outcome) {
	site, deliberate := s.blame()
	outcome.Ending, outcome.Site = Crashed, site
	outcome.Message = clip(fmt.Sprint(cause))
	if _, isRuntimes := cause.(runtime.Error); site == "" || deliberate && !isRuntimes {
		outcome.Ending = Panicked
	}
}

// blame reads the stack of a panic. It returns the innermost place in the
// module, unless code from a test lies further in, and whether someone chose to
// panic: any code but the standard library's, or a function that is there to do so.
func (s *server) blame() (site string, deliberate bool) {
	var pcs [64]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs[:])])
	for panicking, more := false, true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		host, _, nested := strings.Cut(f.Function, "/")
		ours := strings.HasPrefix(f.Function, s.Module) || strings.HasPrefix(f.Function, "main.")
		switch {
		case !panicking:
			panicking = f.Function == "runtime.gopanic"
			deliberate = true
		case strings.HasSuffix(f.Function, ".Hit") || strings.HasSuffix(f.Function, "._crossexamHit"):
		case strings.Contains(f.Function, Harness) || strings.Contains(f.File, "crossexam_"):
			return "", true
		case ours:
			return f.File + ":" + strconv.Itoa(f.Line), deliberate
		case nested && strings.Contains(host, "."): // a dependency
		case strings.HasPrefix(f.Function, "runtime."): // such as goPanicIndex, which nobody chose to call
			deliberate = false
		case strings.Contains(f.Function, ".Must") || strings.Contains(f.Function, "Panic"):
			return "", true
		default:
			deliberate = false
		}
	}
	return "", true
}
