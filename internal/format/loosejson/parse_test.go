package loosejson_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/format/loosejson"
)

func decode(t *testing.T, text string) (v any) {
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	require.NoError(t, dec.Decode(&v), text)
	return v
}

// FuzzParse holds the parser to encoding/json: valid JSON is read as it reads
// it, with no repair, and what is repaired is valid.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,true,null,{}],"b":"\ud83d\ude42 \ud83d \u00e9\n\/"}`, `{"a":"\w ,] \u12",}`, "[True, /* c */ \"x\ny\", // d\n]", `[,]`, `{"a":1 "b":2}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := loosejson.Parse(text+"\n", 100)
		if err == nil {
			require.True(t, json.Valid(got.JSON()), "%s", got.JSON())
		}
		if !json.Valid([]byte(text)) || !utf8.ValidString(text) || errors.Is(err, loosejson.ErrDeep) {
			return
		}
		require.NoError(t, err)
		require.Empty(t, got.Repairs)
		require.Equal(t, decode(t, text), decode(t, string(got.JSON())))
	})
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]error{
		`[,]`: loosejson.ErrSyntax, `[1,,2]`: loosejson.ErrSyntax, `{"a":1 "b":2}`: loosejson.ErrSyntax, `{a:1}`: loosejson.ErrSyntax,
		`{"a":"b`: loosejson.ErrShort, `{"a":tru`: loosejson.ErrShort, `[1,`: loosejson.ErrShort, `[[[[]]]]`: loosejson.ErrDeep,
	} {
		_, err := loosejson.Parse(text, 3)
		require.ErrorIs(t, err, want, text)
	}
}
