package match

import (
	"path"
	"slices"
	"strings"
)

var testAffixes = []string{"test", "Test", "tests", "Tests", "spec", "Spec"}

// isTestOf reports whether test is named as the test of file, in any of the
// common ways: cart_test.go, test_cart.py, cart.spec.ts, CartTest.java.
func isTestOf(test, file string) bool {
	ext := path.Ext(file)
	apart := ext == ".go" && path.Dir(test) != path.Dir(file) // Go keeps tests beside their code
	name := strings.TrimSuffix(path.Base(file), ext)
	testName, sameExt := strings.CutSuffix(path.Base(test), ext)
	isAffix := func(rest string, cut bool) bool {
		return cut && slices.Contains(testAffixes, strings.Trim(rest, "_.-"))
	}
	named := isAffix(strings.CutPrefix(testName, name)) || isAffix(strings.CutSuffix(testName, name))
	return sameExt && !apart && name != "" && named
}
