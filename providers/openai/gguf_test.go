package openai_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A gguf builds a model file in the format that llama.cpp loads.
type gguf struct {
	settings, index, weights []byte
	nSettings, nTensors      uint64
}

// The format's codes for types.
const (
	ggufUint32  uint32 = 4
	ggufInt32   uint32 = 5
	ggufFloat32 uint32 = 6
	ggufString  uint32 = 8
	ggufArray   uint32 = 9
)

// encode appends values in little-endian order, and strings after their length.
func encode(out []byte, values ...any) []byte {
	for _, v := range values {
		switch v := v.(type) {
		case string:
			out = append(encode(out, uint64(len(v))), v...)
		case []string:
			for _, s := range v {
				out = encode(out, s)
			}
		default:
			var err error
			if out, err = binary.Append(out, binary.LittleEndian, v); err != nil {
				panic(err)
			}
		}
	}
	return out
}

func (g *gguf) set(name string, value ...any) {
	g.nSettings++
	g.settings = encode(encode(g.settings, name), value...)
}

func (g *gguf) tensor(name string, rows [][]float32) {
	shape := []uint64{uint64(len(rows[0])), uint64(len(rows))}
	if len(rows) == 1 {
		shape = shape[:1]
	}
	const plainFloats uint32 = 0
	g.nTensors++
	g.index = encode(g.index, name+".weight", uint32(len(shape)), shape, plainFloats, uint64(len(g.weights)))
	g.weights = encode(g.weights, slices.Concat(rows...))
}

func (g *gguf) bytes() []byte {
	const version, alignment = uint32(3), 32
	head := slices.Concat(encode([]byte("GGUF"), version, g.nTensors, g.nSettings), g.settings, g.index)
	for len(head)%alignment != 0 {
		head = append(head, 0)
	}
	return append(head, g.weights...)
}

// tinyModel returns a one-layer model with random weights, whose tokens are
// bytes. It says nothing of sense, but it likes to close a string or an object,
// so that under a schema it soon ends, and to go on with a list that it opened.
func tinyModel() []byte {
	const width = 64
	const normal, unknown, control, rawByte = 1, 2, 3, 6
	tokens, kinds, liking := []string{"<unk>", "<s>", "</s>", "▁"}, []int32{unknown, control, control, normal}, []float32{-40, -40, -2, -8}
	for c := range 256 {
		like := float32(-40)
		switch {
		case strings.ContainsRune(`"{}`, rune(c)):
			like = 4
		case c == ']':
			like = -3
		case c == ',':
			like = -6
		case c > ' ' && c < 127 && c != '\\':
			like = 0
		}
		tokens, kinds, liking = append(tokens, fmt.Sprintf("<0x%02X>", c)), append(kinds, rawByte), append(liking, like)
	}

	var g gguf
	n := uint64(len(tokens))
	g.set("general.architecture", ggufString, "llama")
	for name, value := range map[string]uint32{
		"context_length": 1 << 16, "embedding_length": width, "feed_forward_length": width, "block_count": 1, "attention.head_count": 1,
	} {
		g.set("llama."+name, ggufUint32, value)
	}
	g.set("llama.attention.layer_norm_rms_epsilon", ggufFloat32, float32(1e-5))
	g.set("tokenizer.ggml.model", ggufString, "llama")
	g.set("tokenizer.ggml.tokens", ggufArray, ggufString, n, tokens)
	g.set("tokenizer.ggml.token_type", ggufArray, ggufInt32, n, kinds)
	g.set("tokenizer.ggml.scores", ggufArray, ggufFloat32, n, make([]float32, n))

	random := rand.New(rand.NewPCG(7, 7))
	noise := func(rows int) (m [][]float32) {
		for range rows {
			row := make([]float32, width)
			for i := range row {
				row[i] = (random.Float32() - 0.5) / 32
			}
			m = append(m, row)
		}
		return m
	}
	// Every token's embedding points along the first axis, where the norm makes
	// it about √width long. The output's first column thus sets the logits.
	embedding, output := noise(len(tokens)), noise(len(tokens))
	for i, like := range liking {
		embedding[i][0], output[i][0] = 1, like/8
	}
	g.tensor("token_embd", embedding)
	g.tensor("output", output)
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		g.tensor("blk.0."+name, noise(width))
	}
	for _, name := range []string{"blk.0.attn_norm", "blk.0.ffn_norm", "output_norm"} {
		g.tensor(name, [][]float32{slices.Repeat([]float32{1}, width)})
	}
	return g.bytes()
}
