package repo

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
)

// errUnpublished means that a merge needs a file which an earlier job of its own turn is bringing.
var errUnpublished = Errorf(ErrBusy, "Nothing was merged, because large files kept arriving on the branch. Try again.")

// mergeJob is a merge on its way to a branch. It is worked out before the
// lock is taken, and again under it only if a branch has moved meanwhile.
type mergeJob struct {
	*merger
	work     func(m *merger, target, source ObjectID) (*treeMerge, error)
	tips     [2]ObjectID // of the last try
	prepared *treeMerge
	refusal  error
}

func (j *mergeJob) of(target, source ObjectID) (*treeMerge, error) {
	_, refused := errors.AsType[*Error](j.refusal) // any other failure may pass
	if tips := [2]ObjectID{target, source}; tips != j.tips || j.refusal != nil && !refused {
		j.tips = tips
		j.prepared, j.refusal = j.work(j.merger, target, source)
	}
	return j.prepared, j.refusal
}

// submitMerge runs a plan that reads through the job's merger.
func submitMerge[T any](ctx context.Context, j *mergeJob, plan func(t *turn) (T, error)) (result T, err error) {
	for range 3 {
		result, err = decide(ctx, j.repo, func(t *turn) (T, error) {
			j.objects, j.ctx = t.objects, context.WithoutCancel(ctx)
			result, err := plan(t)
			if errors.Is(err, object.ErrMissing) && len(t.uploads)+len(t.received) > 0 {
				err = errUnpublished
			}
			return result, err
		})
		if !errors.Is(err, errUnpublished) {
			break
		}
	}
	return result, err
}

// commitMerge adds a commit with the outcome of a merge. It also returns the large
// contents that come with it. The author is that of the commit authored, unless that is zero.
func (t *turn) commitMerge(merged *treeMerge, by Actor, message string, authored ObjectID, parents ...ObjectID) (*object.Commit, []*Content, error) {
	tree, err := merged.write(t.objects)
	if err != nil {
		return nil, nil, err
	}
	d := &draft{turn: t}
	if d.arrivals, err = merged.retracked(tree); err == nil && d.arrivals != nil {
		if d.root, err = openFolder(t.objects, tree); err == nil {
			tree, err = d.conform(tree)
		}
	}
	if err != nil {
		return nil, nil, d.foresee(err)
	}
	commit := t.newCommit(tree, by, message, parents...)
	if !authored.IsZero() {
		original, err := t.objects.Commit(authored)
		if err != nil {
			return nil, nil, err
		}
		commit.Author = signature(original.Author.Name, original.Author.Email, t.now)
	}
	return commit, d.uploads, t.objects.AddCommit(commit)
}

func (t *turn) newCommit(tree ObjectID, by Actor, message string, parents ...ObjectID) *object.Commit {
	return &object.Commit{
		Tree: tree, Parents: parents, Message: strings.TrimSpace(message) + "\n",
		Author: signature(cmp.Or(by.FullName, by.Name), by.Email, t.now), Committer: signature(by.Name, by.Email, t.now),
	}
}

// retracked returns the files that one side has changed, and whose names the
// other side's .gitattributes take into LFS or out of it. They have to change their form.
func (t *treeMerge) retracked(tree ObjectID) (arrivals []arrival, err error) {
	for i, d := range t.sides {
		if !slices.ContainsFunc(t.sides[1-i].paths, func(at string) bool { return path.Base(at) == lfs.AttributesName }) {
			continue
		}
		root, err := rootOf(t.objects, d.commit)
		if err != nil {
			return nil, err
		}
		for _, at := range d.paths {
			v := t.kept[cmp.Or(t.sides[1-i].movedTo[at], at)]
			if !v.exists() || !d.is[at].exists() {
				continue
			}
			from, to := strings.Split(at, "/"), strings.Split(v.path, "/")
			before, errBefore := trackerAt(t.objects, root.ID, parentOf(from))
			after, errAfter := trackerAt(t.objects, tree, parentOf(to))
			if err := cmp.Or(errBefore, errAfter); err != nil {
				return nil, err
			}
			if before.tracks(path.Base(at)) != after.tracks(path.Base(v.path)) {
				arrivals = append(arrivals, arrival{to: to, from: from, commit: d.commit, content: t.made[v.id]})
			}
		}
	}
	return arrivals, nil
}

// advance is the move of a branch to a commit that a merge made or found.
type advance struct {
	branchMove
	commit  *object.Commit
	uploads []*Content
	other   string // the branch that the changes come from, if any
	own     *delta // in an update from a target, what the branch itself has changed
}

// inherits reports whether a path only takes in what the target has, while nobody works on it on this branch.
// As with git pull, a lock on all branches is then not in the way.
func (t *turn) inherits(a advance, at string) bool {
	if a.own == nil || a.own.touches(at) {
		return false
	}
	for h := range t.inForce(a.branch, object.Show(at)) {
		if homeOf(h) == a.branch {
			return false
		}
	}
	return true
}

// advance checks and records the move as a save of the same changes would be, and then runs rest.
func (t *turn) advance(m *merger, a advance, rest func(t *turn)) error {
	old := tip(t.state, a.branch)
	d, err := m.deltaOf(old, a.commit.ID)
	if err != nil {
		return err
	} else if len(d.paths) > maxChangedFiles {
		return errTooManyFiles()
	}
	changes := make([]Difference, len(d.paths))
	for i, at := range d.paths {
		changes[i] = Difference{Path: object.Show(at), Old: Entry{ID: d.was[at].id}, New: Entry{ID: d.is[at].id}}
		if err := t.refuseChange(a.branch, changes[i].Path, party{user: a.by.Name}, changes[i].Kind() == Updated); err != nil && !t.inherits(a, at) {
			return err
		}
	}
	if err := t.admit(a.branchMove); err != nil {
		return err
	}
	if changes, err = t.pairMerged(m, a, d, changes); err != nil {
		return err
	}
	if err := t.refusePurgedIn(a.commit.Tree, changes); err != nil {
		return err
	}
	if err := t.afford(a.uploads...); err != nil {
		return err
	}
	t.uploads = append(t.uploads, a.uploads...)
	t.emit(fileEvents(changes, a.branch, a.commit, a.by.Name)...)
	t.moveBranch(a.branch, a.commit.ID, func(t *turn) {
		t.adoptTies(a.branch, a.other, old)
		t.releaseRemoved(a.branch, old, a.by.Name)
		rest(t)
		t.noticeMerges(a.branch, old, a.by.Name)
	})
	return nil
}

// pairMerged finds the moves among a merge's changes: by the assets that the
// other branch has tied to new paths, and then by content.
func (t *turn) pairMerged(m *merger, a advance, d *delta, changes []Difference) ([]Difference, error) {
	left, sources := map[string]string{}, map[string]string{}
	for _, c := range changes {
		if asset := assetAt(t.state, a.branch, c.Path); asset != "" && c.Kind() == Deleted {
			left[asset] = c.Path
		}
	}
	changes = pairIdentical(pair(changes, func(c Difference) string { return left[assetAt(t.state, a.other, c.Path)] }))
	if err := m.findMoves(d, func(string) bool { return true }, quickRenameBytes); err != nil {
		return nil, err
	}
	for from, to := range d.movedTo {
		sources[object.Show(to)] = object.Show(from)
	}
	return pair(changes, func(c Difference) string { return sources[c.Path] }), nil
}

// adoptTies gives a branch the assets that another has of its own, at the paths that have changed since a commit.
func (t *turn) adoptTies(branch, other string, old ObjectID) {
	if other == "" {
		return
	}
	for _, key := range keysUnder(t.state, tiesKey(other)) {
		tie, _ := t.state.Notes.Get(key)
		if tie.Asset == "" || tie.Asset == assetAt(t.state, branch, tie.Path) {
			continue
		}
		was, _, errWas := descend(t.objects, old, strings.Split(tie.Path, "/"))
		is, _, errIs := descend(t.objects, tip(t.state, branch), strings.Split(tie.Path, "/"))
		if errWas == nil && errIs == nil && is.Exists() && is.ID != was.ID {
			t.tie(branch, tie)
		}
	}
}
