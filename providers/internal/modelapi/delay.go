package modelapi

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// spanText is a number and its unit, as in "20.5s", "350ms" or "2 minutes".
const spanText = `(\d+(?:\.\d+)?) ?(milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|h)`

var (
	spanPattern = regexp.MustCompile(spanText)

	// In order of precision: Gemini's RetryInfo, and then a sentence.
	delayPatterns = []*regexp.Regexp{
		regexp.MustCompile(`retrydelay: ` + spanText),
		regexp.MustCompile(`(?:(?:try again|retry) (?:in|after)|wait(?: for)?) (?:` + spanText + ` ?)+\b`),
	}
)

// delay returns the wait that the server asked for, or zero.
func (f *Failure) delay() time.Duration {
	if d, ok := span(f.header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return d
	}
	if d, ok := span(f.header.Get("Retry-After"), time.Second); ok {
		return d
	}
	if date, err := http.ParseTime(f.header.Get("Retry-After")); err == nil {
		return max(0, time.Until(date))
	}
	for _, pattern := range delayPatterns {
		if words := pattern.FindString(f.text); words != "" {
			return spansIn(words)
		}
	}
	return 0
}

// spansIn adds up the parts of a delay such as "1m30s".
func spansIn(words string) (total time.Duration) {
	for _, m := range spanPattern.FindAllStringSubmatch(words, 4) {
		d, _ := span(m[1], unitOf(m[2]))
		total += d
	}
	return total
}

func unitOf(word string) time.Duration {
	switch {
	case word == "ms" || strings.HasPrefix(word, "milli"):
		return time.Millisecond
	case word[0] == 'm':
		return time.Minute
	case word[0] == 'h':
		return time.Hour
	}
	return time.Second
}

func span(number string, unit time.Duration) (time.Duration, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	return time.Duration(min(n*float64(unit), float64(1000*time.Hour))), err == nil && n >= 0
}
