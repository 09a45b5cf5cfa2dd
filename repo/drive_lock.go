package repo

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"
)

// DriveLock is a lock that a drive's visitor asks for.
type DriveLock struct {
	Path            string
	Shared, Shallow bool
	Detail          string
	TTL             time.Duration
}

// newToken returns a UUID. One that is made through a link starts with that link's id.
func newToken(link string) string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return link + fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])[len(link):]
}

// Lock takes a hold with a new id, and reports whether that has reserved a name that was free. It makes no commit.
func (d Drive) Lock(ctx context.Context, l DriveLock) (h Hold, reserved bool, err error) {
	claim := Claim{
		Path: l.Path, Ref: d.view.Ref, User: d.Actor.Name, ID: newToken(d.Link),
		Door: DoorDAV, Shared: l.Shared, Shallow: l.Shallow, Detail: l.Detail,
	}
	taken := new(Hold)
	e, err := d.transact(ctx, func(e *driveTurn) error {
		item, err := e.Find(l.Path)
		switch {
		case err != nil:
		case l.Path == "" || !e.reaches(item):
			_, err = e.claim(l.Path, never)
		case !item.stored:
			err = e.needFolder(item.Path)
		}
		if err = cmp.Or(err, e.refuseSave()); err != nil {
			return err
		}
		e.created = item.Type == "" && !item.stored
		return e.take(claim, l.TTL, taken)
	})
	if err != nil {
		return h, false, err
	}
	return *taken, e.created, nil
}

func (e *driveTurn) take(c Claim, ttl time.Duration, taken *Hold) error {
	w, err := e.turn.wishFor(c, ttl)
	if err != nil {
		return err
	}
	for _, other := range w.inWay {
		// Beside a shallow lock, only reserving a new name in its folder needs its token.
		if covers(other, w.Path) || covers(w.Hold, other.Path) || e.created && !e.party().has(other) {
			return &LockedError{other}
		}
	}
	w.inWay = nil
	e.then(func(t *turn) { *taken = t.grant(w, c.User) })
	return nil
}

// presented returns the visitor's hold, among those with some ids, that has a say over a path.
func (e *driveTurn) presented(at string, ids []string) (Hold, error) {
	for h := range overlapping(e.state, e.view.Ref, folderOf(at), e.now) {
		switch {
		case h.Door != DoorDAV || !slices.Contains(ids, h.ID) || !e.Bears(h.ID, at):
		case h.Owner != e.Actor.Name:
			return h, Errorf(ErrForbidden, "That lock on %q is %s's. Ask them to release it.", h.Path, h.Owner)
		case !strings.HasPrefix(h.ID, e.Link):
			return h, Errorf(ErrForbidden, "That lock on %q was not taken through this link.", h.Path)
		default:
			return h, nil
		}
	}
	return Hold{}, Errorf(ErrConflict, "%q has no lock with that token. It may have expired; lock it again.", at)
}

// Refresh renews the hold on a path whose id is among the visitor's tokens.
func (d Drive) Refresh(ctx context.Context, at string, ttl time.Duration) (Hold, error) {
	taken := new(Hold)
	_, err := d.transact(ctx, func(e *driveTurn) error {
		h, err := e.presented(at, e.Tokens)
		if err == nil {
			h.Expires = e.now.Add(ttl)
			*taken = h
			e.then(func(t *turn) { t.setHold(h.Key(), &h) })
		}
		return err
	})
	if err != nil {
		return Hold{}, err
	}
	return *taken, nil
}

// Unlock ends the visitor's hold with an id, and commits the temporary files that this leaves over.
func (d Drive) Unlock(ctx context.Context, at, id string) error {
	_, err := d.transact(ctx, func(e *driveTurn) error {
		h, err := e.presented(at, []string{id})
		if err != nil {
			return err
		}
		e.then(func(t *turn) { t.endHold(TopicLockRelease, h.Owner, h) })
		item, err := e.Find(h.Path)
		if item.Reserved && len(e.Holds(h.Path)) == 1 {
			e.dropProperties(h.Path)
		}
		return err
	})
	if err == nil {
		d.view.repo.commitLeftovers(ctx)
	}
	return err
}
