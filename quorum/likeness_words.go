package quorum

import (
	"slices"
	"strings"
	"unicode"
)

// termsOf returns the stems of the words of text. An identifier counts both
// whole and in parts, so that "retryDelay" meets "the delay of a retry".
func termsOf(text string) []string {
	var terms []string
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		parts := splitIdentifier(word)
		if len(parts) > 1 {
			terms = append(terms, strings.Join(parts, ""))
		}
		for _, part := range parts {
			if _, stop := slices.BinarySearch(stopWords, part); !stop {
				terms = append(terms, stem(part))
			}
		}
	}
	return terms
}

func isSeparator(r rune) bool {
	return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// splitIdentifier cuts at underscores and changes of case, and lowers the case:
// "parseHTTPHeader_v2" gives parse, http, header, v2.
func splitIdentifier(word string) []string {
	var parts []string
	for piece := range strings.SplitSeq(word, "_") {
		runes, start := []rune(piece), 0
		for i := 1; i <= len(runes); i++ {
			if i == len(runes) || startsWord(runes, i) {
				parts = append(parts, strings.ToLower(string(runes[start:i])))
				start = i
			}
		}
	}
	return parts
}

func startsWord(runes []rune, i int) bool {
	if isUnspaced(runes[i]) || isUnspaced(runes[i-1]) {
		return true
	}
	endsAcronym := i+2 < len(runes) && unicode.IsLower(runes[i+1])
	return unicode.IsUpper(runes[i]) && (!unicode.IsUpper(runes[i-1]) || endsAcronym)
}

// isUnspaced reports whether r is of a script that puts no space between words,
// where each character has to serve as one.
func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// stem strips common English endings and cuts what is left short. The result
// need not be a word, only the same for "divide", "divides" and "dividing".
func stem(word string) string {
	const shortest = 3
	const longest = 5
	if strings.ContainsFunc(word, unicode.IsDigit) {
		return word
	}
	for _, endings := range [][]string{
		{"ies", "ied", "s"},
		{"ly"},
		{"ing", "ed", "ion", "ment", "ness"},
		{"e", "y"},
	} {
		for _, ending := range endings {
			if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= shortest {
				word = rest
				break
			}
		}
	}
	if n := len(word); n > shortest && word[n-1] == word[n-2] && word[n-1] <= unicode.MaxASCII {
		word = word[:n-1]
	}
	if runes := []rune(word); len(runes) > longest {
		return string(runes[:longest])
	}
	return word
}

// stopWords are English function words, and what an apostrophe leaves of one. They are sorted.
var stopWords = slices.Sorted(strings.FieldsSeq(`
	a an the this that these those such some any each both other
	i we you it its they them their there here which who what when where while why how
	and or but so if then than because since though although also as
	at by for from in into of on to with via about
	am is are was were be been being has have had do does did
	can could may might must shall should will would
	no not nor s t ll re ve don doesn didn isn aren wasn won`))
