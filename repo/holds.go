package repo

import (
	"cmp"
	"context"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
)

// Hold is an edit lock: while it lasts, other users cannot change its path or anything under it.
type Hold = journal.Hold

// AllBranches as a hold's ref locks the path on every branch.
const AllBranches = "*"

// How long a hold lasts.
const (
	DefaultTTL = 7 * 24 * time.Hour
	MaxTTL     = 366 * 24 * time.Hour
)

const (
	defaultHoldID = "default"
	maxHolds      = 100_000
)

var holdID = regexp.MustCompile(`^[A-Za-z0-9_-]{0,64}$`)

// Claim names a hold.
type Claim struct {
	Path string
	Ref  string // a branch, AllBranches, or empty for the default branch
	User string
	ID   string // tells apart one user's holds on a path, such as those of two tabs
}

func sameBranch(a, b string) bool { return a == b || a == AllBranches || b == AllBranches }

// overlapping yields the holds on a branch that cover a path or lie under it. All of them do for the root.
func overlapping(state *journal.State, branch, path string, now time.Time) iter.Seq[Hold] {
	return func(yield func(Hold) bool) {
		if state.Holds.Len() == 0 {
			return
		}
		prefixes := []string{""}
		if path = object.Fold(path); path != "" {
			prefixes[0] = path + "/"
		}
		for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
			prefixes = append(prefixes, path[:end]+"\x00")
		}
		more := true
		for _, prefix := range slices.Backward(prefixes) {
			state.Holds.Ascend(prefix, func(key string, h Hold) bool {
				if !strings.HasPrefix(key, prefix) {
					return false
				}
				if sameBranch(h.Ref, branch) && now.Before(h.Expires) {
					more = yield(h)
				}
				return more
			})
			if !more {
				return
			}
		}
	}
}

// Holds lists the holds on a branch that cover a path or lie under it, by path.
func (s *Snapshot) Holds(branch, path string) []Hold {
	return slices.AppendSeq([]Hold{}, overlapping(s.state, branch, path, s.repo.dir.Now()))
}

// refuseHeld is the one place where a hold stops a change.
func (t *turn) refuseHeld(branch, path, user string) error {
	for h := range overlapping(t.state, branch, path, t.now) {
		if h.Owner != user {
			return &LockedError{h}
		}
	}
	return nil
}

// holdFor returns the hold that a claim names, with its path as it is stored.
func (t *turn) holdFor(c Claim) (h Hold, segments []string, err error) {
	if segments, err = splitPath(c.Path); err != nil {
		return h, nil, err
	}
	if len(segments) == 0 || len(c.Path) > maxPath {
		return h, nil, Errorf(ErrInvalid, "A lock needs the path of a file or folder, of at most %d bytes.", maxPath)
	}
	if !holdID.MatchString(c.ID) {
		return h, nil, Errorf(ErrInvalid, "A hold's id can have up to 64 letters, digits, - and _.")
	}
	h = Hold{Ref: c.Ref, Owner: c.User, ID: cmp.Or(c.ID, defaultHoldID), Since: t.now}
	branch := defaultBranch(t.state)
	if c.Ref != AllBranches {
		if branch, err = t.writableBranch(c.Ref); err != nil {
			return h, nil, err
		}
		h.Ref = branch
	}
	_, stored, err := descend(t.objects, tip(t.state, branch), segments)
	missing := segments[len(stored):]
	h.Path = showPath(append(stored, missing...))
	return h, missing, err
}

// Lock takes a hold, or renews it. The path need not exist yet.
func (r *Repo) Lock(ctx context.Context, c Claim, ttl time.Duration) (Hold, error) {
	if ttl < time.Second || ttl > MaxTTL {
		return Hold{}, Errorf(ErrInvalid, "A lock can last from 1 to %d seconds.", MaxTTL/time.Second)
	}
	taken := new(Hold)
	err := r.submit(ctx, &job{plan: func(t *turn) error {
		h, missing, err := t.holdFor(c)
		if err != nil {
			return err
		}
		if err := t.refuseHeld(h.Ref, h.Path, c.User); err != nil {
			return err
		}
		h.Expires = t.now.Add(ttl)
		if old, renewing := t.state.Holds.Get(h.Key()); renewing {
			h.Path, h.Since = old.Path, old.Since
		} else {
			for _, name := range missing {
				if err := checkSegment(name); err != nil {
					return err
				}
			}
			if t.state.Holds.Len() >= maxHolds {
				return Errorf(ErrTooLarge, "A repository can have at most %d locks. Release some, or lock their folder instead.", maxHolds)
			}
			t.emit(lockEvent(TopicLockAcquire, h, c.User))
		}
		*taken = h
		t.setHold(h.Key(), &h)
		return nil
	}})
	if err != nil {
		return Hold{}, err
	}
	return *taken, nil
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
		var ending []Hold
		for h := range overlapping(t.state, named.Ref, named.Path, t.now) {
			here, mine := object.Fold(h.Path) == object.Fold(named.Path), h.Owner == c.User
			switch {
			case here && (force || mine && (c.ID == "" || c.ID == h.ID)):
				ending = append(ending, h)
			case !mine && within(object.Fold(named.Path), object.Fold(h.Path)):
				return &LockedError{h}
			}
		}
		t.release(TopicLockRelease, c.User, ending...)
		return nil
	}})
}

func (t *turn) release(topic, actor string, holds ...Hold) {
	for _, h := range holds {
		t.setHold(h.Key(), nil)
		t.emit(lockEvent(topic, h, cmp.Or(actor, h.Owner)))
	}
}

// releaseVacated ends a user's holds at and under the paths that they have moved
// or deleted, unless something is there again. A hold on all branches ends only
// with its file on the default one.
func (t *turn) releaseVacated(branch string, paths []string, user string) {
	for _, path := range paths {
		for _, h := range slices.Collect(overlapping(t.state, branch, path, t.now)) {
			if h.Owner != user || !within(object.Fold(h.Path), object.Fold(path)) || h.Ref != branch && branch != defaultBranch(t.state) {
				continue
			}
			if e, _, err := descend(t.objects, tip(t.state, branch), strings.Split(h.Path, "/")); err == nil && !e.Exists() {
				t.release(TopicLockRelease, user, h)
			}
		}
	}
}

// releaseBranch ends the holds on a branch that is gone.
func (t *turn) releaseBranch(branch, actor string) {
	t.release(TopicLockRelease, actor, slices.DeleteFunc(t.state.Holds.Values(), func(h Hold) bool { return h.Ref != branch })...)
}

func (t *turn) expireHolds() {
	expired, next := t.state.Expired(t.now)
	t.release(TopicLockExpire, "", expired...)
	t.state.NextExpiry = next
}

// NextExpiry is a time before which no hold expires. It is zero if there is no hold.
func (s *Snapshot) NextExpiry() time.Time { return s.state.NextExpiry }
