package web

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

const lfsLockPage = 10_000

func lfsLockOf(l repo.PathLock) object {
	return object{"id": l.LockID, "path": l.Path, "locked_at": l.Since.UTC().Format(time.RFC3339), "owner": object{"name": l.Owner}}
}

// pageOfLocks returns the locks from a cursor on, and an answer that has the next cursor.
func pageOfLocks(locks []repo.PathLock, cursor string, limit int) ([]repo.PathLock, object, error) {
	start, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil {
		return nil, nil, invalid("The cursor is not one that Cairn gave. Pass on the last page's next_cursor, or start again without it.")
	}
	locks = slices.DeleteFunc(locks, func(l repo.PathLock) bool { return l.Order < string(start) })
	if limit <= 0 || limit > lfsLockPage {
		limit = lfsLockPage
	}
	if len(locks) <= limit {
		return locks, object{}, nil
	}
	return locks[:limit], object{"next_cursor": base64.RawURLEncoding.EncodeToString([]byte(locks[limit].Order))}, nil
}

func (r *request) locksWithID(path, id string) []repo.PathLock {
	return slices.DeleteFunc(r.snapshot.PathLocks(repo.AllBranches, path), func(l repo.PathLock) bool { return id != "" && l.LockID != id })
}

// lfsListLocks lists those of all branches, since each is in the way of an LFS lock.
func lfsListLocks(r *request) error {
	limit, err := r.number("limit", 0, 0, 1<<31-1)
	if err != nil {
		return err
	}
	locks, answer, err := pageOfLocks(r.locksWithID(r.query.Get("path"), r.query.Get("id")), r.query.Get("cursor"), limit)
	if err != nil {
		return err
	}
	list := []object{}
	for _, l := range locks {
		list = append(list, lfsLockOf(l))
	}
	answer["locks"] = list
	return r.answerLFS(http.StatusOK, answer)
}

func lfsVerifyLocks(r *request) error {
	var body struct {
		Ref    struct{ Name string }
		Cursor string
		Limit  int
	}
	if err := r.decode(&body); err != nil {
		return err
	}
	branch, ok := strings.CutPrefix(body.Ref.Name, "refs/heads/")
	if !ok {
		branch = repo.AllBranches
	}
	locks, answer, err := pageOfLocks(r.snapshot.PathLocks(branch, ""), body.Cursor, body.Limit)
	if err != nil {
		return err
	}
	ours, theirs := []object{}, []object{}
	for _, l := range locks {
		if l.Owner == r.caller.User().Name {
			ours = append(ours, lfsLockOf(l))
		} else {
			theirs = append(theirs, lfsLockOf(l))
		}
	}
	answer["ours"], answer["theirs"] = ours, theirs
	return r.answerLFS(http.StatusOK, answer)
}

func lfsLock(r *request) error {
	var body struct{ Path string }
	if err := r.decode(&body); err != nil {
		return err
	}
	hold, err := r.snapshot.Repo().LockPath(r.ctx, r.caller.User().Name, body.Path)
	if locked, ok := errors.AsType[*repo.LockedError](err); ok {
		message := locked.Error()
		if locked.Hold.Owner == r.caller.User().Name {
			message = fmt.Sprintf("%q is locked already, by you (%s).", locked.Hold.Path, locked.Hold.Owner)
		}
		return r.answerLFS(http.StatusConflict, object{"lock": lfsLockOf(repo.PathLockOf(locked.Hold)), "message": message})
	} else if err != nil {
		return err
	}
	return r.answerLFS(http.StatusCreated, object{"lock": lfsLockOf(repo.PathLockOf(hold))})
}

func lfsUnlock(r *request) error {
	var body struct{ Force bool }
	if err := r.decode(&body); err != nil {
		return err
	}
	locks := r.locksWithID("", r.param("id"))
	if len(locks) != 1 || r.param("id") == "" {
		return repo.Errorf(repo.ErrNotFound, "There is no lock with the id %.80q. It may have been released.", r.param("id"))
	}
	l := locks[0]
	claim := repo.Claim{Path: l.Path, Ref: l.Ref, User: r.caller.User().Name, ID: l.ID}
	// git lfs also sends force for one's own lock, to release it although the file has changes.
	others := l.Owner != claim.User
	if others {
		if _, err := r.enter(admin); !body.Force || errors.Is(err, tenant.ErrForbidden) {
			return repo.Errorf(tenant.ErrForbidden, "%q is locked by %s. Ask them to release it, or an admin to use --force.", l.Path, l.Owner)
		} else if err != nil {
			return err
		}
		claim.Ref = repo.AllBranches
	}
	if err := r.release(claim, others); err != nil {
		return err
	}
	return r.answerLFS(http.StatusOK, object{"lock": lfsLockOf(l)})
}
