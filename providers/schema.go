package providers

import (
	"encoding/json"
	"slices"

	"github.com/crossexam/crossexam/internal/model/schema"
	"github.com/crossexam/crossexam/panel"
)

// caseType is an object that opens with lead, argues its case, and then decides.
// A model writes the properties in order, and should argue before it decides.
// None is named "reasoning": some vendors refuse that as a request for the model's private thoughts.
func caseType(lead []schema.Property, decisions ...string) string {
	all := slices.Concat(lead, schema.Strings("file", "location", "quote", "attack", "evidence", "explanation"))
	for _, name := range decisions {
		all = append(all, schema.Field(name, schema.Boolean))
	}
	repro := append(schema.Strings("path", "content", "test"), schema.Field("command", schema.List(schema.String)))
	return schema.Object(append(all,
		schema.Field("confidence", schema.Enum("high", "medium", "low")),
		schema.Field("correctedSeverity", schema.Enum("critical", "high", "medium", "low")),
		schema.Field("fix", schema.String),
		schema.Field("repro", schema.Object(repro...)),
		schema.Field("patch", schema.String),
		schema.Field("claimedFixed", schema.Boolean),
	)...)
}

// replySchema returns the schema of the format that the prompt for t describes.
func replySchema(t panel.Task) json.RawMessage {
	findings := schema.Field("findings", schema.List(caseType(schema.Strings("id", "title"), "isReal")))
	root := []schema.Property{findings, schema.Field("attacks_that_failed", schema.List(schema.String))}
	switch {
	case len(t.Claims) > 0:
		claim := []schema.Property{schema.Field("claimId", schema.Integer), schema.Field("claim", schema.String)}
		verdict := caseType(claim, "refuted", "inconclusive")
		root = []schema.Property{schema.Field("verdicts", schema.List(verdict)), findings}
	case len(t.Criteria) > 0:
		score := schema.Object(append(schema.Strings("criterion", "details"),
			schema.Field("score", schema.Integer), schema.Field("suggestion", schema.String))...)
		root = []schema.Property{schema.Field("feedback", schema.List(score)), schema.Field("overall", schema.String)}
	}
	return json.RawMessage(schema.Object(root...))
}
