package main

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

// patient is a transport that spaces writes, and waits out GitHub's rate limits.
// It repeats only what GitHub refused, so nothing is posted twice.
type patient struct{ pause time.Duration }

func (p patient) RoundTrip(req *http.Request) (*http.Response, error) {
	var wait time.Duration
	if req.Method != http.MethodGet {
		wait = p.pause
	}
	for try := 1; ; try++ {
		select {
		case <-time.After(wait):
		case <-req.Context().Done():
			return nil, context.Cause(req.Context())
		}
		again := req.Clone(req.Context())
		if req.GetBody != nil {
			again.Body, _ = req.GetBody() // it is in memory
		}
		response, err := http.DefaultTransport.RoundTrip(again)
		if err != nil {
			return nil, err
		}
		var limited bool
		if wait, limited = delay(response); !limited || try == 5 {
			return response, nil
		}
		response.Body.Close()
	}
}

func delay(r *http.Response) (wait time.Duration, limited bool) {
	if r.StatusCode != http.StatusForbidden && r.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.Atoi(r.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(r.Header.Get("X-RateLimit-Reset"), 10, 64)
	if err == nil && r.Header.Get("X-RateLimit-Remaining") == "0" {
		return time.Until(time.Unix(reset+1, 0)), true
	}
	return time.Minute, r.StatusCode == http.StatusTooManyRequests // a bare 403 is a lack of rights
}
