package textenc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

func TestMarkedTextIsRead(t *testing.T) {
	for _, data := range []string{
		"é\n", "é\r\n", "\uFEFFé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00", "\xfe\xff\x00\xe9\x00\n",
	} {
		assert.Equal(t, "é\n", textenc.Decode([]byte(data)), "%q", data)
		assert.NoError(t, textenc.Check([]byte(data)), "%q", data)
	}
}

func TestOtherBytesAreLeftAlone(t *testing.T) {
	for _, data := range []string{"", "a", "caf\xe9\r\n", "a\x00b\x00"} {
		assert.Equal(t, data, string(textenc.UTF8([]byte(data))))
	}
}

func TestWhatNeedsAGuessIsNamed(t *testing.T) {
	assert.ErrorContains(t, textenc.Check([]byte("a\x00b\x00")), "UTF-16 with no byte order mark")
	assert.ErrorContains(t, textenc.Check([]byte("\x00a\x00b")), "UTF-16 with no byte order mark")
	assert.ErrorContains(t, textenc.Check([]byte("a: 1\rb: 2\r")), "CR alone")
}

func TestClipKeepsCharactersWhole(t *testing.T) {
	assert.Equal(t, "a…", textenc.Clip("aéb", 2))
	assert.Equal(t, "aéb", textenc.Clip("aéb", 4))
}
