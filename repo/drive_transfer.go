package repo

import (
	"context"
	"path"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
)

// Transfer is a move or copy on a drive.
type Transfer struct {
	Op        Op // Move or Copy
	From, To  string
	Overwrite bool
	Shallow   bool // a Copy takes a folder without what is in it
}

// Transfer moves or copies a file or folder, and reports whether its new name was free.
func (d Drive) Transfer(ctx context.Context, tr Transfer) (created bool, err error) {
	e, err := d.transact(ctx, func(e *driveTurn) error { return e.transfer(tr) })
	return err == nil && e.created, err
}

func (e *driveTurn) transfer(tr Transfer) error {
	source, err := e.Find(tr.From)
	if err == nil && (tr.Op == Move || source.Type == "" || !e.reaches(source)) {
		source, err = e.claimExisting(tr.From, never)
	}
	if err != nil {
		return err
	}
	if from, to := object.Fold(source.Path), object.Fold(tr.To); from == "" || within(to, from) || within(from, to) {
		return Errorf(ErrForbidden, "%q cannot go onto itself, into itself, or onto a folder that it is in.", source.Path)
	}
	target, err := e.claimPlace(tr.To)
	if err != nil {
		return err
	}
	if e.created = !target.Exists(); !e.created && !tr.Overwrite {
		return Errorf(ErrStale, "%q exists already. Choose another name, or allow it to be overwritten.", target.Path)
	}
	// Only a plain file is replaced in place, which keeps its history, locks and notes.
	if target.Exists() && (target.Type != File || source.Type != File) || target.stored && !target.Exists() && source.Type != File {
		if err := e.remove(target); err != nil {
			return err
		}
		e.message, target = "", Item{Path: target.Path}
	}
	if source.stored && (source.Type != File || !e.takesScratch(target) || tr.Op == Move && !e.setsAside(source.Path, target)) {
		return e.transferStored(tr, source, target)
	}
	return e.transferScratch(tr, source, target)
}

// setsAside reports whether a file of the branch becomes scratch by a move. One that
// leaves its folder for a temporary name is not being saved, and moves as any other.
func (e *driveTurn) setsAside(from string, target Item) bool {
	return e.takesScratch(target) && (isLitter(target.Path) || samePath(folderOf(from), folderOf(target.Path)))
}

// transferStored moves or copies within history.
func (e *driveTurn) transferStored(tr Transfer, source, target Item) error {
	if err := e.removeScratch(target); err != nil {
		return err
	}
	e.message = ""
	e.refill(target)
	if err := e.carryProperties(tr, source.Path, target.Path); err != nil {
		return err
	}
	c := Change{Op: tr.Op, From: source.Path, Path: target.Path}
	if target.stored {
		c.IfMatch = AnyVersion
	}
	if tr.Shallow && source.Type == Dir {
		e.change(Change{Op: Mkdir, Path: target.Path}, false)
		return nil
	}
	if e.change(c, false); tr.Op == Move && target.stored && !e.isDescribed(source.Path) {
		// That is a save through another name, and must not bring an asset of its own.
		e.changes[len(e.changes)-1].Op = Copy
		e.change(Change{Op: Delete, Path: source.Path}, false)
	}
	for _, s := range scratchUnder(e.state, e.view.Ref, source.Path, true) {
		if tr.Op == Move {
			e.dropScratch(s)
		}
		if s.Path = rebase(s.Path, source.Path, target.Path); s.Vacated != "" {
			s.Vacated = rebase(s.Vacated, source.Path, target.Path)
		}
		if tr.Op == Move || !s.Temporary || s.Owner == e.Actor.Name {
			e.keepScratch(s)
		}
	}
	if tr.Op == Copy {
		return nil
	}
	return e.keepFolder(source.Path, target.Path)
}

// rebase returns where a path at or under one folder is under another. Spellings may differ, but not in their slashes.
func rebase(at, from, to string) string {
	segments, _ := splitPath(at) // both are paths that exist
	old, _ := splitPath(from)
	return path.Join(append([]string{to}, segments[len(old):]...)...)
}

// transferScratch moves or copies a file to or from a name that is not in history.
func (e *driveTurn) transferScratch(tr Transfer, source, target Item) error {
	var file payload
	switch {
	case source.scratch != nil:
		file.scratch = *source.scratch
	case source.stored:
		file.scratch = scratch{ID: journal.ID(source.ID), Commit: journal.ID(e.view.Commit), From: source.Path, Vacated: source.Path}
	default:
		return Errorf(ErrConflict, "%q is locked, but has not been saved yet. Save it first.", source.Path)
	}
	e.setProperties(target.Path, overlay(e.keptBy(target), e.notedFor(source)))
	if tr.Op == Copy {
		file.Vacated, file.Time = "", e.now
		return e.write(target, file)
	}
	if source.stored {
		return e.write(target, file) // its locks and notes wait under the old name
	}
	e.dropScratch(file.scratch)
	e.dropProperties(source.Path)
	e.releaseAt(source.Path)
	return e.place(file.scratch, target)
}

// place writes a scratch file that leaves its name. If it goes into history
// and still stands for a file there, that file is what moves.
func (e *driveTurn) place(s scratch, target Item) error {
	vacated, err := e.vacated(s)
	switch {
	case err != nil:
		return err
	case vacated == "" || e.setsAside(vacated, target):
		return e.write(target, payload{scratch: s})
	case samePath(vacated, target.Path):
		return nil
	}
	err = e.transferStored(Transfer{Op: Move}, Item{Entry: Entry{Type: File}, Path: vacated, stored: true}, target)
	e.setProperties(target.Path, e.notedFor(scratchItem(s)))
	return err
}
