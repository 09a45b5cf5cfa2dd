package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/journal"
)

// Limits on change requests.
const (
	MaxTitle     = 200 // characters
	MaxReviewers = 50
)

// The topics of change requests' events.
const (
	TopicRequestCreate  = requestTopics + "create"
	TopicRequestUpdate  = requestTopics + "update"
	TopicRequestComment = requestTopics + "comment"
	TopicRequestReview  = requestTopics + "review"
	TopicRequestMerge   = requestTopics + "merge"
	TopicRequestClose   = requestTopics + "close"
	TopicRequestReopen  = requestTopics + "reopen"
	TopicRequestRevert  = requestTopics + "revert"

	requestTopics = "cairn.workflow.request.v1."
)

// RequestState is where a change request stands.
type RequestState string

// The states.
const (
	RequestOpen   RequestState = "open"
	RequestMerged RequestState = "merged"
	RequestClosed RequestState = "closed"
)

// ChangeRequest asks for the changes of one branch to be merged into another.
type ChangeRequest struct {
	ID          int          `json:"id"`
	Tenant      string       `json:"tenant,omitempty"`
	Repo        string       `json:"repo,omitempty"`
	Title       string       `json:"title"`
	Description string       `json:"description"`
	Author      string       `json:"author"`
	Source      string       `json:"source"`
	Target      string       `json:"target"`
	State       RequestState `json:"state"`
	Reviewers   []string     `json:"reviewers"`
	// Contributors are those beside the author who saved some of the changes. Their approval does not count.
	Contributors []string  `json:"contributors,omitempty"`
	Reviews      []Review  `json:"reviews"` // each user's latest
	Created      time.Time `json:"created"`
	Updated      time.Time `json:"updated"`
	// Commit is the source's tip: now if the request is open, and otherwise when it ended.
	Commit   string  `json:"commit,omitempty"`
	Comments int     `json:"comments"`
	Merged   *Landed `json:"merged,omitempty"`
	Reverted *Landed `json:"reverted,omitempty"`
	Reverts  int     `json:"reverts,omitempty"` // the request that this one undoes
}

// Landed is a commit that a request has put on its target.
type Landed struct {
	Commit   string    `json:"commit"`
	Previous string    `json:"previous,omitempty"` // where the target was
	Method   Method    `json:"method,omitempty"`
	User     string    `json:"user"`
	Time     time.Time `json:"time"`
}

// storedRequest is a request as the journal has it.
type storedRequest struct {
	ChangeRequest
	EmptyAt     string `json:"empty_at,omitempty"` // the source's first tip, if the target had that already
	LastComment int    `json:"last_comment,omitempty"`
	// ReviewedAgainst has the target's tip at each user's review.
	ReviewedAgainst map[string]string `json:"reviewed_against,omitempty"`
}

// Requests are notes of the journal: one for each, one for each comment, and one that lists each open request by its branches.
const requestsPrefix, openPrefix = "#r", "#o"

func requestKey(id int) string             { return fmt.Sprintf("%s%010d", requestsPrefix, id) }
func openKey(source, target string) string { return openPrefix + source + "\x00" + target }

func decodeNote[T any](n journal.Note) (value T, err error) {
	if err = json.Unmarshal([]byte(n.Text), &value); err != nil {
		err = fmt.Errorf("%w: a change request or protection: %w", ErrDamaged, err)
	}
	return value, err
}

func noteOf(value any) *journal.Note {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it has only texts, numbers and times
	return &journal.Note{Text: text.String()}
}

// loadRequest returns a request with what follows from its source's present tip.
func (r *Repo) loadRequest(state *journal.State, id int) (*storedRequest, error) {
	n, found := state.Notes.Get(requestKey(id))
	if !found {
		return nil, Errorf(ErrNotFound, "There is no change request %d.", id)
	}
	q, err := decodeNote[storedRequest](n)
	r.freshen(state, &q)
	return &q, err
}

func (r *Repo) freshen(state *journal.State, q *storedRequest) {
	if q.Tenant, q.Repo = r.name.Tenant, r.name.Repo; q.State == RequestOpen {
		q.Commit = hexOrEmpty(tip(state, q.Source))
	}
	for i, review := range q.Reviews {
		q.Reviews[i].Void = review.Commit != q.Commit
	}
}

func (t *turn) storeRequest(q *storedRequest) {
	stored := *q
	stored.Tenant, stored.Repo = "", ""
	t.setNote(requestKey(q.ID), noteOf(stored))
}

// keepRequest records a request, and an event about it.
func (t *turn) keepRequest(q *storedRequest, e Event) {
	q.Updated = t.now
	t.repo.freshen(t.state, q)
	t.storeRequest(q)
	if key := openKey(q.Source, q.Target); q.State == RequestOpen {
		t.setNote(key, &journal.Note{Version: q.ID})
	} else if listed, _ := t.state.Notes.Get(key); listed.Version == q.ID {
		t.setNote(key, nil)
		t.noteSettled(q)
	}
	e.Request, e.Ref, e.From, e.Commit = q.ID, q.Target, q.Source, cmp.Or(e.Commit, q.Commit)
	t.emit(e)
}

// ChangeRequest returns one.
func (s *Snapshot) ChangeRequest(id int) (ChangeRequest, error) {
	q, err := s.repo.loadRequest(s.state, id)
	if err != nil {
		return ChangeRequest{}, err
	}
	return q.ChangeRequest, nil
}

// RequestFilter selects change requests. Its zero values select all.
type RequestFilter struct {
	State  RequestState
	Source string
	From   int // the highest id
	Limit  int
}

// ChangeRequests returns a page of them, newest first, and the id at which the next starts, or zero.
func (s *Snapshot) ChangeRequests(f RequestFilter) (page []ChangeRequest, next int, err error) {
	last := lastRequest(s.state)
	last = min(last, cmp.Or(f.From, last))
	ids := func(yield func(int) bool) {
		for id := last; id > 0 && yield(id); {
			id--
		}
	}
	if f.State == RequestOpen {
		open := openRequests(s.state, "")
		slices.Reverse(open)
		ids = slices.Values(slices.DeleteFunc(open, func(id int) bool { return id > last }))
	}
	page = []ChangeRequest{}
	for id := range ids {
		q, err := s.ChangeRequest(id)
		if err != nil {
			return nil, 0, err
		}
		if q.State != cmp.Or(f.State, q.State) || q.Source != cmp.Or(f.Source, q.Source) {
			continue
		} else if len(page) == f.Limit && f.Limit > 0 {
			return page, id, nil
		}
		page = append(page, q)
	}
	return page, 0, nil
}

// openRequests returns the rising ids of the open requests from a branch, or of all.
func openRequests(state *journal.State, source string) (ids []int) {
	prefix := openPrefix
	if source != "" {
		prefix = openKey(source, "")
	}
	for _, n := range notesUnder(state, prefix) {
		ids = append(ids, n.Version)
	}
	slices.Sort(ids)
	return ids
}

func lastRequest(state *journal.State) (id int) {
	state.Notes.Descend(requestsPrefix+"\xff", func(key string, _ journal.Note) bool {
		if digits, ok := strings.CutPrefix(key, requestsPrefix); ok {
			id, _ = strconv.Atoi(digits) // requestKey wrote them
		}
		return false
	})
	return id
}

func (q *storedRequest) tips(state *journal.State) (target, source ObjectID, err error) {
	if target, source = tip(state, q.Target), tip(state, q.Source); source.IsZero() {
		err = Errorf(ErrConflict, "The branch %q has been deleted. Make it again from the commit %s.", q.Source, q.Commit)
	} else if target.IsZero() {
		err = Errorf(ErrConflict, "The target branch %q has been deleted. Close this request, and open one to another branch.", q.Target)
	}
	return target, source, err
}

// changeRequest runs a change of a request in a turn.
func changeRequest[T any](ctx context.Context, r *Repo, id int, change func(t *turn, q *storedRequest) (T, error)) (T, error) {
	return decide(ctx, r, func(t *turn) (none T, _ error) {
		q, err := r.loadRequest(t.state, id)
		if err != nil {
			return none, err
		}
		return change(t, q)
	})
}

func (q *storedRequest) mustBeOpen() error {
	switch q.State {
	case RequestMerged:
		return Errorf(ErrConflict, "%s has merged change request %d already.", q.Merged.User, q.ID)
	case RequestClosed:
		return Errorf(ErrConflict, "Change request %d is closed. Reopen it first.", q.ID)
	default:
		return nil
	}
}

// mustBeAt fails unless the request is open, and its source is at the commit that the caller saw.
func (q *storedRequest) mustBeAt(commit string) error {
	if err := q.mustBeOpen(); err != nil {
		return err
	}
	if id, ok := ParseObjectID(commit); !ok {
		return Errorf(ErrInvalid, "commit must be the full id of the source's commit that you looked at.")
	} else if id.String() != q.Commit {
		return Errorf(ErrStale, "The branch %q has new commits since you looked at it. Look at the changes again.", q.Source)
	}
	return nil
}

// closeRequestsOf closes the requests from a branch that an event has deleted.
func (t *turn) closeRequestsOf(e Event) {
	for _, id := range openRequests(t.state, e.Ref) {
		if q, err := t.repo.loadRequest(t.state, id); err == nil { // whoever opens a damaged one is told
			q.State, q.Commit = RequestClosed, e.Previous
			t.keepRequest(q, Event{Topic: TopicRequestClose, Actor: cmp.Or(e.Actor, System)})
		}
	}
}
