package openai

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/providers/internal/modelapi"
)

// A detail is one block of reasoning_details, or a fragment of one.
type detail struct {
	raw           json.RawMessage
	fields        map[string]json.RawMessage // nil if it is no object
	text, summary strings.Builder
}

// joinDetails makes whole blocks of the fragments in which a stream sends its
// reasoning_details. A signature covers all of a block's text, and comes last,
// so a server refuses fragments that are sent back as they came.
func joinDetails(fragments []json.RawMessage) (joined []json.RawMessage) {
	var blocks []*detail
	for _, raw := range fragments {
		fragment := &detail{raw: raw}
		_ = json.Unmarshal(raw, &fragment.fields) // what is no object goes back as it is
		block := continued(blocks, fragment)
		if block == nil {
			block = fragment
			blocks = append(blocks, block)
		}
		block.add(fragment)
	}
	for _, block := range blocks {
		joined = append(joined, block.whole())
	}
	return joined
}

// continued returns the block that a fragment belongs to, or nil if it begins one.
func continued(blocks []*detail, fragment *detail) *detail {
	for _, block := range slices.Backward(blocks) {
		sameIndex := string(block.fields["index"]) == string(fragment.fields["index"])
		switch {
		case sameIndex && block.takes(fragment):
			return block
		case sameIndex || fragment.fields["index"] == nil:
			return nil
		}
	}
	return nil
}

func (d *detail) takes(fragment *detail) bool {
	differs := func(name string) bool {
		return d.get(name) != "" && fragment.get(name) != "" && d.get(name) != fragment.get(name)
	}
	if d.opaque() || fragment.opaque() || slices.ContainsFunc([]string{"type", "id", "signature"}, differs) {
		return false
	}
	afterSignature := d.get("signature") != "" && fragment.get("signature") == ""
	return !afterSignature || fragment.get("text") == ""
}

// opaque reports a block that is only ever sent whole, as an encrypted one is.
func (d *detail) opaque() bool { return d.fields == nil || d.get("data") != "" }

func (d *detail) get(name string) (s string) {
	_ = json.Unmarshal(d.fields[name], &s) // a missing field is empty
	return s
}

func (d *detail) add(fragment *detail) {
	d.text.WriteString(fragment.get("text"))
	d.summary.WriteString(fragment.get("summary"))
	for name, value := range fragment.fields {
		if old := string(d.fields[name]); old == "" || old == "null" || old == `""` {
			d.fields[name] = value
		}
	}
}

func (d *detail) whole() json.RawMessage {
	if d.opaque() {
		return d.raw
	}
	for name, text := range map[string]string{"text": d.text.String(), "summary": d.summary.String()} {
		if text != "" {
			d.fields[name] = modelapi.Raw(text)
		}
	}
	return modelapi.Raw(d.fields)
}
