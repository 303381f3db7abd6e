// Package strictyaml reads the files that people write by hand: JSON, YAML, or
// the front matter of a Markdown file.
//
// [Parse] gives a tree of nodes that know their lines, and [Node.Decode] fills
// a struct from it. A key that the struct lacks is an error that names the
// nearest key it has. Size, depth and the expansion of aliases are bounded.
package strictyaml

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

// The limits on a document. Nodes are counted with aliases expanded.
const (
	MaxBytes = 1 << 20
	MaxDepth = 100
	MaxNodes = 20_000
)

// A Kind is the shape of a node.
type Kind int

// The kinds. A Literal is an unquoted number or boolean.
const (
	Null Kind = iota
	String
	Literal
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"nothing", "text", "a number or boolean", "a list", "a mapping"}[k]
}

// A Node is a value in a document. No node is shared, so a caller may edit them.
type Node struct {
	Kind  Kind
	Line  int
	Text  string  // of a String or Literal
	Items []*Node // of a List
	Pairs []Pair  // of a Map, in order
}

// A Pair is a key with its value.
type Pair struct {
	Key   string
	Line  int
	Value *Node
}

// An Error is a problem at a line of a document. Zero means no line in particular.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// Errorf returns an [*Error].
func Errorf(line int, format string, args ...any) error {
	return &Error{line, fmt.Sprintf(format, args...)}
}

// Parse reads one document, in any encoding that textenc knows. If it is front
// matter, body is the text after it. An empty document is a Null node.
// The error is an [*Error].
func Parse(data []byte) (root *Node, body string, err error) {
	if len(data) > MaxBytes {
		return nil, "", Errorf(0, "the file is over the limit of %d bytes", MaxBytes)
	}
	if err := textenc.Check(data); err != nil {
		return nil, "", Errorf(0, "%v", err)
	}
	text, body := splitFrontMatter(textenc.Decode(data))
	if json.Valid([]byte(text)) {
		root, err = parseJSON(text)
	} else {
		root, err = parseYAML(text)
	}
	return root, body, err
}

// splitFrontMatter keeps the opening fence's line, so that lines keep their numbers.
func splitFrontMatter(text string) (document, body string) {
	start, offset := -1, 0
	for line := range strings.Lines(text) {
		trimmed := strings.TrimRight(line, " \t\n")
		switch {
		case start < 0 && trimmed == "---":
			start = offset + len(line)
		case start < 0 && trimmed != "":
			return text, ""
		case start >= 0 && (trimmed == "---" || trimmed == "..."):
			return strings.Repeat("\n", strings.Count(text[:start], "\n")) + text[start:offset], text[offset+len(line):]
		}
		offset += len(line)
	}
	return text, ""
}

// Get returns the value of key, or nil if n is nil, is no mapping or lacks the key.
func (n *Node) Get(key string) *Node {
	if n != nil {
		for _, p := range n.Pairs {
			if p.Key == key {
				return p.Value
			}
		}
	}
	return nil
}

// Take is [Node.Get], and removes the key.
func (n *Node) Take(key string) *Node {
	value := n.Get(key)
	if value != nil {
		n.Pairs = slices.DeleteFunc(n.Pairs, func(p Pair) bool { return p.Key == key })
	}
	return value
}

// JSON returns the value of n as JSON.
func (n *Node) JSON() json.RawMessage {
	var parts []string
	switch n.Kind {
	case Null:
		return []byte("null")
	case List:
		for _, item := range n.Items {
			parts = append(parts, string(item.JSON()))
		}
		return []byte("[" + strings.Join(parts, ",") + "]")
	case Map:
		for _, p := range n.Pairs {
			parts = append(parts, string(quote(p.Key))+":"+string(p.Value.JSON()))
		}
		return []byte("{" + strings.Join(parts, ",") + "}")
	case Literal:
		if lower := []byte(strings.ToLower(n.Text)); json.Valid(lower) {
			return lower
		}
	}
	return quote(n.Text)
}

func quote(s string) []byte {
	quoted, _ := json.Marshal(s) // cannot fail for a string
	return quoted
}

// A budget enforces the limits while a tree is built.
type budget struct{ nodes, bytes int }

func (b *budget) spend(line, depth, bytes int) error {
	b.nodes, b.bytes = b.nodes+1, b.bytes+bytes
	switch {
	case depth > MaxDepth:
		return tooDeep(line)
	case b.nodes > MaxNodes:
		return tooMany(line)
	case b.bytes > 4*MaxBytes:
		return Errorf(line, "aliases expand the document past the limit of %d bytes", 4*MaxBytes)
	}
	return nil
}

func tooDeep(line int) error {
	return Errorf(line, "nesting is over the limit of %d levels", MaxDepth)
}

func tooMany(line int) error {
	return Errorf(line, "the document, with its aliases expanded, is over the limit of %d values", MaxNodes)
}

func checkDuplicates(pairs []Pair) error {
	first := make(map[string]int, len(pairs))
	for _, p := range pairs {
		if line, seen := first[p.Key]; seen {
			return Errorf(p.Line, "duplicate key %q, first given on line %d", p.Key, line)
		}
		first[p.Key] = p.Line
	}
	return nil
}
