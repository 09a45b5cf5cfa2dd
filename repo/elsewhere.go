package repo

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
)

// A warning names this many locks, and as many branches.
const maxWarnings = 10

// A branch whose request was merged or closed has a note with its commit at that moment.
const settledPrefix = "#s"

// Elsewhere is what is happening to a file on other branches.
type Elsewhere struct {
	Locks   []Hold         `json:"locks"`
	Changes []BranchChange `json:"changes"`
	More    bool           `json:"more"` // than are listed
}

// BranchChange is a branch on which a file has changed since it parted from the one that is looked at.
type BranchChange struct {
	Branch  string    `json:"branch"`
	Deleted bool      `json:"deleted,omitempty"` // or moved away
	Time    time.Time `json:"time"`              // of the branch's last commit
	Request int       `json:"request,omitempty"` // that is open from it
	Title   string    `json:"title,omitempty"`
}

// Elsewhere looks for a file's locks and changes on the branches other than ref: the default one, and
// those with commits that it lacks, unless their request was merged or closed at their present commit.
func (s *Snapshot) Elsewhere(ctx context.Context, ref, path string) (Elsewhere, error) {
	found := Elsewhere{Locks: []Hold{}, Changes: []BranchChange{}}
	here, err := s.At(ref)
	segments, pathErr := splitPath(path)
	if err = cmp.Or(err, pathErr); err != nil {
		return found, err
	} else if len(segments) == 0 {
		return found, Errorf(ErrInvalid, "Name a file.")
	} else if here.Commit.IsZero() {
		return found, nil
	}
	for h := range overlapping(s.state, AllBranches, path, s.repo.dir.Now()) {
		if sameBranch(h.Ref, here.Ref) || !covers(h, path) {
			continue
		} else if found.More = len(found.Locks) == maxWarnings; found.More {
			break
		}
		found.Locks = append(found.Locks, h)
	}
	w := watchedFile{Snapshot: s, here: here, segments: segments}
	if w.mine, err = w.versionAt(here.Commit); err != nil {
		return found, err
	}
	for c, err := range s.repo.forks.touching(ctx, s, path, w.differs) {
		changed := false
		if err == nil {
			changed, err = w.changedOn(ctx, c)
		}
		switch {
		case errors.Is(err, object.ErrMissing) || err == nil && !changed: // a broken branch hides no other
			continue
		case err != nil:
			return found, err
		case len(found.Changes) == maxWarnings:
			found.More = true
			return found, nil
		}
		change, err := w.describe(c)
		if err != nil {
			return found, err
		}
		found.Changes = append(found.Changes, change)
	}
	return found, nil
}

// watchedFile is a file as the branch that is looked at has it.
type watchedFile struct {
	*Snapshot
	here     View
	segments []string
	mine     ObjectID
}

func (w watchedFile) versionAt(commit ObjectID) (ObjectID, error) {
	e, _, err := descend(w.repo.objects, commit, w.segments)
	if e.IsDir() {
		return ObjectID{}, err
	}
	return e.ID, err
}

func (w watchedFile) differs(commit ObjectID) bool {
	theirs, err := w.versionAt(commit)
	return err == nil && theirs != w.mine
}

func (w watchedFile) changedOn(ctx context.Context, c suspect) (bool, error) {
	if w.here.Commit != tip(w.state, w.DefaultBranch()) {
		d, err := w.repo.diverge(ctx, w.repo.objects, w.here.Commit, c.tip)
		if err != nil || len(d.bases) == 0 {
			return false, err
		}
		c.base = d.bases[0]
	}
	was, errWas := w.versionAt(c.base)
	is, errIs := w.versionAt(c.tip)
	return was != is, cmp.Or(errWas, errIs)
}

func (w watchedFile) describe(c suspect) (BranchChange, error) {
	theirs, err := w.versionAt(c.tip)
	change := BranchChange{Branch: c.branch, Deleted: theirs.IsZero(), Time: c.time}
	if open := openRequests(w.state, c.branch); open != nil && err == nil {
		var q ChangeRequest
		q, err = w.ChangeRequest(slices.Max(open))
		change.Request, change.Title = q.ID, q.Title
	}
	return change, err
}

// noteSettled keeps track of whether a request has ended the work on its branch.
func (t *turn) noteSettled(q *storedRequest) {
	if q.State != RequestOpen && tip(t.state, q.Source).String() == q.Commit {
		t.setNote(settledPrefix+q.Source, &journal.Note{Text: q.Commit})
	}
}

func (t *turn) forgetSettled(branch string) {
	if _, found := t.state.Notes.Get(settledPrefix + branch); found {
		t.setNote(settledPrefix+branch, nil)
	}
}

func isSettled(state *journal.State, branch string) bool {
	n, found := state.Notes.Get(settledPrefix + branch)
	return found && n.Text == tip(state, branch).String() && openRequests(state, branch) == nil
}
