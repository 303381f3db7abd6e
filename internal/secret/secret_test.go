package secret_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/internal/secret"
)

// The secrets are put together here, so that no scanner takes this file for a leak.
var noise = strings.Repeat("a1B2", 9)

func TestMasksSecrets(t *testing.T) {
	for _, c := range [][3]string{
		{`t := "`, "ghp_" + noise, `"`},
		{"key=", "sk-ant-" + noise, ""},
		{"", "sk-proj-a1B2c3_D4e5F6-g7H8i9J0", ""},
		{"", "sk-" + strings.Repeat("abcdef", 5), ""},
		{"id ", "AKIA" + strings.Repeat("A1", 8), "."},
		{"postgres://app:", "hunter22", "@db/x"},
		{"Authorization: Bearer ", noise, ""},
		{`"password": "`, "c0rrect-horse", `",`},
		{"DB_PASSWORD=", "s3cr3tpassw0rd", "\n"},
		{"+DB_SECRET=", noise, "\r\n"},
		{"+-----BEGIN RSA PRIVATE KEY-----\n+", noise, "\n+-----END RSA PRIVATE KEY-----\nverylongidentifiername\n"},
	} {
		assert.Equal(t, c[0]+secret.Masked+c[2], secret.Mask(c[0]+c[1]+c[2]))
	}
}

// Masked code is code that nobody examines, so ordinary code must stay as it is.
func TestLeavesCodeAlone(t *testing.T) {
	for _, code := range []string{
		`token := lexer.NextToken(input123)`,
		`password := readPasswordFromTerminal2`,
		`const tokenHeader = "X-Access-Token-Name"`,
		`url := fmt.Sprintf("https://%s:%s@host", user, pass)`,
		`<div class="sk-spinner-three-bounce-large sk-col-12-offset-2xl-wide sk-toggleable__label-arrowDown">`,
		`risk-assessment-for-the-whole-quarter`,
		"if strings.HasPrefix(s, \"-----BEGIN PRIVATE KEY\") {\n\treturn parseThePrivateKeyBlock(s)\n}\nx := aVeryLongIdentifierName\n",
	} {
		assert.Equal(t, code, secret.Mask(code))
	}
}

func FuzzMask(f *testing.F) {
	f.Add("-----BEGIN PRIVATE KEY-----\n"+noise+"\n", "token: "+noise)
	f.Fuzz(func(t *testing.T, before, after string) {
		text := before + " ghp_" + noise + " " + after
		masked := secret.Mask(text)
		assert.NotContains(t, masked, " ghp_"+noise+" ")
		assert.Equal(t, strings.Count(text, "\n"), strings.Count(masked, "\n"), "lines keep their numbers")
	})
}
