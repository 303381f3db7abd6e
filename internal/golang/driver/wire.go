package driver

import (
	"bytes"
	"encoding/binary"
)

// An Op says what a [Node] is.
type Op byte

// The operations. Where a value needs a type, that is its first child.
const (
	Zero    Op = iota // type
	Literal           // type; Text is the value
	Symbol            // N is a key of [Registry].Values
	Var               // N is the step times MaxResults, plus the result
	Call              // function, arguments; N is 1 if the last is spread
	List              // type, elements
	Map               // type, and keys and values by turns
	Struct            // type, and a Field with its value for each that is set
	Field             // operand; Text is the name
	Method            // receiver; Text is the name
	Index             // operand, index
	Addr              // operand
	Deref             // operand
	Convert           // type, operand
	Assert            // type, operand
	Stub              // type, results: a function that only returns
	Param             // N counts the parameters of the Stub around it
	Assign            // target, value
	Steps             // a whole program

	NamedType   // N is a key of [Registry].Types
	PointerType // element
	SliceType   // element
	ArrayType   // element; N is the length
	MapType     // key, element
	StructType  // a Field for each, with its type and a Literal for its tag; N is 1 if embedded
)

// MaxResults is the most results that a function may have.
const MaxResults = 8

// A Node is a program, an expression or a type.
type Node struct {
	Op   Op
	N    int
	Text string
	Kids []Node
}

// An Ending says how a program ended.
type Ending byte

// The endings. The driver cannot report the last: its caller infers it.
const (
	Returned Ending = iota
	Invalid         // a step names what this side lacks, or has with another type
	Crashed         // the runtime or the standard library panicked
	Panicked        // the code called panic
	Spun            // it ran more than MaxWork counters
	Blocked         // it did not return in time
	Died            // the process ended
)

// A Form says what a [Fact] tells of its expression.
type Form byte

// The forms. Has and Is are reported only where they are true.
const (
	Equals   Form = iota // its value, as a literal
	IsNil                // whether it is nil
	Failed               // whether it is an error other than nil
	Length               // its len
	Bytes                // its bytes, as a string literal
	GoSyntax             // how %#v prints it
	Printed              // how %v prints it
	Has                  // the map has the key that ends the expression
	Is                   // the type assertion that ends the expression holds
)

// A Fact is one thing that a caller can see of a value.
type Fact struct {
	Step   int    // after which it was seen; the number of steps for the end
	Var    int    // as in a node; Stdout for what was printed
	Path   string // the Go text that follows the variable; a type is @ and its key, then @
	Form   Form
	Value  string
	Member string // the last field in Path of a type that is not made up, nor a test's
	Remark string // an error's wording, which is shown and never compared
}

// Stdout stands in the place of a variable, for the standard output.
const Stdout = 1 << 20

// An Outcome is what one program did.
type Outcome struct {
	Ending  Ending
	Step    int    // the one that did not return
	Message string // of a panic
	Site    string // where the module's code was then, as file:line
	Work    int    // the counters that ran, with repeats
	Hits    []int  // for each counter that ran, its number times Buckets, plus a measure of how often
	Facts   []Fact
}

// Buckets is the number of measures of how often a counter ran.
const Buckets = 4

// Append encodes a node.
func (n *Node) Append(b []byte) []byte {
	b = appendInts(appendText(b, n.Text), int(n.Op), n.N, len(n.Kids))
	for i := range n.Kids {
		b = n.Kids[i].Append(b)
	}
	return b
}

// marker begins an outcome, and parts it from what the code itself may print.
const marker = "\x00\xffoutcome"

func (o *Outcome) append(b []byte) []byte {
	b = appendText(appendText(b, o.Message), o.Site)
	b = appendInts(b, int(o.Ending), o.Step, o.Work, len(o.Hits), len(o.Facts))
	b = appendInts(b, o.Hits...)
	for _, f := range o.Facts {
		b = appendInts(b, f.Step, f.Var, int(f.Form))
		b = appendText(appendText(b, f.Path), f.Value)
		b = appendText(appendText(b, f.Member), f.Remark)
	}
	return b
}

// frame returns an encoded outcome as it is printed.
func frame(encoded []byte) []byte {
	return append(appendInts([]byte(marker), len(encoded)), encoded...)
}

// Outcomes reads what a driver printed, as far as it is whole.
func Outcomes(output []byte) (all []*Outcome) {
	for {
		_, rest, _ := bytes.Cut(output, []byte(marker))
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(rest)-n) {
			return all
		}
		r := reader{rest: string(rest[n:][:size])} // one copy serves all its texts
		o := r.outcome()
		if r.broken {
			return all
		}
		all = append(all, o)
		output = rest[n:][size:]
	}
}

func appendInts(b []byte, numbers ...int) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, uint64(n))
	}
	return b
}

func appendText(b []byte, text string) []byte { return append(appendInts(b, len(text)), text...) }

// A reader gives zeros once it is broken.
type reader struct {
	rest   string
	broken bool
}

func (r *reader) int() int {
	n, size := binary.Uvarint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen32)]))
	if size <= 0 || n >= 1<<31 {
		r.rest, r.broken = "", true
		return 0
	}
	r.rest = r.rest[size:]
	return int(n)
}

// count reads the number of things that follow, each of a byte or more.
func (r *reader) count() int {
	n := r.int()
	if n > len(r.rest) {
		r.rest, r.broken = "", true
		return 0
	}
	return n
}

func (r *reader) text() string {
	n := r.count()
	text := r.rest[:n]
	r.rest = r.rest[n:]
	return text
}

func (r *reader) node() Node {
	n := Node{Text: r.text(), Op: Op(r.int()), N: r.int(), Kids: make([]Node, r.count())}
	for i := range n.Kids {
		n.Kids[i] = r.node()
	}
	return n
}

func (r *reader) outcome() *Outcome {
	o := &Outcome{Message: r.text(), Site: r.text(), Ending: Ending(r.int()), Step: r.int(), Work: r.int()}
	o.Hits = make([]int, r.count())
	o.Facts = make([]Fact, r.count())
	for i := range o.Hits {
		o.Hits[i] = r.int()
	}
	for i := range o.Facts {
		o.Facts[i] = Fact{
			Step: r.int(), Var: r.int(), Form: Form(r.int()),
			Path: r.text(), Value: r.text(), Member: r.text(), Remark: r.text(),
		}
	}
	return o
}
