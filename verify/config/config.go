package config

import (
	"time"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// A Config holds a project's settings. The zero value is the defaults, and each
// field's tag is its key in a file.
type Config struct {
	Version int `json:"version"` // of the file's format; zero means 1

	Seats  []Seat      `json:"seats"`  // none means the toolchain witnesses
	Policy string      `json:"policy"` // a name for quorum.Parse; empty means majority
	FailOn panel.Level `json:"failOn"` // zero means low

	// FailOnByOrigin takes the place of FailOn for findings of some origins, which only Reproduce finds out.
	FailOnByOrigin verify.ByOrigin `json:"failOnByOrigin"`

	PathRules []PathRule `json:"pathRules"` // where several match a file, a later one overrides an earlier

	Reproduce    bool `json:"reproduce"`    // run the seats' failing tests, in the sandbox
	CrossExamine bool `json:"crossExamine"` // refer findings that are short of quorum
	EarlyStop    bool `json:"earlyStop"`    // skip seats that can no longer change the result
	Sandbox      bool `json:"sandbox"`      // confine the witnesses

	// Isolation names the sandbox for the seats' tests and for generated calls: bwrap,
	// wasm, or auto, which is bwrap where that works. Empty means auto.
	Isolation string `json:"isolation"`

	Actions   map[string]verify.Action `json:"actions"`   // by the id of a witness's rule
	TestFlags []string                 `json:"testFlags"` // for go test

	// These are added to the request's; see [verify.Request].
	Exclude []string `json:"exclude"`
	Carry   []string `json:"carry"`
	Setup   string   `json:"setup"`

	Models map[string]Model `json:"models"` // by alias
	Limits Limits           `json:"limits"`

	// Cache keeps the models' replies, so that a rerun costs nothing. CacheDir
	// turns it on too; it must be absolute, and empty means the user's cache directory.
	Cache    bool   `json:"cache"`
	CacheDir string `json:"cacheDir"`

	HighStakes []string `json:"highStakesPatterns"` // globs for changed paths that the report names
	AutoVerify bool     `json:"autoVerify"`         // seat the critics for a change to such a path

	Critics   Critics `json:"critics"`
	Consensus string  `json:"consensusMode"`     // unanimous, majority or weighted; empty means unanimous
	Parallel  *bool   `json:"parallelExecution"` // false asks critics in turn, up to the first veto; nil means true

	// For loops. With no budget or escalation, the preset's holds.
	RetryBudget int      `json:"retryBudget"`        // the author's tries, the first included
	Escalation  string   `json:"escalationStrategy"` // human-review, downgrade or fail-with-report
	Protected   []string `json:"protectedPaths"`     // globs for files that the author must leave alone

	// Planner is a model or cmd:COMMAND that draws up contracts. Empty means the first such seat.
	Planner string `json:"planner"`

	// AcceptableErrorRate is the share of passes, from 0 to 1, that a defect may escape. Nil means no target.
	AcceptableErrorRate *float64 `json:"acceptableErrorRate"`

	CostVisibility CostVisibility `json:"costVisibility"`

	Rules []panel.Fact `json:"-"` // given to the seats, beside those in .claude/rules
	Dir   string       `json:"-"` // where the file of a reply seat is looked for; empty means the current directory

	Registry Registry `json:"-"` // the caller's own kinds of seat, lenses and rules

	fromFile  bool     // some file was read
	localKeys []string // those that the local file set
}

// A Model is what an alias stands for.
type Model struct {
	// Use is the vendor and the model's name, as in a seat: "anthropic:NAME".
	Use string `json:"use"`

	Price *Price `json:"price"` // nil means unknown

	BaseURL string `json:"baseURL"` // empty means the vendor's usual variable, or the vendor
	NoKey   bool   `json:"noKey"`   // send no key, as to a local server
	Effort  string `json:"effort"`  // of reasoning; empty sends none
	API     string `json:"api"`     // for openai, "chat" or "responses"; empty leaves the choice to openai.New

	// These are those of providers.Options.
	Run       bool `json:"run"`
	MaxSteps  int  `json:"maxSteps"`
	MaxTokens int  `json:"maxTokens"`
	NoSchema  bool `json:"noSchema"`
}

// A Price is in US dollars for a million tokens; see providers.Price.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead"`
	CacheWrite float64 `json:"cacheWrite"`
}

// Limits bound a review. Zero means the default that each field gives.
type Limits struct {
	Timeout      time.Duration `json:"timeout"`      // of one call; 15 minutes
	Deadline     time.Duration `json:"deadline"`     // of the run; none
	Reproduction time.Duration `json:"reproduction"` // of one failing test; 5 minutes
	Emptying     time.Duration `json:"emptying"`     // spent by the stubs witness on emptying functions; 30 seconds
	Inputs       int           `json:"inputs"`       // generated by the differential witness; 12,000
	Search       time.Duration `json:"search"`       // spent by it on trying them; 30 seconds

	Parallel int     `json:"parallel"` // seats at work at once; 3
	Attempts int     `json:"attempts"` // calls for one answer; 3
	Tokens   int64   `json:"tokens"`   // of all seats; no limit
	Cost     float64 `json:"cost"`     // US dollars, of all seats; no limit

	ReplyBytes    int `json:"replyBytes"`    // 16 MiB
	Nesting       int `json:"nesting"`       // levels in a reply; 100
	DiffBytes     int `json:"diffBytes"`     // 64 MiB
	Parts         int `json:"parts"`         // of a diff, for one seat; 200
	Findings      int `json:"findings"`      // 10,000
	Reproductions int `json:"reproductions"` // 100
	Referrals     int `json:"referrals"`     // 100
}

// Critics are the three seats that can veto a change.
type Critics struct {
	Code     Critic `json:"code"`
	Security Critic `json:"security"`
	Domain   Critic `json:"domain"`
}

// A Critic is the settings of one critic.
type Critic struct {
	Enabled *bool `json:"enabled"` // nil means true

	// Model is an alias, or a seat with no lens. Empty means one of Config.Seats.
	Model string `json:"model"`

	Veto   string  `json:"vetoThreshold"` // strict, critical-only or a severity; empty means strict
	Weight float64 `json:"weight"`        // in a weighted consensus; zero means 1

	// Specialization is financial, healthcare or legal for the domain critic, or
	// else words that are added to the critic's brief.
	Specialization string `json:"specialization"`
}

// CostVisibility says which costs a loop's plan and summary show. Nil means shown.
type CostVisibility struct {
	ShowTokens   *bool `json:"showTokens"`
	ShowTime     *bool `json:"showTime"`
	EstimateCost *bool `json:"estimateCost"`
}

// on reads a switch that is on unless it was turned off.
func on(b *bool) bool { return b == nil || *b }
