package repo

import (
	"path"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/object"
)

// One commit may change this many files. Past it, a few copies of a folder
// into itself would ask for more events than any node could write.
const maxChangedFiles = 250_000

// ChangeKind is what happened to a path.
type ChangeKind string

// The kinds of change.
const (
	Created ChangeKind = "create"
	Updated ChangeKind = "update"
	Deleted ChangeKind = "delete"
	Moved   ChangeKind = "move"
)

// Difference is one file before and after. An entry with a zero ID is absent.
type Difference struct {
	Path     string
	From     string // set if the file was moved
	Old, New Entry
}

// Kind says what happened.
func (d Difference) Kind() ChangeKind {
	switch {
	case d.From != "":
		return Moved
	case d.Old.ID.IsZero():
		return Created
	case d.New.ID.IsZero():
		return Deleted
	}
	return Updated
}

// keeper reports whether the difference is only of an empty folder's placeholder.
func (d Difference) keeper() bool {
	blank := func(e Entry) bool { return e.ID.IsZero() || e.ID == object.EmptyBlob }
	return strings.HasSuffix(d.Path, "/"+keeperName) && blank(d.Old) && blank(d.New)
}

// Diff calls visit for each file that differs between two commits, in git's
// order. A zero commit has no files. A moved file is a deletion and a creation.
func (r *Repo) Diff(from, to ObjectID, visit func(Difference) error) error {
	before, after, err := rootsOf(r.objects, from, to)
	if err != nil {
		return err
	}
	return walkChanges(r.objects, "", before, after, func(d Difference) error {
		if d.keeper() {
			return nil
		}
		return visit(d)
	})
}

// rootsOf returns the trees of two commits.
func rootsOf(objects object.Source, a, b ObjectID) (ObjectID, ObjectID, error) {
	first, err := rootOf(objects, a)
	if err != nil {
		return ObjectID{}, ObjectID{}, err
	}
	second, err := rootOf(objects, b)
	return first.ID, second.ID, err
}

// walkChanges visits the files that differ between two trees.
func walkChanges(objects object.Source, prefix string, from, to ObjectID, visit func(Difference) error) error {
	return walkChangedEntries(objects, prefix, from, to, func(at string, was, is object.Entry) error {
		if was.IsDir() || is.IsDir() {
			return nil
		}
		return visit(Difference{Path: at, Old: entryOf(was), New: entryOf(is)})
	})
}

// walkChangedEntries visits the files and folders that differ between two trees, and enters only those folders.
func walkChangedEntries(objects object.Source, prefix string, from, to ObjectID, visit func(at string, was, is object.Entry) error) error {
	if len(prefix) > 4*maxPath {
		return errNested(prefix)
	}
	return compareTrees(objects, from, to, func(was, is object.Entry) error {
		at := prefix + object.Show(max(was.Name, is.Name)) // they are equal, or one is empty
		if err := visit(at, was, is); err != nil || !was.IsDir() && !is.IsDir() {
			return err
		}
		return walkChangedEntries(objects, at+"/", was.ID, is.ID, visit)
	})
}

// compareTrees visits the entries of one folder that differ between two versions of it.
func compareTrees(objects object.Source, from, to ObjectID, visit func(was, is object.Entry) error) error {
	before, err := objects.Tree(from)
	if err != nil {
		return err
	}
	after, err := objects.Tree(to)
	if err != nil {
		return err
	}
	return before.Changes(after, visit)
}

func treeChanges(objects object.Source, from, to ObjectID, most int) (changes []Difference, err error) {
	err = walkChanges(objects, "", from, to, func(d Difference) error {
		if changes = append(changes, d); len(changes) > most {
			return errTooManyFiles()
		}
		return nil
	})
	return changes, err
}

func errTooManyFiles() error {
	return Errorf(ErrTooLarge, "That is more than %d files at once. Take it a folder at a time.", maxChangedFiles)
}

// pair turns a deletion and a creation into one move, wherever source names the deleted path.
func pair(changes []Difference, source func(arrived Difference) string) []Difference {
	deleted := map[string]Entry{}
	for _, d := range changes {
		if d.Kind() == Deleted {
			deleted[d.Path] = d.Old
		}
	}
	if len(deleted) == 0 {
		return changes
	}
	for i, d := range changes {
		if d.New.ID.IsZero() || d.From != "" {
			continue
		}
		from := source(d)
		if old, ok := deleted[from]; ok {
			changes[i].From, changes[i].Old = from, old
			delete(deleted, from)
		}
	}
	return slices.DeleteFunc(changes, func(d Difference) bool {
		_, unpaired := deleted[d.Path]
		return d.Kind() == Deleted && !unpaired
	})
}

// pairIdentical finds the files that moved with their content unchanged,
// first those that also kept their name.
func pairIdentical(changes []Difference) []Difference {
	type likeness struct {
		id   ObjectID
		name string
	}
	for _, sameName := range []bool{true, false} {
		key := func(id ObjectID, at string) likeness {
			if sameName || id == object.EmptyBlob && len(changes) > 2 { // all empty files are alike
				return likeness{id, path.Base(at)}
			}
			return likeness{id: id}
		}
		gone := map[likeness][]string{}
		for _, d := range changes {
			if k := key(d.Old.ID, d.Path); d.Kind() == Deleted {
				gone[k] = append(gone[k], d.Path)
			}
		}
		changes = pair(changes, func(d Difference) (from string) {
			if k := key(d.New.ID, d.Path); d.Kind() == Created && len(gone[k]) > 0 {
				from, gone[k] = gone[k][0], gone[k][1:]
			}
			return from
		})
	}
	return changes
}
