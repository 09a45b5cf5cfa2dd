package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/object"
)

type kind string

const (
	read   kind = "read"
	save   kind = "save"
	lock   kind = "lock"
	unlock kind = "unlock"
	holder kind = "holder" // asks who has the lock
)

// call is one request about one file.
type call struct {
	kind       kind
	user, path string
	// base is the content that a save replaces, or empty if it creates the file. No two saves have the same value.
	base, value string
}

func (c call) writes() bool { return c.kind != read && c.kind != holder }

type outcome string

const (
	succeeded outcome = "succeeded"
	stale     outcome = "stale"
	locked    outcome = "locked"
	refused   outcome = "refused" // the node failed, and says that it changed nothing
	unknown   outcome = "unknown" // the change may take effect at any later time, or never
	wrong     outcome = "wrong"   // an answer that the API does not allow here
)

type answer struct {
	outcome outcome
	got     string // the content or the holder that was read
	commit  string
	code    string // of the problem
	text    string // for people
	took    time.Duration
}

const never = time.Duration(math.MaxInt64)

var origin = time.Now()

type entry struct {
	call
	answer
	node         *member
	began, ended time.Duration // since origin
}

// history is every call that was made. One that has no answer yet is unknown.
type history struct {
	mu      sync.Mutex
	entries []entry
	saves   int
}

func (h *history) newSave(user, path, base string) call {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.saves++
	return call{save, user, path, base, fmt.Sprint("version ", h.saves)}
}

func (h *history) record(m *member, c call, send func() answer) answer {
	e := entry{c, answer{outcome: unknown}, m, time.Since(origin), never}
	h.mu.Lock()
	at := len(h.entries)
	h.entries = append(h.entries, e)
	h.mu.Unlock()

	e.answer = send()
	now := time.Since(origin)
	if e.took = now - e.began; e.outcome != unknown {
		e.ended = now
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.entries[at] = e
	return e.answer
}

// copy returns the history as it is at this moment.
func (h *history) copy() *history {
	h.mu.Lock()
	defer h.mu.Unlock()
	return &history{entries: slices.Clone(h.entries), saves: h.saves}
}

func (h *history) where(keep func(entry) bool) []entry {
	return slices.DeleteFunc(h.copy().entries, func(e entry) bool { return !keep(e) })
}

func blobID(content string) string { return object.Hash(object.BlobKind, []byte(content)).String() }

// do makes a call on a node, and records it.
func (r *rig) do(m *member, c call) answer {
	address := m.url()
	if address == "" {
		return answer{outcome: refused, text: "the node is down"}
	}
	client := r.users[c.user].Via(address)
	return r.history.record(m, c, func() answer {
		switch c.kind {
		case save:
			if c.base != "" {
				client = client.With("If-Match", `"`+blobID(c.base)+`"`)
			}
			return interpret(c, client.Put(r.repo.File(c.path), c.value))
		case lock:
			return interpret(c, client.Put(r.repo.At("locks", c.path), nil))
		case unlock:
			return interpret(c, client.Delete(r.repo.At("locks", c.path)))
		case holder:
			return interpret(c, client.Get(r.repo.Path+"/locks?path="+c.path))
		default:
			return interpret(c, client.Get(r.repo.File(c.path)))
		}
	})
}

func interpret(c call, response testcluster.Response) answer {
	var body struct {
		Commit, Code, Detail string
		Locks                []struct{ Owner string }
	}
	_ = json.Unmarshal(response.Body, &body) // a file's content is not JSON
	a := answer{outcome: wrong, commit: body.Commit, code: body.Code, text: response.String()}
	explained := body.Code != "" && body.Detail != ""
	switch status := response.Status; {
	case errors.Is(response.Err, syscall.ECONNREFUSED):
		a.outcome = refused
	case response.Err != nil, body.Code == "outcome_unknown":
		a.outcome = unknown
	case status == http.StatusOK && c.kind == read:
		a.outcome, a.got = succeeded, response.Text()
	case status == http.StatusNotFound && c.kind == read, status >= http.StatusOK && status < http.StatusMultipleChoices:
		a.outcome = succeeded
		for _, hold := range body.Locks {
			a.got += hold.Owner
		}
	case status == http.StatusPreconditionFailed, status == http.StatusPreconditionRequired:
		a.outcome = stale
	case status == http.StatusLocked:
		a.outcome = locked
	case status == http.StatusInsufficientStorage && explained,
		status == http.StatusServiceUnavailable && explained && response.Header.Get("Retry-After") != "":
		a.outcome = refused
	}
	return a
}
