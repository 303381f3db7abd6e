package strictyaml

import (
	"encoding/json"
	"fmt"
	"strings"
)

// JSON has a reader of its own, as YAML parsers differ from it on tabs and escapes.
type jsonReader struct {
	budget
	dec          *json.Decoder
	text         string
	offset, line int
}

func parseJSON(text string) (*Node, error) {
	r := &jsonReader{dec: json.NewDecoder(strings.NewReader(text)), text: text, line: 1}
	r.dec.UseNumber()
	return r.value(0)
}

func (r *jsonReader) token() (json.Token, error) {
	token, err := r.dec.Token()
	if err != nil {
		return nil, Errorf(r.line, "%v", err)
	}
	end := int(r.dec.InputOffset())
	r.line += strings.Count(r.text[r.offset:end], "\n")
	r.offset = end
	return token, nil
}

func (r *jsonReader) value(depth int) (*Node, error) {
	token, err := r.token()
	if err != nil {
		return nil, err
	}
	n := &Node{Line: r.line}
	if err := r.spend(n.Line, depth, 0); err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		n.Kind, n.Text = String, token
	case bool, json.Number:
		n.Kind, n.Text = Literal, fmt.Sprint(token)
	case json.Delim:
		n.Kind = List
		if token == '{' {
			n.Kind = Map
		}
		return n, r.members(n, depth+1)
	}
	return n, nil
}

func (r *jsonReader) members(n *Node, depth int) error {
	for r.dec.More() {
		member, err := r.value(depth)
		if err != nil {
			return err
		}
		if n.Kind == List {
			n.Items = append(n.Items, member)
			continue
		}
		value, err := r.value(depth)
		if err != nil {
			return err
		}
		n.Pairs = append(n.Pairs, Pair{member.Text, member.Line, value})
	}
	if _, err := r.token(); err != nil {
		return err
	}
	return checkDuplicates(n.Pairs)
}
