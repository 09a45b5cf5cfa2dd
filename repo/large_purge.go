package repo

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
)

// One turn purges this many versions, so that saves get in between.
const purgedPerTurn = 200

// OldVersion is a large file that a repository keeps, and that none of its branches and tags has now.
type OldVersion struct {
	OID  string `json:"oid"`
	Size int64  `json:"size"`
	// Path and Saved are those of the last commit that saved it. One that was only uploaded has neither.
	Path  string    `json:"path,omitempty"`
	Saved time.Time `json:"saved,omitzero"`

	files []lfs.Kept
}

// Oldness selects old versions.
type Oldness struct {
	// Path, if set, is the file or folder outside of which a version must never have been.
	Path string `json:"path"`
	// Before, if set, is the time since which it must not have been saved.
	Before time.Time `json:"before"`
	// Uncommitted adds those that no commit has. A push that is under way will have to be made again.
	Uncommitted bool `json:"uncommitted"`
}

// OldVersions lists them, the largest first.
func (s *Snapshot) OldVersions(ctx context.Context, which Oldness) ([]OldVersion, error) {
	which.Path = strings.Trim(which.Path, "/")
	if _, err := splitPath(which.Path); err != nil {
		return nil, err
	}
	shelf, selected := s.repo.shelf(), []OldVersion{}
	kept, err := shelf.Kept(ctx)
	if err != nil || len(kept) == 0 {
		return selected, err
	}
	versions := map[lfs.OID]*OldVersion{}
	for _, k := range kept {
		v := cmp.Or(versions[k.OID], &OldVersion{OID: k.OID.String()})
		v.files, versions[k.OID] = append(v.files, k), v
	}
	if err := s.sift(ctx, versions, which); err != nil {
		return nil, err
	}
	for _, v := range versions {
		if v.Path == "" && !which.Uncommitted {
			continue
		}
		p, err := shelf.Pointer(v.files[0])
		if err != nil && !disk.Gone(err) && !isLost(err) {
			return nil, err
		}
		v.Size = p.Size
		selected = append(selected, *v)
	}
	slices.SortFunc(selected, func(a, b OldVersion) int { return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(a.OID, b.OID)) })
	return selected, nil
}

// sift removes the versions that are current or not selected, and says where the others were saved.
func (s *Snapshot) sift(ctx context.Context, versions map[lfs.OID]*OldVersion, which Oldness) error {
	tips, err := s.keptTips()
	if err != nil {
		return err
	}
	w, err := newContentWalk(ctx, s.repo.objects, nil)
	if err != nil {
		return err
	}
	var current []ObjectID
	for _, ref := range s.state.Refs.Values() {
		top, err := topOf(s.repo.objects.NewBatch(), s.repo.objects, ref)
		if current = append(current, top); err != nil {
			return err
		}
	}
	err = w.complete(slices.DeleteFunc(current, ObjectID.IsZero), nil, func(file pointed) error {
		delete(versions, file.OID)
		return nil
	})
	if err != nil {
		return err
	}
	commits, _, err := w.peel(tips)
	if err != nil {
		return err
	}
	folder := object.Fold(which.Path)
	w.region = func(path string) string {
		switch path = object.Fold(object.Show(path)); {
		case folder == "" || within(path, folder):
			return "/inside"
		case path == "" || within(folder, path):
			return path
		}
		return "/outside"
	}
	return w.complete(commits, nil, func(file pointed) error {
		v, path, at := versions[file.OID], object.Show(file.path), time.Unix(file.time, 0).UTC()
		switch {
		case v == nil:
		case which.Path != "" && !within(object.Fold(path), folder), !which.Before.IsZero() && !at.Before(which.Before):
			delete(versions, file.OID)
		case at.After(v.Saved):
			v.Path, v.Saved = path, at
		}
		return nil
	})
}

// topOf returns the tree that a branch or tag leads to, or none.
func topOf(batch *object.Batch, store *object.Store, ref journal.Ref) (ObjectID, error) {
	id := ObjectID(ref.ID)
	if id.IsZero() {
		return id, nil
	}
	if commit, err := batch.Commit(id); err == nil {
		return commit.Tree, nil
	}
	switch target, err := store.Target(id); {
	case err != nil || target.Kind == object.BlobKind:
		return ObjectID{}, err
	case target.Kind == object.TreeKind:
		return target.ID, nil
	default:
		root, err := rootOf(store, target.ID)
		return root.ID, err
	}
}

// PurgeOldVersions deletes them for good, and returns those that it has deleted, also after an error.
// History keeps their pointers. A version that has become current meanwhile stays.
func (s *Snapshot) PurgeOldVersions(ctx context.Context, which Oldness) ([]OldVersion, error) {
	old, err := s.OldVersions(ctx, which)
	if err == nil {
		_, err = s.repo.surveyRefs(ctx) // stock git may have made some current
	}
	if err != nil {
		return nil, err
	}
	r, purged := s.repo, []OldVersion{}
	for some := range slices.Chunk(old, purgedPerTurn) {
		var doomed []OldVersion
		err := r.submit(context.WithoutCancel(ctx), &job{
			plan: func(t *turn) error {
				revived, err := t.pointersSince(s.state)
				if err != nil {
					return err
				}
				doomed = slices.DeleteFunc(slices.Clone(some), func(v OldVersion) bool { return revived[v.files[0].OID] })
				quota := t.state.Quota
				quota.Purged = t.state.Segment + 1
				t.setQuota(quota)
				return nil
			},
			finally: func() error { return r.removeVersions(doomed) },
		})
		if err != nil {
			return purged, err
		}
		if purged = append(purged, doomed...); ctx.Err() != nil {
			return purged, context.Cause(ctx)
		}
	}
	return purged, nil
}

// pointersSince returns at least the objects that the branches and tags have, and did not in an earlier state.
func (t *turn) pointersSince(earlier *journal.State) (map[lfs.OID]bool, error) {
	found := map[lfs.OID]bool{}
	var err error
	t.state.Refs.Scan(func(name string, ref journal.Ref) bool {
		was, _ := earlier.Refs.Get(name)
		if was.ID == ref.ID {
			return true
		}
		was.ID = cmp.Or(was.ID, journal.ID(tip(earlier, defaultBranch(earlier))))
		before, beforeErr := topOf(t.objects, t.repo.objects, was)
		after, afterErr := topOf(t.objects, t.repo.objects, ref)
		if err = errors.Join(beforeErr, afterErr); err != nil {
			return false
		}
		err = walkChanges(t.objects, "", before, after, func(d Difference) error {
			if d.New.Type != File || slices.ContainsFunc(t.uploads, func(c *Content) bool { return c.id == d.New.ID }) {
				return nil
			}
			p, isPointer, err := pointerIn(t.objects, d.New.ID)
			if isPointer {
				found[p.OID] = true
			}
			return err
		})
		return err == nil
	})
	return found, err
}

// removeVersions goes by way of the stage, so a writer that has lost the lock removes nothing.
func (r *Repo) removeVersions(versions []OldVersion) error {
	folders := map[string]bool{}
	for _, v := range versions {
		for _, k := range v.files {
			path := r.shelf().Path(k)
			if err := r.stage.Remove(path); err != nil && !disk.Gone(disk.Listed(path)) {
				return outcomeUnknown(err)
			}
			folders[filepath.Dir(path)] = true
		}
	}
	for folder := range folders {
		if err := disk.SyncDir(folder); err != nil {
			return outcomeUnknown(err)
		}
	}
	return nil
}

// refusePurged keeps a file from coming back without its content.
func (t *turn) refusePurged(path string, p lfs.Pointer) error {
	if t.state.Quota.Purged == 0 {
		return nil
	}
	if has, err := t.repo.HasLarge(p); has || err != nil {
		return err
	}
	return Errorf(ErrConflict, "That version of %.200q has been purged, so nothing was saved. Save the file again from a copy of it.", path)
}

// refusePurged looks for the push's large files again, if a purge may have ended after they were found.
func (p *Push) refusePurged(t *turn) error {
	if t.state.Quota.Purged < p.examinedAt {
		return nil
	}
	for pointer, path := range p.pointers {
		if err := t.refusePurged(path, pointer); err != nil {
			return err
		}
	}
	return nil
}

// refusePurgedIn keeps a merge from bringing back large files without their content.
func (t *turn) refusePurgedIn(tree ObjectID, changes []Difference) error {
	if t.state.Quota.Purged == 0 {
		return nil
	}
	for _, c := range changes {
		if c.New.ID.IsZero() {
			continue
		}
		names := strings.Split(c.Path, "/")
		in, err := trackerAt(t.objects, tree, parentOf(names))
		if err != nil {
			return err
		}
		// What cannot be read is no pointer: a submodule, or an upload of this turn.
		if in.tracks(names[len(names)-1]) {
			if p, isPointer, _ := pointerIn(t.objects, c.New.ID); isPointer {
				if err := t.refusePurged(c.Path, p); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
