package repo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/cairnrepo/cairn/repo/object"
)

// PathLock is a user's holds on one path, as Git LFS sees them: one lock with one id.
// Its Hold is the one that was taken through LFS, or else the oldest.
type PathLock struct {
	Hold
	LockID string
	Order  string // locks are listed by it
}

// PathLockOf returns the lock that a hold is part of.
func PathLockOf(h Hold) PathLock {
	order := object.Fold(h.Path) + "\x00" + h.Owner
	sum := sha256.Sum256([]byte(order))
	return PathLock{h, hex.EncodeToString(sum[:8]), order}
}

// PathLocks lists the locks of every door that hold on a branch: all of them, or those on exactly one path.
func (s *Snapshot) PathLocks(branch, path string) []PathLock {
	locks := map[string]PathLock{}
	for _, h := range s.Holds(branch, path) {
		if path != "" && object.Fold(h.Path) != object.Fold(path) {
			continue
		}
		l := PathLockOf(h)
		if other, ok := locks[l.Order]; !ok || other.Door != DoorLFS && (h.Door == DoorLFS || h.Since.Before(other.Since)) {
			locks[l.Order] = l
		}
	}
	return slices.SortedFunc(maps.Values(locks), func(a, b PathLock) int { return cmp.Compare(a.Order, b.Order) })
}

// LockPath takes a lock as Git LFS means it: on all branches, until it is released, and not twice.
func (r *Repo) LockPath(ctx context.Context, user, path string) (Hold, error) {
	return decide(ctx, r, func(t *turn) (Hold, error) {
		w, err := t.wishFor(Claim{Path: path, Ref: AllBranches, User: user, ID: DoorLFS, Door: DoorLFS}, Forever)
		switch {
		case err != nil:
			return Hold{}, err
		case len(w.inWay) > 0:
			return Hold{}, &LockedError{w.inWay[0]}
		case !w.isNew:
			return Hold{}, &LockedError{w.Hold}
		}
		return t.grant(w, user), nil
	})
}
