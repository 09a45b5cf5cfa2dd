package repo

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/cairnrepo/cairn/repo/object"
)

// How long a hold lasts.
const (
	DefaultTTL = 7 * 24 * time.Hour
	MaxTTL     = 366 * 24 * time.Hour
	Forever    = -time.Second
)

const (
	defaultHoldID  = "default"
	maxHolds       = 100_000
	maxHoldComment = 1000
	maxHoldDetail  = 4096
)

var holdID = regexp.MustCompile(`^[A-Za-z0-9_-]{0,64}$`)

// Claim names a hold, and describes it if it is to be taken.
type Claim struct {
	Path string
	Ref  string // a branch, AllBranches, or empty for the default branch
	User string
	ID   string // tells apart one user's holds on a path, such as those of two tabs

	Door            string // DoorAPI if empty
	Shared, Shallow bool
	Comment, Detail string
	// Renew refuses to take a hold that has ended. Force ends those that are in the way.
	Renew, Force bool
	// Ending, if set, hears which holds the claim is about to end, and can stop that. It is called again if the change is planned again.
	Ending func([]Hold) error
}

func (c Claim) ends(holds []Hold) error {
	if c.Ending == nil {
		return nil
	}
	return c.Ending(holds)
}

// holdFor returns the hold that a claim names, with its path as it is stored, and the names in that path that do not exist.
func (t *turn) holdFor(c Claim) (h Hold, missing []string, err error) {
	segments, err := splitPath(c.Path)
	switch {
	case err != nil:
		return h, nil, err
	case len(segments) == 0 || len(c.Path) > maxPath:
		return h, nil, Errorf(ErrInvalid, "A lock needs the path of a file or folder, of at most %d bytes.", maxPath)
	case !holdID.MatchString(c.ID):
		return h, nil, Errorf(ErrInvalid, "A hold's id can have up to 64 letters, digits, - and _.")
	case len(c.Comment) > maxHoldComment || !utf8.ValidString(c.Comment):
		return h, nil, Errorf(ErrInvalid, "A lock's comment can have up to %d bytes of UTF-8.", maxHoldComment)
	case len(c.Detail) > maxHoldDetail:
		return h, nil, Errorf(ErrInvalid, "A lock's owner can be described in up to %d bytes.", maxHoldDetail)
	}
	h = Hold{
		Ref: c.Ref, Owner: c.User, ID: cmp.Or(c.ID, defaultHoldID), Door: cmp.Or(c.Door, DoorAPI),
		Shared: c.Shared, Shallow: c.Shallow, Comment: c.Comment, Detail: c.Detail, Since: t.now,
	}
	branch := defaultBranch(t.state)
	if c.Ref != AllBranches {
		if branch, err = t.writableBranch(c.Ref); err != nil {
			return h, nil, err
		}
		h.Ref = branch
	}
	e, stored, err := descend(t.objects, tip(t.state, branch), segments)
	missing = segments[len(stored):]
	path := slices.Concat(stored, missing)
	if h.Path = showPath(path); err == nil && !e.IsDir() {
		h, err = t.widen(h, path)
	}
	return h, missing, err
}

// wish is a hold that could be taken, but for those that are in its way.
type wish struct {
	Hold
	isNew bool
	inWay []Hold
}

func (t *turn) wishFor(c Claim, ttl time.Duration) (w wish, err error) {
	if ttl != Forever && (ttl < time.Second || ttl > MaxTTL) {
		return w, Errorf(ErrInvalid, "A lock can last from 1 to %d seconds.", MaxTTL/time.Second)
	}
	h, missing, err := t.holdFor(c)
	if err != nil {
		return w, err
	}
	old, renewing := t.state.Holds.Get(h.Key())
	if renewing {
		old.Comment, old.Expires = cmp.Or(h.Comment, old.Comment), time.Time{}
		h, missing = old, nil
	}
	if w = (wish{Hold: h, isNew: !renewing}); ttl != Forever {
		w.Expires = t.now.Add(ttl)
	}
	for _, name := range missing {
		if err := checkSegment(name); err != nil {
			return w, err
		}
	}
	if w.isNew && t.state.Holds.Len() >= maxHolds {
		return w, Errorf(ErrTooLarge, "A repository can have at most %d locks. Release some, or lock their folder instead.", maxHolds)
	}
	asker := party{h.Owner, h.Door, []string{h.ID}}
	for other := range overlapping(t.state, h.Ref, h.Path, t.now) {
		if !asker.has(other) && (!h.Shared || !other.Shared) && (!h.Shallow || !beyondEntries(h.Path, other.Path)) {
			w.inWay = append(w.inWay, other)
		}
	}
	return w, nil
}

// grant ends the holds that are in a wish's way, and takes its own.
func (t *turn) grant(w wish, actor string) Hold {
	t.release(TopicLockRelease, actor, w.inWay...)
	if t.setHold(w.Key(), &w.Hold); w.isNew {
		t.emit(lockEvent(TopicLockAcquire, w.Hold, actor))
	}
	return w.Hold
}

// Lock takes a hold, or renews it. The path need not exist yet.
func (r *Repo) Lock(ctx context.Context, c Claim, ttl time.Duration) (Hold, error) {
	return decide(ctx, r, func(t *turn) (Hold, error) {
		w, err := t.wishFor(c, ttl)
		switch {
		case err != nil:
			return Hold{}, err
		case len(w.inWay) > 0 && (!c.Force || c.Renew):
			return Hold{}, &LockedError{w.inWay[0]}
		case w.isNew && c.Renew:
			return Hold{}, Errorf(ErrNotFound, "Your lock on %q has ended. Take it again.", w.Path)
		}
		if err := c.ends(w.inWay); err != nil {
			return Hold{}, err
		}
		return t.grant(w, c.User), nil
	})
}

// Unlock ends the hold that a claim names. A claim without an id ends the hold
// that was taken without one or, if there is none, the user's others on that
// path. With force it ends everyone's. A hold that is gone already is no error.
func (r *Repo) Unlock(ctx context.Context, c Claim, force bool) error {
	return r.submit(ctx, &job{plan: func(t *turn) error {
		named, _, err := t.holdFor(c)
		if err != nil {
			return err
		}
		if h, ok := t.state.Holds.Get(named.Key()); ok && !force {
			t.release(TopicLockRelease, c.User, h)
			return nil
		}
		var ending, others []Hold
		for h := range overlapping(t.state, named.Ref, named.Path, t.now) {
			here, mine := object.Fold(h.Path) == object.Fold(named.Path), h.Owner == c.User
			switch {
			case here && (force || mine && (c.ID == "" || c.ID == h.ID)):
				ending = append(ending, h)
			case !mine && within(object.Fold(named.Path), object.Fold(h.Path)):
				others = append(others, h)
			}
		}
		if len(others) > 0 && len(ending) == 0 {
			return &LockedError{others[0]}
		}
		if err := c.ends(ending); err != nil {
			return err
		}
		t.release(TopicLockRelease, c.User, ending...)
		return nil
	}})
}
