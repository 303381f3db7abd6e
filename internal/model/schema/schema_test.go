package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/internal/model/schema"
)

func TestAnObjectRequiresItsPropertiesInOrder(t *testing.T) {
	got := schema.Object(append(schema.Strings("why"), schema.Field("answers", schema.List(schema.Enum("yes", "no"))))...)
	assert.Equal(t, `{"type":"object","properties":{"why":{"type":"string"},`+
		`"answers":{"type":"array","items":{"type":"string","enum":["yes","no"]}}},`+
		`"required":["why","answers"],"additionalProperties":false}`, got)
}
