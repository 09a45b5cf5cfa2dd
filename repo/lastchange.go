package repo

import (
	"context"
	"errors"
	"time"

	"github.com/cairnrepo/cairn/repo/object"
)

// PathSet is a set of files, in the spelling that Diff gives.
type PathSet map[string]bool

// Authorship says who made a commit, and when.
type Authorship struct {
	Author, Email string
	Time          time.Time
}

// Touched returns the files whose last change may differ between two commits:
// those that changed on either's line of first parents since the lines parted.
func (r *Repo) Touched(ctx context.Context, a, b ObjectID) (touched PathSet, err error) {
	var at [2]*object.Commit // nil past the first commit
	passed := [2]map[ObjectID]bool{{}, {}}
	for side, id := range []ObjectID{a, b} {
		if at[side], err = r.objects.Commit(id); err != nil {
			return nil, err
		}
		passed[side][id] = true
	}
	for touched = (PathSet{}); at[0] != nil || at[1] != nil; {
		if at[0] != nil && passed[1][at[0].ID] || at[1] != nil && passed[0][at[1].ID] {
			break
		}
		side := 1
		if at[1] == nil || at[0] != nil && at[0].Committer.When.After(at[1].Committer.When) {
			side = 0
		}
		c, before := at[side], object.EmptyTree
		parents, err := r.parents(c)
		if err != nil {
			return nil, err
		}
		if at[side] = nil; len(parents) > 0 {
			at[side], before = parents[0], parents[0].Tree
			passed[side][parents[0].ID] = true
		}
		err = changedFiles(r.objects, before, c.Tree, func(path string) { touched[path] = true })
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	return touched, nil
}

// LastChanges finds, in one walk back from a commit, the last change of each
// of some files in it: the first that History would list. It uses up the set.
func (r *Repo) LastChanges(ctx context.Context, from ObjectID, files PathSet, visit func(PathSet, Authorship)) error {
	start, err := r.objects.Commit(from)
	if err != nil {
		return err
	}
	var walk trails
	s := &shortcuts{repo: r}
	for walk.follow(trail{commit: start, tree: start.Tree, names: files}); len(walk) > 0; {
		c, changed, err := walk.step(s, nil, changedFiles, ObjectID{})
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if len(changed) > 0 {
			visit(changed, Authorship{c.Author.Name, c.Author.Email, c.Author.When.UTC()})
		}
	}
	return nil
}

func changedFiles(objects object.Source, from, to ObjectID, visit func(path string)) error {
	return walkChanges(objects, "", from, to, func(d Difference) error {
		visit(d.Path)
		return nil
	})
}
