package repo

import (
	"context"
	"io"
	"math"
	"path"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
)

// Visitor is who uses a drive.
type Visitor struct {
	Actor Actor
	// Tokens are the ids of the holds that the visitor presents.
	Tokens []string
	// Check, if set, may refuse a change, given the drive as the change finds it under the repository's lock.
	Check func(Drive) error
	// Only, if set, is the one file that the visitor can reach, with its scratch files. Link is the id of the link that says so.
	Only, Link string
}

// Drive is a branch as a network drive: its files, the scratch files beside
// them, and the names that are locked before they exist. Unlike in git, a
// folder has to be made before it is used, and outlasts its last file.
//
// Reads show one moment. Each change is one transaction on the branch as it is by then.
type Drive struct {
	Visitor
	view     View
	snapshot *Snapshot
	state    *journal.State
	objects  object.Source
	now      time.Time
	historic bool // no name makes a scratch file
}

// Item is what a drive has at a path.
type Item struct {
	Entry // its Type is empty if nothing is there
	Path  string
	// Reserved is set for a name that only a lock stands for. It reads as an empty file.
	Reserved bool

	stored  bool // whether the branch has the path, even if the visitor has moved it aside
	scratch *scratch
}

// Exists reports whether a file or folder is there.
func (i Item) Exists() bool { return i.Type != "" && !i.Reserved }

// IsFolder also holds for a submodule, which a drive shows as empty.
func (i Item) IsFolder() bool { return i.Type == Dir || i.Type == Submodule }

// Drive returns a branch as a drive. A tag or commit gives one that cannot be changed.
func (s *Snapshot) Drive(ref string, v Visitor) (Drive, error) {
	view, err := s.At(ref)
	return Drive{Visitor: v, view: view, snapshot: s, state: s.state, objects: s.repo.objects, now: s.repo.dir.Now()}, err
}

// Writable reports whether the drive is of a branch.
func (d Drive) Writable() bool { return d.view.RefType == "branch" }

// refuseSave makes a protected branch read-only, also for scratch files and locks, so that programs say so before anyone types.
func (d Drive) refuseSave() error { return d.view.repo.refuseSave(d.state, d.view.Ref, d.Actor) }

// Find returns what is at a path, without its size.
func (d Drive) Find(at string) (Item, error) {
	e, stored, rest, err := d.descend(at)
	if err != nil {
		return Item{}, err
	}
	item := Item{Path: showPath(append(stored, rest...)), stored: e.Exists() && !isKeeper(e)}
	switch {
	case item.stored:
		if !d.movedAside(item.Path, e.ID) {
			item.Entry = entryOf(e)
		}
	case len(rest) == 1:
		item = d.unstored(item.Path)
	}
	if !d.reaches(item) && (!item.IsFolder() || !samePath(item.Path, folderOf(d.Only))) {
		return Item{Path: item.Path, stored: item.stored, scratch: item.scratch}, nil
	}
	return item, nil
}

// descend also returns the segments that the branch lacks.
func (d Drive) descend(at string) (e object.Entry, stored, rest []string, err error) {
	if _, inTurn := d.objects.(*object.Batch); !inTurn {
		if found, err := d.view.locate(at); err == nil {
			return found.Entry, found.stored, nil, nil
		}
	}
	segments, err := splitPath(at)
	if err == nil {
		e, stored, err = descend(d.objects, d.view.Commit, segments)
	}
	return e, stored, segments[len(stored):], err
}

// unstored returns what is at a path that the branch lacks.
func (d Drive) unstored(at string) Item {
	if s, ok := scratchAt(d.state, d.view.Ref, at); ok {
		return scratchItem(s)
	}
	for h := range overlapping(d.state, d.view.Ref, at, d.now) {
		if h.Door == DoorDAV && homeOf(h) == d.view.Ref && samePath(h.Path, at) {
			return Item{Entry: Entry{Name: path.Base(h.Path), Type: File, ID: object.EmptyBlob}, Path: h.Path, Reserved: true}
		}
	}
	return Item{Path: at}
}

func scratchItem(s scratch) Item {
	return Item{Entry: Entry{Name: path.Base(s.Path), Type: File, ID: ObjectID(s.ID), Size: s.Size}, Path: s.Path, scratch: &s}
}

// temporaries lists the visitor's temporary files on the branch.
func (d Drive) temporaries() []scratch { return temporariesOf(d.state, d.view.Ref, d.Actor.Name) }

func vacates(at string, id ObjectID) func(scratch) bool {
	return func(s scratch) bool { return ObjectID(s.ID) == id && samePath(s.Vacated, at) }
}

// movedAside reports whether the visitor has moved this version of a file to a temporary name.
func (d Drive) movedAside(at string, id ObjectID) bool {
	return slices.ContainsFunc(d.temporaries(), vacates(at, id))
}

// holdsIn reports whether a user has a lock on a folder or on one of its entries.
func holdsIn(state *journal.State, branch, folder, user string, now time.Time) bool {
	for h := range overlapping(state, branch, folder, now) {
		if h.Owner == user && (covers(h, folder) || samePath(folderOf(h.Path), folder)) {
			return true
		}
	}
	return false
}

func covers(h Hold, at string) bool {
	return samePath(h.Path, at) || !h.Shallow && within(object.Fold(at), object.Fold(h.Path))
}

// takesScratch reports whether a file that the visitor puts in an item's place is scratch.
// A name that the branch has is never that.
func (d Drive) takesScratch(item Item) bool {
	return !item.stored && !d.historic && (isLitter(item.Path) || isTemporary(item.Path) &&
		holdsIn(d.state, d.view.Ref, folderOf(item.Path), d.Actor.Name, d.now) && len(d.temporaries()) < maxTemporaries)
}

// reaches reports whether an item is one that the visitor's link, if any, is good for.
func (d Drive) reaches(item Item) bool {
	switch {
	case d.Only == "":
		return true
	case samePath(item.Path, d.Only):
		return !item.IsFolder()
	case item.stored || !samePath(folderOf(item.Path), folderOf(d.Only)):
		return false
	case isLitter(item.Path):
		return isLitterOf(object.Fold(path.Base(item.Path)), object.Fold(path.Base(d.Only)))
	case item.scratch != nil:
		return item.scratch.Link == d.Link
	}
	return d.takesScratch(item)
}

// Stat returns what is at a path, which must be something.
func (d Drive) Stat(at string) (Item, error) {
	item, err := d.Find(at)
	switch {
	case err != nil:
		return item, err
	case item.Type == "":
		return item, noPath(at)
	}
	return d.sized(item)
}

// source returns where in history an item's bytes are, if they are there.
func (d Drive) source(item Item) (_ View, at string, ok bool) {
	if s := item.scratch; s != nil {
		return View{repo: d.view.repo, Commit: ObjectID(s.Commit)}, s.From, s.File == ""
	}
	return d.view, item.Path, item.stored
}

func (d Drive) sized(item Item) (Item, error) {
	view, at, ok := d.source(item)
	if !ok || item.IsFolder() {
		return item, nil
	}
	e, _, err := view.Stat(at)
	item.Size = e.Size
	return item, err
}

// Open returns what is at a path and, unless that is a folder, its bytes. The caller closes them.
func (d Drive) Open(ctx context.Context, at string) (Item, io.ReadSeekCloser, error) {
	item, err := d.Find(at)
	switch view, source, inHistory := d.source(item); {
	case err != nil || item.IsFolder():
		return item, nil, err
	case item.Type == "":
		return item, nil, noPath(at)
	case item.Reserved:
		return item, nothing{io.NewSectionReader(nil, 0, 0)}, nil
	case inHistory:
		_, content, err := view.Open(source)
		return item, content, err
	}
	file, err := d.view.repo.openScratch(item.scratch.File)
	if !disk.Gone(err) {
		return item, file, err
	}
	// It has been replaced or committed since the snapshot.
	later, err := d.view.repo.Snapshot(ctx)
	if err == nil && later.Segment() == d.snapshot.Segment() {
		err = noPath(at)
	}
	if err == nil {
		d, err = later.Drive(d.view.Ref, d.Visitor)
	}
	if err != nil {
		return item, nil, err
	}
	return d.Open(ctx, at)
}

type nothing struct{ io.ReadSeeker }

func (nothing) Close() error { return nil }

// List returns all that is in a folder, with sizes.
func (d Drive) List(folder Item) ([]Item, error) {
	if folder.Type != Dir {
		return nil, nil
	}
	entries, _, err := d.view.List(folder.Path, "", math.MaxInt)
	if err != nil {
		return nil, err
	}
	items, own, prefix := make([]Item, 0, len(entries)), d.temporaries(), folder.Path+"/"
	if folder.Path == "" {
		prefix = ""
	}
	for _, e := range entries {
		if item := (Item{Entry: e, Path: prefix + e.Name, stored: true}); d.reaches(item) && !slices.ContainsFunc(own, vacates(item.Path, e.ID)) {
			items = append(items, item)
		}
	}
	var others []string
	for _, s := range scratchUnder(d.state, d.view.Ref, folder.Path, false) {
		others = append(others, object.Fold(s.Path))
	}
	for h := range overlapping(d.state, d.view.Ref, folder.Path, d.now) {
		if h.Door == DoorDAV && homeOf(h) == d.view.Ref && samePath(folderOf(h.Path), folder.Path) {
			others = append(others, object.Fold(h.Path))
		}
	}
	slices.Sort(others)
	for _, at := range slices.Compact(others) {
		item, err := d.Find(at)
		if err == nil && !item.stored && item.Type != "" {
			item, err = d.sized(item)
			items = append(items, item)
		}
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

// Holds lists the holds that cover a path.
func (d Drive) Holds(at string) (holds []Hold) {
	for h := range overlapping(d.state, d.view.Ref, at, d.now) {
		if covers(h, at) {
			holds = append(holds, h)
		}
	}
	return holds
}

// Bears reports whether the hold with an id has a say over a path: it covers the
// path or its folder. A scratch name goes with any lock beside it, since
// programs present a document's token for the files that they save it through.
func (d Drive) Bears(id, at string) bool {
	scope, folder := at, folderOf(at)
	beside := isLitter(at) || isTemporary(at)
	if beside {
		scope = folder
	}
	for h := range overlapping(d.state, d.view.Ref, scope, d.now) {
		if h.ID == id && (covers(h, at) || covers(h, folder) || beside && samePath(folderOf(h.Path), folder)) {
			return true
		}
	}
	return false
}

// Now is the moment that the drive shows.
func (d Drive) Now() time.Time { return d.now }
