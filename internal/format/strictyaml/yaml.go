package strictyaml

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

func parseYAML(text string) (root *Node, err error) {
	defer func() {
		if r := recover(); r != nil { // the parser is not proof against every input
			root, err = nil, Errorf(0, "not valid YAML: %v", r)
		}
	}()
	tokens := lexer.Tokenize(text)
	if err := checkTokens(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if syntax := yaml.Error(nil); errors.As(err, &syntax) && syntax.GetToken() != nil {
		line := syntax.GetToken().Position.Line
		return nil, Errorf(line, "not valid JSON or YAML: %s", explain(text, line, syntax.GetMessage()))
	} else if err != nil {
		return nil, Errorf(0, "not valid JSON or YAML: %v", err)
	}
	docs := slices.DeleteFunc(file.Docs, func(doc *ast.DocumentNode) bool {
		return doc.Body == nil || doc.Body.Type() == ast.DirectiveType
	})
	switch len(docs) {
	case 0:
		return &Node{Line: 1}, nil
	case 1:
		return (&yamlReader{anchors: map[string]*Node{}}).value(docs[0].Body, 0)
	}
	return nil, Errorf(lineOf(docs[1].Body), "a second document starts here; a file holds one")
}

// checkTokens applies the limits before the parser runs, as its time grows
// with the square of depth and of length.
func checkTokens(tokens token.Tokens) error {
	var flow, dashes, values int
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flow++
		case token.SequenceEndType, token.MappingEndType:
			flow--
		case token.CommentType, token.CollectEntryType:
		case token.SequenceEntryType, token.MappingKeyType, token.TagType:
			dashes++
		default:
			dashes = 0
			values++
		}
		if flow > MaxDepth || dashes > MaxDepth {
			return tooDeep(t.Position.Line)
		}
		if values > MaxNodes {
			return tooMany(t.Position.Line)
		}
	}
	return nil
}

type yamlReader struct {
	budget
	anchors map[string]*Node
}

func lineOf(n ast.Node) int { return n.GetToken().Position.Line }

func (r *yamlReader) value(from ast.Node, depth int) (*Node, error) {
	n := &Node{Line: lineOf(from)}
	switch from := from.(type) {
	case *ast.NullNode:
	case *ast.StringNode:
		n.Kind, n.Text = String, from.Value
	case *ast.LiteralNode:
		n.Kind, n.Text = String, from.Value.Value
	case *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.InfinityNode, *ast.NanNode:
		n.Kind, n.Text = Literal, from.GetToken().Value
	case *ast.MappingKeyNode:
		return r.value(from.Value, depth+1)
	case *ast.TagNode:
		if !strings.HasPrefix(from.Start.Value, "!!") {
			return nil, Errorf(n.Line, "%s is read as a YAML tag; put the value in quotes", from.Start.Value)
		}
		return r.value(from.Value, depth+1)
	case *ast.AnchorNode:
		value, err := r.value(from.Value, depth+1)
		r.anchors[from.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if r.anchors[name] == nil {
			return nil, Errorf(n.Line,
				"*%s is read as an alias, but no anchor &%s ends before it; put a pattern in quotes", name, name)
		}
		return r.expand(r.anchors[name], n.Line, depth)
	case *ast.SequenceNode:
		n.Kind = List
		for _, item := range from.Values {
			value, err := r.value(item, depth+1)
			if err != nil {
				return nil, err
			}
			n.Items = append(n.Items, value)
		}
	case ast.MapNode:
		if err := r.mapping(n, from, depth+1); err != nil {
			return nil, err
		}
	default:
		return nil, Errorf(n.Line, "unexpected %s", from.Type())
	}
	return n, r.spend(n.Line, depth, len(n.Text))
}

func (r *yamlReader) mapping(n *Node, from ast.MapNode, depth int) error {
	n.Kind = Map
	var merged []*Node
	for pairs := from.MapRange(); pairs.Next(); {
		value, err := r.value(pairs.Value(), depth)
		if err != nil {
			return err
		}
		if pairs.Key().IsMergeKey() {
			if value.Kind == List {
				merged = append(merged, value.Items...)
			} else {
				merged = append(merged, value)
			}
			continue
		}
		key, err := r.value(pairs.Key(), depth)
		if err != nil {
			return err
		}
		n.Pairs = append(n.Pairs, Pair{key.Text, key.Line, value})
	}
	for _, m := range merged {
		if m.Kind != Map {
			return Errorf(m.Line, "<< needs a mapping, not %s", m.Kind)
		}
		for _, p := range m.Pairs {
			if n.Get(p.Key) == nil {
				n.Pairs = append(n.Pairs, p)
			}
		}
	}
	return checkDuplicates(n.Pairs)
}

// expand copies the node that an alias on the given line stands for.
func (r *yamlReader) expand(from *Node, line, depth int) (n *Node, err error) {
	if err := r.spend(line, depth, len(from.Text)); err != nil {
		return nil, err
	}
	n = &Node{from.Kind, from.Line, from.Text, slices.Clone(from.Items), slices.Clone(from.Pairs)}
	for i, item := range from.Items {
		if n.Items[i], err = r.expand(item, line, depth+1); err != nil {
			return nil, err
		}
	}
	for i, p := range from.Pairs {
		r.bytes += len(p.Key)
		if n.Pairs[i].Value, err = r.expand(p.Value, line, depth+1); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// explain names the cause of a syntax error where that is a common slip, which
// the parser's own message does not show.
func explain(text string, line int, message string) string {
	lines := strings.Split(text, "\n")
	switch at := lines[min(max(line, 1), len(lines))-1]; {
	case strings.HasPrefix(at, "```"):
		return "remove the code fence around it"
	case strings.HasPrefix(strings.TrimSpace(at), "//"):
		return "a comment starts with #, not //"
	case strings.Contains(at, "\u00a0"):
		return "the line has a no-break space; retype it with plain spaces"
	case strings.HasPrefix(at, "\t"):
		return "indent with spaces, not tabs"
	}
	return message
}
