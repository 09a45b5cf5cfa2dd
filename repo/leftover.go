package repo

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cairnrepo/cairn/repo/journal"
)

// leftovers is a node's work on the temporary files that have outlasted their owners' locks.
// The journal alone says which those are, so any node finishes what another began.
type leftovers struct {
	committing      sync.Mutex
	committingSince atomic.Int64 // the uptime at which the running work did, or zero
	failed          atomic.Pointer[setback]
}

// setback spares readers the wait for files that could not be committed a moment ago.
type setback struct {
	at   int64 // uptime
	keys map[string]bool
}

func isLeftover(state *journal.State, s scratch, now time.Time) bool {
	return !holdsIn(state, s.Ref, folderOf(s.Path), s.Owner, now)
}

// putBack returns to their names the files that a program moved aside under a hold which
// it has not ended itself. It died in the middle of a save, and never meant to rename them.
func (t *turn) putBack(h Hold) {
	if h.Door != DoorDAV {
		return
	}
	for _, s := range temporariesOf(t.state, homeOf(h), h.Owner) {
		// Windows unlocks the document before the swap, and holds only the files beside it.
		beside := samePath(folderOf(h.Path), folderOf(s.Path)) && isLeftover(t.state, s, t.now)
		if s.Vacated != "" && (beside || covers(h, s.Vacated)) {
			s.Vacated = ""
			t.setScratch(s.Key(), &s)
		}
	}
}

func (r *Repo) dueLeftovers() (due []scratch) {
	state := r.Latest().state
	if state.Scratch.Len() == 0 {
		return nil
	}
	failed := r.failed.Load()
	for s := range scratchFrom(state, journal.ScratchKind(true)) {
		resting := failed != nil && failed.keys[s.Key()] && time.Duration(uptime()-failed.at) < surveyEvery
		if !resting && isLeftover(state, s, r.dir.Now()) {
			due = append(due, s)
		}
	}
	return due
}

// commitLeftovers returns once they are in history. If they are large, it goes on in the background.
func (r *Repo) commitLeftovers(ctx context.Context) {
	if began := r.committingSince.Load(); began != 0 && time.Duration(uptime()-began) > surveyPatience || len(r.dueLeftovers()) == 0 {
		return
	}
	done := make(chan struct{})
	started := r.dir.spawn(func() {
		defer close(done)
		r.committing.Lock()
		defer r.committing.Unlock()
		r.committingSince.Store(uptime())
		defer r.committingSince.Store(0)
		failed := map[string]bool{}
		for _, s := range r.dueLeftovers() {
			if err := r.commitLeftover(s); err != nil {
				if failed[s.Key()] = true; !errors.Is(err, ErrLocked) && !errors.Is(err, ErrOverQuota) && r.dir.closing.Err() == nil {
					r.dir.log.Warn("cannot commit a temporary file that was left over", "repo", r.name, "error", err)
				}
			}
		}
		if len(failed) > 0 {
			r.failed.Store(&setback{uptime(), failed})
		}
	})
	if started {
		select {
		case <-done:
		case <-ctx.Done():
		case <-time.After(surveyPatience):
		}
	}
}

func (r *Repo) commitLeftover(left scratch) error {
	ctx, snapshot := r.dir.closing, r.Latest()
	owner := Actor{Name: left.Owner, FullName: left.FullName, Email: left.Email, Admin: r.standing(snapshot.state, left.Owner).Admin}
	d, err := snapshot.Drive(left.Ref, Visitor{Actor: owner})
	switch {
	case errors.Is(err, ErrNotFound) || err == nil && !d.Writable():
		return r.forgetScratch(ctx, left) // it has gone with its branch
	case err != nil:
		return err
	case errors.Is(r.refuseSave(snapshot.state, left.Ref, owner), ErrForbidden):
		return r.divertLeftover(ctx, left)
	}
	if left.File != "" {
		if err := r.MayTake(left.Size); errors.Is(err, ErrOverQuota) { // which spares loading it at each try
			return err
		}
	}
	_, err = d.transact(ctx, func(e *driveTurn) error {
		s, ok := e.state.Scratch.Get(left.Key())
		if !ok || s.Owner != left.Owner || !isLeftover(e.state, s, e.now) {
			return nil
		}
		return e.commitLeftover(s)
	})
	if errors.Is(err, errScratchGone) && r.lacksScratch(left.File) {
		return r.forgetScratch(ctx, left) // a backup was copying as it was replaced
	}
	return err
}

func (r *Repo) forgetScratch(ctx context.Context, left scratch) error {
	err := r.submit(ctx, &job{plan: func(t *turn) error {
		if s, _ := t.state.Scratch.Get(left.Key()); s == left {
			t.setScratch(left.Key(), nil)
		}
		return nil
	}})
	if err == nil && left.File != "" {
		r.discardScratch([]string{left.File})
	}
	return err
}

// The names that are tried for a left-over file, in its folder and then at the top.
const leftoverNames = 20

// commitLeftover saves a temporary file under its name or, if that is taken or locked, beside it. It replaces nothing.
func (e *driveTurn) commitLeftover(s scratch) (err error) {
	for h := range overlapping(e.state, s.Ref, s.Vacated, e.now) {
		if s.Vacated != "" && !e.party().has(h) {
			s.Vacated = "" // the original is in use again, and stays
		}
	}
	e.dropScratch(s)
	ext := path.Ext(s.Path)
	stem := strings.TrimSuffix(path.Base(s.Path), ext)
	stem = strings.ToValidUTF8(stem[:min(len(stem), maxSegment-32)], "")
	for try := range 2 * leftoverNames {
		at, folder := s.Path, folderOf(s.Path)
		if try >= leftoverNames {
			folder = ""
		}
		if try > 0 {
			at = path.Join(folder, fmt.Sprintf("%s (%d)%s", stem, max(try%leftoverNames+1, 2), ext))
		}
		var target Item
		if target, err = e.Find(at); err != nil {
			return err
		}
		if try == 0 && target.stored && target.ID == ObjectID(s.ID) {
			return nil // a node died between the commit and the journal
		}
		if target.stored || try > 0 && target.Type != "" {
			continue
		}
		if _, err = e.turn.draft(Save{Ref: s.Ref, Actor: e.Actor, Door: DoorDAV, Changes: []Change{{Op: Put, Path: at, Content: keeper}}}); err == nil {
			e.historic = true
			e.dropProperties(s.Path)
			e.setProperties(target.Path, e.notedFor(scratchItem(s)))
			return e.place(s, Item{Path: target.Path})
		}
	}
	return errors.Join(err, Errorf(ErrConflict, "No name is free for %q.", s.Path))
}
