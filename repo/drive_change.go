package repo

import (
	"context"
	"errors"
	"io"
	"path"
	"time"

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
	spooled, kept := d.takesScratch(item), false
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
		} else if u.Body, err = r.admit(u.Body, u.Size); err != nil { // it will be committed
			return id, false, err
		}
		if file.scratch, err = r.spool(u.Body); err != nil {
			return id, false, err
		}
		defer func() {
			if !kept && !errors.Is(err, ErrOutcomeUnknown) {
				r.discardScratch([]string{file.File})
			}
		}()
		if isLitter(at) && file.Size > maxLitterSize {
			return id, false, errLargeLitter(at)
		}
		if err := r.admitUnsaved(file.Size); err != nil {
			return id, false, err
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
	kept = len(e.changes) == 0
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
	if err := e.removeScratch(target); err != nil {
		return err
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

// removeScratch ends an item that is scratch, and the file that it stands for.
func (e *driveTurn) removeScratch(item Item) error {
	if item.scratch == nil {
		return nil
	}
	e.dropScratch(*item.scratch)
	return e.deleteVacated(*item.scratch)
}

// Mkdir makes a folder in one that exists.
func (d Drive) Mkdir(ctx context.Context, at string) error {
	_, err := d.transact(ctx, func(e *driveTurn) error {
		if target, err := e.Find(at); err == nil && target.Exists() {
			return Errorf(ErrExists, "%q exists already.", target.Path)
		}
		target, err := e.claimPlace(at)
		if err == nil && e.Only != "" {
			return Errorf(ErrForbidden, "This link is good only for %q, and makes no folders.", e.Only)
		}
		if err == nil && target.stored { // a file that has been moved aside
			err = e.remove(target)
		}
		e.message = ""
		e.change(Change{Op: Mkdir, Path: target.Path}, false)
		e.setProperties(target.Path, e.notedFor(target))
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
		e.releaseAt(item.Path)
		return e.removeScratch(item)
	}
	e.change(Change{Op: Delete, Path: item.Path}, false)
	e.refill(item)
	for _, s := range scratchUnder(e.state, e.view.Ref, item.Path, true) {
		if !s.Temporary || s.Owner == e.Actor.Name { // another's is about to be committed
			e.dropScratch(s)
		}
	}
	return nil
}
