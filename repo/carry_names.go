package repo

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/journal"
)

// newNames has the names that users get, by their old ones.
type newNames map[string]string

func (n newNames) of(user string) string { return cmp.Or(n[user], user) }

// all returns a list in which each entry that is prefix and a name has the new name.
func (n newNames) all(list []string, prefix string) []string {
	list = slices.Clone(list)
	for i, entry := range list {
		if user, isUser := strings.CutPrefix(entry, prefix); isUser {
			list[i] = prefix + n.of(user)
		}
	}
	return list
}

// renameUsers gives users their new names wherever a copy ties a right or a duty to one, since the old
// name is someone else's here. The frozen note keeps the names, so that it is done only once.
func (c Carriage) renameUsers(ctx context.Context, home string) error {
	if len(c.Users) == 0 {
		return nil
	}
	_, err := c.To.openAt(home, func(r *Repo) (*Snapshot, error) {
		return nil, r.submit(ctx, &job{whileFrozen: true, plan: func(t *turn) error {
			mark, _ := t.state.Notes.Get(frozenKey)
			if mark.Properties != nil {
				return nil
			}
			notes, err := newNames(c.Users).inNotes(t.state)
			if err != nil {
				return err
			}
			for key, n := range notes {
				t.setNote(key, n)
			}
			newNames(c.Users).inHolds(t)
			mark.Properties = c.Users
			t.setNote(frozenKey, &mark)
			return nil
		}})
	})
	return err
}

// inHolds removes all before it sets any, since a hold's key has its owner.
func (n newNames) inHolds(t *turn) {
	holds := t.state.Holds.Values()
	for _, h := range holds {
		t.setHold(h.Key(), nil)
	}
	for _, h := range holds {
		h.Owner, h.Requests = n.of(h.Owner), slices.Clone(h.Requests)
		for i, wish := range h.Requests {
			h.Requests[i].User = n.of(wish.User)
		}
		t.setHold(h.Key(), &h)
	}
	for _, s := range t.state.Scratch.Values() {
		s.Owner = n.of(s.Owner)
		t.setScratch(s.Key(), &s)
	}
}

// inNotes returns the notes that change.
func (n newNames) inNotes(state *journal.State) (changed map[string]*journal.Note, err error) {
	changed = map[string]*journal.Note{}
	for key, old := range notesUnder(state, "") {
		next := old
		switch next.Author = n.of(old.Author); {
		case strings.HasPrefix(key, requestsPrefix):
			next, err = reviseNote(old, n.inRequest)
		case strings.HasPrefix(key, requestCommentsPrefix):
			next, err = reviseNote(old, func(c *storedComment) { c.Author = n.of(c.Author) })
		case strings.HasPrefix(key, protectionPrefix):
			next, err = reviseNote(old, func(p *Protection) { p.Save, p.Merge = n.all(p.Save, "user:"), n.all(p.Merge, "user:") })
		}
		if err != nil {
			return nil, err
		}
		if !reflect.DeepEqual(next, old) {
			changed[key] = &next
		}
	}
	return changed, nil
}

func reviseNote[T any](n journal.Note, revise func(*T)) (journal.Note, error) {
	value, err := decodeNote[T](n)
	revise(&value)
	return *noteOf(value), err
}

func (n newNames) inRequest(q *storedRequest) {
	q.Author, q.Reviewers, q.Contributors = n.of(q.Author), n.all(q.Reviewers, ""), n.all(q.Contributors, "")
	for i, review := range q.Reviews {
		q.Reviews[i].User = n.of(review.User)
	}
	for _, landed := range []*Landed{q.Merged, q.Reverted} {
		if landed != nil {
			landed.User = n.of(landed.User)
		}
	}
	against := map[string]string{}
	for user, tip := range q.ReviewedAgainst {
		against[n.of(user)] = tip
	}
	q.ReviewedAgainst = against
}
