package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
)

type user struct {
	Login string `json:"login"`
}

type comment struct {
	ID        int    `json:"id"`
	User      user   `json:"user"`
	Body      string `json:"body"`
	CommitID  string `json:"commit_id,omitempty"`
	Path      string `json:"path,omitempty"`
	Line      int    `json:"line,omitempty"`
	Side      string `json:"side,omitempty"`
	StartLine int    `json:"start_line,omitempty"`
	StartSide string `json:"start_side,omitempty"`
	InReplyTo int    `json:"in_reply_to,omitempty"`
}

type changedFile struct {
	Name  string `json:"filename"`
	Patch string `json:"patch"`
}

// A forge serves one pull request as GitHub's REST description has it. It also does what
// the description leaves out: it refuses a comment off the diff, pages, and limits the rate.
type forge struct {
	mu              sync.Mutex
	head            string
	files           []changedFile
	issue, inline   []*comment
	refuse          string // a path on which every anchor is refused
	requests        int
	writes, refused int
}

func newForge(t *testing.T) *forge {
	f := new(forge)
	mux := http.NewServeMux()
	handle := func(method, path string, h http.HandlerFunc) { mux.Handle(method+" /repos/o/r"+path, h) }
	handle("GET", "/pulls/7", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"head": {"sha": %q}}`, f.head)
	})
	handle("GET", "/pulls/7/files", func(w http.ResponseWriter, r *http.Request) { page(w, r, f.files) })
	handle("GET", "/pulls/7/comments", func(w http.ResponseWriter, r *http.Request) { page(w, r, f.inline) })
	handle("GET", "/issues/7/comments", func(w http.ResponseWriter, r *http.Request) { page(w, r, f.issue) })
	handle("POST", "/issues/7/comments", f.write(http.StatusCreated, func(_ *http.Request, c *comment) bool {
		f.issue = append(f.issue, c)
		return true
	}))
	handle("PATCH", "/issues/comments/{id}", f.write(http.StatusOK, func(r *http.Request, c *comment) bool {
		i := slices.IndexFunc(f.issue, func(old *comment) bool { return strconv.Itoa(old.ID) == r.PathValue("id") })
		if i >= 0 {
			f.issue[i].Body = c.Body
		}
		return i >= 0
	}))
	handle("POST", "/pulls/7/comments", f.write(http.StatusCreated, func(_ *http.Request, c *comment) bool {
		isReply := slices.ContainsFunc(f.inline, func(old *comment) bool { return old.ID == c.InReplyTo })
		if !isReply && !f.onDiff(c) {
			return false
		}
		f.inline = append(f.inline, c)
		return true
	}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.requests++
		switch {
		case r.Header.Get("Authorization") != "Bearer token":
			http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
		case f.requests%4 == 0:
			w.Header().Set("Retry-After", "0")
			http.Error(w, `{"message": "You have exceeded a secondary rate limit"}`, http.StatusForbidden)
		case f.requests%7 == 0:
			w.Header().Set("X-RateLimit-Remaining", "0")
			w.Header().Set("X-RateLimit-Reset", fmt.Sprint(time.Now().Unix()-1))
			http.Error(w, `{"message": "API rate limit exceeded"}`, http.StatusTooManyRequests)
		default:
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("GITHUB_API_URL", server.URL)
	t.Setenv("GITHUB_TOKEN", "token")
	return f
}

// page serves a list one entry at a time.
func page[T any](w http.ResponseWriter, r *http.Request, all []T) {
	n, _ := strconv.Atoi(r.FormValue("page"))
	n = max(n, 1)
	if n < len(all) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d>; rel="next"`, r.Host, r.URL.Path, n+1))
	}
	_ = json.NewEncoder(w).Encode(append([]T{}, all[min(n-1, len(all)):min(n, len(all))]...))
}

func (f *forge) write(status int, accept func(*http.Request, *comment) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &comment{ID: f.requests, User: user{"github-actions[bot]"}}
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if decoder.Decode(c) != nil || c.Body == "" || utf8.RuneCountInString(c.Body) > 65_536 || !accept(r, c) {
			f.refused++
			http.Error(w, `{"message": "Validation Failed"}`, http.StatusUnprocessableEntity)
			return
		}
		f.writes++
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(c)
	}
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d+),(\d+) @@`)

func (f *forge) onDiff(c *comment) bool {
	first := c.Line
	if c.StartLine != 0 {
		first = c.StartLine
		if c.StartLine >= c.Line || c.StartSide != "RIGHT" {
			return false
		}
	}
	i := slices.IndexFunc(f.files, func(file changedFile) bool { return file.Name == c.Path })
	if i < 0 || c.CommitID != f.head || c.Side != "RIGHT" || c.Path == f.refuse {
		return false
	}
	return slices.ContainsFunc(hunkHeader.FindAllStringSubmatch(f.files[i].Patch, -1), func(hunk []string) bool {
		start, _ := strconv.Atoi(hunk[1])
		count, _ := strconv.Atoi(hunk[2])
		return start <= first && c.Line < start+count
	})
}

// follow moves the pull request to the repository's HEAD, with the hunks that git itself makes.
func (f *forge) follow(t *testing.T, root, base string) {
	f.head = strings.TrimSpace(testrepo.Git(t, root, "rev-parse", "HEAD"))
	f.files = nil
	for _, name := range strings.Fields(testrepo.Git(t, root, "diff", "--name-only", base, "HEAD")) {
		_, hunks, _ := strings.Cut(testrepo.Git(t, root, "diff", "-U3", base, "HEAD", "--", name), "\n@@")
		f.files = append(f.files, changedFile{name, "@@" + hunks})
	}
}
