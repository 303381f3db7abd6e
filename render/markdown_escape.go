package render

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/crossexam/crossexam/internal/format/inert"
)

var (
	// A forge makes links and mentions of these even where they are escaped, but not inside code.
	linkable = regexp.MustCompile(`(?i)@|://|www\.|(mailto|xmpp):|#\d|gh-\d`)

	// Entities serve for the characters that some dialects of Markdown do not let a backslash escape.
	markup = strings.NewReplacer(`\`, `\\`, "*", `\*`, "[", `\[`, "]", `\]`, "|", `\|`, "#", `\#`,
		"`", "&#96;", "<", "&lt;", ">", "&gt;", "&", "&amp;", "~", "&#126;", "$", "&#36;")

	edgeUnderscores = regexp.MustCompile(`(^|[^\pL\pN_])_+|_+($|[^\pL\pN_])`)
	listMarker      = regexp.MustCompile(`^(\d+[.)]( |$)|[-+=:/])`) // also rules, underlines and slash commands
	spanOrWord      = regexp.MustCompile("`[^`]+`|[^ `]+|.")
	backticks       = regexp.MustCompile("`+")
)

// prose returns text as one line of Markdown that shows just that text, in a
// paragraph, a heading or a table. The only markup that survives is `code`.
func prose(text string) string {
	var out, pending strings.Builder // pending is code: two spans that touched would read as one
	flush := func() {
		out.WriteString(code(pending.String()))
		pending.Reset()
	}
	tokens := []string{inert.OneLine(text)}
	if strings.Contains(text, "`") || linkable.MatchString(tokens[0]) {
		tokens = spanOrWord.FindAllString(tokens[0], -1)
	}
	for _, token := range tokens {
		switch {
		case len(token) > 2 && token[0] == '`' && strings.Trim(token, "` ") != "":
			pending.WriteString(token[1 : len(token)-1])
		case linkable.MatchString(token):
			pending.WriteString(token)
		default:
			flush()
			out.WriteString(edgeUnderscores.ReplaceAllStringFunc(markup.Replace(token), func(s string) string {
				return strings.ReplaceAll(s, "_", `\_`)
			}))
		}
	}
	flush()
	return listMarker.ReplaceAllStringFunc(out.String(), func(marker string) string {
		i := strings.IndexAny(marker, ".)-+=:/")
		return fmt.Sprintf("%s&#%d;%s", marker[:i], marker[i], marker[i+1:])
	})
}

// code returns text as a code span. A pipe is left outside it, since dialects
// differ on whether one inside ends a table's cell.
func code(text string) string {
	parts := strings.Split(inert.OneLine(text), "|")
	for i, part := range parts {
		inner := strings.TrimSpace(part)
		if inner == "" {
			continue
		}
		fence, pad := fenceFor(inner, 1), ""
		if inner[0] == '`' || inner[len(inner)-1] == '`' {
			pad = " "
		}
		parts[i] = strings.Replace(part, inner, fence+pad+inner+pad+fence, 1)
	}
	return strings.Join(parts, `\|`)
}

// fenced returns text as a code block that nothing in it can close.
func fenced(text string) string {
	text = strings.Join(lines(text), "\n")
	fence := fenceFor(text, 3)
	return fence + "text\n" + text + "\n" + fence
}

func fenceFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
