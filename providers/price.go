package providers

import (
	"cmp"

	"github.com/crossexam/crossexam/panel"
)

// A Price is in US dollars for a million tokens. The library knows no prices,
// because they change. The zero Price is free, as a local model is.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read,omitempty"`  // zero means Input
	CacheWrite float64 `json:"cache_write,omitempty"` // zero means 1.25 times Input
}

// Of returns the response's usage with its cost. With a nil Price the cost is
// the one that the server gave, and if it gave none, the usage is Unpriced.
func (p *Price) Of(r Response) panel.Usage {
	u := r.Usage
	if p == nil {
		u.Unpriced = u.Cost == 0
		return u
	}
	fresh := max(0, u.InputTokens-u.CachedTokens-r.CacheWrites)
	u.Unpriced = false
	u.Cost = (float64(fresh)*p.Input +
		float64(u.CachedTokens)*cmp.Or(p.CacheRead, p.Input) +
		float64(r.CacheWrites)*cmp.Or(p.CacheWrite, 1.25*p.Input) +
		float64(u.OutputTokens)*p.Output) / 1e6
	return u
}
