package repo

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
)

// ObjectID names a commit, a folder's tree or a file's content.
type ObjectID = object.ID

// ParseObjectID reads an id from its forty hex digits.
func ParseObjectID(s string) (ObjectID, bool) { return object.ParseID(s) }

// Snapshot is a repository at one moment. It never changes.
type Snapshot struct {
	repo       *Repo
	journal    journal.Journal
	state      *journal.State
	tail       []Event // the last events up to state
	superseded chan struct{}

	headOnce sync.Once
	head     View // of the default branch
}

// Repo is the repository that the snapshot is of.
func (s *Snapshot) Repo() *Repo { return s.repo }

// ID stays the same through renames, and is never used again.
func (s *Snapshot) ID() string { return s.state.Identity.ID }

// Epoch changes if the numbering of events ever starts again.
func (s *Snapshot) Epoch() string { return s.journal.Epoch() }

// Sequence is the number of the last event.
func (s *Snapshot) Sequence() uint64 { return s.state.Sequence }

// Segment is the number of the last journal segment. It also grows with changes that make no event.
func (s *Snapshot) Segment() uint64 { return s.state.Segment }

// Superseded is closed once this node knows a later snapshot.
func (s *Snapshot) Superseded() <-chan struct{} { return s.superseded }

// Events returns the next events after a sequence number, oldest first. It
// returns none only if the snapshot has no more.
func (s *Snapshot) Events(after uint64) ([]Event, error) {
	if after >= s.Sequence() {
		return nil, nil
	}
	if missing := s.Sequence() - after; missing <= uint64(len(s.tail)) {
		return s.tail[uint64(len(s.tail))-missing : len(s.tail) : len(s.tail)], nil
	}
	events, err := s.journal.Events(after)
	if errors.Is(err, journal.ErrGone) {
		return nil, noRepo(s.repo.name)
	}
	if err == nil && len(events) == 0 {
		return nil, Errorf(ErrDamaged, "The journal lacks event %d. Tell an operator.", after+1)
	}
	return events, err
}

// MaxEventsPage is the most events that EventsBefore is asked for.
const MaxEventsPage = 10_000

// EventsBefore returns up to limit events that precede a sequence number, the latest first.
func (s *Snapshot) EventsBefore(before uint64, limit int) (page []Event, err error) {
	last := min(before-1, s.Sequence())
	for after := last - min(last, uint64(limit)); after < last; {
		events, err := s.Events(after)
		if err != nil {
			return nil, err
		}
		events = events[:min(uint64(len(events)), last-after)]
		page, after = append(page, events...), after+uint64(len(events))
	}
	slices.Reverse(page)
	return page, nil
}

// DefaultBranch is the branch that is meant when none is named.
func (s *Snapshot) DefaultBranch() string { return defaultBranch(s.state) }

// Empty reports whether the repository has no branch yet.
func (s *Snapshot) Empty() bool { return anyBranch(s.state, "") == "" }

func tip(state *journal.State, branch string) ObjectID {
	ref, _ := state.Refs.Get(refs.Heads + branch)
	return ObjectID(ref.ID)
}

// anyBranch returns the first branch whose name has a prefix, or "".
func anyBranch(state *journal.State, prefix string) (branch string) {
	state.Refs.Ascend(refs.Heads+prefix, func(name string, _ journal.Ref) bool {
		if strings.HasPrefix(name, refs.Heads+prefix) {
			branch = name[len(refs.Heads):]
		}
		return false
	})
	return branch
}

// defaultBranch is what HEAD names, unless that is missing while other branches exist.
func defaultBranch(state *journal.State) string {
	for _, branch := range []string{state.Layout.Branch, firstBranch, "master"} {
		if !tip(state, branch).IsZero() {
			return branch
		}
	}
	for _, branch := range []string{anyBranch(state, ""), state.Layout.Branch} {
		if branch != "" {
			return branch
		}
	}
	return firstBranch
}

// At returns the view of a branch, tag or commit id. An empty ref is the default branch.
func (s *Snapshot) At(ref string) (View, error) {
	if ref != "" {
		return s.repo.resolve(s.state, ref)
	}
	s.headOnce.Do(func() { s.head, _ = s.repo.resolve(s.state, "") }) // the default branch is always found
	return s.head, nil
}

func (r *Repo) resolve(state *journal.State, ref string) (View, error) {
	if ref == "" {
		ref = defaultBranch(state)
	}
	v := View{repo: r, Ref: ref, RefType: "branch", Commit: tip(state, ref)}
	if !v.Commit.IsZero() || ref == defaultBranch(state) {
		return v, nil
	}
	id, ok := ParseObjectID(ref)
	v.RefType = "commit"
	if tag, isTag := state.Refs.Get(refs.Tags + ref); isTag && !ok {
		id, ok, v.RefType = ObjectID(tag.ID), true, "tag"
	}
	if ok {
		commit, err := r.objects.Peel(id)
		if err == nil {
			v.Commit = commit.ID
			return v, nil
		}
		if !errors.Is(err, object.ErrMissing) {
			return View{}, err
		}
	}
	return View{}, Errorf(ErrNotFound, "There is no branch, tag or commit %.200q.", ref)
}
