package modelapi

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/crossexam/crossexam/providers"
)

// maxWait is the longest delay that a server may ask for and be given.
const maxWait = 10 * time.Minute

// send makes one request, and repeats it while the failure may pass.
func (c *Client) send(ctx context.Context, req providers.Request, q Quirks) (providers.Response, error) {
	dialect := c.dialectFor(q)
	path, value := dialect.Encode(req, q)
	var body bytes.Buffer
	enc := json.NewEncoder(&body)
	enc.SetEscapeHTML(false) // code is full of < and &
	if err := enc.Encode(value); err != nil {
		return providers.Response{}, fmt.Errorf("the request holds a schema or state that is not JSON: %w", err)
	}

	jittered := backoff.NewExponentialBackOff(backoff.WithMultiplier(2), backoff.WithMaxElapsedTime(0))
	policy := backoff.WithContext(backoff.WithMaxRetries(jittered, uint64(c.Attempts-1)), ctx)
	var last error // backoff drops it on cancellation
	resp, err := backoff.RetryWithData(func() (providers.Response, error) {
		release, err := c.Limiter.Acquire(ctx)
		if err != nil {
			return providers.Response{}, backoff.Permanent(err)
		}
		defer release()
		resp, err := c.post(ctx, dialect, path, body.Bytes())
		if err != nil && ctx.Err() == nil {
			last = err
			return resp, c.pace(ctx, err)
		}
		return resp, err
	}, policy)
	switch {
	case err == nil || ctx.Err() == nil:
		return resp, err
	case last != nil:
		return resp, fmt.Errorf("%w, after: %s", context.Cause(ctx), last.Error())
	}
	return resp, context.Cause(ctx)
}

// pace marks a failure that will not pass as permanent. A delay that the server
// asked for goes to the limiter, so that the whole account observes it.
func (c *Client) pace(ctx context.Context, err error) error {
	if errors.Is(err, ErrBroken) {
		return err
	}
	var f *Failure
	if !errors.As(err, &f) || !f.passing() {
		return backoff.Permanent(err)
	}
	wait := f.delay()
	if deadline, ok := ctx.Deadline(); wait > maxWait || ok && wait > time.Until(deadline) {
		return backoff.Permanent(fmt.Errorf("the server asks for a wait of %v, which is more than the call has: %w",
			wait.Round(time.Second), err))
	}
	c.Limiter.Pause(wait)
	return err
}

func (c *Client) post(ctx context.Context, d Dialect, path string, body []byte) (providers.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url(path), bytes.NewReader(body))
	if err != nil {
		return providers.Response{}, err
	}
	req.Header = c.Header.Clone()
	resp, err := c.HTTPClient.Do(req)
	if err != nil {
		if untrusted := new(*tls.CertificateVerificationError); errors.As(err, untrusted) {
			return providers.Response{}, err
		}
		return providers.Response{}, fmt.Errorf("%w: %w", ErrBroken, err)
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return providers.Response{}, failureOf(resp)
	}
	read, err := readBody(resp.Body, c.MaxBytes)
	if err != nil {
		return providers.Response{}, err
	}
	return d.Decode(read)
}

// url joins the base and a path, either of which may have a query.
func (c *Client) url(path string) string {
	base, query, ok := strings.Cut(c.BaseURL, "?")
	switch base = strings.TrimRight(base, "/"); {
	case !ok:
		return base + path
	case strings.Contains(path, "?"):
		return base + path + "&" + query
	}
	return base + path + "?" + query
}
