package repo

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Proposal is what a new change request says.
type Proposal struct {
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Source      string   `json:"source"`
	Target      string   `json:"target"` // the default branch if empty
	Reviewers   []string `json:"reviewers"`
}

// checkWording tidies what people have written about a request, or refuses it.
func (q *storedRequest) checkWording() error {
	q.Title = strings.Join(strings.Fields(q.Title), " ")
	if q.Title == "" || utf8.RuneCountInString(q.Title) > MaxTitle || strings.ContainsFunc(q.Title, unicode.IsControl) {
		return Errorf(ErrInvalid, "A change request needs a title of 1 to %d characters, with no control character.", MaxTitle)
	}
	if strings.Contains(q.Description, "\x00") {
		return Errorf(ErrInvalid, "A description cannot hold a NUL.")
	}
	if q.Reviewers = slices.Compact(append([]string{}, slices.Sorted(slices.Values(q.Reviewers))...)); len(q.Reviewers) > MaxReviewers {
		return Errorf(ErrTooLarge, "A change request can have up to %d reviewers.", MaxReviewers)
	}
	if slices.Contains(q.Reviewers, q.Author) {
		return Errorf(ErrInvalid, "%s is the author, and cannot also be a reviewer. Name someone else.", q.Author)
	}
	return checkNoteText(q.Description)
}

func (t *turn) draftRequest(p Proposal, author string) (*storedRequest, error) {
	q := &storedRequest{ChangeRequest: ChangeRequest{
		Title: p.Title, Description: p.Description, Author: author, Source: p.Source, Target: cmp.Or(p.Target, defaultBranch(t.state)),
		State: RequestOpen, Reviewers: p.Reviewers, Reviews: []Review{}, Created: t.now,
	}}
	if err := q.checkWording(); err != nil {
		return nil, err
	} else if tip(t.state, q.Target).IsZero() {
		return nil, noBranch(q.Target)
	}
	return q, t.roomForNotes(len(q.Title) + len(q.Description))
}

func (t *turn) addRequest(q *storedRequest) {
	q.ID = lastRequest(t.state) + 1
	t.keepRequest(q, Event{Topic: TopicRequestCreate, Actor: q.Author})
}

// checkOpenable fails unless both branches are there, and no other request is open between them.
func (t *turn) checkOpenable(q *storedRequest) error {
	if _, _, err := q.tips(t.state); err != nil {
		return err
	}
	if other, found := t.state.Notes.Get(openKey(q.Source, q.Target)); found {
		return Errorf(ErrExists, "Change request %d from %q to %q is open already, and shows whatever is saved on the branch.", other.Version, q.Source, q.Target)
	}
	return nil
}

// OpenRequest makes a change request from a branch.
func (s *Snapshot) OpenRequest(ctx context.Context, p Proposal, author string) (ChangeRequest, error) {
	var emptyAt string
	var committers []string
	if target, source := tip(s.state, cmp.Or(p.Target, s.DefaultBranch())), tip(s.state, p.Source); !target.IsZero() && !source.IsZero() {
		switch d, err := s.repo.diverge(ctx, s.repo.objects, target, source); {
		case err != nil:
			return ChangeRequest{}, err
		case len(d.bases) == 0:
			return ChangeRequest{}, errUnrelated
		case d.ahead == 0:
			emptyAt = source.String()
		default:
			committers = d.committers()
		}
	}
	return decide(ctx, s.repo, func(t *turn) (none ChangeRequest, _ error) {
		q, err := t.draftRequest(p, author)
		switch {
		case err != nil:
			return none, err
		case q.Source == "" || q.Source == q.Target:
			return none, Errorf(ErrInvalid, "A change request needs a source branch that is not its target.")
		case tip(t.state, q.Source).IsZero():
			return none, noBranch(q.Source)
		}
		if err := t.checkOpenable(q); err != nil {
			return none, err
		}
		q.EmptyAt = emptyAt
		t.creditCommitters(q, committers)
		t.addRequest(q)
		return q.ChangeRequest, nil
	})
}

// RequestEdit changes what is set in it.
type RequestEdit struct {
	Title       *string      `json:"title,omitempty"`
	Description *string      `json:"description,omitempty"`
	Reviewers   *[]string    `json:"reviewers,omitempty"`
	State       RequestState `json:"state,omitempty"`
}

// EditRequest rewords, closes or reopens a change request.
func (r *Repo) EditRequest(ctx context.Context, id int, edit RequestEdit, user string) (ChangeRequest, error) {
	return changeRequest(ctx, r, id, func(t *turn, q *storedRequest) (none ChangeRequest, _ error) {
		old := q.ChangeRequest
		q.Title, q.Description, q.Reviewers = *cmp.Or(edit.Title, &q.Title), *cmp.Or(edit.Description, &q.Description), *cmp.Or(edit.Reviewers, &q.Reviewers)
		err := cmp.Or(q.checkWording(), t.roomForNotes(len(q.Description)-len(old.Description)))
		switch {
		case err != nil || edit.State == "":
		case edit.State != RequestOpen && edit.State != RequestClosed:
			err = Errorf(ErrInvalid, "The state can be set to open or closed.")
		case q.State == RequestMerged:
			err = q.mustBeOpen()
		case edit.State == RequestOpen && q.State == RequestClosed:
			if err = t.checkOpenable(q); err == nil {
				err = t.creditReopening(ctx, q, user)
			}
		}
		if err != nil {
			return none, err
		}
		if q.Title != old.Title || q.Description != old.Description || !slices.Equal(q.Reviewers, old.Reviewers) {
			t.keepRequest(q, Event{Topic: TopicRequestUpdate, Actor: user})
		}
		if q.State = cmp.Or(edit.State, q.State); q.State != old.State {
			t.keepRequest(q, Event{Topic: map[RequestState]string{RequestOpen: TopicRequestReopen, RequestClosed: TopicRequestClose}[q.State], Actor: user})
		}
		return q.ChangeRequest, nil
	})
}
