package repo

import (
	"context"
	"errors"
	"io"
	"path"
	"time"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
)

// DriveUpload is a file on its way onto a drive.
type DriveUpload struct {
	Body io.Reader
	Size int64 // -1 if unknown
	// Modified, unless zero, is the time that the drive shows for these bytes.
	Modified time.Time
	// Received may refuse the save once all of Body is in.
	Received func() error
}

// Put saves a file, whatever version is there, and returns its id and whether it is new.
func (d Drive) Put(ctx context.Context, at string, u DriveUpload) (id ObjectID, created bool, err error) {
	r, file := d.view.repo, payload{content: keeper}
	plan := func(e *driveTurn) error { return e.put(at, file, u.Modified) }
	item, err := d.Find(at)
	spooled := d.takesScratch(item)
	if err == nil && (u.Size < 0 || u.Size > object.SmallBlob || spooled) {
		err = d.rehearse(plan)
	}
	if err == nil && spooled && isLitter(at) && u.Size > maxLitterSize {
		err = errLargeLitter(at)
	}
	if err != nil {
		return id, false, err
	}
	if spooled {
		if file.content = nil; isLitter(at) {
			u.Body = io.LimitReader(u.Body, maxLitterSize+1)
		}
		if file.scratch, err = r.spool(u.Body); err != nil {
			return id, false, err
		}
		defer func() {
			if !errors.Is(err, ErrOutcomeUnknown) {
				r.discardScratch([]string{file.File})
			}
		}()
		if isLitter(at) && file.Size > maxLitterSize {
			return id, false, errLargeLitter(at)
		}
	} else {
		if file.content, err = d.snapshot.Receive(d.view.Ref, at, u.Body, u.Size); err != nil {
			return id, false, err
		}
		defer file.content.Close()
	}
	if err := u.Received(); err != nil {
		return id, false, err
	}
	e, err := d.transact(ctx, plan)
	if err != nil {
		return id, false, err
	}
	return e.saved, e.created, nil
}

func errLargeLitter(at string) error {
	return Errorf(ErrTooLarge, "%q is the name of a scratch file, which can have at most %d MiB. Choose another name.", path.Base(at), maxLitterSize>>20)
}

// payload is the bytes that a file is to get: content that can only be committed, or else those of a scratch file.
type payload struct {
	content *Content
	scratch
}

func (e *driveTurn) put(at string, file payload, modified time.Time) error {
	target, err := e.claimPlace(at)
	if err != nil {
		return err
	}
	if target.IsFolder() {
		return Errorf(ErrExists, "%q is a folder, and only files can be saved. Choose another name.", target.Path)
	}
	if file.content != nil && !target.stored && isLitter(at) && file.content != keeper {
		return Errorf(ErrConflict, "%q was deleted while it was being saved. Save it again.", target.Path)
	}
	if e.created = !target.Exists(); !modified.IsZero() {
		e.setModified(target.Path, e.keptBy(target), modified)
	} else if !target.stored {
		e.setProperties(target.Path, e.keptBy(target))
	}
	return e.write(target, file)
}

// write gives a file new bytes: in history, unless its name makes it scratch.
func (e *driveTurn) write(target Item, file payload) error {
	if s := target.scratch; s != nil {
		if e.dropScratch(*s); !samePath(s.Vacated, file.Vacated) {
			if err := e.deleteVacated(*s); err != nil {
				return err
			}
		}
	}
	if file.content == nil && e.takesScratch(target) {
		return e.writeScratch(target.Path, file.scratch)
	}
	if file.content == nil && file.File != "" {
		if file.content = e.loaded[file.File]; file.content == nil {
			return unloaded{file.scratch}
		}
	}
	c := Change{Op: Put, Path: target.Path, Content: file.content}
	if target.stored {
		c.IfMatch = AnyVersion
	}
	if e.change(c, !target.stored); file.content == nil {
		restore := &e.changes[len(e.changes)-1]
		restore.Op, restore.Commit, restore.From = Restore, ObjectID(file.Commit).String(), file.From
	}
	e.refill(target)
	return nil
}

func (e *driveTurn) writeScratch(at string, s scratch) error {
	if err := checkSegment(path.Base(at)); err != nil {
		return err
	}
	if len(at) > maxPath {
		return errLongPath(at)
	}
	if s.Temporary = !isLitter(at); !s.Temporary {
		if s.Size > maxLitterSize {
			return errLargeLitter(at)
		}
		for _, old := range oldestLitter(e.state) {
			e.dropScratch(old)
			e.setProperties(old.Path, nil)
		}
		if err := e.deleteVacated(s); err != nil { // litter is never committed, so the move is a deletion
			return err
		}
		s.Vacated = ""
	}
	if s.Ref, s.Path, s.Link = e.view.Ref, at, e.Link; s.Time.IsZero() {
		s.Time = e.now
	}
	s.Owner, s.FullName, s.Email = e.Actor.Name, e.Actor.FullName, e.Actor.Email
	e.keepScratch(s)
	e.saved = ObjectID(s.ID)
	return nil
}

// refill notes that a name which the visitor had moved aside is in use again.
func (e *driveTurn) refill(target Item) {
	if !target.stored || target.Exists() {
		return
	}
	for _, s := range e.temporaries() {
		if samePath(s.Vacated, target.Path) {
			e.then(func(t *turn) {
				if s, ok := t.state.Scratch.Get(s.Key()); ok {
					s.Vacated = ""
					t.setScratch(s.Key(), &s)
				}
			})
		}
	}
}

// vacated returns the branch's file that a scratch file still stands for, or "".
func (e *driveTurn) vacated(s scratch) (string, error) {
	if s.Vacated == "" {
		return "", nil
	}
	entry, _, err := findPath(e.objects, e.view.Commit, s.Vacated)
	switch {
	case errors.Is(err, ErrNotFound) || err == nil && entry.ID != ObjectID(s.ID):
		return "", nil
	case err != nil:
		return "", err
	}
	return s.Vacated, nil
}

// deleteVacated deletes the file that was moved to a scratch name, which is about to go.
func (e *driveTurn) deleteVacated(s scratch) error {
	at, err := e.vacated(s)
	if at == "" {
		return err
	}
	e.change(Change{Op: Delete, Path: at}, false)
	return e.keepFolder(at, "")
}

// Mkdir makes a folder in one that exists.
func (d Drive) Mkdir(ctx context.Context, at string) error {
	_, err := d.transact(ctx, func(e *driveTurn) error {
		if target, err := e.Find(at); err == nil && (target.Exists() || target.stored && e.Only == "") {
			return Errorf(ErrExists, "%q exists already.", target.Path)
		}
		target, err := e.claimPlace(at)
		if err == nil && e.Only != "" {
			return Errorf(ErrForbidden, "This link is good only for %q, and makes no folders.", e.Only)
		}
		e.change(Change{Op: Mkdir, Path: target.Path}, false)
		e.setProperties(target.Path, e.keptBy(target))
		return err
	})
	return err
}

// Delete removes a file, or a folder with all that is in it.
func (d Drive) Delete(ctx context.Context, at string) error {
	_, err := d.transact(ctx, func(e *driveTurn) error {
		item, err := e.claimExisting(at, never)
		if err == nil {
			err = e.remove(item)
		}
		if err == nil && item.stored {
			err = e.keepFolder(item.Path, "")
		}
		return err
	})
	return err
}

func (e *driveTurn) remove(item Item) error {
	e.dropProperties(item.Path)
	if !item.stored {
		if e.releaseAt(item.Path); item.scratch == nil {
			return nil
		}
		e.dropScratch(*item.scratch)
		return e.deleteVacated(*item.scratch)
	}
	e.change(Change{Op: Delete, Path: item.Path}, false)
	for _, s := range scratchUnder(e.state, e.view.Ref, item.Path, true) {
		if !s.Temporary || s.Owner == e.Actor.Name { // another's is about to be committed
			e.dropScratch(s)
		}
	}
	return nil
}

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
	if source.stored && (source.Type != File || !e.takesScratch(target)) {
		return e.transferStored(tr, source, target)
	}
	return e.transferScratch(tr, source, target)
}

// transferStored moves or copies within history.
func (e *driveTurn) transferStored(tr Transfer, source, target Item) error {
	if target.scratch != nil {
		e.dropScratch(*target.scratch)
	}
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
		s.Path = rebase(s.Path, source.Path, target.Path)
		if within(object.Fold(s.Vacated), object.Fold(source.Path)) {
			s.Vacated = rebase(s.Vacated, source.Path, target.Path)
		} else if tr.Op == Copy {
			s.Vacated = ""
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
	case vacated == "" || e.takesScratch(target):
		return e.write(target, payload{scratch: s})
	case samePath(vacated, target.Path):
		return nil
	}
	source := Item{Entry: Entry{Type: File}, Path: vacated, stored: true}
	return e.transferStored(Transfer{Op: Move}, source, target)
}
