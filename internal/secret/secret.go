// Package secret recognises credentials, to keep them from models, reports and children.
package secret

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

// Masked stands where a secret stood.
const Masked = "[masked]"

// minKey is the length below which a value is too ordinary a word to mask everywhere.
const minKey = 8

// A pattern's first group is the secret. Its hints are a cheap test, in lower
// case, for the lines on which the expression can match.
type pattern struct {
	hints []string
	re    *regexp.Regexp
}

var patterns = []pattern{
	{[]string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "npm_", "hf_"},
		regexp.MustCompile(`\b((?:gh[pousr]|npm|hf)_[A-Za-z0-9]{30,}|(?:github_pat_|glpat-)[\w-]{20,})`)},
	{[]string{"sk-", "k_live_", "k_test_"},
		regexp.MustCompile(`\b(sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,})`)},
	{[]string{"akia", "asia", "aiza"}, regexp.MustCompile(`\b((?:AKIA|ASIA)[0-9A-Z]{16}\b|AIza[\w-]{35})`)},
	{[]string{"xox", "hooks.slack"},
		regexp.MustCompile(`\b(xox[abeprs]-[\w-]{10,}|hooks\.slack\.com/services/[\w/]{20,})`)},
	{[]string{"eyj"}, regexp.MustCompile(`\b(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})`)},
	{[]string{"://"}, regexp.MustCompile(`://[^\s/:@"']*:([^\s/@"'%${]{4,})@`)},
	{[]string{"bearer "}, regexp.MustCompile(`(?i)\bbearer ([\w.~+/-]{20,}=*)`)},
}

// className matches short words and numbers, as in "sk-spinner-three-bounce". No key is made of those alone.
var className = regexp.MustCompile(`^sk([-_]+([A-Za-z][a-z]{0,15}([A-Z][a-z]{2,15})*\d{0,2}|\d{1,3}[a-z]{0,2}))+$`)

// assignment finds a long literal given to a name such as password or api_key.
var assignment = pattern{
	[]string{"passw", "secret", "token", "ikey", "skey", "ekey", "_key", "-key"},
	regexp.MustCompile(`(?im)(?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)["']?[ \t]*` +
		`(?:(?::=|=>|[:=])[ \t]*["']([^\s"']{12,})["']|(?:=|:[ \t]+)([\w+/=-]{12,})\r?$)`),
}

var (
	keyBegin = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY`)
	keyLine  = regexp.MustCompile(`^[-+ \t"'#/]*([A-Za-z0-9+/=]*(\\n)?|(Proc-Type|DEK-Info|Version|Comment): .*)` +
		`[\s"'+,\\]*$`)
	keyBody   = regexp.MustCompile(`[A-Za-z0-9/][A-Za-z0-9+/=]{7,}`)
	keyInline = regexp.MustCompile(`[A-Za-z0-9+/=]{32,}`)
)

// IsKeyVar reports whether the environment variable name holds a model's key.
func IsKeyVar(name string) bool {
	name = strings.ToUpper(name)
	switch name {
	case "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "CLAUDE_CODE_OAUTH_TOKEN",
		"OPENAI_ADMIN_KEY", "AWS_BEARER_TOKEN_BEDROCK", "HF_TOKEN":
		return true
	}
	return strings.HasSuffix(name, "_API_KEY")
}

// Mask replaces the credentials in text: those of well-known shapes, the model
// keys in this process's environment, and any further keys given. Lines keep their numbers.
func Mask(text string, keys ...string) string {
	return NewMasker(keys...).Mask(text)
}

// A Masker is [Mask] for many texts: it reads the environment once.
type Masker struct{ keys []string }

// NewMasker returns a Masker that also hides keys.
func NewMasker(keys ...string) Masker {
	keys = slices.Clone(keys)
	for _, setting := range os.Environ() {
		if name, value, _ := strings.Cut(setting, "="); IsKeyVar(name) {
			keys = append(keys, value)
		}
	}
	return Masker{slices.DeleteFunc(keys, func(key string) bool { return len(key) < minKey })}
}

// MaskKeys hides the keys that m knows, and nothing that only looks like one.
func (m Masker) MaskKeys(text string) string {
	for _, key := range m.keys {
		text = strings.ReplaceAll(text, key, Masked)
	}
	return text
}

// Mask is like the function [Mask].
func (m Masker) Mask(text string) string {
	if len(text) < minKey {
		return text
	}
	text = m.MaskKeys(text)
	var out strings.Builder
	out.Grow(len(text))
	inKey := false
	for line := range strings.Lines(text) {
		if header := strings.Index(line, "PRIVATE KEY"); header >= 0 && keyBegin.MatchString(line) {
			// The whole key may be on this line, as in a JSON string.
			line = line[:header] + keyInline.ReplaceAllString(line[header:], Masked)
			inKey = !strings.Contains(line[header:], "-----END")
		} else if inKey {
			// The block ends with the first line that is no part of a key: the header may be a mere mention.
			if inKey = keyLine.MatchString(line); inKey && !strings.Contains(line, ": ") {
				line = keyBody.ReplaceAllString(line, Masked)
			}
		}
		out.WriteString(maskLine(line))
	}
	return out.String()
}

func maskLine(line string) string {
	lower := strings.ToLower(line)
	for _, p := range patterns {
		line = p.mask(line, lower, func(match string) bool { return !className.MatchString(match) })
	}
	if !hasLongValue(line) {
		return line // the expression below is slow, and names such as token are common
	}
	return assignment.mask(line, lower, looksRandom)
}

// hasLongValue reports whether line has twelve bytes with no space or quote, a
// digit among them, after a quote or at its end.
func hasLongValue(line string) bool {
	line = strings.TrimRight(line, "\r\n")
	for start, i := 0, 0; i <= len(line); i++ {
		if i < len(line) && strings.IndexByte(" \t\"'", line[i]) < 0 {
			continue
		}
		placed := i == len(line) || start > 0 && (line[start-1] == '"' || line[start-1] == '\'')
		if placed && i-start >= 12 && strings.ContainsAny(line[start:i], "0123456789") {
			return true
		}
		start = i + 1
	}
	return false
}

func (p pattern) mask(line, lower string, isSecret func(string) bool) string {
	if !slices.ContainsFunc(p.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return line
	}
	var out strings.Builder
	end := 0
	for _, match := range p.re.FindAllStringSubmatchIndex(line, -1) {
		for i := 2; i < len(match); i += 2 {
			if from, to := match[i], match[i+1]; from >= 0 && isSecret(line[from:to]) {
				out.WriteString(line[end:from] + Masked)
				end = to
			}
		}
	}
	return out.String() + line[end:]
}

// looksRandom tells a credential from a header name or a placeholder.
func looksRandom(value string) bool {
	return strings.ContainsAny(value, "0123456789") && strings.ToLower(value) != strings.ToUpper(value)
}
