package repo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/lineage"
	"github.com/cairnrepo/cairn/repo/object"
)

// The order of this many commits within one second is kept exactly.
const maxSameSecond = 1000

// Revision is a commit that changed a path.
type Revision struct {
	ID      string     `json:"id"`
	Author  string     `json:"author"`
	Email   string     `json:"email"`
	Time    time.Time  `json:"time"`
	Message string     `json:"message"`
	Path    string     `json:"path"` // what it was called in that commit
	Change  ChangeKind `json:"change"`
}

func revisionOf(c *object.Commit) Revision {
	return Revision{ID: c.ID.String(), Author: c.Author.Name, Email: c.Author.Email, Time: c.Author.When.UTC(), Message: strings.TrimRight(c.Message, "\n")}
}

// lead is a commit that the walk has yet to look at, and the path's name there.
type lead struct {
	commit   *object.Commit
	segments []string
	entry    object.Entry
}

// historyWalk goes back from several leads at once, the newest first.
type historyWalk struct {
	shortcuts
	leads []lead
	seen  map[ObjectID]bool
	steps footsteps
}

// History returns up to limit commits that changed a file or folder, newest
// first and across renames, and where the next page starts, or "" after the
// last. As in git log, a merge counts only if it differs from all its parents.
func (v View) History(ctx context.Context, path, start string, limit int) (revisions []Revision, next string, err error) {
	w := &historyWalk{shortcuts: shortcuts{repo: v.repo}, seen: map[ObjectID]bool{}}
	if err := w.start(v.Commit, path, start); err != nil {
		return nil, "", err
	}
	for revisions = []Revision{}; len(w.leads) > 0; {
		if ctx.Err() != nil {
			return nil, "", context.Cause(ctx)
		}
		w.childrenFirst()
		at := w.leads[0]
		change, parents, err := w.step(at)
		if err != nil {
			return nil, "", err
		}
		if change != "" {
			if len(revisions) == limit {
				next, err = w.position()
				return revisions, next, err
			}
			revision := revisionOf(at.commit)
			revision.Path, revision.Change = showPath(at.segments), change
			revisions = append(revisions, revision)
		}
		w.leads = slices.Delete(w.leads, 0, 1)
		for _, parent := range parents {
			w.follow(parent)
		}
		if err := w.hurry(); err != nil {
			return nil, "", err
		}
	}
	if len(revisions) == 0 && path != "" && start == "" {
		return nil, "", noPath(path)
	}
	return revisions, "", nil
}

func (w *historyWalk) start(head ObjectID, path, position string) error {
	starts := [][2]string{{head.String(), path}}
	invalid := Errorf(ErrInvalid, "The cursor is not one that this history gave. Start again without it.")
	if position != "" && json.Unmarshal([]byte(position), &starts) != nil {
		return invalid
	}
	for _, start := range starts {
		segments, err := splitPath(start[1])
		if err != nil {
			return err
		}
		if id, _ := ParseObjectID(start[0]); !id.IsZero() {
			l, err := w.leadAt(id, segments)
			if position != "" && errors.Is(err, object.ErrMissing) {
				return invalid
			} else if err != nil {
				return err
			}
			w.follow(l)
		}
	}
	return nil
}

func (w *historyWalk) position() (string, error) {
	starts := make([][2]string, len(w.leads))
	for i, l := range w.leads {
		starts[i] = [2]string{l.commit.ID.String(), showPath(l.segments)}
	}
	position, err := json.Marshal(starts)
	return string(position), err
}

func (w *historyWalk) leadAt(id ObjectID, segments []string) (l lead, err error) {
	if l.commit, err = w.repo.objects.Commit(id); err != nil {
		return l, err
	}
	if l.entry, l.segments, err = w.steps.descend(w.repo.objects, l.commit.Tree, segments); !l.entry.Exists() {
		l.segments = segments
	}
	return l, err
}

func (w *historyWalk) follow(l lead) {
	if w.seen[l.commit.ID] {
		return
	}
	if len(w.leads) > 0 { // a single line of history cannot meet itself
		w.seen[l.commit.ID] = true
		for _, other := range w.leads {
			w.seen[other.commit.ID] = true
		}
	}
	if slices.ContainsFunc(w.leads, func(other lead) bool { return other.commit.ID == l.commit.ID }) {
		return
	}
	at := slices.IndexFunc(w.leads, func(other lead) bool { return other.commit.Committer.When.Before(l.commit.Committer.When) })
	if at < 0 {
		at = len(w.leads)
	}
	w.leads = slices.Insert(w.leads, at, l)
}

// hurry moves the first lead past the commits that leave its path alone. Leads with
// different names go step by step, since only one of them goes on from where they meet.
func (w *historyWalk) hurry() error {
	if len(w.leads) == 0 || len(w.leads[0].segments) == 0 {
		return nil
	}
	l := w.leads[0]
	if slices.ContainsFunc(w.leads[1:], func(other lead) bool { return !slices.Equal(other.segments, l.segments) }) {
		return nil
	}
	reached, err := w.skip(&lineage.Cursor{}, l.commit, "", map[string]bool{showPath(l.segments): true}, ObjectID{})
	if err == nil && reached != l.commit {
		l.commit, w.leads = reached, slices.Delete(w.leads, 0, 1)
		w.follow(l)
	}
	return err
}

// childrenFirst puts a lead first that no other leads to. Times decide that
// only between seconds, so within one it follows the parents.
func (w *historyWalk) childrenFirst() {
	when := w.leads[0].commit.Committer.When
	var walking []*object.Commit
	for _, l := range w.leads {
		if l.commit.Committer.When.Equal(when) {
			walking = append(walking, l.commit)
		}
	}
	if len(walking) < 2 {
		return
	}
	reached := map[ObjectID]bool{}
	for ; len(walking) > 0 && len(reached) < maxSameSecond; walking = walking[1:] {
		for _, id := range walking[0].Parents {
			// A parent that cannot be read is reported when the walk gets there.
			if parent, err := w.repo.objects.Commit(id); err == nil && !reached[id] && !parent.Committer.When.Before(when) {
				reached[id], walking = true, append(walking, parent)
			}
		}
	}
	if first := slices.IndexFunc(w.leads, func(l lead) bool { return !reached[l.commit.ID] }); first > 0 {
		w.leads[0], w.leads[first] = w.leads[first], w.leads[0]
	}
}

// step says what a commit did to the path, if anything, and where to look next.
func (w *historyWalk) step(at lead) (change ChangeKind, parents []lead, err error) {
	for _, id := range at.commit.Parents {
		parent, err := w.leadAt(id, at.segments)
		if errors.Is(err, object.ErrMissing) && w.repo.isShallow(at.commit.ID) {
			break
		} else if err != nil {
			return "", nil, err
		}
		if len(at.segments) > 0 && parent.entry.ID == at.entry.ID && parent.entry.Mode == at.entry.Mode {
			return "", []lead{parent}, nil
		}
		parents = append(parents, parent)
	}
	switch {
	case !at.entry.Exists() && len(parents) == 0:
		return "", nil, nil
	case !at.entry.Exists():
		return Deleted, parents, nil
	case slices.ContainsFunc(parents, func(parent lead) bool { return parent.entry.Exists() }):
		return Updated, parents, nil
	}
	change = Created
	for i, parent := range parents {
		from, err := w.repo.formerPath(parent.commit, at.commit, showPath(at.segments), at.entry)
		if err == nil && from != "" {
			change = Moved
			parents[i], err = w.leadAt(parent.commit.ID, strings.Split(from, "/"))
		}
		if err != nil {
			return "", nil, err
		}
	}
	return change, parents, nil
}

// isShallow reports whether a shallow clone has cut history off at a commit.
func (r *Repo) isShallow(commit ObjectID) bool {
	cut, _ := r.objects.Shallow()
	return bytes.Contains(cut, []byte(commit.String()))
}
