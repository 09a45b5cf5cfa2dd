package repo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/journal"
)

// approvals splits those who approve of a request's present commit into the ones who count and the rest.
func (r *Repo) approvals(state *journal.State, q *ChangeRequest) (counted, others []string) {
	for _, user := range q.Saying(Approve) {
		if user != q.Author && !slices.Contains(q.Contributors, user) && r.standing(state, user).Editor {
			counted = append(counted, user)
		} else {
			others = append(others, user)
		}
	}
	return counted, others
}

// refuseUnapproved holds a request's reviews to the rules of its target, if that has any.
func (r *Repo) refuseUnapproved(state *journal.State, q *ChangeRequest, rules []Protection) error {
	objectors := slices.DeleteFunc(q.Saying(AskChanges), func(user string) bool { return !r.standing(state, user).Editor })
	if len(rules) > 0 && len(objectors) > 0 {
		return Errorf(ErrForbidden, "%q is protected, and %s asked for changes. Save those to %q, or get their approval.", q.Target, strings.Join(objectors, " and "), q.Source)
	}
	needed := approvalsFor(rules)
	counted, others := r.approvals(state, q)
	if len(counted) >= needed {
		return nil
	}
	wanted, note := "an approval", ""
	if needed > 1 {
		wanted = fmt.Sprintf("%d approvals", needed)
	}
	if others != nil {
		note = fmt.Sprintf(" Not counted: %s, who saved some of these changes or may no longer edit.", strings.Join(others, ", "))
	}
	return Errorf(ErrForbidden, "A merge into %q needs %s of the latest commit, and this request has %d.%s", q.Target, wanted, len(counted), note)
}

// credit notes that a user has a hand in a request's changes, and reports whether that is news.
func (q *ChangeRequest) credit(user string) bool {
	if user == q.Author || slices.Contains(q.Contributors, user) {
		return false
	}
	q.Contributors = append(q.Contributors, user)
	return true
}

// creditCommitters credits the editors whose commits a branch brings to a request as it is opened. That is left
// out for a branch that a whole team works on, since nobody could then approve its promotion to another.
func (t *turn) creditCommitters(q *storedRequest, committers []string) {
	if q.Source == defaultBranch(t.state) || isProtected(t.state, q.Source) {
		return
	}
	for _, name := range committers {
		if t.repo.standing(t.state, name).Editor {
			q.credit(name)
		}
	}
}

// creditReopening answers for what a branch gained while its request was closed, when nobody took note.
func (t *turn) creditReopening(ctx context.Context, q *storedRequest, user string) error {
	source := tip(t.state, q.Source)
	if source.String() == q.Commit {
		return nil
	}
	d, err := t.repo.diverge(ctx, t.objects, tip(t.state, q.Target), source)
	t.creditCommitters(q, d.committers())
	q.credit(user)
	return err
}

// creditSave credits whoever has moved the source of open requests. It goes by the event, since a pushed commit can bear any name.
func (t *turn) creditSave(e Event) {
	if e.Ref == "" || e.Actor == System {
		return
	}
	for _, id := range openRequests(t.state, e.Ref) {
		if q, err := t.repo.loadRequest(t.state, id); err == nil && q.credit(e.Actor) { // a damaged one cannot be merged
			t.storeRequest(q)
		}
	}
}
