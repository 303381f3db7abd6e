package providers

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/panel"
)

// Schemas are built as text, because the order of their properties matters: a
// model writes them in that order, and should argue before it decides.

const (
	stringType  = `{"type":"string"}`
	integerType = `{"type":"integer"}`
	booleanType = `{"type":"boolean"}`
)

type property struct{ name, schema string }

func objectType(properties ...property) string {
	var names, members []string
	for _, p := range properties {
		names = append(names, strconv.Quote(p.name))
		members = append(members, strconv.Quote(p.name)+":"+p.schema)
	}
	return `{"type":"object","properties":{` + strings.Join(members, ",") +
		`},"required":[` + strings.Join(names, ",") + `],"additionalProperties":false}`
}

func listType(item string) string { return `{"type":"array","items":` + item + `}` }

func enumType(values ...string) string {
	return `{"type":"string","enum":["` + strings.Join(values, `","`) + `"]}`
}

func texts(names ...string) (properties []property) {
	for _, name := range names {
		properties = append(properties, property{name, stringType})
	}
	return properties
}

// caseType is an object that opens with lead, argues its case, and then decides.
func caseType(lead []property, decisions ...string) string {
	all := slices.Concat(lead, texts("file", "location", "quote", "attack", "evidence", "reasoning"))
	for _, name := range decisions {
		all = append(all, property{name, booleanType})
	}
	return objectType(append(all,
		property{"confidence", enumType("high", "medium", "low")},
		property{"correctedSeverity", enumType("critical", "high", "medium", "low")},
		property{"fix", stringType},
		property{"repro", objectType(append(texts("path", "content", "test"), property{"command", listType(stringType)})...)},
	)...)
}

// replySchema returns the schema of the format that the prompt for t describes.
func replySchema(t panel.Task) json.RawMessage {
	findings := property{"findings", listType(caseType(texts("id", "title"), "isReal"))}
	switch {
	case len(t.Claims) > 0:
		verdict := caseType([]property{{"claimId", integerType}, {"claim", stringType}}, "refuted", "inconclusive")
		return json.RawMessage(objectType(property{"verdicts", listType(verdict)}, findings))
	case len(t.Criteria) > 0:
		item := objectType(append(texts("criterion", "details"), property{"score", integerType}, property{"suggestion", stringType})...)
		return json.RawMessage(objectType(property{"feedback", listType(item)}, property{"overall", stringType}))
	}
	return json.RawMessage(objectType(findings, property{"attacks_that_failed", listType(stringType)}))
}
