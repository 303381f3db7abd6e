package contract

// A Template is a set of criteria that a kind of work usually needs.
type Template string

// The templates.
const (
	Financial   Template = "financial"
	Security    Template = "security"
	Performance Template = "performance"
)

// Contract returns a new contract for feature with the template's criteria, to
// be edited and extended. The criteria are scored, not probed: they have no
// slots. For an unknown template there are none, and the contract is not valid.
func (t Template) Contract(feature string) *Contract {
	c := &Contract{Feature: feature}
	for _, row := range templates[t] {
		c.Criteria = append(c.Criteria, Criterion{
			Name: row.name, Description: row.description, Threshold: MinThreshold, Critic: row.critic,
		})
	}
	return c
}

// templates holds the criteria of each template, without their thresholds.
var templates = map[Template][]struct{ critic, name, description string }{
	Financial: {
		{"domain", "exact-amounts",
			"Amounts are integers of minor units or decimals, never floats: 0.10 + 0.20 equals 0.30"},
		{"domain", "rounding",
			"Each division names its rounding rule, and the parts sum to the whole: 100.00 split 3 ways loses no cent"},
		{"domain", "idempotent",
			"A request that is repeated with the same key moves money once and returns the first result"},
		{"domain", "audit-trail",
			"Every change of a balance writes a record of who, what, when and how much, in the same transaction"},
		{"code", "atomic-on-failure",
			"An error between debit and credit leaves both balances as they were, and is returned to the caller"},
		{"code", "amount-limits",
			"A negative amount, an overflow or a mix of currencies is rejected with an error, and 0 is tested"},
		{"security", "authorized",
			"A caller who does not own the account is refused before any balance is read or changed"},
	},
	Security: {
		{"security", "authentication",
			"A request with a missing, expired or forged credential is refused, and has no side effect"},
		{"security", "authorization",
			"A user who names another user's resource is refused on every path that reads or changes it"},
		{"security", "injection",
			"Input such as `' OR 1=1`, `$(id)` or `../` reaches queries, commands and paths only as data"},
		{"security", "secrets",
			"No log, error message, response or committed file contains a key, token or password"},
		{"code", "input-limits",
			"Empty, malformed and oversized input is rejected with an error, never a panic"},
		{"code", "fails-closed",
			"When a permission check fails or times out, the request is refused"},
	},
	Performance: {
		{"code", "benchmark",
			"A committed benchmark covers the changed path, and its time is at most 5% above the base's"},
		{"code", "scaling",
			"With 10 times the input, time and memory grow at most 15 times"},
		{"code", "round-trips",
			"The number of queries or requests is the same for 1 item and for 100, or grows only by the batch"},
		{"code", "bounded",
			"Every cache, queue and pool has a limit, and a test shows what the call that exceeds it returns"},
		{"code", "same-results",
			"For empty, single and large inputs the code returns what the base returns"},
		{"code", "release-on-error",
			"After an error or a cancellation, 0 goroutines, files or connections are left open"},
	},
}
