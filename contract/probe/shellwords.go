package probe

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/secret"
)

var (
	shellWord = regexp.MustCompile(`(?:\$\{[^}]*\}|[^\s'"]|'[^']*'|"[^"]*")+`)
	quoted    = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	wordPart  = regexp.MustCompile(`'[^']*'|"[^"]*"|[^'"]+`)
	variable  = regexp.MustCompile(`\\\$|\$([A-Za-z_]\w*)|\$\{(\w+)(?::?-([^}$]*))?\}`)
	setting   = regexp.MustCompile(`^\w+=`)
)

// workDir stands for $PWD until the copy is known in which a line will run.
const workDir = "\x00PWD"

// shellWords splits a line as a shell would, with quotes, $NAME, ${NAME} and
// ${NAME:-default}. It reports whether the line asks a shell for more than that.
func shellWords(line string, env []string) (words []string, needsShell bool) {
	const boundary = "\x01"
	for _, word := range shellWord.FindAllString(line, -1) {
		expanded := wordPart.ReplaceAllStringFunc(word, func(part string) string {
			switch {
			case part[0] == '\'':
				return part[1 : len(part)-1]
			case part[0] == '"':
				return expand(part[1:len(part)-1], env)
			case setting.MatchString(word):
				return expand(part, env)
			}
			return strings.Join(strings.Fields(expand(part, env)), boundary)
		})
		if expanded != "" || quoted.MatchString(word) {
			words = append(words, strings.Split(expanded, boundary)...)
		}
	}
	rest := variable.ReplaceAllString(line, "")
	substitutes := strings.Contains(rest, "$(") || strings.Contains(rest, "${")
	return words, substitutes || strings.ContainsAny(quoted.ReplaceAllString(rest, ""), "|&;<>`")
}

// expand puts in the values that a child would see, which has no model's key.
func expand(text string, env []string) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		m := variable.FindStringSubmatch(reference)
		name := m[1] + m[2]
		if name == "" {
			return "$" // it was escaped
		}
		for _, entry := range slices.Backward(slices.Concat(os.Environ(), env, []string{"PWD=" + workDir})) {
			if value, ok := strings.CutPrefix(entry, name+"="); ok && !secret.IsKeyVar(name) {
				return cmp.Or(value, m[3])
			}
		}
		return m[3]
	})
}
