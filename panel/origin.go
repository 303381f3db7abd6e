package panel

// An Origin says where a defect came from, by what its test does on the base.
// The zero value is unknown: there is no test, or it showed nothing there.
type Origin string

// The origins.
const (
	OriginRegression  Origin = "regression"   // the test passes on the base
	OriginPreExisting Origin = "pre-existing" // it fails there in the same way
	OriginNew         Origin = "new"          // it does not build there, or fails in another way
)

// A Suggestion is a seat's patch that was tried: with it the finding's test
// passes, and so does every test that passed without it.
type Suggestion struct {
	File    string `json:"file"`
	Line    int    `json:"line"`     // the first line of the head that it replaces, from 1
	EndLine int    `json:"end_line"` // the last
	Text    string `json:"text"`     // whole lines, each with its line end; empty deletes them
}
