package inputs

import (
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"
)

var (
	plainTexts = []string{
		"", "a", "b", "ab", "abc", "A", "a b", "0", "1", "-1", "1.5", "true", "é", "世界", "a,b", "a\nb",
	}
	marks = append(strings.Split(" \t\n\\\"',.:=-_/#$%*+()[]{}<>?@&;|09aZé\x00\xff", ""), "\r\n")

	plainInts = []int64{
		0, 1, 2, 3, 0, 1, 2, 4, 5, 7, 8, 10, 16, 31, 32, 63, 64, 65, 100, 127, 128, 255, 256, 1000, -1, -1, -2, -10,
	}
)

func pick[T any](g *Generator, from []T) T { return from[g.rand.IntN(len(from))] }

// pickOr is pick for a list that may be empty.
func pickOr[T any](g *Generator, from, otherwise []T) T {
	if len(from) == 0 {
		from = otherwise
	}
	return pick(g, from)
}

// chance returns true so often in a hundred times.
func (g *Generator) chance(percent int) bool { return g.rand.IntN(100) < percent }

// someWords chooses a part of the dictionary.
func (g *Generator) someWords() *words {
	return pick(g, []*words{&g.words.hot, &g.words.hot, &g.words.code, &g.words.tests, {}, {}})
}

func (g *Generator) text() string {
	text := pickOr(g, g.someWords().texts, plainTexts)
	for g.chance(30) {
		text = g.varyText(text, nil)
	}
	return text
}

// fragment returns something to put into a text. Kin are texts that tests use in its place.
func (g *Generator) fragment(text string, kin []string) string {
	switch n := g.rand.IntN(10); {
	case n < 3:
		return pickOr(g, g.words.hot.texts, marks)
	case n < 5:
		return pick(g, marks)
	case n < 6:
		return pickOr(g, g.words.code.texts, marks)
	case n < 8 && len(kin) > 0:
		text = pick(g, kin)
	}
	parts := tokens(text)
	from, to := g.span(len(parts))
	return strings.Join(parts[from:to], "")
}

// span returns a short stretch of n things, of which there must be some.
func (g *Generator) span(n int) (from, to int) {
	from = g.rand.IntN(n)
	return from, min(n, from+pick(g, []int{1, 1, 1, 1, 2, 2, 3, 5}))
}

func (g *Generator) varyText(text string, kin []string) string {
	parts := tokens(text)
	if strings.Contains(text, "\n") && g.chance(25) {
		return g.varyLines(text, kin)
	} else if g.chance(15) {
		parts = strings.Split(text+" ", "")
		parts[len(parts)-1] = ""
	}
	from, to := g.span(len(parts))
	switch g.rand.IntN(12) {
	case 0, 1:
		parts = slices.Delete(parts, from, to)
	case 2:
		parts = parts[:from]
	case 3:
		parts = slices.Insert(parts, to, parts[from:to]...)
	case 4, 5:
		parts = slices.Replace(parts, from, to, g.fragment(text, kin))
	case 6:
		parts = append(parts, g.fragment(text, kin))
	case 7:
		other := tokens(pickOr(g, kin, plainTexts))
		parts = append(parts[:from], other[g.rand.IntN(len(other)):]...)
	case 8:
		parts[from] = g.varyWord(parts[from])
	default:
		parts = slices.Insert(parts, from, g.fragment(text, kin))
	}
	varied := strings.Join(parts, "")
	return varied[:min(len(varied), maxWord)]
}

func (g *Generator) varyWord(word string) string {
	if n, err := strconv.ParseInt(word, 10, 64); err == nil {
		return strconv.FormatInt(g.varyInt(n), 10)
	}
	return pick(g, []string{strings.ToUpper(word), strings.ToLower(word), word + word, pick(g, plainTexts)})
}

func (g *Generator) varyLines(text string, kin []string) string {
	lines := strings.SplitAfter(text, "\n")
	other := strings.SplitAfter(pickOr(g, kin, []string{text}), "\n")
	from, to := g.span(len(lines))
	start, end := g.span(len(other))
	switch g.rand.IntN(4) {
	case 0:
		lines = slices.Delete(lines, from, to)
	case 1:
		lines = slices.Insert(lines, g.rand.IntN(len(lines)), slices.Clone(lines[from:to])...)
	default:
		lines = slices.Insert(lines, from, other[start:end]...)
	}
	return strings.Join(lines, "")
}

func (g *Generator) int() int64 {
	from := g.someWords()
	n := pickOr(g, from.ints, plainInts)
	if isHuge := max(n, -n) > 1<<20; isHuge && (from != &g.words.hot || g.chance(50)) && g.chance(90) {
		n = pick(g, plainInts) // such a number is often a size, and then costs time and memory
	}
	if g.chance(25) {
		return g.varyInt(n)
	}
	return n
}

func (g *Generator) varyInt(n int64) int64 {
	return pick(g, []int64{n + 1, n - 1, n + 1, n - 1, -n, n * 2, n / 2, n + g.rand.Int64N(10), n * 10})
}

// integer returns n as a literal of type t, wrapped into its range.
func integer(t types.Type, n int64) *Expr {
	if has(t, types.IsUnsigned) && n < 0 {
		n = -(n + 1)
	}
	switch t.Underlying().(*types.Basic).Kind() {
	case types.Int8:
		n = int64(int8(n))
	case types.Int16:
		n = int64(int16(n))
	case types.Int32:
		n = int64(int32(n))
	case types.Uint8:
		n = int64(uint8(n))
	case types.Uint16:
		n = int64(uint16(n))
	case types.Uint32:
		n = int64(uint32(n))
	}
	return literal(t, strconv.FormatInt(n, 10))
}

func float(t types.Type, f float64) *Expr {
	if math.Abs(f) > math.MaxFloat32 || f == 0 {
		f = 0 // and not -0, which Go cannot write
	}
	return literal(t, strconv.FormatFloat(f, 'g', -1, 64))
}

// scalar returns a literal of a basic type or of bytes, or nil.
func (g *Generator) scalar(t types.Type) *Expr {
	switch {
	case isText(t):
		return literal(t, g.text())
	case has(t, types.IsBoolean):
		return literal(t, strconv.FormatBool(g.chance(60)))
	case has(t, types.IsInteger):
		return integer(t, g.int())
	case has(t, types.IsFloat) && g.chance(50):
		return float(t, pickOr(g, g.someWords().floats, []float64{0.5, 1.5, 2.5, -0.5, 0.1, 1e6}))
	case has(t, types.IsFloat):
		return float(t, float64(g.int()))
	}
	return nil
}

// varyScalar returns a literal that is like e.
func (g *Generator) varyScalar(e *Expr, kin []string) *Expr {
	switch {
	case isText(e.Type) && g.chance(12):
		return literal(e.Type, pickOr(g, kin, plainTexts))
	case isText(e.Type) && g.chance(88):
		return literal(e.Type, g.varyText(e.Text, kin))
	case has(e.Type, types.IsBoolean):
		return literal(e.Type, strconv.FormatBool(e.Text != "true"))
	case has(e.Type, types.IsInteger) && g.chance(50):
		n, _ := strconv.ParseInt(e.Text, 10, 64)
		return integer(e.Type, g.varyInt(n))
	case has(e.Type, types.IsFloat) && g.chance(50):
		f, _ := strconv.ParseFloat(e.Text, 64)
		return float(e.Type, pick(g, []float64{-f, f / 2, f + 0.5, f + 1, f - 1, f * 10}))
	}
	return g.scalar(e.Type)
}
