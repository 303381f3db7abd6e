// Package wiretest serves scripted turns in the vendors' wire formats, for the
// tests of the back ends. The module internal/dev/oracle checks that the vendors'
// own SDKs read these responses as the back ends do.
package wiretest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/crossexam/crossexam/providers"
)

// Signature is the opaque reasoning state in each turn that calls a tool.
const Signature = "c2lnbmVkIHRob3VnaHRz"

// A Format writes a turn as one object, and as the events of a stream.
type Format func(providers.Response) (whole Object, events []Object)

// An Object is a JSON object.
type Object = map[string]any

// A Request is one that a [Server] got.
type Request struct {
	URI    string
	Header http.Header
	Body   string
}

// A Server is a vendor on loopback.
type Server struct {
	URL string

	mu       sync.Mutex
	requests []Request
}

// Requests returns the requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Serve starts a server that answers with vendor's turns, and a 400 for its errors.
func Serve(t testing.TB, format Format, vendor func(context.Context, []byte) (providers.Response, error)) *Server {
	s := new(Server)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.requests = append(s.requests, Request{r.RequestURI, r.Header, string(body)})
		s.mu.Unlock()

		turn, err := vendor(r.Context(), body)
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, JSON(Object{"error": Object{"message": err.Error()}}))
			return
		}
		whole, events := format(turn)
		var asked struct{ Stream bool }
		if _ = json.Unmarshal(body, &asked); !asked.Stream && !strings.Contains(r.RequestURI, "alt=sse") {
			_, _ = io.WriteString(w, JSON(whole))
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, Stream(events))
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Turns returns a vendor that gives the turns in order, round and round.
func Turns(turns ...providers.Response) func(context.Context, []byte) (providers.Response, error) {
	var mu sync.Mutex
	n := -1
	return func(context.Context, []byte) (providers.Response, error) {
		mu.Lock()
		defer mu.Unlock()
		n++
		return turns[n%len(turns)], nil
	}
}

// Stream writes server-sent events. A nil one is the mark that ends a chat.
func Stream(events []Object) string {
	var b strings.Builder
	for _, e := range events {
		if name, ok := e["type"]; ok {
			fmt.Fprintf(&b, "event: %s\n", name)
		}
		data := JSON(e)
		if e == nil {
			data = "[DONE]"
		}
		fmt.Fprintf(&b, "data: %s\n\n", data)
	}
	return b.String()
}

// JSON marshals v, and panics if it cannot.
func JSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// halves cuts text in two, as a stream would.
func halves(text string) []string {
	if text == "" {
		return nil
	}
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// reason returns the vendor's word for the turn's stop.
func reason(r providers.Response, done, calls, truncated, refused string) string {
	if len(r.Calls) > 0 {
		done = calls
	}
	words := map[providers.Stop]string{
		providers.Done: done, providers.Truncated: truncated, providers.Refused: refused, "": "OTHER",
	}
	return words[r.Stop]
}
